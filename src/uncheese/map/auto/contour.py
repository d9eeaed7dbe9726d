"""Chooses runs for the smooth model, where it is least sure of the sweet spots' outline."""

import numpy as np
from scipy.special import logit, ndtr

from uncheese.map.arrays import Floats
from uncheese.map.auto.blend import Blend

POOL = 1500
NUDGE = 0.03  # of each range


class Contour:
    def __init__(self, blend: Blend, rng: np.random.Generator) -> None:
        self._seen, self._smooth, self._rng = blend.seen, blend.smooth, rng
        self._pool = self._seen.space.reference[:0]
        self._doubts: Floats = np.empty(0)

    def refresh(self) -> None:
        """After a fit. Points near earlier runs reach contours too short for an even sample."""
        space, rng = self._seen.space, self._rng
        earlier = self._seen.table[rng.integers(len(self._seen), size=POOL // 3)]
        self._pool = np.vstack([space.draw(POOL, rng), self._nudged(earlier)])
        mean, spread = self._smooth.log_odds(self._pool)
        self._doubts = spread * ndtr(-np.abs(mean - logit(self._seen.threshold)) / spread) + 1e-300

    def take(self, count: int) -> Floats:
        if not len(self._pool):
            return self._pool
        return self._nudged(
            self._rng.choice(self._pool, count, p=self._doubts / self._doubts.sum()), 0.3
        )

    def _nudged(self, table: Floats, scale: float = 1) -> Floats:
        space = self._seen.space
        unit = space.to_unit(table)
        unit += self._rng.uniform(-1, 1, unit.shape) * NUDGE * scale
        return space.from_unit(1 - np.abs(1 - np.abs(unit)))  # reflected at the ends
