"""The runs so far, in the one form that the models fit: values between 0 and 1.

A metric is scaled into that range and treated as a rate that is less noisy than a coin.
"""

import math
from typing import Protocol

import numpy as np
from scipy.special import expit, logit

from uncheese.map.method import Samples
from uncheese.map.space import Space
from uncheese.stats.arrays import Floats

CLEARLY = 1.25  # in log odds: against a threshold of 0.4, a clear sweet spot has a rate of 0.7
UNSCORED_WEIGHT = 0.25  # of an invalid or faulted run: enough to settle a doubt, not to make a hole
SCALE_MARGIN = 0.05  # around a metric's values, so that their log odds are finite
LEAST_NOISE = 0.002  # a deterministic game has none, but no model fits it exactly
FLATTEST = 0.02  # no rate is taken to be nearer to 0 or 1, where Newton's method overshoots


class Surface(Protocol):
    """A model of the log odds."""

    def log_odds(self, table: Floats) -> tuple[Floats, Floats]:
        """Returns their mean and their standard deviation at each point."""


class Model(Protocol):
    """What rules are fitted to."""

    seen: "Observations"

    def predict(self, table: Floats) -> tuple[Floats, Floats]:
        """Returns the expected value at each point, and its chance of being sweet."""


def expected_at(mean: Floats, spread: Floats) -> Floats:
    """Returns the rate, averaged over uncertain log odds (MacKay's probit approximation)."""
    return np.asarray(expit(mean / np.sqrt(1 + np.pi / 8 * spread**2)))


def bounded_logit(value: float) -> float:
    return float(logit(np.clip(value, FLATTEST, 1 - FLATTEST)))


class Observations:
    """The searched points, with their scores scaled to lie between 0 and 1."""

    def __init__(self, space: Space, threshold: float, numeric: bool) -> None:
        self.space = space
        self._samples = Samples(space, threshold, numeric)
        self._low, self._high = (threshold, threshold) if numeric else (0.0, 1.0)
        self._zero, self._width = (threshold - 1, 2.0) if numeric else (0.0, 1.0)
        self.noise = 1.0  # a value's variance over that of a coin with the same mean

    def __len__(self) -> int:
        return len(self._samples)

    @property
    def numeric(self) -> bool:
        return self._samples.numeric

    @property
    def table(self) -> Floats:
        return self._samples.table

    @property
    def threshold(self) -> float:
        return (self._samples.threshold - self._zero) / self._width

    @property
    def clearly(self) -> float:
        """The log odds from the threshold to a clear sweet spot."""
        return CLEARLY * math.sqrt(self.noise)

    def beyond(self, log_odds: float) -> float:
        """Returns the value this far above the threshold, or less far where there is less noise."""
        return float(expit(logit(self.threshold) + log_odds * math.sqrt(self.noise)))

    def add(self, table: Floats, scores: Floats) -> None:
        self._samples.add(table, scores)
        scored = scores[~np.isnan(scores)]
        if self.numeric and len(scored):
            self._low, self._high = min(self._low, scored.min()), max(self._high, scored.max())
            spread = self._high - self._low or 1.0
            self._zero = self._low - SCALE_MARGIN * spread
            self._width = (1 + 2 * SCALE_MARGIN) * spread

    def catch_up(self, samples: Samples) -> None:
        """Adds the samples that have come since the last call."""
        self.add(samples.table[len(self) :], samples.scores[len(self) :])

    def values(self, rows: np.ndarray | slice) -> tuple[Floats, Floats]:
        """Returns these runs' values and weights.

        A run with no score counts as a faint sign of a dull point. Left out, it would leave a doubt
        there that no number of runs could settle.
        """
        scores = self._samples.scores[rows]
        unscored = np.isnan(scores)
        values = np.where(unscored, self.beyond(-CLEARLY), (scores - self._zero) / self._width)
        return values, np.where(unscored, UNSCORED_WEIGHT, 1.0)

    def as_log_odds(self, score: float) -> float:
        value = (score - self._zero) / self._width
        return float(logit(np.clip(value, LEAST_NOISE, 1 - LEAST_NOISE)))

    def as_scores(self, values: Floats) -> Floats:
        return self._zero + values * self._width

    def centred(self, table: Floats) -> Floats:
        """Returns each column as a share of its range, from its middle."""
        columns = self.space.columns
        lows, widths = [each.low for each in columns], [each.width for each in columns]
        return np.asarray(np.clip((table - lows) / widths - 0.5, -1, 1))

    def noise_around(self, values: Floats, means: Floats) -> float:
        if not self.numeric or len(values) <= 2:
            return 1.0
        ratio = ((values - means) ** 2).sum() / (means * (1 - means)).sum()
        return float(np.clip(ratio, LEAST_NOISE, 1))
