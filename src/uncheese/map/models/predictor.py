"""Predicts the chance, or the metric, at any point, from the runs that a study stored."""

from collections.abc import Sequence

import numpy as np

from uncheese.map.boxes import from_rule
from uncheese.map.method import Scoring
from uncheese.map.models.effects import EffectsModel
from uncheese.map.models.ensemble import Ensemble, on_one_thread
from uncheese.map.models.observations import Model, Observations
from uncheese.map.models.posterior import STRONGEST_RUN
from uncheese.map.picks import Picks
from uncheese.map.space import Space
from uncheese.results import Rule
from uncheese.runs import Values
from uncheese.scenario import Scenario

MOST_RUNS = 30_000  # more would only make a report slow
FITS = 8  # each fit goes only one step on from the last


class Predictor:
    """The default method's models, fitted to stored runs. Call it with a point."""

    @on_one_thread()
    def __init__(
        self,
        scenario: Scenario,
        values: Sequence[Values],
        scores: Sequence[float | None],
        rules: Sequence[Rule],
    ) -> None:
        self._space, self._scoring = Space(scenario), Scoring(scenario)
        rng = np.random.default_rng(0)
        rows = rng.permutation(len(values))[:MOST_RUNS].tolist()
        flipped = [
            np.nan if (score := scores[row]) is None else self._scoring.flip(score) for row in rows
        ]
        self._seen = Observations(self._space, self._scoring.threshold, self._scoring.numeric)
        self._seen.add(self._space.table([values[row] for row in rows]), np.array(flipped, float))
        self._model: Model
        if self._space.has_many_choices or not self._space.parameters:
            self._model = effects = EffectsModel(self._seen, Picks(self._space))
            for _ in range(FITS if rows else 0):
                effects.refit()
        else:
            self._model = self._ensemble = Ensemble(self._seen, rng)
            if rows:
                self._fit_ensemble(rules)

    def __call__(self, point: Values) -> float:
        return self.many([point])[0]

    def many(self, points: Sequence[Values]) -> list[float]:
        expected, _ = self._model.predict(self._space.table(points))
        return [self._scoring.flip(score) for score in self._seen.as_scores(expected).tolist()]

    def _fit_ensemble(self, rules: Sequence[Rule]) -> None:
        """Starts a spot at each rule, and leaves all else to the Gaussian process."""
        model, grid = self._ensemble.boxes, self._ensemble.boxes.grid
        model.update(is_even=np.ones(len(self._seen), np.bool_))
        self._ensemble.fit_smooth()
        for rule in rules:
            rows = np.flatnonzero(from_rule(self._space, rule).contains(self._seen.table))
            if len(rows):
                cells = np.sort(model.shared.places[rows] - grid.offsets, 0)
                is_held = (grid.places >= cells[0, :, None]) & (grid.places <= cells[-1, :, None])
                is_held[grid.categorical] = False
                is_held[grid.rows, cells] = True
                model.add_spot(rows[0], np.where(is_held, STRONGEST_RUN, -STRONGEST_RUN))
        for _ in range(FITS // 2):
            model.update(is_even=np.empty(0, np.bool_), probed=model.spots)
            self._ensemble.fit_smooth()
