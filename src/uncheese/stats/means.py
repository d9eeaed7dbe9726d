"""E-values for a mean, by betting: evidence that may be read after every run.

It is the wealth of a gambler who bets, run after run, that the value will top the threshold,
averaged over a ladder of stakes. While the true mean is at or below the threshold, the chance
that it ever reaches 1 / level is at most that level, whatever the shape of the distribution.

No test of a mean is valid without a limit on how bad one run can be. So each function takes a
`span` with the threshold inside it, and a value beyond the span counts as its end. Every claim is
about the mean of values that are counted so.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from uncheese.stats import rates
from uncheese.stats.arrays import Floats, Indexes
from uncheese.stats.rates import INTERVAL_TAIL

Span = tuple[float, float]

HIGHEST_STAKE = 0.99  # a stake is the share of the wealth that a run at the span's foot loses
STAKES = np.array([HIGHEST_STAKE, 0.9, 0.7, 0.5, 0.35, 0.2, 0.1, 0.03])
SPAN_MARGIN = 0.25
HALVINGS = 30  # in the search for an interval's end
FINE_STAKES = np.geomspace(0.002, HIGHEST_STAKE, 80)


def span_around(seen: ArrayLike) -> Span:
    """Returns a span for runs to come: that of earlier ones with a margin, in round numbers."""
    low, high = float(np.min(seen)), float(np.max(seen))
    margin = SPAN_MARGIN * (high - low) or 1e-6 * (abs(low) or 1)
    digits = -math.floor(math.log10(margin / 2))
    return round(low - margin, digits) + 0, round(high + margin, digits) + 0


def error_of(values: Sequence[float]) -> float:
    """Returns the standard error of their mean, which guides a test and proves nothing."""
    return float(np.std(values)) / math.sqrt(max(len(values) - 1, 1))


def log_evidence_above(
    values: ArrayLike, threshold: float, span: Span, stakes: Floats = STAKES
) -> float:
    """Returns the log e-value that the mean is above the threshold.

    The stakes must be chosen before any of the values is seen.
    """
    values = np.asarray(values, np.float64)
    if not len(values):
        return 0.0
    wealth = log_returns(values, threshold, span, stakes).sum(1)
    return float(np.logaddexp.reduce(wealth)) - math.log(len(stakes))


def log_returns(values: Floats, threshold: float, span: Span, stakes: Floats) -> Floats:
    """Returns what each value does to the wealth, with a row for each stake."""
    excess = (np.clip(values, *span) - threshold) / (threshold - span[0])
    return np.asarray(np.log1p(np.outer(stakes, excess)))


def is_above(values: ArrayLike, threshold: float, span: Span, level: float) -> bool:
    return log_evidence_above(values, threshold, span) >= -math.log(level)


def is_below(values: ArrayLike, threshold: float, span: Span, level: float) -> bool:
    return is_above(np.negative(values), -threshold, (-span[1], -span[0]), level)


def interval(values: ArrayLike, span: Span, low_tail: float = INTERVAL_TAIL) -> Span:
    """Returns the means that neither test rejects (95% by default)."""
    return intervals([np.asarray(values, np.float64)], span, low_tail)[0]


def intervals(groups: Sequence[Floats], span: Span, low_tail: float = INTERVAL_TAIL) -> list[Span]:
    """Returns the interval of each of many groups of values."""
    counted = np.clip(np.concatenate(groups), *span)
    owners = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    lows = _highest_rejected(counted, owners, len(groups), span, low_tail)
    highs = -_highest_rejected(-counted, owners, len(groups), (-span[1], -span[0]), INTERVAL_TAIL)
    return list(zip(lows.tolist(), highs.tolist(), strict=True))


def _highest_rejected(
    values: Floats, owners: Indexes, count: int, span: Span, level: float
) -> Floats:
    foot, sizes = span[0], np.bincount(owners, minlength=count)
    gains = values - foot
    low, high = np.zeros(count), np.bincount(owners, gains, count) / np.maximum(sizes, 1)
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        excess = gains / np.maximum(middle, 1e-300)[owners] - 1
        wealth = [np.bincount(owners, np.log1p(stake * excess), count) for stake in STAKES]
        is_rejected = np.logaddexp.reduce(wealth) >= math.log(len(STAKES) / level)
        low, high = np.where(is_rejected, middle, low), np.where(is_rejected, high, middle)
    return foot + low


class BettingTest(ABC):
    """A test by betting that a mean is above a threshold, with forecasts of its cost."""

    threshold: float
    span: Span
    spread: float  # one score's standard deviation

    def log_evidence(self, scores: Floats, stakes: Floats) -> float:
        """Returns the log e-value that the true mean is above the threshold."""
        return log_evidence_above(scores, self.threshold, self.span, stakes)

    def growth(self, mean: float, stakes: Floats = FINE_STAKES) -> Floats:
        """Returns the log evidence that a run adds at each stake, if the true mean is this."""
        scores, chances = self._typical(mean)
        return log_returns(scores, self.threshold, self.span, stakes) @ chances

    def best_stake(self, mean: float) -> float:
        return float(FINE_STAKES[self.growth(mean).argmax()])

    @abstractmethod
    def interval(self, scores: Floats, low_tail: float = INTERVAL_TAIL) -> Span: ...

    @abstractmethod
    def _typical(self, mean: float) -> tuple[Floats, Floats]:
        """Returns two scores and their chances, which stand for any with this mean."""


class RateBettingTest(BettingTest):
    """The test for scores of 0 and 1."""

    def __init__(self, threshold: float) -> None:
        self.threshold, self.span = threshold, (0.0, 1.0)
        self.spread = math.sqrt(threshold * (1 - threshold))

    def interval(self, scores: Floats, low_tail: float = INTERVAL_TAIL) -> Span:
        counts = int(scores.sum()), len(scores)
        return rates.interval(*counts, low_tail)[0], rates.interval(*counts)[1]

    def _typical(self, mean: float) -> tuple[Floats, Floats]:
        return np.array([0.0, 1.0]), np.clip([1 - mean, mean], 0, 1)


class MeanBettingTest(BettingTest):
    """The test for a metric, whose spread is taken from earlier runs."""

    def __init__(self, threshold: float, span: Span, seen: Floats) -> None:
        self.threshold, self.span = threshold, span
        self.spread = float(seen.std()) if len(seen) else 0.0

    def interval(self, scores: Floats, low_tail: float = INTERVAL_TAIL) -> Span:
        return interval(scores, self.span, low_tail)

    def _typical(self, mean: float) -> tuple[Floats, Floats]:
        return np.clip([mean - self.spread, mean + self.spread], *self.span), np.full(2, 0.5)
