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
Floats = NDArray[np.float64]

HIGHEST_STAKE = 0.99  # a stake is the share of the wealth that a run at the span's foot loses
STAKES = np.array([HIGHEST_STAKE, 0.9, 0.7, 0.5, 0.35, 0.2, 0.1, 0.03])
SPAN_MARGIN = 0.25


def span_around(seen: ArrayLike) -> Span:
    """A span for runs to come: that of earlier ones, with a margin."""
    low, high = float(np.min(seen)), float(np.max(seen))
    margin = SPAN_MARGIN * (high - low) or 1e-6 * (abs(low) or 1)
    return low - margin, high + margin


def log_evidence_above(
    values: ArrayLike, threshold: float, span: Span, stakes: Floats = STAKES
) -> float:
    """The stakes must be chosen before any of the values is seen."""
    values = np.asarray(values, np.float64)
    if not len(values):
        return 0.0
    wealth = log_returns(values, threshold, span, stakes).sum(1)
    return float(np.logaddexp.reduce(wealth)) - math.log(len(stakes))


def log_returns(values: Floats, threshold: float, span: Span, stakes: Floats) -> Floats:
    """What each value does to the wealth, with a row for each stake."""
    floor = min(span[0], float(values.min()))
    if floor >= threshold:  # the span alone would settle it, and no claim may rest on that
        floor = threshold - (max(span[1], float(values.max())) - threshold or 1)
    return np.asarray(np.log1p(np.outer(stakes, (values - threshold) / (threshold - floor))))


def is_above(values: ArrayLike, threshold: float, span: Span, level: float) -> bool:
    return log_evidence_above(values, threshold, span) >= -math.log(level)


def is_below(values: ArrayLike, threshold: float, span: Span, level: float) -> bool:
    return is_above(np.negative(values), -threshold, (-span[1], -span[0]), level)


def interval(values: ArrayLike, span: Span, tail: float = INTERVAL_TAIL) -> Span:
    """The means that neither test rejects (95% by default)."""
    low = _highest_rejected(np.asarray(values, np.float64), span, tail)
    return low, -_highest_rejected(-np.asarray(values, np.float64), (-span[1], -span[0]), tail)


def _highest_rejected(values: Floats, span: Span, level: float) -> float:
    if not len(values):
        return span[0]
    low, high = min(span[0], float(values.min())), float(values.mean())
    for _ in range(30):
        middle = (low + high) / 2
        low, high = (middle, high) if is_above(values, middle, span, level) else (low, middle)
    return low
