"""The box model and the Gaussian process as one, weighed by their leave-one-out error."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import scipy.linalg  # noqa: F401  # the controller sees only the libraries that are loaded
from scipy.special import logit
from threadpoolctl import ThreadpoolController

from uncheese.map.models.boxes import BoxModel
from uncheese.map.models.gp import MOST_RUNS, GaussianProcess
from uncheese.map.models.observations import Observations
from uncheese.map.models.posterior import Spot
from uncheese.stats.arrays import Floats

NEGLIGIBLE = 0.25  # a model with less weight would only blur the other


class Ensemble:
    """Predicts with both models, each as far as it has earned."""

    def __init__(self, seen: Observations, rng: np.random.Generator) -> None:
        self.seen = seen
        self.boxes, self.smooth = BoxModel(seen, rng), GaussianProcess(seen)
        self.smoothness = 0.0  # the smooth model's weight
        self._missed_by_smooth: list[Spot] = []
        self._rng = rng

    def predict(self, table: Floats) -> tuple[Floats, Floats]:
        """Returns the expected value at each point, and its chance of topping the threshold."""
        if not self.smoothness:
            return self.boxes.predict(table)
        places, weights = self.boxes.places(table), np.full(len(table), self.smoothness)
        for spot in self._missed_by_smooth:
            weights *= 1 - spot.chance_inside(places)
        by_boxes = np.array(self.boxes.predict(table))
        expected, sweet = by_boxes + weights * (self.smooth.predict(table) - by_boxes)
        return expected, sweet

    def surprise(self, table: Floats) -> Floats:
        """Returns how little a trusted Gaussian process expects each success, from 0 to 1."""
        if not self.smoothness:
            return np.zeros(len(table))
        below = logit(self.seen.threshold) - self.smooth.log_odds(table)[0]
        return np.asarray(self.smoothness * np.clip(below / self.seen.clearly - 1, 0, 1))

    def fit_smooth(self) -> None:
        """Refits the Gaussian process, and weighs the models for least squared error.

        Where the runs cannot say, they weigh the same.
        """
        seen = self.seen
        rows = self._rng.permutation(len(seen))[:MOST_RUNS]
        by_smooth = self.smooth.fit(rows, self._rng)
        by_boxes = self.boxes.left_out(rows)
        values, weights = seen.values(rows)
        seen.noise = seen.noise_around(values, by_boxes)
        apart, doubt = (by_smooth - by_boxes) * (weights == 1), seen.noise
        weight = (apart @ (values - by_boxes) + doubt / 2) / (apart @ apart + doubt)
        self.smoothness = float(np.clip((weight - NEGLIGIBLE) / (1 - 2 * NEGLIGIBLE), 0, 1))
        # A small, sharp spot in a field that is smooth elsewhere must not be smoothed away.
        leads = ((values - by_smooth) ** 2 - (values - by_boxes) ** 2) * (weights == 1) / seen.noise
        self._missed_by_smooth = [
            spot
            for spot in self.boxes.spots
            if spot.runs_inside()[rows] @ leads > 2  # twice the noise of one run
        ]


_CONTROLLER = ThreadpoolController()


@contextmanager
def on_one_thread() -> Iterator[None]:
    """Keeps linear algebra on one thread.

    More round differently, so a seed's map would depend on the number of cores.
    """
    with _CONTROLLER.limit(limits=1, user_api="blas"):
        yield
