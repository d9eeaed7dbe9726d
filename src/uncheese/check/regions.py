"""Checks a mapped region, and a scenario's cap on how much of its space may be too easy."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from uncheese.check.build import Build, require_judged
from uncheese.check.verdict import CheckStatus, Verdict
from uncheese.errors import UsageError
from uncheese.map import new_map
from uncheese.map.boxes import draw_inside, from_rule, inside_any, share, to_rule
from uncheese.map.method import Scoring
from uncheese.map.space import Space
from uncheese.results import Region, Results, Rule
from uncheese.runs import Outcome
from uncheese.scenario import Range, Scenario
from uncheese.search.task import Task
from uncheese.stats import means, rates
from uncheese.stats.arrays import Floats
from uncheese.stats.sequential import MeanBelow, RateBelow, Scores

FIRST_BATCH, MOST_RUNS = 16, 1000
POINTS = 300  # that stand for a region
CAP_RUNS = 3  # times the runs of a nearby search, since a cap maps the whole space


def check_region(
    build: Build, region: Region, others: Sequence[Region], runs: int
) -> Task[Verdict]:
    """Measures a region again, and if it is no longer too easy, maps the space around it."""
    scenario, space, scoring = build.scenario, Space(build.scenario), Scoring(build.scenario)
    points = space.all_values(_points_in(build, space, region, MOST_RUNS))
    if len(points) < MOST_RUNS:
        raise UsageError("Today's scenario allows no point inside this region.")
    yield from build.require_playable(scenario.scripted(points[0]), "map.script")
    scores, outcomes = Scores(), list[Outcome]()

    def play(count: int) -> Task[None]:
        batch = yield from build.play(map(scenario.scripted, points[scores.asked :][:count]))
        outcomes.extend(batch)
        require_judged(outcomes)
        scores.add(map(scoring.score, batch))

    test = (MeanBelow if scoring.numeric else RateBelow)(scoring.threshold, FIRST_BATCH, MOST_RUNS)
    has_fallen = yield from test.run(scores, play)
    now = _remeasured(region, scoring, test, scores, outcomes)
    if test.is_above(scores) or (not has_fallen and _leans_over(scenario, now)):
        return Verdict(CheckStatus.PRESENT, "The region is still too easy.", now)

    near = build.around(scenario.space, points)
    for found in (yield from _map(build, near, runs)).regions:
        spot = _in_whole_space(found, near, space)
        if not _lies_in(build, space, spot, others):
            reason = "A part of it, or a spot near it, is too easy."
            return Verdict(CheckStatus.MOVED, reason, now, spot)
    if not has_fallen:
        return Verdict(CheckStatus.INCONCLUSIVE, "It is too near the threshold to tell.", now)
    reason = f"It is no longer too easy, and {runs:,} runs around it found no sweet spot."
    return Verdict(CheckStatus.FIXED, reason, now)


def check_cap(build: Build, runs: int) -> Task[Verdict]:
    """Maps the whole space, and sets the share that is too easy against `max_share`."""
    scenario, cap = build.scenario, build.scenario.map.max_share
    if cap is None:
        raise UsageError("A scenario is checked against max_share under [map], and it has none.")
    space = Space(scenario)
    inputs = scenario.scripted(space.values(space.draw(1, build.rng)[0]))
    yield from build.require_playable(inputs, "map.script")
    results = yield from _map(build, scenario, CAP_RUNS * runs)
    confirmed = sum(region.share for region in results.regions)
    reason = f"{confirmed:.1%} of the space is confirmed as too easy, and the cap is {cap:.1%}."
    if confirmed > cap:
        return Verdict(CheckStatus.PRESENT, reason, nearby=results.regions[0])
    likely = sum(lead.share for lead in results.region_leads if _leans_over(scenario, lead))
    if confirmed + likely > cap or (results.unseen_share or 0) > max(cap, 0.05):
        return Verdict(CheckStatus.INCONCLUSIVE, f"{reason} More may be: give it more --runs.")
    return Verdict(CheckStatus.FIXED, reason)


def _remeasured(
    region: Region, scoring: Scoring, test: RateBelow, scores: Scores, outcomes: list[Outcome]
) -> Region:
    """Returns the region with today's figures, in the game's own terms."""
    faults = sum(outcome.faulted for outcome in outcomes)
    trials = len(scores.values)
    now = Region(
        rules=region.rules, share=region.share, trials=trials, interval=(0, 1), faults=faults
    )
    if isinstance(test, MeanBelow):
        low, high = sorted(map(scoring.flip, means.interval(scores.values, test.span(scores))))
        now.mean, now.interval = scoring.flip(float(np.mean(scores.values))), (low, high)
    else:
        now.successes = sum(outcome.success for outcome in outcomes)
        now.interval = rates.interval(now.successes, trials)
    return now


def _leans_over(scenario: Scenario, region: Region) -> bool:
    scoring = Scoring(scenario)
    figure = (region.successes or 0) / max(region.trials, 1) if region.mean is None else region.mean
    return scoring.flip(figure) > scoring.threshold


def _map(build: Build, scenario: Scenario, runs: int) -> Task[Results]:
    return build.search(partial(new_map, "auto", scenario, build.info, seed=build.seed), runs)


def _points_in(build: Build, space: Space, region: Region, count: int) -> Floats:
    return draw_inside(space, [from_rule(space, rule) for rule in region.rules], count, build.rng)


def _in_whole_space(region: Region, near: Scenario, space: Space) -> Region:
    """Returns a region of the narrowed scenario with the ends of its ranges as edges."""
    frame = {name: (p.min, p.max) for name, p in near.space.items() if isinstance(p, Range)}
    boxes = [
        from_rule(space, Rule(bounds=frame | rule.bounds, choices=rule.choices))
        for rule in region.rules
    ]
    rules = [to_rule(space, box) for box in boxes]
    return region.model_copy(update={"rules": rules, "share": share(space, boxes)})


def _lies_in(build: Build, space: Space, region: Region, others: Sequence[Region]) -> bool:
    """Whether it is mostly one of the regions that have checks of their own."""
    if not others:
        return False
    boxes = [from_rule(space, rule) for other in others for rule in other.rules]
    return bool(inside_any(boxes, _points_in(build, space, region, POINTS)).mean() > 0.7)
