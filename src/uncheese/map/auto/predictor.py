"""Predicts the chance, or the metric, at any point, from the runs that a study stored."""

from collections.abc import Sequence

import numpy as np

from uncheese.map.auto.blend import Blend
from uncheese.map.auto.observations import Observations
from uncheese.map.samples import Scoring
from uncheese.map.space import Space
from uncheese.runs import Values
from uncheese.scenario import Scenario

MOST_RUNS = 30_000
SMOOTH_FITS = 5
LEAST_SUPPORT = 5.0  # no run can be played again here, so a spot needs more from those there are
MOST_SEEDS, MOST_MISSES = 150, 15


class Predictor:
    """Called with a point, or `many` with a list. Building it fits the default method's models."""

    def __init__(
        self, scenario: Scenario, values: Sequence[Values], scores: Sequence[float | None]
    ) -> None:
        self._space, self._scoring = Space(scenario), Scoring(scenario)
        rng = np.random.default_rng(0)
        rows = rng.permutation(len(values))[:MOST_RUNS].tolist()
        flipped = [
            np.nan if (score := scores[row]) is None else self._scoring.flip(score) for row in rows
        ]
        self._seen = Observations(self._space, self._scoring.threshold, self._scoring.numeric)
        self._seen.add(self._space.table([values[row] for row in rows]), np.array(flipped, float))
        self._blend = Blend(self._seen, rng)
        self._blend.boxes.update(is_even=np.ones(len(rows), np.bool_))
        if rows:
            self._blend.fit_smooth()
            self._find_spots(rng)
            for _ in range(SMOOTH_FITS):
                self._blend.fit_smooth()

    def __call__(self, point: Values) -> float:
        return self.many([point])[0]

    def many(self, points: Sequence[Values]) -> list[float]:
        expected, _ = self._blend.predict(self._space.table(points))
        return [self._scoring.flip(score) for score in self._seen.as_scores(expected).tolist()]

    def _find_spots(self, rng: np.random.Generator) -> None:
        model = self._blend.boxes
        is_untried = self._seen.values(slice(None))[0] > self._seen.threshold
        misses = 0
        for _ in range(MOST_SEEDS):
            is_open = is_untried & (model.field.log_unexplained > -0.5)
            seeds = model.seeds(rng.permutation(np.flatnonzero(is_open))[:100])
            if not len(seeds) or misses == MOST_MISSES:
                break
            is_untried[seeds[0]] = False
            spot = model.add_spot(seeds[0])
            spot.fit(rounds=3)
            model.refit(spot, LEAST_SUPPORT)
            misses = 0 if spot in model.spots else misses + 1
            model.update(is_even=np.empty(0, np.bool_))
