"""Takes a study from its folder to its end, whether it is new or was stopped."""

import math
import random
import zlib
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from uncheese.explore.context import HuntConfig
from uncheese.hunt.search import METHODS as HUNT_METHODS
from uncheese.hunt.search import new_hunt
from uncheese.map import METHODS as MAP_METHODS
from uncheese.map import new_map
from uncheese.results import CodeRun, Results
from uncheese.runner.pool import Runner, result_of
from uncheese.runs import GameInfo, Inputs, Outcome, Run
from uncheese.scenario import Scenario
from uncheese.search.budget import Budget, Limits
from uncheese.search.plans import ActionSpace, action_space_for
from uncheese.stats.alpha import ErrorBudget
from uncheese.stats.rates import runs_to_prove
from uncheese.study.driver import Clock, run_task
from uncheese.study.finding_files import write_finding_files
from uncheese.study.journal import BudgetEvent, Journal, code_fingerprint
from uncheese.study.preflight import Preflight, check_snapshots, require_offered, run_preflight
from uncheese.study.records import Status, StudySpec
from uncheese.study.saving import Listener, StudyDriver
from uncheese.study.store import Store
from uncheese.study.unchanged import require_same_game
from uncheese.triage.watch import TriagedSearch

OpenRunner = Callable[[Scenario], Runner]

METHODS = {"hunt": tuple(HUNT_METHODS), "map": tuple(MAP_METHODS), "scan": ("auto",)}


def run_study(
    folder: Path, open_runner: OpenRunner, listener: Listener, more: Limits | None = None
) -> None:
    """Runs a study to its end. The caller holds the folder's lock."""
    with closing(Store(folder, writable=True)) as store:
        spec, status = store.spec(), store.require("status", Status)
        if status.state == "finished" and more is None:
            # It may have been killed between its last save and these.
            write_finding_files(folder, spec, store.results())
            return
        scenario = spec.load_scenario().asking(spec.verb)
        with closing(open_runner(scenario)) as runner:
            start = _Starter(store, scenario, spec, status, runner, listener)
            info = store.get("info", GameInfo)
            checks = [] if info is None else require_same_game(store, info, runner)
            journal = start.open() if info is None else start.restore(info)
            if runner.workers > spec.in_flight:
                listener.notice(
                    f"This study keeps {spec.in_flight} runs in flight, which leaves some of the "
                    f"{runner.workers} workers idle. To use them all, start a study with "
                    f"--in-flight {2 * runner.workers}."
                )
            driver = StudyDriver(store, spec, status, journal, listener)
            if more:
                limits = _extended(journal.budget, status.seconds, more)
                steps = sum(outcome.steps for outcome in checks)
                driver.apply(BudgetEvent(limits, status.seconds, len(checks), steps))
            driver.drive(runner)


class _Starter:
    """Makes the journal of a new study, or restores that of a stopped one."""

    def __init__(
        self,
        store: Store,
        scenario: Scenario,
        spec: StudySpec,
        status: Status,
        runner: Runner,
        listener: Listener,
    ) -> None:
        self._store, self._scenario, self._spec = store, scenario, spec
        self._status, self._runner, self._listener = status, runner, listener

    def open(self) -> Journal:
        preflight = self._preflight()
        with self._store.transaction():
            self._store.put(info=preflight.info, probes=preflight.references, status=self._status)
            return self._begin(preflight.info, self._spec.seed, None, preflight.played)

    def restore(self, info: GameInfo) -> Journal:
        store = self._store
        state, earlier = store.checkpoint(code_fingerprint()), store.results()
        reason = "This study was begun by another version of uncheese."
        if (code := result_of(self._runner.start()).code) != info.code:
            info, earlier.code = replace(info, code=code), CodeRun()  # whose lines have moved
            reason = "The game's code has changed since this study, so its coverage starts anew."
        elif state and (journal := Journal.restored(state, store.journal())):
            return journal
        if not store.is_own():
            reason = "This study comes from another user, machine or release."
        self._listener.notice(f"{reason} It goes on from what it found.")
        # A seed of its own for each beginning, or it would prove on seeds that it had searched.
        seed = zlib.crc32(f"{self._spec.seed} {self._status.runs}".encode())
        with store.transaction():
            store.make_own()  # the user has chosen to run its game
            store.put(info=info)
            store.put_results(earlier)
            return self._begin(info, seed, earlier)

    def _preflight(self) -> Preflight:
        scenario, spec, status = self._scenario, self._spec, self._status
        # A slow start, or a user who attaches, takes none of the budget.
        info = result_of(self._runner.start())
        space = action_space_for(spec.verb, scenario, info, spec.after)
        budget, clock = Budget(replace(status.limits, seconds=None)), Clock(0)
        for inputs in self._given_inputs(info):
            offered = require_offered(inputs, info, spec.seed, budget, spec.start_seed)
            run_task(offered, self._runner, budget)
        task = run_preflight(scenario, info, space.random_inputs, spec.seed, budget, spec.attached)
        preflight = run_task(task, self._runner, budget)
        if spec.verb != "map" and spec.method == "auto":
            run_task(check_snapshots(preflight, budget), self._runner, budget)
        budget.limits = status.limits
        budget.tick(clock.read())
        status.runs, status.steps, status.seconds = budget.runs, budget.steps, budget.seconds
        warnings = _budget_warning(scenario, spec, budget, self._runner.workers)
        status.remarks = preflight.remarks + warnings
        if spec.attached:
            status.remarks.append(
                "The game was attached, so all rates were measured in one process."
            )
        for remark in status.remarks:
            self._listener.notice(remark)
        return preflight

    def _given_inputs(self, info: GameInfo) -> list[Inputs]:
        """Returns what the user gave a hunt to start from, as it will be played."""
        spec, rng = self._spec, random.Random(0)
        space = ActionSpace(self._scenario, info, spec.after)
        plans = [space.plan_of(each, rng) for each in [*spec.starts, *filter(None, [spec.after])]]
        plans += [space.baseline(rng)] * bool(self._scenario.hunt.player)
        return [space.styled_inputs(plan, rng) for plan in plans]

    def _begin(
        self,
        info: GameInfo,
        seed: int,
        earlier: Results | None,
        played: Sequence[tuple[Run, Outcome]] = (),
    ) -> Journal:
        status = self._status
        budget = Budget(status.limits, status.runs, status.steps)
        budget.tick(status.seconds)
        search = _new_search(
            self._scenario, self._spec, info, budget, seed, earlier, self._runner.workers
        )
        for run, outcome in played:  # a fault among them may never come again
            search.see(run, outcome)
        journal = Journal(search, budget, self._spec.in_flight, status.tally)
        self._store.put_checkpoint(code_fingerprint(), journal.checkpoint())
        journal.scheduler.ask()
        return journal


def _extended(budget: Budget, seconds: float, more: Limits) -> Limits:
    """Returns a resumed study's limits.

    Each limit given is added to what was left of its kind; the others are lifted.
    """
    old = budget.limits
    return Limits(
        runs=more.runs and max(old.runs or 0, budget.runs) + more.runs,
        steps=more.steps and max(old.steps or 0, budget.steps, budget.runs) + more.steps,
        seconds=more.seconds and max(old.seconds or 0, seconds) + more.seconds,
    )


def _new_search(
    scenario: Scenario,
    spec: StudySpec,
    info: GameInfo,
    budget: Budget,
    seed: int,
    earlier: Results | None,
    workers: int,
) -> TriagedSearch:
    if spec.verb == "map":
        return new_map(spec.method, scenario, info, budget, seed, earlier)
    asked = (spec.max_findings, spec.starts, spec.after, spec.accepted)
    config = HuntConfig(
        scenario,
        info,
        *asked,
        from_finding=spec.from_finding,
        start_seed=spec.start_seed,
        without=spec.without,
        ways=spec.ways,
        changed=info.code.functions_on(spec.changed or {}) if info.code else (),
        workers=workers,
    )
    if spec.verb == "scan":
        from uncheese.scan.search import new_scan  # slow to import

        return new_scan(config, budget, seed, earlier)
    return new_hunt(spec.method, config, budget, seed, earlier)


def _budget_warning(scenario: Scenario, spec: StudySpec, budget: Budget, workers: int) -> list[str]:
    """Warns of a budget too small for any proof, once the preflight has shown a run's cost."""
    if spec.verb == "scan" or (spec.verb == "hunt" and scenario.goal.kind == "bug"):
        needed = 1.0
    elif spec.verb == "hunt":
        needed = runs_to_prove(1.0, scenario.hunt.reliability, ErrorBudget().peek())
    else:
        needed = _runs_for_a_map(scenario)
    pace_by_time = budget.limits.runs is None and budget.limits.steps is None
    left = budget.runs_left * (workers if pace_by_time else 1) if budget.runs else 0
    if left >= 2 * needed:
        return []
    return [
        f"The budget is too small to confirm anything: it leaves about {math.floor(left)} runs, "
        f"and even the easiest proof takes {needed:.0f} after the search. Give it more."
    ]


def _runs_for_a_map(scenario: Scenario) -> float:
    settings, level = scenario.map, ErrorBudget().peek()
    if not scenario.space:
        return 1
    if settings.band and settings.metric is None:
        return runs_to_prove(sum(settings.band) / 2, settings.band[0], level) / 2
    return 3 * runs_to_prove(1.0, 0.5 if settings.metric else settings.thresholds[0], level)
