"""The default method's loop: take in outcomes, refit, and let both models choose runs."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from uncheese.map.arrays import Floats, Mask
from uncheese.map.auto.blend import Blend
from uncheese.map.auto.candidates import candidates_for
from uncheese.map.auto.cloud import box_of, cloud_of
from uncheese.map.auto.contour import Contour
from uncheese.map.auto.observations import Observations
from uncheese.map.auto.scout import Purpose, Scout
from uncheese.map.auto.threads import on_one_thread
from uncheese.map.method import Candidate
from uncheese.map.samples import Samples
from uncheese.map.space import Space
from uncheese.scenario import Scenario

SMALLEST_BATCH = 32
BATCH_SHARE = 0.012  # of the runs so far, which keeps the cost of a run from growing
FIRST_SMOOTH_FIT = 60
LEAST_EVEN, MOST_FOR_THE_CONTOUR = 0.15, 0.6  # of a batch
LEAST_TRUST_IN_FACES = 0.5


@dataclass
class _Batch:
    table: Floats
    purposes: list[Purpose]
    is_even: Mask
    allowed: Mask  # the rest are excluded, so they are not run and have no score


class AutoMethod:
    def __init__(
        self, scenario: Scenario, space: Space, samples: Samples, rng: np.random.Generator
    ) -> None:
        self._precision = scenario.map.precision
        self._space, self._samples, self._rng = space, samples, rng
        self._seen = Observations(space, samples.threshold, samples.numeric)
        self._blend = Blend(self._seen, rng)
        self._scout = Scout(self._blend, rng)
        self._contour = Contour(self._blend, rng)
        self._batches: deque[_Batch] = deque()
        self._samples_read = 0

    @on_one_thread()
    def propose(self, most: int, planned: int) -> Floats:
        self._catch_up()
        blend = self._blend
        # A model that is not trusted is kept up to date only loosely.
        stale_at = blend.smooth.runs_fitted * (1.6 - 0.35 * blend.smoothness)
        if len(self._seen) >= max(stale_at, FIRST_SMOOTH_FIT):
            blend.fit_smooth()
            self._contour.refresh()
        count = min(max(SMALLEST_BATCH, int(BATCH_SHARE * len(self._seen))), most)
        while not (batch := self._next_batch(count)).allowed.any():
            self._batches.append(batch)
        self._batches.append(batch)
        return batch.table[batch.allowed]

    @on_one_thread()
    def candidates(self) -> list[Candidate]:
        self._catch_up()
        blend, space = self._blend, self._space
        for spot in list(blend.boxes.spots):
            blend.boxes.refit(spot)
        if blend.smoothness and len(self._seen) > 1.02 * blend.smooth.runs_fitted:
            blend.fit_smooth()
        cloud = cloud_of(blend, self._precision, self._rng)
        starts = [box_of(spot, space, blend.boxes.grid) for spot in blend.boxes.spots]
        return candidates_for(blend, cloud, starts, self._rng)

    def unseen_share(self) -> float:
        return self._scout.unseen_share()

    def _next_batch(self, count: int) -> _Batch:
        on_contour = self._contour.take(
            math.floor(MOST_FOR_THE_CONTOUR * self._blend.smoothness * count)
        )
        busy = {purpose for batch in self._batches for purpose in batch.purposes}
        trust = 1 - (1 - LEAST_TRUST_IN_FACES) * self._blend.smoothness
        least_even = math.ceil(LEAST_EVEN * count)
        scouted, purposes = self._scout.propose(count - len(on_contour), least_even, busy, trust)
        is_even = [purpose is None for purpose in purposes] + [False] * len(on_contour)
        table = np.vstack([scouted, on_contour])
        purposes += [None] * len(on_contour)
        return _Batch(table, purposes, np.array(is_even, np.bool_), self._space.allowed(table))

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
            if len(scores):
                self._seen.add(batch.table, scores)
                self._scout.observe(batch.purposes, batch.is_even)
