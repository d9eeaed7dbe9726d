"""Evidence about a metric's mean that may be read after every run.

It is the wealth of a gambler who bets, run after run, that the value will top the threshold,
averaged over a ladder of stakes. While the true mean is at or below the threshold, the chance
that it ever reaches 1 / level is at most that level, whatever the shape of the distribution.

No test of a mean is valid without a limit on how bad one run can be, so each function takes a
`span` that values are taken to lie in. A value outside it widens it.
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from uncheese.evidence.rates import INTERVAL_TAIL

Span = tuple[float, float]

STAKES = np.array([0.99, 0.9, 0.7, 0.5, 0.35, 0.2, 0.1, 0.03])  # lost by a run at the span's foot
SPAN_MARGIN = 0.25


def span_around(seen: ArrayLike) -> Span:
    """A span for runs to come: that of earlier ones, with a margin."""
    low, high = float(np.min(seen)), float(np.max(seen))
    margin = SPAN_MARGIN * (high - low) or 1e-6 * (abs(low) or 1)
    return low - margin, high + margin


def log_evidence_above(values: ArrayLike, threshold: float, span: Span) -> float:
    values = np.asarray(values, np.float64)
    if not len(values):
        return 0.0
    floor = min(span[0], float(values.min()))
    if floor >= threshold:  # the span alone would settle it, and no claim may rest on that
        floor = threshold - (max(span[1], float(values.max())) - threshold or 1)
    wealth = _log_returns(values, threshold, floor).sum(1)
    return float(np.logaddexp.reduce(wealth)) - math.log(len(STAKES))


def is_above(values: ArrayLike, threshold: float, span: Span, level: float) -> bool:
    return log_evidence_above(values, threshold, span) >= -math.log(level)


def is_below(values: ArrayLike, threshold: float, span: Span, level: float) -> bool:
    return is_above(np.negative(values), -threshold, (-span[1], -span[0]), level)


def interval(values: ArrayLike, span: Span, tail: float = INTERVAL_TAIL) -> Span:
    """The means that neither test rejects (95% by default)."""
    low = _highest_rejected(np.asarray(values, np.float64), span, tail)
    return low, -_highest_rejected(-np.asarray(values, np.float64), (-span[1], -span[0]), tail)


def growth(mean: float, spread: float, threshold: float, span: Span) -> float:
    """About how much log evidence a run adds, when values have this mean and deviation."""
    floor = span[0] if span[0] < threshold else 2 * threshold - span[1]
    typical = np.maximum([mean - spread, mean + spread], floor)
    return float(_log_returns(typical, threshold, floor).mean(1).max())


def _log_returns(
    values: NDArray[np.float64], threshold: float, floor: float
) -> NDArray[np.float64]:
    winnings = np.outer(STAKES, (values - threshold) / (threshold - floor))
    return np.asarray(np.log1p(winnings))


def _highest_rejected(values: NDArray[np.float64], span: Span, level: float) -> float:
    if not len(values):
        return span[0]
    low, high = min(span[0], float(values.min())), float(values.mean())
    for _ in range(30):
        middle = (low + high) / 2
        low, high = (middle, high) if is_above(values, middle, span, level) else (low, middle)
    return low
