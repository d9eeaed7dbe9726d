"""Checks a mapped region, and a scenario's cap on how much of its space may be too easy."""

from collections.abc import Sequence

import numpy as np

from uncheese.check.findings import around
from uncheese.check.harness import Harness, require_judged
from uncheese.check.verdict import CheckStatus, Verdict
from uncheese.errors import UsageError
from uncheese.map import new_search
from uncheese.map.boxes import draw_inside, from_rule, inside_any, share, to_rule
from uncheese.map.method import Scoring
from uncheese.map.space import Space
from uncheese.results import Region, Results, Rule
from uncheese.runs import Outcome
from uncheese.scenario import Range, Scenario
from uncheese.search.budget import Budget, Limits
from uncheese.stats import means, rates
from uncheese.stats.arrays import Floats
from uncheese.triage.pipeline import FaultWatch

BATCHES = (16, 16, 32, 64, 128, 256, 488)
ABOVE_LEVEL = 0.05
BELOW_LEVEL = 0.002  # far stricter, since a wrong "fixed" lets a sweet spot ship
POINTS = 300  # that stand for a region
CAP_RUNS = 3  # times the runs of a nearby search, since a cap maps the whole space


def check_region(harness: Harness, region: Region, others: Sequence[Region], runs: int) -> Verdict:
    scenario, space = harness.scenario, Space(harness.scenario)
    points = space.all_values(_points_in(harness, space, region, sum(BATCHES)))
    if len(points) < sum(BATCHES):
        raise UsageError("Today's scenario allows no point inside this region.")
    harness.require_playable(scenario.scripted(points[0]), "map.script")
    outcomes: list[Outcome] = []
    asked = 0
    for count in BATCHES:
        outcomes += harness.play(map(scenario.scripted, points[asked : asked + count]))
        asked += count
        now, side = _measured(scenario, region, require_judged(outcomes))
        if side:
            break
    if side > 0 or (not side and _leans_over(scenario, now)):
        return Verdict(CheckStatus.PRESENT, "The region is still too easy.", now)

    near = scenario.narrowed(around(scenario.space, points))
    for found in _map(harness, near, runs).regions:
        spot = _in_whole_space(found, near, space)
        if not _lies_in(harness, space, spot, others):
            return Verdict(
                CheckStatus.MOVED, "A part of it, or a spot near it, is too easy.", now, spot
            )
    if not side:
        return Verdict(CheckStatus.INCONCLUSIVE, "It is too near the threshold to tell.", now)
    reason = f"It is no longer too easy, and {runs:,} runs around it found no sweet spot."
    return Verdict(CheckStatus.FIXED, reason, now)


def check_cap(harness: Harness, runs: int) -> Verdict:
    scenario, cap = harness.scenario, harness.scenario.map.max_share
    if cap is None:
        raise UsageError("A scenario is checked against max_share under [map], and it has none.")
    space = Space(scenario)
    harness.require_playable(
        scenario.scripted(space.values(space.draw(1, harness.rng)[0])), "map.script"
    )
    results = _map(harness, scenario, CAP_RUNS * runs)
    confirmed = sum(region.share for region in results.regions)
    reason = f"{confirmed:.1%} of the space is confirmed as too easy, and the cap is {cap:.1%}."
    if confirmed > cap:
        return Verdict(CheckStatus.PRESENT, reason, nearby=results.regions[0])
    likely = sum(lead.share for lead in results.region_leads if _leans_over(scenario, lead))
    if confirmed + likely > cap or (results.unseen_share or 0) > max(cap, 0.05):
        return Verdict(CheckStatus.INCONCLUSIVE, f"{reason} More may be: give it more --runs.")
    return Verdict(CheckStatus.FIXED, reason)


def _measured(scenario: Scenario, region: Region, outcomes: list[Outcome]) -> tuple[Region, int]:
    """The region with today's figures, and 1 if it is too easy, -1 if not, and 0 for unknown."""
    scoring, judged = Scoring(scenario), [each for each in outcomes if not each.faulted]
    scores, threshold = [scoring.score(each) for each in judged], scoring.threshold
    now = Region(
        rules=region.rules,
        share=region.share,
        trials=len(judged),
        interval=(0, 1),
        faults=len(outcomes) - len(judged),
    )
    if scoring.numeric:
        # The span comes from the first batch, and from the threshold in case that showed no spread.
        span = means.span_around([*scores[: BATCHES[0]], threshold])
        low, high = sorted(map(scoring.flip, means.interval(scores, span)))
        now.mean, now.interval = scoring.flip(float(np.mean(scores))), (low, high)
        is_above = means.is_above(scores, threshold, span, ABOVE_LEVEL)
        return now, is_above - means.is_below(scores, threshold, span, BELOW_LEVEL)
    now.successes = sum(each.success for each in judged)
    now.interval = rates.interval(now.successes, now.trials)
    counts = round(sum(scores)), len(scores), threshold
    return now, rates.is_above(*counts, ABOVE_LEVEL) - rates.is_below(*counts, BELOW_LEVEL)


def _leans_over(scenario: Scenario, region: Region) -> bool:
    scoring = Scoring(scenario)
    figure = (region.successes or 0) / max(region.trials, 1) if region.mean is None else region.mean
    return scoring.flip(figure) > scoring.threshold


def _map(harness: Harness, scenario: Scenario, runs: int) -> Results:
    budget = Budget(Limits(runs=runs))
    search = new_search("auto", scenario, budget, harness.seed)
    return harness.search(FaultWatch(search, harness.info, harness.seed), budget)


def _points_in(harness: Harness, space: Space, region: Region, count: int) -> Floats:
    return draw_inside(space, [from_rule(space, rule) for rule in region.rules], count, harness.rng)


def _in_whole_space(region: Region, near: Scenario, space: Space) -> Region:
    """A rule leaves out the ends of the narrowed ranges, which in the whole space are edges."""
    frame = {name: (p.min, p.max) for name, p in near.space.items() if isinstance(p, Range)}
    boxes = [
        from_rule(space, Rule(bounds=frame | rule.bounds, choices=rule.choices))
        for rule in region.rules
    ]
    rules = [to_rule(space, box) for box in boxes]
    return region.model_copy(update={"rules": rules, "share": share(space, boxes)})


def _lies_in(harness: Harness, space: Space, region: Region, others: Sequence[Region]) -> bool:
    """Whether it is mostly one of the regions that have checks of their own."""
    if not others:
        return False
    boxes = [from_rule(space, rule) for other in others for rule in other.rules]
    return bool(inside_any(boxes, _points_in(harness, space, region, POINTS)).mean() > 0.7)
