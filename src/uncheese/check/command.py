"""Checks finding files against today's builds. Whatever goes wrong is an error, never a pass."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from time import monotonic

from uncheese.check.bands import check_in_band, check_plain_rate
from uncheese.check.build import Build
from uncheese.check.findings import FindingCheck
from uncheese.check.means import MeanCheck
from uncheese.check.regions import check_cap, check_region
from uncheese.check.scans import ScanCheck, needs_a_scan
from uncheese.check.verdict import Check, CheckStatus, Verdict
from uncheese.errors import UncheeseError, UsageError
from uncheese.results import Finding, Region
from uncheese.runner.cluster.tls import Tls
from uncheese.runner.pool import Runner, result_of
from uncheese.scenario import Scenario, load_scenario
from uncheese.search.budget import Budget, Limits
from uncheese.search.task import Task
from uncheese.study.driver import OutOfBudget, run_task
from uncheese.study.finding_files import FindingFile, finding_paths, read_finding_file
from uncheese.study.options import RunKeywords, RunOptions
from uncheese.study.preflight import check_question

DEFAULT_RUNS = 1500
OUT_OF_TIME = "Its share of the time ran out first. Give it more --time, or fewer --runs."


@dataclass(frozen=True)
class _Case:
    path: Path
    scenario: Scenario
    file: FindingFile | None  # None for a scenario's cap, or its plain rate

    @property
    def mark(self) -> str | None:
        return self.file.mark if self.file else None


def run_check(
    *paths: str | PathLike[str],
    runs: int | None = None,
    time: str | float | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    tls: Tls | None = None,
    in_flight: int | None = None,
    each: Callable[[Check], None] = lambda check: None,
) -> list[Check]:
    """Checks finding files, folders of them, and scenarios that have a cap or a plain rate.

    `runs` is the budget of the search near each finding, and `time` a limit on the whole check.
    `each` hears of a check at once.
    """
    if not paths or seed < 0:
        raise UsageError("check needs a path, and a seed from 0.")
    place: RunKeywords = {"workers": workers, "cluster": cluster, "tls": tls}
    options = RunOptions.of(None, {"runs": runs, "time": time, "in_flight": in_flight, **place})
    checks = []
    for check in _Checker(options, seed).check(list(map(Path, paths))):
        each(check)
        checks.append(check)
    return checks


class _Checker:
    """Drives the checks one after another, each with an even share of the time that is left."""

    def __init__(self, options: RunOptions, seed: int) -> None:
        limits = options.limits or Limits()
        self._options, self._seed, self._runs = options, seed, limits.runs or DEFAULT_RUNS
        self._deadline = monotonic() + (limits.seconds or math.inf)
        self._cases_left = 0

    def check(self, paths: Sequence[Path]) -> Iterator[Check]:
        """Yields a check for each file. Each scenario's game is started once."""
        by_scenario: dict[str, list[_Case]] = {}
        files = (file for given in paths for file in finding_paths(given) or [given])
        for path in dict.fromkeys(files):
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
            self._cases_left += len(cases)
        for cases in by_scenario.values():
            with closing(self._options.open_runner(cases[0].scenario)) as runner:
                yield from self._check_cases(cases, runner)

    def _check_cases(self, cases: list[_Case], runner: Runner) -> Iterator[Check]:
        started = runner.start()  # once is enough to wait for a game that does not start
        for case in cases:
            began = monotonic()
            others = [each.file for each in cases if each.file and each is not case]
            budget = Budget(Limits())
            try:
                info, in_flight = result_of(started), self._options.in_flight
                share = (self._deadline - monotonic()) / self._cases_left
                budget.limits = Limits(seconds=share)
                build = Build(case.scenario, info, self._seed, in_flight, share)
                task = _judge(build, case.file, others, self._runs)
                verdict = run_task(task, runner, budget)
            except OutOfBudget:
                verdict = Verdict(CheckStatus.INCONCLUSIVE, OUT_OF_TIME)
            except UncheeseError as error:
                verdict = Verdict(CheckStatus.ERROR, str(error))
            self._cases_left -= 1
            yield Check(case.path, case.mark, verdict, monotonic() - began, budget.steps)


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


def _judge(
    build: Build, file: FindingFile | None, others: list[FindingFile], runs: int
) -> Task[Verdict]:
    if file is None:
        return check_cap(build, runs) if build.scenario.space else check_plain_rate(build, runs)
    subjects = [other.subject for other in others if other.subject != file.subject]
    if isinstance(file.subject, Region):
        if file.subject.is_in_band:
            return check_in_band(build, file.subject, runs)
        if build.scenario.map.band:
            raise UsageError("This region is past a threshold, and its scenario now has a band.")
        regions = [each for each in subjects if isinstance(each, Region)]
        return check_region(build, file.subject, regions, runs)
    findings = [each for each in subjects if isinstance(each, Finding)]
    anywhere = file.mark == "required"  # any way through keeps a level completable
    inputs = file.inputs(build.scenario)
    if needs_a_scan(file.subject):
        return ScanCheck(build, file.subject, inputs, findings, runs).verdict()
    if file.subject.evidence == "mean":
        return MeanCheck(build, file.subject, inputs, findings, runs).verdict()
    check = FindingCheck(build, file.subject, inputs, file.verb, findings, runs, anywhere=anywhere)
    return check.verdict()
