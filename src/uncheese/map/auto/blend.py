"""Both models as one, weighed by how well each foretells a run that is left out."""

import numpy as np
from scipy.special import logit

from uncheese.map.arrays import Floats
from uncheese.map.auto.box_model import BoxModel
from uncheese.map.auto.observations import CLEARLY, Observations
from uncheese.map.auto.smooth_model import SmoothModel
from uncheese.map.auto.spot import Spot

NEGLIGIBLE = 0.25  # a model with less weight would only blur the other
CLEAR_LEAD = 2.0  # in squared error over the noise, which is about 5 in log likelihood
MOST_RUNS = 12_000  # that the smooth model is fitted to; more than these are sampled


class Blend:
    def __init__(self, seen: Observations, rng: np.random.Generator) -> None:
        self.seen = seen
        self.boxes, self.smooth = BoxModel(seen, rng), SmoothModel(seen)
        self.smoothness = 0.0  # the smooth model's weight
        self._missed_by_smooth: list[Spot] = []
        self._rng = rng

    def predict(self, table: Floats) -> tuple[Floats, Floats]:
        """The expected value at each point, and the chance that this is above the threshold."""
        if not self.smoothness:
            return self.boxes.predict(table)
        places, weights = self.boxes.places(table), np.full(len(table), self.smoothness)
        for spot in self._missed_by_smooth:
            weights *= 1 - spot.chance_inside(places)
        by_boxes = np.array(self.boxes.predict(table))
        expected, sweet = by_boxes + weights * (self.smooth.predict(table) - by_boxes)
        return expected, sweet

    def surprise(self, table: Floats) -> Floats:
        """How little a trusted smooth model expects a success at each point, from 0 to 1."""
        if not self.smoothness:
            return np.zeros(len(table))
        below = logit(self.seen.threshold) - self.smooth.log_odds(table)[0]
        clearly_below = below / (CLEARLY * self.seen.noise**0.5)
        return np.asarray(self.smoothness * np.clip(clearly_below - 1, 0, 1))

    def fit_smooth(self) -> None:
        """And weighs the models again: for least squared error, or evenly if runs cannot say."""
        seen = self.seen
        rows = self._rng.permutation(len(seen))[:MOST_RUNS]
        by_smooth = self.smooth.fit(rows, self.boxes.fineness(), self._rng)
        by_boxes = self.boxes.left_out(rows)
        values, weights = seen.values(rows)
        seen.noise = seen.noise_around(values, by_boxes)
        apart, doubt = (by_smooth - by_boxes) * (weights == 1), seen.noise
        weight = (apart @ (values - by_boxes) + doubt / 2) / (apart @ apart + doubt)
        self.smoothness = float(np.clip((weight - NEGLIGIBLE) / (1 - 2 * NEGLIGIBLE), 0, 1))
        # A small, sharp spot in a field that is smooth elsewhere must not be smoothed away.
        leads = ((values - by_smooth) ** 2 - (values - by_boxes) ** 2) * (weights == 1) / seen.noise
        self._missed_by_smooth = [
            spot for spot in self.boxes.spots if spot.runs_inside()[rows] @ leads > CLEAR_LEAD
        ]
