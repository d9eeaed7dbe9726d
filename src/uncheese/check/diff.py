"""Compares the studies of two builds.

That a hunt did not find something shows nothing, since it may just have missed it. So each
study's findings are played on the other's build.
"""

import math
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from statistics import NormalDist

from uncheese.check.build import Build, require_judged
from uncheese.check.coverage_diff import Reach, only_in
from uncheese.check.legality import require_played
from uncheese.check.means import bar_for, new_comparison
from uncheese.check.rate_diff import RateChange, diff_rates
from uncheese.check.region_diff import diff_regions
from uncheese.check.retest import Retest, happens
from uncheese.check.scans import ScanCheck, needs_a_scan
from uncheese.check.verdict import LEVEL, Change, Trend
from uncheese.errors import UncheeseError, UsageError
from uncheese.oracles import oracles_for
from uncheese.results import Finding
from uncheese.runner.pool import Pool, result_of, usable_cores
from uncheese.runs import Run
from uncheese.scenario import Scenario
from uncheese.scenario.parameters import fill
from uncheese.search.task import Task
from uncheese.signatures import could_be, is_same
from uncheese.stats.rates import interval
from uncheese.study.driver import run_task
from uncheese.study.lifecycle import OpenRunner
from uncheese.study.preflight import require_actions
from uncheese.study.store import Store
from uncheese.study.study import Study
from uncheese.study.unchanged import require_same_game
from uncheese.triage.comparison import gain_of

RUNS = 200
SLOW_RUNS = 4


@dataclass(frozen=True)
class Diff:
    """Two studies, and what changed between them."""

    before: Study
    after: Study
    changes: list[Change]  # real changes first
    gained: Reach = field(default_factory=Reach)  # by the later of two scans
    lost: Reach = field(default_factory=Reach)
    rates: list[RateChange] = field(default_factory=list)  # of two maps

    @property
    def has_changed(self) -> bool:
        return any(each.is_change for each in self.changes) or any(r.is_change for r in self.rates)


def run_diff(
    before: str | PathLike[str],
    after: str | PathLike[str],
    *,
    play: bool = True,
    trust: bool = False,
    workers: int | None = None,
) -> Diff:
    """Compares two studies of one question.

    With `play`, each study's findings are tried on the other's build, if it is still there. The
    build of someone else's study is only started with `trust`.
    """
    old, new = Study(before, trust=trust), Study(after, trust=trust)
    _require_same_question(old, new)
    open_runner = partial(Pool, workers=workers or usable_cores()) if play else None
    changes = diff_findings(old, new, open_runner)
    if new.spec.verb == "map":
        changes += diff_regions(old, new)
    changes.sort(key=lambda change: list(Trend).index(change.trend))
    if new.spec.verb != "scan":
        return Diff(old, new, changes, rates=diff_rates(old.results, new.results))
    return Diff(old, new, changes, only_in(new, old), only_in(old, new))


def _require_same_question(old: Study, new: Study) -> None:
    def question(study: Study) -> dict[str, object]:
        scenario, settings, goal = study.scenario, study.scenario.map, study.scenario.goal
        asked: dict[str, object] = {
            "command": study.spec.verb,
            "goal": (goal.when, goal.kind, goal.maximize, goal.minimize),
        }
        if study.spec.verb == "scan":
            return asked
        if study.spec.verb == "hunt":
            return {**asked, "reliability": scenario.hunt.reliability}
        measure = (settings.metric, settings.threshold, settings.direction)
        return {
            **asked,
            "parameters": scenario.space,
            "features": settings.features,
            "threshold": measure,
        }

    for name, value in question(old).items():
        if question(new).get(name) != value:
            raise UsageError(
                f"{old.folder} and {new.folder} differ in their {name}. "
                "To compare two builds, ask both the same question."
            )


def diff_findings(before: Study, after: Study, open_runner: OpenRunner | None) -> list[Change]:
    """Pairs the findings that are the same, and measures the rest on the other study's build."""
    pairs, only_new = [], after.findings + _routes_only_in(after, before)
    for old in before.findings + _routes_only_in(before, after):
        # Two strategies with the same actions may still gain very differently.
        by_cause = [new for new in only_new if old.evidence != "mean" and is_same(old, new)]
        alike = [new for new in only_new if new in by_cause or _has_same_inputs(old, new)]
        new = min(alike, key=lambda new: not _has_same_inputs(old, new), default=None)
        only_new = [each for each in only_new if each is not new]
        pairs.append((old, new))
    only_old = [old for old, new in pairs if new is None]
    # Of a game that never repeats a run, nothing can show that it is still the old build.
    is_old_there = before.info.repeatable or before.spec.folder != after.spec.folder
    on_new = iter(_tried_on(after, only_old, open_runner))
    on_old = _tried_on(before, only_new, open_runner if is_old_there else None)
    rows: list[tuple[Finding | None, Finding | None]]
    rows = [(old, new or next(on_new)) for old, new in pairs]
    rows += zip(on_old, only_new, strict=True)
    return [
        Change(
            _trend(old, new, after.scenario, LEVEL / len(rows) / 2)
            if old and new
            else Trend.UNSURE,
            [old] if old else [],
            [new] if new else [],
        )
        for old, new in rows
    ]


def _routes_only_in(one: Study, other: Study) -> list[Finding]:
    """Returns a route to each destination that the other scan looked for and did not reach."""
    missed = [route for route in one.routes if other.results.reached.get(route.name or "") is False]
    return list({route.name: route for route in reversed(missed)}.values())


def _has_same_inputs(old: Finding, new: Finding) -> bool:
    names = ("parameters", "actions", "policy", "player")
    return could_be(old, new) and all(getattr(old, name) == getattr(new, name) for name in names)


def _tried_on(
    study: Study, findings: list[Finding], open_runner: OpenRunner | None
) -> list[Finding | None]:
    """Measures findings on a study's build, unless its folder now holds another build."""
    tried: list[Finding | None] = [None] * len(findings)
    if not (findings and open_runner and study.is_trusted and study.spec.folder.is_dir()):
        return tried
    scenario = study.scenario.asking(study.spec.verb)
    with suppress(UncheeseError), closing(open_runner(scenario)) as runner:
        with closing(Store(study.folder)) as store:
            require_same_game(store, study.info, runner)
        if study.info.code and result_of(runner.start()).code != study.info.code:
            return tried
        build = Build(scenario, study.info, study.spec.seed, study.spec.in_flight)
        for index, finding in enumerate(findings):
            # Its actions or parameters may not be this build's.
            with suppress(UncheeseError, KeyError):
                tried[index] = run_task(_try(build, finding), runner)
    return tried


def _try(build: Build, finding: Finding) -> Task[Finding | None]:
    setup = fill(build.scenario.setup, finding.parameters)
    inputs = replace(finding.inputs, setup=setup)
    require_actions(inputs, build.info, "the finding")
    if needs_a_scan(finding):
        is_there = yield from ScanCheck(build, finding, inputs, (), RUNS).is_there()
        return finding.model_copy(
            update={
                "recurs": is_there,
                "recordings": [],
                "successes": 0,
                "trials": 0,
                "interval": (0, 1),
            }
        )
    if not finding.fault:
        yield from build.preflight(lambda rng: inputs)
    if finding.evidence == "mean":
        comparison = yield from new_comparison(build, finding, inputs)
        yield from build.follow(comparison.extend(min(2 * finding.trials, RUNS)))
        require_played(build, comparison.played, finding.offered)
        return comparison.finding()
    (own,) = yield from build.play([Run(inputs, finding.seed, new_process=True)])
    oracle = build.oracle_of(finding)
    retest = Retest.of(build, finding, inputs, oracle.threshold or 0.5)
    yield from retest.play(SLOW_RUNS if oracle.is_slow else RUNS)
    if not finding.fault:
        require_judged(retest.outcomes)
    recurs = happens(finding, own, on_own_seed=True) or any(retest.scores.values)
    if not recurs:
        require_played(build, retest.played, finding.offered)
    return retest.measured(finding).model_copy(update={"recurs": recurs})


def _trend_of_gains(old: Finding, new: Finding, tail: float) -> Trend:
    gains = [each.advantage for each in (old, new) if each.advantage]
    rise = gain_of(new) - gain_of(old)
    # As if one more run had differed as much as the gains, so that few are not certainty.
    variances = [((g.deviation or 0) ** 2 + rise**2 / g.trials) / g.trials for g in gains]
    if abs(rise) <= NormalDist().inv_cdf(1 - tail) * math.sqrt(sum(variances)):
        return Trend.SAME
    if rise < 0:
        return Trend.GONE if gain_of(new) < bar_for(old) else Trend.SHRUNK
    return Trend.NEW if gain_of(old) < bar_for(new) else Trend.GROWN


def _trend(old: Finding, new: Finding, scenario: Scenario, tail: float) -> Trend:
    if old.evidence == "mean":
        return _trend_of_gains(old, new, tail)
    if old.evidence == "once" and not (old.recurs and new.recurs):
        # One that was sighted but did not recur has a recording or a fault, and proves nothing.
        absent = new if old.recurs else old
        is_tried = absent.recurs is not None and not absent.fault and not absent.recordings
        if (old.recurs or new.recurs) and is_tried:
            return Trend.GONE if old.recurs else Trend.NEW
        return Trend.UNSURE
    if needs_a_scan(old) or not _has_same_inputs(
        old, new
    ):  # each build has it, and two routes' rates say no more
        return Trend.SAME
    (old_low, old_high), (new_low, new_high) = (
        interval(each.successes, each.trials, tail) for each in (old, new)
    )
    threshold = (
        next((each.threshold for each in oracles_for(scenario) if each.name == old.oracle), 0) or 0
    )
    if new_high < old_low:
        return Trend.GONE if new_high < threshold else Trend.SHRUNK
    if old_high < new_low:
        return Trend.NEW if old_high < threshold else Trend.GROWN
    return Trend.SAME
