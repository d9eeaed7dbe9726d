"""Checks what a map found in a target band, and the plain rate of a map with nothing to vary."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from uncheese.check.build import Build
from uncheese.check.legality import require_played
from uncheese.check.retest import Retest
from uncheese.check.verdict import CheckStatus, Verdict
from uncheese.errors import UsageError
from uncheese.map.band.evidence import by_point, is_even, is_uneven, means_of, measured
from uncheese.map.band.settings import BAND
from uncheese.map.boxes import draw_inside, from_rule
from uncheese.map.method import Scoring
from uncheese.map.space import Space
from uncheese.results import Measure, Region
from uncheese.runs import Inputs, Purpose, Run
from uncheese.search.task import Task
from uncheese.stats import means
from uncheese.stats.arrays import Floats
from uncheese.stats.sequential import Scores, SequentialTest

FIRST_BATCH = 64
LEVEL = 0.01  # for an answer before all the runs are played
RUNS_FOR_A_SPAN = 50


def check_in_band(build: Build, region: Region, runs: int) -> Task[Verdict]:
    """Measures a recommended setting, or a region, that should still lie in the band."""
    scenario, space, scoring = build.scenario, Space(build.scenario), Scoring(build.scenario)
    if scoring.band is None or scoring.numeric != (region.mean is not None):
        raise UsageError("This file is of a target band, and its scenario no longer asks the same.")
    span = region.range or (0, 1)
    if not span[0] < scoring.band[0] < scoring.band[1] < span[1]:
        raise UsageError(f"map.threshold lies outside this region's range, {list(span)}.")
    repeats = BAND.runs_a_point if region.rules else 1
    if region.rules:
        boxes = [from_rule(space, rule) for rule in region.rules]
        points = draw_inside(space, boxes, math.ceil(runs / repeats), build.rng)
    else:
        points = space.table([region.parameters])
        points = points[space.allowed(points)]
    values = space.all_values(points)
    if not values or (region.parameters and values[0] != region.parameters):
        raise UsageError("Today's scenario does not allow what this file holds.")

    def inputs(number: int) -> Inputs:
        return scenario.scripted(values[number // repeats % len(values)])

    yield from build.preflight(lambda rng: inputs(0))
    test = _Between(*scoring.band, span, runs, repeats)
    retest = yield from _retested(build, inputs, test)
    require_played(build, retest.played, region.offered)
    now = region.model_copy(update=vars(test.measure(scoring, retest.scores)) | {"recordings": []})
    status, reason = CheckStatus.PRESENT, "It is still in the band."
    if side := test.side_of(retest.scores):
        status, reason = CheckStatus.FIXED, f"It now lies {side} the band."
    elif test.is_uneven(retest.scores):
        status, reason = CheckStatus.FIXED, "Its mean is in the band, but much of it is not."
    return build.with_notes(Verdict(status, reason, now))


def check_plain_rate(build: Build, runs: int) -> Task[Verdict]:
    """Holds the rate of a map with nothing to vary against its threshold, or its band."""
    scenario, scoring = build.scenario, Scoring(build.scenario)
    if "threshold" not in scenario.map.model_fields_set:
        raise UsageError("A plain rate is checked against threshold under [map], and it has none.")
    inputs = scenario.scripted({})
    yield from build.preflight(lambda rng: inputs)
    span = scoring.span or (0, 1)
    if scoring.numeric:
        first = [Run(inputs, build.seeds.draw(), Purpose.CONFIRM) for _ in range(RUNS_FOR_A_SPAN)]
        scores = np.array([scoring.score(each) for each in (yield from build.play(first))])
        seen = [*(scoring.band or [scoring.threshold]), *scores[~np.isnan(scores)]]
        span = scoring.span or means.span_around(seen)
    test = _Between(*scoring.band or (-math.inf, scoring.threshold), span, runs)
    retest = yield from _retested(build, lambda number: inputs, test)
    require_played(build, retest.played, None)
    now = Region(rules=[], share=1, **vars(test.measure(scoring, retest.scores)))
    what = "mean" if scoring.numeric else "rate"
    if test.passes(retest.scores):
        where = "in the band" if scoring.band else "short of the threshold"
        status, reason = CheckStatus.FIXED, f"The {what} is {where}."
    elif side := test.side_of(retest.scores):
        where = f"{side} the band" if scoring.band else "past the threshold"
        status, reason = CheckStatus.PRESENT, f"The {what} is {where}."
    else:
        status, reason = CheckStatus.INCONCLUSIVE, "It is too near to tell. Give it more --runs."
    return build.with_notes(Verdict(status, reason, now))


@dataclass(frozen=True)
class _Between(SequentialTest):
    """Proves that a mean lies between two ends, and stops early if it plainly does not."""

    low: float
    high: float
    span: means.Span
    most: int
    repeats: int = 1  # runs in a row at one point

    def next_batch(self, scores: Scores) -> int:
        values, (foot, top) = self._values(scores), self.span
        is_above = means.is_above(values, self.high, self.span, LEVEL)
        is_below = self.low > foot and means.is_below(values, self.low, (foot, top), LEVEL)
        if is_above or is_below or self.passes(scores) or self.is_uneven(scores):
            return 0
        return min(max(scores.asked // FIRST_BATCH // 2, 1) * FIRST_BATCH, self.most - scores.asked)

    def passes(self, scores: Scores) -> bool:
        values, span = self._values(scores), self.span
        is_above = self.low < span[0] or means.is_above(values, self.low, span, LEVEL)
        is_even_enough = self.repeats == 1 or is_even(self._points(scores), self.low, self.high)
        return is_above and is_even_enough and means.is_below(values, self.high, span, LEVEL)

    def side_of(self, scores: Scores) -> str:
        """Says on which side the mean of the runs lies, if it is outside."""
        mean = np.clip(scores.values, *self.span).mean()
        return "above" if mean > self.high else "below" if mean < self.low else ""

    def is_uneven(self, scores: Scores) -> bool:
        return is_uneven(self._points(scores), self.low, self.high)

    def measure(self, scoring: Scoring, scores: Scores) -> Measure:
        return measured(scoring, self.span, np.array(scores.values), self._points(scores))

    def _points(self, scores: Scores) -> list[Floats]:
        return by_point(scores.in_order) if self.repeats > 1 else []

    def _values(self, scores: Scores) -> Floats:
        return means_of(self._points(scores)) if self.repeats > 1 else np.array(scores.values)


def _retested(build: Build, inputs: Callable[[int], Inputs], test: _Between) -> Task[Retest]:
    """Plays a test. Whatever its answer, no leak and no wall clock may have moved the mean."""
    low = test.low if math.isfinite(test.low) else (test.span[0] + test.high) / 2
    above, below = Scoring(build.scenario).claims_between(low, test.high)
    retest = Retest(build, inputs, above)
    yield from retest.run(test, passes_if_there=False, claims=(above, below))
    return retest
