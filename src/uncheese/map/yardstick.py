"""Weighs fresh scores against the threshold, in one way for rates and another for a metric."""

import math
from collections.abc import Sequence
from typing import Protocol

from scipy.special import rel_entr

from uncheese.evidence import means, rates
from uncheese.map.arrays import Floats, Mask
from uncheese.map.boxes import Box, inside_any
from uncheese.map.samples import Samples
from uncheese.results import Interval

RUNS_FOR_A_LOCAL_SPAN = 50


class Yardstick(Protocol):
    span: Interval
    spread: float  # one score's standard deviation

    def log_evidence(self, scores: Floats) -> float:
        """That the true mean is above the threshold."""

    def interval(self, scores: Floats) -> Interval: ...

    def growth(self, mean: float) -> float:
        """The log evidence that a run adds on average, if the true mean is this."""


def yardstick_for(boxes: Sequence[Box], samples: Samples) -> Yardstick:
    if not samples.numeric:
        return _Rates(samples.threshold)
    scored: Mask = samples.scores > -math.inf
    inside = scored & inside_any(boxes, samples.table)
    # An extreme value elsewhere in the space would make every proof here needlessly dear.
    seen = samples.scores[inside if inside.sum() >= RUNS_FOR_A_LOCAL_SPAN else scored]
    return _Means(samples.threshold, seen)


class _Rates:
    span = (0.0, 1.0)

    def __init__(self, threshold: float) -> None:
        self._threshold = threshold
        self.spread = math.sqrt(threshold * (1 - threshold))

    def log_evidence(self, scores: Floats) -> float:
        return rates.log_evidence_above(int(scores.sum()), len(scores), self._threshold)

    def interval(self, scores: Floats) -> Interval:
        return rates.interval(int(scores.sum()), len(scores))

    def growth(self, mean: float) -> float:
        mean = min(max(mean, self._threshold), 1)
        return float(rel_entr(mean, self._threshold) + rel_entr(1 - mean, 1 - self._threshold))


class _Means:
    def __init__(self, threshold: float, seen: Floats) -> None:
        self._threshold = threshold
        self.spread = float(seen.std()) if len(seen) else 0.0
        self.span = means.span_around([threshold, *seen])

    def log_evidence(self, scores: Floats) -> float:
        return means.log_evidence_above(scores, self._threshold, self.span)

    def interval(self, scores: Floats) -> Interval:
        return means.interval(scores, self.span)

    def growth(self, mean: float) -> float:
        return means.growth(mean, self.spread, self._threshold, self.span)
