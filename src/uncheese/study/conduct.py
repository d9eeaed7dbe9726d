"""Takes a study from its folder to its end, whether it is new or was stopped."""

import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from uncheese.results import Results
from uncheese.runner.pool import Runner, result_of
from uncheese.runs import GameInfo, Outcome, Run
from uncheese.scenario import Scenario
from uncheese.search.budget import Budget, Limits
from uncheese.study.course import Course, Extension, code_fingerprint
from uncheese.study.driver import Driver, Listener
from uncheese.study.finding_files import write_finding_files
from uncheese.study.opening import Opening, check_opening
from uncheese.study.records import Brief, Status
from uncheese.study.searches import budget_warning, build_search
from uncheese.study.store import Store
from uncheese.study.unchanged import require_same_game

OpenRunner = Callable[[Scenario], Runner]


def conduct(
    folder: Path, open_runner: OpenRunner, listener: Listener, more: Limits | None = None
) -> None:
    """The caller holds the folder's lock."""
    with closing(Store(folder, writable=True)) as store:
        brief, status = store.brief(), store.require("status", Status)
        if status.state == "finished" and more is None:
            # It may have been killed between its last save and these.
            write_finding_files(folder, brief, store.require("results", Results))
            return
        scenario = brief.load_scenario().asking(brief.verb)
        with closing(open_runner(scenario)) as runner:
            start = _Start(store, scenario, brief, status, runner, listener)
            info = store.get("info", GameInfo)
            checks = [] if info is None else require_same_game(store, info, runner)
            course = start.open() if info is None else start.restore(info)
            status.state = "running"
            driver = Driver(folder, store, brief, status, course)
            if more:
                limits = _extended(course.budget, status.seconds, more)
                steps = sum(outcome.steps for outcome in checks)
                driver.apply(Extension(limits, status.seconds, len(checks), steps))
            driver.drive(runner, listener)


class _Start:
    """The ways to a course that is ready to be driven."""

    def __init__(
        self,
        store: Store,
        scenario: Scenario,
        brief: Brief,
        status: Status,
        runner: Runner,
        listener: Listener,
    ) -> None:
        self._store, self._scenario, self._brief = store, scenario, brief
        self._status, self._runner, self._listener = status, runner, listener

    def open(self) -> Course:
        opening = self._check_opening()
        with self._store.transaction():
            self._store.put(info=opening.info, probes=opening.probes, status=self._status)
            return self._begin(opening.info, self._brief.seed, None, opening.played)

    def restore(self, info: GameInfo) -> Course:
        store = self._store
        if self._runner.workers > self._brief.in_flight:
            self._listener.notice(
                f"This study keeps {self._brief.in_flight} runs in flight, so further workers idle."
            )
        state = store.checkpoint(code_fingerprint())
        if state and (course := Course.restored(state, store.journal())):
            return course
        self._listener.notice(
            "The search has changed since this study. It goes on from what it found."
        )
        # A seed of its own for each beginning, or it would prove on seeds that it had searched.
        seed = zlib.crc32(f"{self._brief.seed} {self._status.runs}".encode())
        with store.transaction():
            return self._begin(info, seed, store.require("results", Results))

    def _check_opening(self) -> Opening:
        scenario, brief, status = self._scenario, self._brief, self._status
        budget = Budget(status.limits)
        result_of(self._runner.start())
        began = time.monotonic()  # a slow start, or a user who attaches, takes none of the budget
        opening = check_opening(scenario, brief, self._runner, budget)
        budget.tick(time.monotonic() - began)
        status.runs, status.steps, status.seconds = budget.runs, budget.steps, budget.seconds
        warnings = budget_warning(scenario, brief, budget, self._runner.workers)
        status.remarks = opening.remarks + warnings
        if brief.attached:
            status.remarks.append(
                "The game was attached, so all rates were measured in one process."
            )
        for remark in status.remarks:
            self._listener.notice(remark)
        return opening

    def _begin(
        self,
        info: GameInfo,
        seed: int,
        earlier: Results | None,
        played: Sequence[tuple[Run, Outcome]] = (),
    ) -> Course:
        status = self._status
        budget = Budget(status.limits, status.runs, status.steps)
        budget.tick(status.seconds)
        search = build_search(self._scenario, self._brief, info, budget, seed, earlier)
        for run, outcome in played:  # a fault among them may never come again
            search.see(run, outcome)
        course = Course(search, budget, self._brief.in_flight, status.tally)
        self._store.put_checkpoint(code_fingerprint(), course.checkpoint())
        course.scheduler.ask()
        return course


def _extended(budget: Budget, seconds: float, more: Limits) -> Limits:
    """Each limit given is added to what was left of its kind; the others are lifted."""
    old = budget.limits
    return Limits(
        runs=more.runs and max(old.runs or 0, budget.runs) + more.runs,
        steps=more.steps and max(old.steps or 0, budget.steps) + more.steps,
        seconds=more.seconds and max(old.seconds or 0, seconds) + more.seconds,
    )
