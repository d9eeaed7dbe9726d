"""The default map: active level-set estimation with a box model and a Gaussian process.

It takes in outcomes, refits both models, and lets each choose runs as far as it predicts well.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from uncheese.map.acquisition import (
    EVEN_SHARE,
    SMALLEST_BATCH,
    BoxAcquisition,
    ContourAcquisition,
    SobolPoints,
    Target,
    batch_size,
)
from uncheese.map.method import CandidateRule, MapMethod, Proposal, Samples
from uncheese.map.models.ensemble import Ensemble
from uncheese.map.models.gp import REFIT_GROWTH
from uncheese.map.models.observations import Observations
from uncheese.map.rules.fit import candidates_for
from uncheese.map.rules.sample import fill_holes, sample_around
from uncheese.map.space import Space
from uncheese.scenario import Scenario
from uncheese.stats.arrays import Floats, Mask

CONTOUR_SHARE = 0.6  # of a batch at most, so that successes elsewhere are still played again


class _Batch(NamedTuple):
    table: Floats
    targets: list[Target]
    even_runs: int  # which come last
    allowed: Mask  # the rest are excluded, so they are not run and have no score


class LevelSetMethod(MapMethod):
    """Proposes runs from an ensemble of models, and fits rules to it."""

    def __init__(
        self, scenario: Scenario, space: Space, samples: Samples, rng: np.random.Generator
    ) -> None:
        self._precision = scenario.map.precision
        self._space, self._samples, self._rng = space, samples, rng
        self._seen = Observations(space, samples.threshold, samples.numeric)
        self._ensemble = Ensemble(self._seen, rng)
        self._box_acquisition = BoxAcquisition(self._ensemble, rng)
        self._contour = ContourAcquisition(self._seen, self._ensemble.smooth, rng)
        self._even = SobolPoints(space, rng)
        self._batches: deque[_Batch] = deque()  # with no outcomes yet
        self._samples_read = 0

    def propose(self, most: int, planned: int) -> Proposal:
        self._catch_up()
        ensemble, count = self._ensemble, min(batch_size(len(self._seen)), most)
        if len(self._seen) > max(REFIT_GROWTH * ensemble.smooth.runs_fitted, SMALLEST_BATCH):
            ensemble.fit_smooth()
            self._contour.refresh()
        on_contour = self._contour.take(int(CONTOUR_SHARE * ensemble.smoothness * count))
        busy = {target for batch in self._batches for target in batch.targets}
        room = int((1 - EVEN_SHARE) * count) - len(on_contour)
        aimed, targets = self._box_acquisition.propose(room, busy)
        even = self._even.take(count - len(aimed) - len(on_contour))
        table = np.vstack([aimed, on_contour, even])
        targets += [None] * (count - len(targets))
        allowed = self._space.allowed(table)
        self._batches.append(_Batch(table, targets, len(even), allowed))
        return Proposal.of(table, np.arange(count) >= count - len(even)).only(allowed)

    def candidates(self) -> list[CandidateRule]:
        self._catch_up()
        ensemble = self._ensemble
        for spot in list(ensemble.boxes.spots):
            ensemble.boxes.refit(spot)
        if ensemble.smoothness:
            ensemble.fit_smooth()
        starts = [spot.box() for spot in ensemble.boxes.spots]
        sample = sample_around(ensemble, starts, self._rng)
        fill_holes(sample, ensemble, self._precision)
        return candidates_for(ensemble, sample, starts, self._rng)

    def chance_sweet(self, table: Floats) -> Floats:
        return self._ensemble.predict(table)[1]

    def unseen_share(self) -> float:
        return self._box_acquisition.unseen_share()

    def _catch_up(self) -> None:
        while self._batches:
            batch = self._batches[0]
            end = self._samples_read + int(batch.allowed.sum())
            if end > len(self._samples):
                return
            scores = np.full(len(batch.table), np.nan)
            scores[batch.allowed] = self._samples.scores[self._samples_read : end]
            self._samples_read = end
            self._batches.popleft()
            self._seen.add(batch.table, scores)
            self._box_acquisition.observe(batch.targets, batch.even_runs)
