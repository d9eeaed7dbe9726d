"""Checks finding files against today's builds. Whatever goes wrong is an error, never a pass."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from uncheese.check.findings import check_exploit, check_once
from uncheese.check.harness import Harness
from uncheese.check.regions import check_cap, check_region
from uncheese.check.verdict import Check, CheckStatus, Verdict
from uncheese.errors import UncheeseError, UsageError
from uncheese.results import Finding, Region
from uncheese.runner.pool import Pool, Runner, result_of, usable_cores
from uncheese.scenario import Scenario, load_scenario
from uncheese.study.finding_files import FindingFile, finding_paths, read_finding_file
from uncheese.study.preflight import check_question

DEFAULT_RUNS = 1500


@dataclass(frozen=True)
class _Case:
    path: Path
    scenario: Scenario
    file: FindingFile | None  # None for a scenario's cap

    @property
    def mark(self) -> str | None:
        return self.file.mark if self.file else None


def run_check(
    *paths: str | PathLike[str],
    runs: int = DEFAULT_RUNS,
    seed: int = 0,
    workers: int | None = None,
    each: Callable[[Check], None] = lambda check: None,
) -> list[Check]:
    """`runs` is the budget of the search near each finding. `each` hears of a check at once."""
    if not paths or runs < 1 or seed < 0 or (workers is not None and workers < 1):
        raise UsageError("check needs a path, a seed from 0, and runs and workers from 1.")
    checks = []
    for check in _check_paths(list(map(Path, paths)), workers or usable_cores(), runs, seed):
        each(check)
        checks.append(check)
    return checks


def _check_paths(paths: Sequence[Path], workers: int, runs: int, seed: int) -> Iterator[Check]:
    """Each scenario's game is started once."""
    by_scenario: dict[str, list[_Case]] = {}
    for path in dict.fromkeys(file for given in paths for file in finding_paths(given) or [given]):
        try:
            case = _read(path)
        except UncheeseError as error:
            yield Check(path, None, Verdict(CheckStatus.ERROR, str(error)))
        else:
            key = f"{case.scenario.folder} {case.scenario.as_table()}"
            by_scenario.setdefault(key, []).append(case)
    for cases in by_scenario.values():
        scenario = cases[0].scenario
        if scenario.map.max_share is not None and all(case.file for case in cases):
            cases.append(_Case(scenario.file or scenario.folder, scenario, None))
        with closing(Pool(scenario, workers)) as runner:
            yield from _check_cases(cases, runner, runs, seed)


def _read(path: Path) -> _Case:
    if path.is_dir():
        raise UsageError(
            f"{path} holds no finding files. Copy some from a study's findings folder."
        )
    if path.suffix.lower() == ".toml":
        scenario = load_scenario(path).asking("map")
        check_question(scenario, "map")
        return _Case(path, scenario, None)
    file = read_finding_file(path)
    return _Case(path, file.load_scenario(), file)


def _check_cases(cases: list[_Case], runner: Runner, runs: int, seed: int) -> Iterator[Check]:
    try:
        result_of(runner.start())
    except UncheeseError as error:  # once is enough to wait for a game that does not start
        for case in cases:
            yield Check(case.path, case.mark, Verdict(CheckStatus.ERROR, str(error)))
        return
    for case in cases:
        began = time.monotonic()
        others = [each.file for each in cases if each.file and each is not case]
        try:
            verdict = _judge(Harness(case.scenario, runner, seed), case.file, others, runs)
        except UncheeseError as error:
            verdict = Verdict(CheckStatus.ERROR, str(error))
        yield Check(case.path, case.mark, verdict, time.monotonic() - began)


def _judge(
    harness: Harness, file: FindingFile | None, others: list[FindingFile], runs: int
) -> Verdict:
    if file is None:
        return check_cap(harness, runs)
    # A copy of the file itself must not excuse what it has moved to.
    subjects = [other.subject for other in others if other.subject != file.subject]
    if isinstance(file.subject, Region):
        regions = [each for each in subjects if isinstance(each, Region)]
        return check_region(harness, file.subject, regions, runs)
    finding, inputs = file.subject, file.inputs(harness.scenario)
    findings = [each for each in subjects if isinstance(each, Finding) and not each.fault]
    harness.require_playable(inputs, file.path)
    if finding.kind == "exploit":
        anywhere = file.mark == "required"  # any way through keeps a level completable
        return check_exploit(harness, finding, inputs, findings, runs, anywhere=anywhere)
    return check_once(harness, finding, inputs, findings, runs, file.verb)
