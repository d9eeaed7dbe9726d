"""Studies from Python. The command line is a thin layer over these functions."""

import os
import shutil
import sys
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

from uncheese.errors import UncheeseError, UsageError, did_you_mean
from uncheese.processes import MARK_VARIABLE
from uncheese.report.files import write_study_files
from uncheese.results import Results
from uncheese.runner.pool import Pool, Runner, usable_cores
from uncheese.runs import GameInfo, Inputs, Move
from uncheese.scenario import Scenario, load_scenario
from uncheese.scenario.games import CommandGame
from uncheese.search.budget import Limits, read_limits
from uncheese.search.scheduler import in_flight_for
from uncheese.study.conduct import conduct
from uncheese.study.driver import Listener
from uncheese.study.folder import locked, make_folder, require_empty
from uncheese.study.opening import check_question
from uncheese.study.records import Brief, Status, Verb
from uncheese.study.searches import METHODS
from uncheese.study.starts import accepted_findings, as_inputs, read_inputs
from uncheese.study.store import Store
from uncheese.study.stored import Study
from uncheese.study.unchanged import require_same_scenario

DEFAULT_LIMITS = Limits(seconds=60)

PathLike = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """What `run_hunt`, `run_map` and `resume` all take."""

    runs: int | None
    steps: int | None
    time: str | float | None  # seconds, or as on the command line: "10m"
    workers: int | None
    attach: bool
    listener: Listener


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a study, which is saved."""

    def __init__(self, study: Study) -> None:
        self.study = study


def run_hunt(
    scenario: Scenario | PathLike,
    *,
    out: PathLike | None = None,
    seed: int = 0,
    method: str = "auto",
    max_findings: int | None = None,
    start_from: PathLike | list[str | Move] | Inputs | None = None,
    after: PathLike | None = None,
    **options: Unpack[Options],
) -> Study:
    """Looks for short input sequences that reach the goal."""
    scenario = _as_scenario(scenario)
    if isinstance(start_from, list):
        start_from = as_inputs(start_from)
    elif start_from is not None and not isinstance(start_from, Inputs):
        start_from = read_inputs(Path(start_from), scenario)
    extras = {
        "max_findings": max_findings,
        "starts": [start_from] if start_from else [],
        "after": read_inputs(Path(after), scenario) if after else None,
        "accepted": accepted_findings(scenario),
    }
    return _start("hunt", scenario, out, seed, method, extras, options)


def run_map(
    scenario: Scenario | PathLike,
    *,
    out: PathLike | None = None,
    seed: int = 0,
    method: str = "auto",
    **options: Unpack[Options],
) -> Study:
    """Learns where in parameter space the goal is too easy."""
    return _start("map", _as_scenario(scenario), out, seed, method, {}, options)


def resume(study: PathLike, **options: Unpack[Options]) -> Study:
    """Goes on after a stop. A budget given here is added to the study's."""
    stored = Study(study)
    sitting = _Sitting.of(stored.scenario, options)
    with locked(stored.folder):
        require_same_scenario(stored)
        return sitting.conduct(stored.folder, sitting.limits)


def _start(
    verb: Verb,
    scenario: Scenario,
    out: PathLike | None,
    seed: int,
    method: str,
    extras: dict[str, Any],
    options: Options,
) -> Study:
    if method not in METHODS[verb]:
        raise UsageError(f"{verb} has no method {method!r}. {did_you_mean(method, METHODS[verb])}")
    if not 0 <= seed < 2**63:
        raise UsageError(f"--seed must be a whole number from 0 to 2^63 - 1, not {seed}.")
    check_question(scenario, verb)
    sitting = _Sitting.of(scenario, options)
    brief = Brief(
        verb=verb,
        method=method,
        seed=seed,
        in_flight=in_flight_for(sitting.workers),
        scenario=scenario.as_table(),
        folder=scenario.folder,
        file=scenario.file.name if scenario.file else None,
        attached=sitting.attach,
        **extras,
    )
    is_ours = out is None or not Path(out).exists()
    if out is not None:
        require_empty(Path(out))
    name = f"{scenario.file.stem}-{verb}" if scenario.file else verb
    folder = make_folder(
        None if out is None else Path(out), name.replace(f"-{verb}" * 2, f"-{verb}")
    )
    try:
        with locked(folder):
            require_empty(folder)
            status = Status(limits=sitting.limits or DEFAULT_LIMITS)
            Store.create(folder, brief=brief, status=status, results=Results())
            try:
                return sitting.conduct(folder, None)
            except UncheeseError:
                _discard_if_unbegun(folder)
                raise
    finally:
        if is_ours and not any(not path.name.startswith(".") for path in folder.iterdir()):
            shutil.rmtree(folder, ignore_errors=True)


def _discard_if_unbegun(folder: Path) -> None:
    """So that the same command works once the mistake is mended."""
    with closing(Store(folder)) as store:
        has_begun = store.get("info", GameInfo) is not None
    if not has_begun:
        Store.delete(folder)


def _as_scenario(scenario: Scenario | PathLike) -> Scenario:
    return scenario if isinstance(scenario, Scenario) else load_scenario(scenario)


class _Quiet:
    def notice(self, text: str) -> None:
        print(text, file=sys.stderr)

    def progress(self, status: Status, results: Results) -> None:
        pass


@dataclass(frozen=True)
class _Sitting:
    """How a study is run this time. None of it changes what the search does."""

    limits: Limits | None
    workers: int
    attach: bool
    listener: Listener

    @classmethod
    def of(cls, scenario: Scenario, options: Options) -> "_Sitting":
        for name in options.keys() - Options.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {name!r}")
        if MARK_VARIABLE in os.environ:
            raise UsageError(
                "A game's file starts a study when it is imported. "
                'Put that call under `if __name__ == "__main__":`.'
            )
        attach, workers = options.get("attach", False), options.get("workers")
        if attach and not isinstance(scenario.game, CommandGame):
            raise UsageError("--attach needs a `command` game, which connects through a bridge.")
        if workers is not None and (workers < 1 or (attach and workers > 1)):
            raise UsageError("--workers must be at least 1, and with --attach exactly 1.")
        limits = read_limits(options.get("runs"), options.get("steps"), options.get("time"))
        workers = 1 if attach else workers or usable_cores()
        return cls(limits, workers, attach, options.get("listener", _Quiet()))

    def conduct(self, folder: Path, more: Limits | None) -> Study:
        try:
            conduct(folder, self._open_runner, self.listener, more)
        except KeyboardInterrupt:
            raise Interrupted(_closed(folder, "interrupted")) from None
        except UncheeseError:
            if Study(folder).status.state == "failed":
                with suppress(UncheeseError):  # the first error is the one to tell
                    _closed(folder, "failed")
            raise
        return _closed(folder, "finished")

    def _open_runner(self, scenario: Scenario) -> Runner:
        return Pool(scenario, self.workers, self.listener.notice if self.attach else None)


def _closed(folder: Path, state: Literal["finished", "interrupted", "failed"]) -> Study:
    study = Study(folder)
    study.status.state = state
    write_study_files(study)
    return study
