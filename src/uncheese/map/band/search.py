"""Searches for a target band with a fixed share of the runs, and gives the rest to its proof."""

import math

import numpy as np

from uncheese.map.band.evidence import Band
from uncheese.map.band.method import BandMethod
from uncheese.map.band.proof import BandProof
from uncheese.map.band.settings import BAND
from uncheese.map.confirm import Proof
from uncheese.map.search import MapSearch
from uncheese.results import Results
from uncheese.scenario import Scenario
from uncheese.search.audit import Auditor
from uncheese.search.budget import Budget
from uncheese.stats.means import span_around

NEAREST_RUNS = 300  # which give a metric's spread in the band to within 5%


class BandSearch(MapSearch):
    """The search of a map whose threshold is a band."""

    _method: BandMethod

    def __init__(
        self,
        scenario: Scenario,
        budget: Budget,
        seed: int,
        auditor: Auditor,
        earlier: Results | None = None,
    ) -> None:
        super().__init__(scenario, budget, seed, auditor, earlier)
        assert scenario.map.band
        self._ends = scenario.map.band
        self._method = BandMethod(self._space, self._samples, self._ends, self._method_rng)
        self._claims = self._scoring.claims_between(*self._ends)
        self._courses = self._earlier.courses
        self._start = self._proof_runs = 0  # the samples that there were when this search began

    def results(self) -> Results:
        results = super().results()
        results.courses = self._courses
        results.estimated_share = self._method.estimated_share() or self._earlier.estimated_share
        return results

    def _is_time_to_prove(self, planned: int, room: int) -> bool | None:
        low, high = self._ends
        noise = BAND.usual_noise if self._scoring.numeric else (high - low) ** -2
        most = BAND.most_proof_runs * max(noise / BAND.usual_noise, 1)
        self._proof_runs = math.ceil(min(BAND.proof_share * (planned - self._start), most))
        if not BAND.fewest_proof_runs <= room <= self._proof_runs:
            return False
        has_searched = np.isfinite(self._samples.scores[self._start :]).sum() > 1
        return None if self._pending else bool(has_searched)

    def _runs_kept_for_proof(self) -> int:
        return self._proof_runs if self._room > self._proof_runs else 0

    def _new_proof(self, room: int) -> Proof:
        self._method.refit()
        self._courses = self._method.courses()
        known = self._method, self._regions, self._builder, self._errors
        return BandProof(self._scenario, self._band(), *known, self._rng)

    def _start_over(self, room: int) -> None:
        self._start = len(self._samples)

    def _band(self) -> Band:
        (low, high), samples, middle = self._ends, self._samples, self._scoring.threshold
        if not self._scoring.numeric:
            return Band(low, high, (0, 1), math.sqrt(middle * (1 - middle)))
        is_scored = np.isfinite(samples.scores)
        expected = self._method.seen.as_scores(self._method.predict(samples.table[is_scored])[0])
        nearest = np.argsort(np.abs(expected - middle))[: len(expected) // 2 + 1][:NEAREST_RUNS]
        scores = samples.scores[is_scored][nearest]
        # A metric with no noise must still leave its bets something to lose.
        deviation = max(float(np.std(scores - expected[nearest])), (high - low) / 20)
        return Band(low, high, self._scoring.span or span_around([low, high, *scores]), deviation)
