"""Turns boxes and their runs into the regions that a study stores."""

from collections.abc import Sequence

import numpy as np

from uncheese.map.boxes import Box, draw_inside, inside_any, share, to_rule
from uncheese.map.holdout import FreshRun
from uncheese.map.hypothesis import betting_test_for
from uncheese.map.method import Samples, Scoring
from uncheese.map.space import Space
from uncheese.results import Interval, Region
from uncheese.runs import Recording
from uncheese.stats.arrays import Floats

IMPORTANCE_POINTS = 1000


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
        is_proved: bool,
    ) -> Region:
        """Makes a region from fresh runs.

        `is_proved` if these very runs passed a test that ruled out all up to the threshold.
        """
        scores = _scored(np.array([run.score for run in runs]))
        low, high = betting_test_for(boxes, self.samples).interval(scores)
        if is_proved and len(scores) and scores.mean() > self.samples.threshold:
            low = max(low, self.samples.threshold)
        region = self._region(boxes, scores, (low, high))
        region.faults = sum(run.faulted for run in runs)
        region.recordings = recordings
        return region

    def searched(self, box: Box) -> Region:
        """Makes a lead from the search's own runs, which are not even and so give no interval."""
        scores = _scored(self.samples.scores[box.contains(self.samples.table)])
        return self._region((box,), scores, betting_test_for([box], self.samples).span)

    def _region(self, boxes: tuple[Box, ...], scores: Floats, interval: Interval) -> Region:
        flip = self._scoring.flip
        low, high = sorted(float(f"{flip(end):.12g}") for end in interval)
        region = Region(
            rules=[to_rule(self.space, box) for box in boxes],
            share=self.share(boxes),
            trials=len(scores),
            interval=(low, high),
        )
        if not self._scoring.numeric:
            region.successes = round(sum(map(flip, scores.tolist())))
        else:
            region.mean = flip(float(scores.mean())) if len(scores) else (low + high) / 2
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
