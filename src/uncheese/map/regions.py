"""Turns boxes and their runs into the regions that a study stores."""

from collections.abc import Sequence

import numpy as np

from uncheese.map.boxes import Box, draw_inside, inside_any, share, to_rule
from uncheese.map.holdout import FreshRun
from uncheese.map.hypothesis import betting_test_for
from uncheese.map.method import Samples, Scoring
from uncheese.map.space import Space
from uncheese.results import Interval, Region, Rule
from uncheese.runs import Recording
from uncheese.stats.arrays import Floats
from uncheese.stats.means import Span
from uncheese.stats.rates import INTERVAL_TAIL

IMPORTANCE_POINTS = 1000
# Two tests can each rule out a rate under the threshold: the proof, and the interval's own. They
# share the interval's lower tail, or it would miss more often than it says.
CUT_LEVEL = INTERVAL_TAIL / 2


class RegionBuilder:
    """Makes regions from boxes and the runs in them."""

    def __init__(self, space: Space, samples: Samples, scoring: Scoring) -> None:
        self.space, self.samples, self._scoring = space, samples, scoring
        self._shares: dict[tuple[Box, ...], float] = {}

    def share(self, boxes: tuple[Box, ...]) -> float:
        if boxes not in self._shares:
            self._shares[boxes] = share(self.space, boxes)
        return self._shares[boxes]

    def measured(
        self,
        boxes: tuple[Box, ...],
        runs: list[FreshRun],
        recordings: list[Recording],
        is_well_proved: bool,
    ) -> Region:
        """Makes a region from fresh runs.

        `is_well_proved` if these very runs ruled out all up to the threshold, at `CUT_LEVEL`.
        """
        scores, threshold = _scored(np.array([run.score for run in runs])), self.samples.threshold
        test = betting_test_for(boxes, self.samples)
        low, high = test.interval(scores, INTERVAL_TAIL if is_well_proved else CUT_LEVEL)
        low = max(low, threshold) if is_well_proved else low
        region = self._region(boxes, scores, (low, high))
        region.faults = sum(run.faulted for run in runs)
        region.recordings = recordings
        return region

    def searched(self, box: Box) -> Region:
        """Makes a lead from the search's own runs, which are not even and so give no interval."""
        scores = _scored(self.samples.scores[box.contains(self.samples.table)])
        return self._region((box,), scores, betting_test_for([box], self.samples).span)

    def _region(self, boxes: tuple[Box, ...], scores: Floats, interval: Interval) -> Region:
        rules = [to_rule(self.space, box) for box in boxes]
        return new_region(
            rules, self.share(boxes), self._scoring, scores, interval, self.samples.span
        )


def new_region(
    rules: list[Rule],
    share: float,
    scoring: Scoring,
    scores: Floats,
    interval: Interval,
    span: Span,
) -> Region:
    """Makes a region with the figures of these scores, in the game's own terms."""
    low, high = (float(f"{end:.12g}") for end in scoring.flip_both(interval))
    region = Region(rules=rules, share=share, trials=len(scores), interval=(low, high))
    if not scoring.numeric:
        region.successes = round(sum(map(scoring.flip, scores.tolist())))
        return region
    counted, region.range = np.clip(scores, *span), scoring.flip_both(span)
    region.mean = scoring.flip(float(counted.mean())) if len(scores) else (low + high) / 2
    if (counted != scores).any():
        region.plain_mean = scoring.flip(float(scores.mean()))
    return region


def importance(space: Space, boxes: Sequence[Box]) -> dict[str, float]:
    """Returns, for each parameter that matters, how often redrawing it leaves the regions."""
    rng = np.random.default_rng(0)
    inside = draw_inside(space, boxes, IMPORTANCE_POINTS, rng)[:, : space.parameters]
    leaving = {}
    for index, column in enumerate(space.columns[: space.parameters]):
        moved = inside.copy()
        moved[:, index] = rng.choice(space.reference[:, index], len(moved))
        table = space.complete(moved)
        outside = ~inside_any(boxes, table[space.allowed(table)])
        if outside.any():
            leaving[column.name] = round(float(outside.mean()), 3)
    return dict(sorted(leaving.items(), key=lambda pair: -pair[1]))


def _scored(scores: Floats) -> Floats:
    return scores[~np.isnan(scores)]
