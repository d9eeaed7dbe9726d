"""Today's build of one scenario's game, and the tasks that every check plays on it."""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from uncheese.errors import GameUnusable, UsageError
from uncheese.oracles import oracles_for
from uncheese.oracles.base import Oracle
from uncheese.results import Finding, Results
from uncheese.runs import JUDGED, Ending, GameInfo, Inputs, Outcome, Purpose, Run, Values
from uncheese.scenario import Parameter, Range, Scenario
from uncheese.search.budget import Budget, Limits
from uncheese.search.scheduler import as_task
from uncheese.search.seeds import Lane, Seeds
from uncheese.search.task import Search, Task
from uncheese.stats.rates import interval
from uncheese.stats.sequential import Scores
from uncheese.study.preflight import require_actions, run_preflight, unusable

REACH = 0.15  # of a parameter's range, to either side


class Build:
    """A game that has started, with the seeds and the facts that one check needs."""

    def __init__(self, scenario: Scenario, info: GameInfo, seed: int, in_flight: int) -> None:
        self.scenario, self.info, self.seed, self._in_flight = scenario, info, seed, in_flight
        self.rng = np.random.default_rng(seed)
        self._seeds = Seeds(seed, Lane.CHECKS)

    def oracle_of(self, finding: Finding) -> Oracle:
        for oracle in oracles_for(self.scenario):
            if oracle.name == finding.oracle:
                return oracle
        raise UsageError(f"The scenario has no oracle {finding.oracle!r} that could see it again.")

    def preflight(self, draw_inputs: Callable[[random.Random], Inputs]) -> Task[list[Outcome]]:
        """Runs a study's preflight, and keeps what that learns of leaks."""
        preflight = yield from run_preflight(
            self.scenario, self.info, draw_inputs, self.seed, Budget(Limits())
        )
        self.info = preflight.info
        return [outcome for _, outcome in preflight.played]

    def require_playable(self, inputs: Inputs, place: object) -> Task[None]:
        """Refuses inputs with a renamed action or field, which would pass for a fix."""
        require_actions(inputs, self.info, place)
        outcomes = yield from self.preflight(lambda rng: inputs)
        if inputs.actions and all(len(each.skipped) == len(inputs.actions) for each in outcomes):
            raise UsageError(f"{place}: none of its actions is legal now. Were they renamed?")

    def play(self, inputs: Iterable[Inputs], seed: int | None = None) -> Task[list[Outcome]]:
        """Plays each of these once, on new seeds unless one is given."""
        outcomes = yield [
            Run(
                each,
                self._seeds.draw() if seed is None else seed,
                Purpose.CONFIRM,
                new_process=self.info.leaks,
            )
            for each in inputs
        ]
        for outcome in outcomes:
            if outcome.ending is Ending.UNREADABLE:
                raise unusable(outcome, "A run")
        return outcomes

    def search(self, new_search: Callable[[Budget], Search], runs: int) -> Task[Results]:
        """Runs a search on a budget of its own."""
        budget, endings = Budget(Limits(runs=runs)), list[Ending]()
        results = yield from as_task(
            new_search(budget), budget, self._in_flight, lambda each: endings.append(each.ending)
        )
        if budget.runs >= runs and 10 * sum(each in JUDGED for each in endings) < len(endings):
            raise GameUnusable("Nearly every run of the search faulted or had an invalid start.")
        return results

    def around(self, space: Mapping[str, Parameter], points: Sequence[Values]) -> Scenario:
        """Returns the scenario with ranges that only just hold the points. Choices stay open."""
        near = dict(space)
        for name, span in space.items():
            values = [point[name] for point in points if name in point]
            if isinstance(span, Range) and values:
                reach = max(REACH * (span.max - span.min), span.step or 0)
                low, high = span.nearest(min(values) - reach), span.nearest(max(values) + reach)
                if low < high:
                    near[name] = Range(min=low, max=high, step=span.step)
        return self.scenario.narrowed(near)


def require_judged(outcomes: Sequence[Outcome]) -> None:
    """Refuses runs that mostly faulted. A game that no longer gets through inputs is not fixed."""
    valid = [outcome for outcome in outcomes if not outcome.invalid]
    faulted = [outcome for outcome in valid if outcome.faulted]
    if not valid:
        reason = outcomes[0].fault.message if outcomes and outcomes[0].fault else "no reason given"
        raise GameUnusable(f"The game now calls this setup invalid: {reason}")
    if 2 * len(faulted) > len(valid):
        raise unusable(faulted[-1], "More than half of the runs")


def remeasured(finding: Finding, scores: Scores) -> Finding:
    """Returns the finding with today's counts, and nothing that was measured on the old build."""
    kept = ("kind", "oracle", "evidence", "setup", "parameters", "seed", "actions", "signature")
    successes, trials = scores.counts
    return Finding(
        **{name: getattr(finding, name) for name in kept},
        successes=successes,
        trials=trials,
        interval=interval(successes, trials),
        faults=scores.faults,
    )
