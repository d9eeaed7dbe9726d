"""Takes a study from its folder to its end, whether it is new or was stopped."""

import pickle
import time
import zlib
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from uncheese.errors import UsageError
from uncheese.results import Results
from uncheese.runner.pool import Runner
from uncheese.runs import GameInfo, Run
from uncheese.scenario import Scenario
from uncheese.search.budget import Budget, Limits
from uncheese.study.course import Course, Diverged, Extension, code_fingerprint
from uncheese.study.driver import Driver, Listener
from uncheese.study.opening import check_opening
from uncheese.study.records import Brief, Probe, Status
from uncheese.study.searches import budget_warning, build_search
from uncheese.study.store import Store

OpenRunner = Callable[[Scenario], Runner]


def conduct(
    folder: Path, open_runner: OpenRunner, listener: Listener, more: Limits | None = None
) -> None:
    """The caller holds the folder's lock."""
    with closing(Store(folder, writable=True)) as store:
        brief, status = store.require("brief", Brief), store.require("status", Status)
        if status.state == "finished" and more is None:
            return
        scenario = brief.load_scenario().asking(brief.verb)
        with closing(open_runner(scenario)) as runner:
            info = store.get("info", GameInfo)
            if info is None:
                info = _open(store, scenario, brief, status, runner, listener)
                course, checked = _begin(store, scenario, brief, status, info), Limits(0, 0)
            else:
                checked = _verify(store, info, runner)
                course = _restore(store, listener) or _begin(store, scenario, brief, status, info)
            status.state = "running"
            driver = Driver(folder, store, brief, status, course)
            if more:
                limits = _extended(course.budget, status.seconds, more, checked)
                driver.apply(Extension(limits, status.seconds))
            driver.drive(runner, listener)


def _open(
    store: Store,
    scenario: Scenario,
    brief: Brief,
    status: Status,
    runner: Runner,
    listener: Listener,
) -> GameInfo:
    budget = Budget(status.limits)
    runner.start().result()
    began = time.monotonic()  # a slow start, or a user who attaches, takes none of the budget
    opening = check_opening(scenario, brief, runner, budget)
    budget.tick(time.monotonic() - began)
    status.runs, status.steps, status.seconds = budget.runs, budget.steps, budget.seconds
    status.remarks = opening.remarks + budget_warning(scenario, brief, budget, runner.workers)
    if brief.attached:
        status.remarks.append("The game was attached, so all rates were measured in one process.")
    for remark in status.remarks:
        listener.notice(remark)
    with store.transaction():
        store.put(info=opening.info, probes=opening.probes, status=status)
    return opening.info


def _begin(
    store: Store, scenario: Scenario, brief: Brief, status: Status, info: GameInfo
) -> Course:
    """A new search, which goes on from whatever an earlier one found."""
    budget = Budget(status.limits, status.runs, status.steps)
    budget.tick(status.seconds)
    earlier = store.require("results", Results)
    # A seed of its own for each beginning, or it would prove on seeds that it had searched.
    is_first = not status.tally.runs
    seed = brief.seed if is_first else zlib.crc32(f"{brief.seed} {status.runs}".encode())
    search = build_search(scenario, brief, info, budget, seed, None if is_first else earlier)
    course = Course(search, budget, brief.in_flight, status.tally)
    with store.transaction():
        store.put_checkpoint(code_fingerprint(), course.checkpoint())
    course.scheduler.ask()
    return course


def _restore(store: Store, listener: Listener) -> Course | None:
    if state := store.checkpoint(code_fingerprint()):
        course = Course.from_checkpoint(state)
        course.scheduler.ask()
        try:
            for entries in store.journal():
                for entry in pickle.loads(zlib.decompress(entries)):
                    course.apply(entry, lambda state: None)
        except Diverged:
            pass
        else:
            return course
    if store.journal():
        listener.notice("The search has changed since this study. It goes on from what it found.")
    return None


def _verify(store: Store, info: GameInfo, runner: Runner) -> Limits:
    """Refuses a game that no longer plays as recorded. Returns what finding that out cost."""
    if runner.start().result().actions != info.actions:
        raise UsageError("The game's actions have changed since this study. Start a new one.")
    probes = store.require("probes", list[Probe])
    if not probes:  # the game never did repeat a run
        return Limits(0, 0)
    probes += store.get("recent_probes", list[Probe]) or []
    outcomes = [runner.submit(Run(each.inputs, each.seed, aside=True)).result() for each in probes]
    for probe, outcome in zip(probes, outcomes, strict=True):
        if outcome.digest == probe.digest or outcome.faulted:
            continue
        # A game that also differs from itself has not changed: it is unrepeatable.
        again = [runner.submit(Run(probe.inputs, probe.seed, aside=True)) for _ in range(6)]
        if all(future.result().digest == outcome.digest for future in again):
            raise UsageError(
                f"The game no longer plays as this study recorded (seed {probe.seed}), so new runs "
                "cannot be mixed with the old. Start a new study, and compare with `uncheese diff`."
            )
    return Limits(len(outcomes), sum(outcome.steps for outcome in outcomes))


def _extended(budget: Budget, seconds: float, more: Limits, spent: Limits) -> Limits:
    """Each limit given is added to what was left of its kind; the others are lifted."""
    old, new = budget.limits, Limits()
    if more.runs is not None:
        new = replace(new, runs=(old.runs or budget.runs) + max(more.runs - (spent.runs or 0), 0))
    if more.steps is not None:
        added = max(more.steps - (spent.steps or 0), 0)
        new = replace(new, steps=(old.steps or budget.steps) + added)
    if more.seconds is not None:
        new = replace(new, seconds=max(old.seconds or 0, seconds) + more.seconds)
    return new
