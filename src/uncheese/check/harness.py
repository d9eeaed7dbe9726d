"""Today's build of one scenario's game, ready to have old findings tried on it."""

from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future
from dataclasses import replace

import numpy as np

from uncheese.errors import GameUnusable, UsageError
from uncheese.results import Finding, Results
from uncheese.runner.pool import Runner, result_of
from uncheese.runs import Ending, Inputs, Outcome, Run
from uncheese.scenario import Scenario
from uncheese.search.budget import Budget
from uncheese.search.scheduler import Scheduler
from uncheese.search.seeds import Lane, Seeds
from uncheese.search.task import Search
from uncheese.stats.rates import interval
from uncheese.study.preflight import check_action_names, check_state_names, require_action, unusable

RECORDED_RUNS = 3


class Harness:
    def __init__(self, scenario: Scenario, runner: Runner, seed: int) -> None:
        self.scenario, self._runner, self.seed = scenario, runner, seed
        self.info = result_of(runner.start())
        self.rng = np.random.default_rng(seed)
        self._seeds = Seeds(seed, Lane.CHECKS)
        check_action_names(scenario, self.info)

    def require_playable(self, inputs: Inputs, place: object) -> None:
        """A renamed action or field would fail every run, and so pass for a fix."""
        for move in inputs.actions:
            require_action(move.action, self.info, place)
        runs = [Run(inputs, self._seeds.draw(), record=True) for _ in range(RECORDED_RUNS)]
        outcomes = self.play_runs([replace(runs[0], new_process=True)])
        if outcomes[0].ending is not Ending.HANG:  # which is too dear to see again
            outcomes += self.play_runs(runs[1:])
        check_state_names(self.scenario, [each.recording for each in outcomes if each.recording])
        if inputs.actions and all(len(each.skipped) == len(inputs.actions) for each in outcomes):
            raise UsageError(f"{place}: none of its actions is legal now. Were they renamed?")

    def play(self, inputs: Iterable[Inputs]) -> list[Outcome]:
        return self.play_runs(self.on_new_seeds(inputs))

    def on_new_seeds(self, inputs: Iterable[Inputs]) -> list[Run]:
        return [Run(each, self._seeds.draw(), aside=True) for each in inputs]

    def play_runs(self, runs: list[Run]) -> list[Outcome]:
        outcomes = list(map(result_of, list(map(self._runner.submit, runs))))
        for outcome in outcomes:
            if outcome.ending is Ending.UNREADABLE:
                raise unusable(outcome, "A run")
        return outcomes

    def search(self, search: Search, budget: Budget) -> Results:
        scheduler = Scheduler(search, budget)
        futures: deque[Future[Outcome]] = deque(map(self._runner.submit, scheduler.ask()))
        judged = 0
        while futures:
            outcome = result_of(futures.popleft())
            judged += not outcome.faulted and not outcome.invalid
            scheduler.tell(outcome)
            futures.extend(map(self._runner.submit, scheduler.ask()))
        if 10 * judged < budget.runs:
            raise GameUnusable("Nearly every run of the search faulted or had an invalid start.")
        return search.results()


def require_judged(outcomes: list[Outcome]) -> list[Outcome]:
    """Those with a valid start. A game that no longer gets through the inputs is not fixed."""
    valid = [outcome for outcome in outcomes if not outcome.invalid]
    faulted = [outcome for outcome in valid if outcome.faulted]
    if not valid:
        reason = outcomes[0].fault.message if outcomes and outcomes[0].fault else "no reason given"
        raise GameUnusable(f"The game now calls this setup invalid: {reason}")
    if 2 * len(faulted) > len(valid):
        raise unusable(faulted[-1], "More than half of the runs")
    return valid


def remeasured(finding: Finding, successes: int, trials: int, faults: int = 0) -> Finding:
    """The finding with today's counts, and nothing that was measured on the old build."""
    return Finding(
        **{name: getattr(finding, name) for name in ("kind", "setup", "parameters", "seed")},
        actions=finding.actions,
        successes=successes,
        trials=trials,
        interval=interval(successes, trials),
        faults=faults,
    )
