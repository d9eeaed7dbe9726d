"""Compares the studies of two builds.

That a hunt did not find something shows nothing, since it may just have missed it. So each
study's findings are played on the other's build.
"""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from os import PathLike

from uncheese.check.harness import Harness, remeasured, require_judged
from uncheese.check.region_diff import diff_regions
from uncheese.check.verdict import LEVEL, Change, Trend
from uncheese.errors import UncheeseError, UsageError
from uncheese.results import Finding
from uncheese.runner.pool import Pool, Runner, usable_cores
from uncheese.runs import Inputs, Run
from uncheese.scenario import Scenario
from uncheese.scenario.parameters import fill
from uncheese.stats.rates import interval
from uncheese.study.store import Store
from uncheese.study.study import Study
from uncheese.study.unchanged import require_same_game

RUNS = 200
HANG_RUNS = 4


@dataclass(frozen=True)
class Diff:
    """Two studies, and what changed between them."""

    before: Study
    after: Study
    changes: list[Change]  # real changes first


def run_diff(
    before: str | PathLike[str],
    after: str | PathLike[str],
    *,
    play: bool = True,
    workers: int | None = None,
) -> Diff:
    """Compares two studies of one question.

    With `play`, each study's findings are tried on the other's build, if it is still there.
    """
    old, new = Study(before), Study(after)
    _require_same_question(old, new)
    open_runner = partial(Pool, workers=workers or usable_cores()) if play else None
    changes = diff_findings(old, new, open_runner)
    if new.spec.verb == "map":
        changes += diff_regions(old, new)
    return Diff(old, new, sorted(changes, key=lambda change: list(Trend).index(change.trend)))


def _require_same_question(old: Study, new: Study) -> None:
    def question(study: Study) -> dict[str, object]:
        scenario, settings = study.scenario, study.scenario.map
        asked = {"command": study.spec.verb, "goal": (scenario.goal.when, scenario.goal.kind)}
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


OpenRunner = Callable[[Scenario], Runner]


def diff_findings(before: Study, after: Study, open_runner: OpenRunner | None) -> list[Change]:
    old = {_identity(finding): finding for finding in before.findings}
    new = {_identity(finding): finding for finding in after.findings}
    everything = old | new
    only_old = [each for key, each in old.items() if key not in new]
    only_new = [each for key, each in new.items() if key not in old]
    if open_runner:
        new |= _tried_on(after, only_old, open_runner)
        # Of a game that never repeats a run, nothing can show that it is still the old build.
        if before.info.repeatable or before.spec.folder != after.spec.folder:
            old |= _tried_on(before, only_new, open_runner)
    changes = []
    for key in everything:
        trend = Trend.UNSURE
        if key in old and key in new:
            trend = _trend(old[key], new[key], after.scenario, LEVEL / len(everything) / 2)
        changes.append(
            Change(trend, [old[key]] if key in old else [], [new[key]] if key in new else [])
        )
    return changes


def _identity(finding: Finding) -> str:
    return ascii((finding.kind, finding.parameters, finding.actions))


def _tried_on(study: Study, findings: list[Finding], open_runner: OpenRunner) -> dict[str, Finding]:
    """Measures findings on a study's build, unless its folder now holds another build."""
    tried: dict[str, Finding] = {}
    if not findings or not study.spec.folder.is_dir():
        return tried
    scenario = study.scenario.asking(study.spec.verb)
    with suppress(UncheeseError), closing(open_runner(scenario)) as runner:
        with closing(Store(study.folder)) as store:
            require_same_game(store, study.info, runner)
        harness = Harness(scenario, runner, study.spec.seed)
        for finding in findings:
            with suppress(
                UncheeseError, KeyError
            ):  # its actions or parameters are not this build's
                tried[_identity(finding)] = _try(harness, finding)
    return tried


def _try(harness: Harness, finding: Finding) -> Finding:
    setup = fill(harness.scenario.setup, finding.parameters)
    inputs = Inputs(setup, tuple(finding.actions), finding.parameters)
    harness.require_playable(inputs, "the finding")
    ending = finding.kind if finding.fault else "goal"
    own = harness.play_runs([Run(inputs, finding.seed, aside=True)])[0]
    outcomes = harness.play([inputs] * (HANG_RUNS if finding.kind == "hang" else RUNS))
    outcomes = outcomes if finding.fault else require_judged(outcomes)
    successes = sum(outcome.ending == ending for outcome in outcomes)
    now = remeasured(finding, successes, len(outcomes))
    return now.model_copy(update={"recurs": own.ending == ending or successes > 0})


def _trend(old: Finding, new: Finding, scenario: Scenario, tail: float) -> Trend:
    if old.kind != "exploit" and not (old.recurs and new.recurs):
        # One that was sighted but did not recur has a recording or a fault, and proves nothing.
        absent = new if old.recurs else old
        if (old.recurs or new.recurs) and not absent.fault and not absent.recordings:
            return Trend.GONE if old.recurs else Trend.NEW
        return Trend.UNSURE
    (old_low, old_high), (new_low, new_high) = (
        interval(each.successes, each.trials, tail) for each in (old, new)
    )
    threshold = scenario.hunt.reliability if old.kind == "exploit" else 0
    if new_high < old_low:
        return Trend.GONE if new_high < threshold else Trend.SHRUNK
    if old_high < new_low:
        return Trend.NEW if old_high < threshold else Trend.GROWN
    return Trend.SAME
