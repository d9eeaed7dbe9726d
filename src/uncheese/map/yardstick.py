"""Weighs fresh scores against the threshold, in one way for rates and another for a metric."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from uncheese.evidence import means, rates
from uncheese.map.arrays import Floats, Mask
from uncheese.map.boxes import Box, inside_any
from uncheese.map.samples import Samples
from uncheese.results import Interval

RUNS_FOR_A_LOCAL_SPAN = 50
STAKES = np.geomspace(0.002, means.HIGHEST_STAKE, 80)


class Yardstick(ABC):
    threshold: float
    span: Interval
    spread: float  # one score's standard deviation

    def log_evidence(self, scores: Floats, stakes: Floats) -> float:
        """That the true mean is above the threshold."""
        return means.log_evidence_above(scores, self.threshold, self.span, stakes)

    def growth(self, mean: float, stakes: Floats = STAKES) -> Floats:
        """The log evidence that a run adds on average at each stake, if the true mean is this."""
        scores, chances = self._typical(mean)
        return means.log_returns(scores, self.threshold, self.span, stakes) @ chances

    def best_stake(self, mean: float) -> float:
        return float(STAKES[self.growth(mean).argmax()])

    @abstractmethod
    def interval(self, scores: Floats) -> Interval: ...

    @abstractmethod
    def _typical(self, mean: float) -> tuple[Floats, Floats]:
        """Two scores and their chances, which stand for any with this mean."""


def yardstick_for(boxes: Sequence[Box], samples: Samples) -> Yardstick:
    if not samples.numeric:
        return _Rates(samples.threshold)
    scored: Mask = samples.scores > -math.inf
    inside = scored & inside_any(boxes, samples.table)
    # An extreme value elsewhere in the space would make every proof here needlessly dear.
    seen = samples.scores[inside if inside.sum() >= RUNS_FOR_A_LOCAL_SPAN else scored]
    return _Means(samples.threshold, seen)


class _Rates(Yardstick):
    def __init__(self, threshold: float) -> None:
        self.threshold, self.span = threshold, (0.0, 1.0)
        self.spread = math.sqrt(threshold * (1 - threshold))

    def interval(self, scores: Floats) -> Interval:
        return rates.interval(int(scores.sum()), len(scores))

    def _typical(self, mean: float) -> tuple[Floats, Floats]:
        return np.array([0.0, 1.0]), np.clip([1 - mean, mean], 0, 1)


class _Means(Yardstick):
    def __init__(self, threshold: float, seen: Floats) -> None:
        self.threshold, self.span = threshold, means.span_around([threshold, *seen])
        self.spread = float(seen.std()) if len(seen) else 0.0

    def interval(self, scores: Floats) -> Interval:
        return means.interval(scores, self.span)

    def _typical(self, mean: float) -> tuple[Floats, Floats]:
        return np.clip([mean - self.spread, mean + self.spread], *self.span), np.full(2, 0.5)
