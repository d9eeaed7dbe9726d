"""Compares two studies' findings by playing each on the other's build.

That a hunt did not find something shows nothing, since it may just have missed it.
"""

from collections.abc import Callable
from contextlib import closing, suppress

from uncheese.check.bench import Bench, remeasured, require_judged
from uncheese.check.change import LEVEL, Change, Trend
from uncheese.errors import UncheeseError
from uncheese.evidence.rates import interval
from uncheese.results import Finding
from uncheese.runner.pool import Runner
from uncheese.runs import Inputs, Run
from uncheese.scenario import Scenario
from uncheese.scenario.parameters import fill
from uncheese.study.store import Store
from uncheese.study.stored import Study
from uncheese.study.unchanged import require_same_game

RUNS = 200
HANG_RUNS = 4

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
        if before.info.repeatable or before.brief.folder != after.brief.folder:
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
    """Nothing, if the game in the study's folder is no longer the build that it studied."""
    tried: dict[str, Finding] = {}
    if not findings or not study.brief.folder.is_dir():
        return tried
    scenario = study.scenario.asking(study.brief.verb)
    with suppress(UncheeseError), closing(open_runner(scenario)) as runner:
        with closing(Store(study.folder)) as store:
            require_same_game(store, study.info, runner)
        bench = Bench(scenario, runner, study.brief.seed)
        for finding in findings:
            with suppress(
                UncheeseError, KeyError
            ):  # its actions or parameters are not this build's
                tried[_identity(finding)] = _try(bench, finding)
    return tried


def _try(bench: Bench, finding: Finding) -> Finding:
    setup = fill(bench.scenario.setup, finding.parameters)
    inputs = Inputs(setup, tuple(finding.actions), finding.parameters)
    bench.require_playable(inputs, "the finding")
    ending = finding.kind if finding.fault else "goal"
    own = bench.play_runs([Run(inputs, finding.seed, aside=True)])[0]
    outcomes = bench.play([inputs] * (HANG_RUNS if finding.kind == "hang" else RUNS))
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
