"""Today's build of one scenario's game, and the tasks that every check plays on it."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np

from uncheese.check.verdict import CheckStatus, Verdict
from uncheese.errors import GameUnusable, UsageError
from uncheese.oracles import oracles_for
from uncheese.oracles.base import Oracle
from uncheese.results import Finding, Results
from uncheese.runs import JUDGED, Ending, GameInfo, Hit, Inputs, Outcome, Run, Values
from uncheese.scenario import Parameter, Range, Scenario
from uncheese.scenario.absences import joined, never_read
from uncheese.search.audit import Auditor, Played
from uncheese.search.budget import Budget, Limits
from uncheese.search.scheduler import Scheduler, as_task
from uncheese.search.seeds import Lane, Seeds
from uncheese.search.task import Search, Task
from uncheese.study.preflight import check_snapshots, run_preflight, unusable

REACH = 0.15  # of a parameter's range, to either side
_BULKY: dict[str, Any] = {
    "readings": None,
    "branch_readings": None,
    "recording": None,
    "snapshots": {},
}
LEAK_NOTE = "The game's reset leaks, so each of these runs started a new process."


class Sighting(NamedTuple):
    """An error or a crash, with the run that met it."""

    inputs: Inputs
    seed: int
    hit: Hit


def errors_in(run: Run, outcome: Outcome) -> Iterator[tuple[str, Sighting]]:
    """Yields a run's errors and its crash by their causes, unless a snapshot had a part."""
    for hit in () if run.uses_snapshots or outcome.ending is Ending.HANG else outcome.hits:
        if hit.fault:
            cause = hit.signature.code or hit.signature.cause
            yield cause, Sighting(run.inputs.as_script(outcome.played), run.seed, hit)


class Build:
    """A game that has started, with the seeds and the facts that one check needs."""

    def __init__(
        self,
        scenario: Scenario,
        info: GameInfo,
        seed: int,
        in_flight: int,
        seconds: float | None = None,
    ) -> None:
        """`seconds` is the check's share of a time limit."""
        self.scenario, self.info, self.seed, self._in_flight = scenario, info, seed, in_flight
        self.rng = np.random.default_rng(seed)
        self.seeds, self._budget = Seeds(seed, Lane.CHECKS), Budget(Limits(seconds=seconds))
        self.auditor = Auditor(info, self._budget)
        self.offered, self.steps = set(info.actions or ()), 0  # in all its runs
        self._absences: dict[str, str] = {}
        self.ran: set[str] = set()  # the blocks of code that its plain runs have got through
        self.errors: dict[str, Sighting] = {}  # the shortest of each cause

    def oracle_of(self, finding: Finding) -> Oracle:
        for oracle in oracles_for(self.scenario):
            if oracle.name == finding.oracle:
                return oracle
        raise UsageError(f"The scenario has no oracle {finding.oracle!r} that could see it again.")

    def preflight(self, draw_inputs: Callable[[random.Random], Inputs]) -> Task[None]:
        """Runs a study's preflight, and keeps what that learns of the game."""
        preflight = yield from run_preflight(
            self.scenario, self.info, draw_inputs, self.seed, Budget(Limits())
        )
        if self.scenario.is_scan:
            yield from check_snapshots(preflight, Budget(Limits()))
        for run, outcome in preflight.played:
            self._note(run, outcome)
        self.info = preflight.info
        self.auditor = Auditor(self.info, self._budget)

    def play(self, runs: list[Run]) -> Task[list[Outcome]]:
        outcomes = yield runs
        for run, outcome in zip(runs, outcomes, strict=True):
            self._note(run, outcome)
            if outcome.ending is Ending.UNREADABLE:
                raise unusable(outcome, "A run")
        return outcomes

    def follow(self, task: Task[object]) -> Task[None]:
        """Runs a search's task, and takes note of its runs as of any others."""
        outcomes = cast(list[Outcome], None)  # None starts a generator
        with suppress(StopIteration):
            while True:
                runs = task.send(outcomes)
                outcomes = yield runs
                for run, outcome in zip(runs, outcomes, strict=True):
                    self._note(run, outcome)

    def search(
        self,
        new_search: Callable[[Budget], Search],
        runs: int | None,
        steps: int | None = None,
        more_steps: Callable[[Results, int], int] = lambda results, spent: 0,
    ) -> Task[tuple[Results, Played]]:
        """Runs a search on a budget of its own. It also returns the runs that were played.

        Whenever its `steps` are spent, `more_steps` says how many it gets on top.
        """
        budget, played = Budget(Limits(runs, steps)), list[tuple[Run, Outcome]]()
        self.info = replace(self.info, leaks=self.auditor.leaks)

        def see(run: Run, outcome: Outcome) -> None:
            self._note(run, outcome)
            played.append((run, replace(outcome, **_BULKY)))

        scheduler = Scheduler(new_search(budget), budget, self._in_flight)
        results = yield from as_task(scheduler, see)
        while steps and scheduler.is_held_up and (more := more_steps(results, steps)):
            budget.limits = Limits(runs, steps := steps + more)
            results = yield from as_task(scheduler, see)
        is_spent = budget.runs >= (runs or 1)
        if is_spent and 10 * sum(each.ending in JUDGED for _, each in played) < budget.runs:
            raise GameUnusable("Nearly every run of the search faulted or had an invalid start.")
        return results, played

    def with_notes(self, verdict: Verdict) -> Verdict:
        """Adds to a verdict's reason what the audits showed of the game."""
        if verdict.status is CheckStatus.FIXED and (problem := never_read(self._absences)):
            return replace(verdict, status=CheckStatus.INCONCLUSIVE, reason=problem)
        notes = [LEAK_NOTE] * self.auditor.leaks + self.auditor.notes
        return replace(verdict, reason=" ".join([verdict.reason, *notes]))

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

    def _note(self, run: Run, outcome: Outcome) -> None:
        for cause, sighting in errors_in(run, outcome):
            known = self.errors.setdefault(cause, sighting)
            self.errors[cause] = min(known, sighting, key=lambda each: each.hit.step)
        if not run.uses_snapshots and not outcome.faulted:
            self.ran |= outcome.ran
        self.offered |= outcome.offered
        self._absences = joined(self._absences, outcome.absences)
        self.steps += outcome.steps


def require_judged(outcomes: Sequence[Outcome]) -> None:
    """Refuses runs that mostly faulted. A game that no longer gets through inputs is not fixed."""
    valid = [outcome for outcome in outcomes if not outcome.invalid]
    faulted = [outcome for outcome in valid if outcome.faulted]
    if not valid:
        reason = outcomes[0].fault.message if outcomes and outcomes[0].fault else "no reason given"
        raise GameUnusable(f"The game now calls this setup invalid: {reason}")
    if 2 * len(faulted) > len(valid):
        raise unusable(faulted[-1], "More than half of the runs")
