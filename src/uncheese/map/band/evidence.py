"""Whether one setting, or all of a rule, lies in a target band.

A rule whose mean is in the band may still be half too easy and half too hard. So each of its points
is played several times, which tells the spread of the points' true rates from the luck of the runs.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from uncheese.map.band.settings import BAND
from uncheese.map.method import Scoring
from uncheese.results import Measure
from uncheese.stats import means, rates
from uncheese.stats.alpha import STUDY_ERROR
from uncheese.stats.arrays import Floats

SURE_AT = float(ndtri(1 - STUDY_ERROR))  # in standard errors
PRIOR_VALUES = 4  # that the usual spread counts as, since a few values can agree by luck


@dataclass(frozen=True)
class Band:
    """A target band, with the range of the scores and one run's standard deviation inside it."""

    low: float
    high: float
    span: means.Span
    deviation: float

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    @property
    def reach(self) -> float:
        """Half its width."""
        return (self.high - self.low) / 2

    @property
    def margin(self) -> float:
        """How far outside it a rate is still all but inside."""
        room = min(self.low - self.span[0], self.span[1] - self.high)
        return min(BAND.margin * self.reach, room / 2)

    @property
    def noise(self) -> float:
        """One run's variance, in half-widths. What it costs to place anything goes with this."""
        return (self.deviation / self.reach) ** 2

    def log_evidences(self, values: Floats, runs_a_value: int = 1) -> Floats:
        """Returns the log e-values that a mean is above the low end, and below the high one."""
        bet = self.reach / (self.deviation**2 / runs_a_value + self.reach**2)
        bets = bet * np.array([0.8, 1])  # the lower is for a mean that is off the middle
        foot, top = self.span
        sides = (values, self.low, (foot, top)), (-values, -self.high, (-top, -foot))
        return np.array(
            [
                means.log_evidence_above(own, end, span, np.minimum(stakes, means.HIGHEST_STAKE))
                for own, end, span in sides
                for stakes in [bets * (end - span[0])]
            ]
        )

    def chance_inside(self, values: Floats, runs_a_value: int = 1) -> float:
        """Returns the chance that a mean is inside, for one that a model has put near the middle.

        It decides where runs go, and which settings are worth showing beside their counts.
        """
        if not len(values):
            return float(2 * ndtr(1) - 1)
        squares = len(values) * values.var() + PRIOR_VALUES * self.deviation**2 / runs_a_value
        variance = squares / (len(values) + PRIOR_VALUES)
        precision = self.reach**-2 + len(values) / variance
        offset = (values - self.middle).sum() / variance / precision
        ends = ndtr((np.array([-self.reach, self.reach]) - offset) * math.sqrt(precision))
        return float(ends[1] - ends[0])


def is_even(points: list[Floats], low: float, high: float) -> bool:
    """Whether the points' true means surely lie close to a band's middle."""
    return _spread_bounds(points, low, high)[1] < BAND.most_spread**2


def is_uneven(points: list[Floats], low: float, high: float) -> bool:
    """Whether they surely do not."""
    return _spread_bounds(points, low, high)[0] > BAND.most_spread**2


def _spread_bounds(points: list[Floats], low: float, high: float) -> tuple[float, float]:
    """Bounds the mean square distance of the points' true means from a band's middle.

    It is in half-widths, so it is at most 1 for a rule that lies wholly inside.
    """
    if len(points) < BAND.fewest_values:
        return -math.inf, math.inf
    middle, reach = (low + high) / 2, (high - low) / 2
    # The square of a point's mean is too high by just that mean's own variance.
    squares = [(own.mean() - middle) ** 2 - own.var(ddof=1) / len(own) for own in points]
    mean = float(np.mean(squares)) / reach**2
    error = float(np.std(squares, ddof=1)) / reach**2 / math.sqrt(len(points))
    return mean - SURE_AT * error, mean + SURE_AT * error


def by_point(scores: Sequence[float]) -> list[Floats]:
    """Groups a rule's scores, which come a point at a time."""
    whole = len(scores) - len(scores) % BAND.runs_a_point
    rows = np.reshape(scores[:whole], (-1, BAND.runs_a_point))
    return [own for row in rows if len(own := row[~np.isnan(row)]) > 1]


def means_of(points: list[Floats]) -> Floats:
    return np.array([own.mean() for own in points])


def measured(scoring: Scoring, span: means.Span, scores: Floats, points: list[Floats]) -> Measure:
    """Returns the figures of a rule, or of a setting, which has no points."""
    if points or scoring.numeric:
        return scoring.measure(
            scores, means.interval(means_of(points) if points else scores, span), span
        )
    return scoring.measure(scores, rates.interval(int(scores.sum()), len(scores)), span)
