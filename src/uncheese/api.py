"""Studies from Python. The command line is a thin layer over these functions."""

import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, Unpack

from uncheese.errors import FileInUse, UncheeseError, UsageError, did_you_mean
from uncheese.games.godot.preparing import in_scene, prepared
from uncheese.report.files import write_study_files
from uncheese.results import Results
from uncheese.runner.pool import Runner, result_of
from uncheese.runs import GameInfo, Inputs, Move
from uncheese.scenario import Scenario, load_scenario
from uncheese.scenario.file import scenario_from
from uncheese.scenario.linked_files import with_linked_files
from uncheese.scenario.model import Verb
from uncheese.search.budget import Limits
from uncheese.study.changes import changed_lines, in_the_code
from uncheese.study.folder import locked, make_folder, require_empty
from uncheese.study.lifecycle import METHODS, OpenRunner, run_study
from uncheese.study.offered_names import offered_names
from uncheese.study.options import RunKeywords, RunOptions
from uncheese.study.pictures import add_pictures
from uncheese.study.preflight import check_question
from uncheese.study.records import Status, StudySpec
from uncheese.study.saving import Listener, advice_on
from uncheese.study.seed_inputs import (
    accepted_findings,
    as_inputs,
    is_finding_file,
    is_text,
    read_inputs,
    seed_in,
    ways_in,
)
from uncheese.study.store import Store
from uncheese.study.study import Study
from uncheese.study.unchanged import require_same_scenario

DEFAULT_LIMITS = Limits(seconds=60)

PathLike = str | os.PathLike[str]


class Interrupted(KeyboardInterrupt):
    """Raised when Ctrl-C stops a study, which is saved."""

    def __init__(self, study: Study) -> None:
        self.study = study


class _Given(NamedTuple):
    """What a user may tell a hunt or a scan, beside its scenario and its budget."""

    max_findings: int | None = None
    start_from: PathLike | list[str | Move] | Inputs | None = None
    after: PathLike | None = None
    without: Sequence[str] = ()
    changed: str | None = None


def run_hunt(
    scenario: Scenario | PathLike,
    *,
    out: PathLike | None = None,
    seed: int = 0,
    method: str = "auto",
    max_findings: int | None = None,
    start_from: PathLike | list[str | Move] | Inputs | None = None,
    after: PathLike | None = None,
    without: Sequence[str] = (),
    **options: Unpack[RunKeywords],
) -> Study:
    """Looks for short input sequences that reach the goal."""
    given = _Given(max_findings, start_from, after, without)
    return _start("hunt", _as_scenario(scenario), out, seed, method, options, given)


def run_scan(
    scenario: Scenario | PathLike,
    *,
    out: PathLike | None = None,
    seed: int = 0,
    method: str = "auto",
    max_findings: int | None = None,
    start_from: PathLike | list[str | Move] | Inputs | None = None,
    after: PathLike | None = None,
    scene: str | None = None,
    changed: str | None = None,
    without: Sequence[str] = (),
    **options: Unpack[RunKeywords],
) -> Study:
    """Explores with no goal, for errors, broken rules, escapes, soft-locks and loops.

    The scenario may be the folder of a Godot 4 project, and `scene` one of its scenes. With
    `changed`, a git revision, it aims at the code that differs from that. `start_from` may be an
    earlier study.
    """
    scenario = in_scene(_as_scenario(scenario), scene)
    given = _Given(max_findings, start_from, after, without, changed)
    return _start("scan", scenario, out, seed, method, options, given)


def _read(
    given: _Given, scenario: Scenario, spec: StudySpec, runner: Callable[[], Runner]
) -> dict[str, Any]:
    """Reads the inputs and the findings that the user hands to a search."""
    asked, start_from, after, ways = scenario.asking(spec.verb), given.start_from, given.after, []
    if isinstance(start_from, str | os.PathLike) and Path(start_from).is_dir():
        ways, start_from = ways_in(Study(start_from)), None

    def read(path: Path, lead_in: Inputs | None) -> Inputs:
        names = offered_names(path, asked, runner(), spec.seed, lead_in) if is_text(path) else ()
        return read_inputs(path, scenario, names)

    lead_in = read(Path(after), None) if after else None
    if lead_in and lead_in.plays_on:
        raise UsageError(
            f"--after: {after} has a policy, which plays until the run ends, so nothing can follow "
            "it. Give a list of actions, or use --from."
        )
    from_finding = isinstance(start_from, str | os.PathLike) and is_finding_file(Path(start_from))
    files = [Path(each) for each in (start_from, after) if isinstance(each, str | os.PathLike)]
    if isinstance(start_from, list):
        start_from = as_inputs(start_from)
    elif start_from is not None and not isinstance(start_from, Inputs):
        start_from = read(Path(start_from), lead_in)
    return {
        "starts": [start_from] if start_from else [],
        "from_finding": from_finding,
        "start_seed": next((seed for seed in map(seed_in, files) if seed is not None), None),
        "after": lead_in,
        "accepted": accepted_findings(asked),
        "ways": ways,
    }


def run_map(
    scenario: Scenario | PathLike,
    *,
    out: PathLike | None = None,
    seed: int = 0,
    method: str = "auto",
    **options: Unpack[RunKeywords],
) -> Study:
    """Learns where in parameter space the goal is too easy."""
    return _start("map", _as_scenario(scenario), out, seed, method, options, _Given())


def resume(study: PathLike, **options: Unpack[RunKeywords]) -> Study:
    """Goes on after a stop. A budget given here is added to the study's."""
    stored = Study(study)
    run_options = RunOptions.of(stored.scenario, options)
    if options.get("in_flight") not in (None, stored.spec.in_flight):
        raise UsageError(
            f"This study keeps {stored.spec.in_flight} runs in flight. Leave out --in-flight."
        )
    with locked(stored.folder):
        require_same_scenario(stored)
        return _run(stored.folder, run_options, run_options.open_runner, run_options.limits)


def _start(
    verb: Verb,
    scenario: Scenario,
    out: PathLike | None,
    seed: int,
    method: str,
    options: RunKeywords,
    given: _Given,
) -> Study:
    if method not in METHODS[verb]:
        raise UsageError(f"{verb} has no method {method!r}. {did_you_mean(method, METHODS[verb])}")
    if not 0 <= seed < 2**63:
        raise UsageError(f"--seed must be a whole number from 0 to 2^63 - 1, not {seed}.")
    if verb == "hunt" and scenario.goal.number and method != "auto":
        raise UsageError(f"--method {method} needs `when` under [goal]. Leave it out for a number.")
    check_question(scenario, verb)
    run_options = RunOptions.of(scenario, options)
    changed = None if given.changed is None else changed_lines(given.changed, scenario.code_folder)
    ready = prepared(scenario, run_options.listener.notice)
    # With no file to look it up in, a finding carries what was worked out.
    stored = scenario if scenario.file else ready
    spec = StudySpec(
        verb=verb,
        method=method,
        seed=seed,
        in_flight=run_options.in_flight,
        scenario=stored.as_table(),
        folder=stored.folder,
        file=stored.file.name if stored.file else None,
        attached=run_options.attach,
        max_findings=given.max_findings,
        without=list(given.without),
    )
    if out is not None:
        require_empty(Path(out))
    with ExitStack() as stack:

        @cache  # a game that is asked for its names also plays the study, so it starts only once
        def runner() -> Runner:
            asked = spec.load_scenario().asking(verb)
            return stack.enter_context(closing(run_options.open_runner(asked)))

        if changed is not None:
            spec.changed = in_the_code(changed, result_of(runner().start()).code)
        if verb != "map":
            spec = StudySpec(**dict(spec) | _read(given, scenario, spec, runner))
        return _begin(spec, out, run_options, lambda _: runner())


def _begin(
    spec: StudySpec, out: PathLike | None, run_options: RunOptions, open_runner: OpenRunner
) -> Study:
    """Makes a new study's folder, and runs the study."""
    is_ours, verb = out is None or not Path(out).exists(), spec.verb
    name = f"{Path(spec.file).stem}-{verb}" if spec.file else verb
    folder = make_folder(
        None if out is None else Path(out), name.replace(f"-{verb}" * 2, f"-{verb}")
    )
    try:
        with locked(folder):
            require_empty(folder)
            status = Status(limits=run_options.limits or DEFAULT_LIMITS)
            Store.create(folder, spec, status=status, results=Results())
            try:
                return _run(folder, run_options, open_runner, None)
            except UncheeseError:
                _discard_if_unbegun(folder)
                raise
    finally:
        if is_ours and not any(not path.name.startswith(".") for path in folder.iterdir()):
            shutil.rmtree(folder, ignore_errors=True)


def _discard_if_unbegun(folder: Path) -> None:
    """Deletes a study that never began, so that the same command can be run again."""
    with suppress(UncheeseError):
        with closing(Store(folder)) as store:
            has_begun = store.get("info", GameInfo) is not None
        if not has_begun:
            Store.delete(folder)


def _as_scenario(scenario: Scenario | PathLike) -> Scenario:
    if not isinstance(scenario, Scenario):
        return load_scenario(scenario)
    table = with_linked_files(scenario.as_table(), scenario.folder)
    whole = scenario_from(table, "The scenario").without_stray_commas("The scenario")
    return whole.located(scenario.folder, scenario.file)


def _run(
    folder: Path, run_options: RunOptions, open_runner: OpenRunner, more: Limits | None
) -> Study:
    listener = run_options.listener
    try:
        run_study(folder, open_runner, listener, more)
        if run_options.cluster is None:
            add_pictures(Study(folder), listener.notice)
    except KeyboardInterrupt:
        raise Interrupted(_closed(folder, "interrupted", listener)) from None
    except UncheeseError as error:
        with suppress(UncheeseError):  # the first error is the one to tell
            if Study(folder).status.state == "failed":
                _closed(folder, "failed", listener)
                error.args = (f"{error}\nWhat the study found until then is in {folder}.",)
        raise
    return _closed(folder, "finished", listener)


def _closed(
    folder: Path, state: Literal["finished", "interrupted", "failed"], listener: Listener
) -> Study:
    study = Study(folder)
    study.status.state = state
    try:
        write_study_files(study)
    except FileInUse as error:
        listener.notice(advice_on(error))
    return study
