"""One candidate rule on trial, and what it should cost to settle."""

import math

import numpy as np

from uncheese.evidence.error_budget import STUDY_ERROR
from uncheese.map.arrays import Floats
from uncheese.map.method import Candidate
from uncheese.map.samples import Samples
from uncheese.map.yardstick import yardstick_for

GUESS_WEIGHT = 12  # the method's guess at a rule's mean counts as this many fresh runs
MIXTURE_COST = 1.0  # log evidence lost by not knowing the true mean beforehand


class Claim:
    def __init__(self, candidate: Candidate, samples: Samples) -> None:
        self.box, self.worth = candidate.box, candidate.worth
        self.proved = False
        self._guess = candidate.mean
        self._yardstick = yardstick_for([self.box], samples)

    def is_shown_by(self, scores: Floats, level: float) -> bool:
        return self._yardstick.log_evidence(scores) >= -math.log(level)

    def runs_needed(
        self, scores: Floats | None = None, level: float = STUDY_ERROR, hope: float = 0.0
    ) -> float:
        """About how many more, after these fresh scores. Infinite if it looks false.

        With `hope`, the true mean is taken to be that many standard errors higher than it looks.
        """
        scores = np.empty(0) if scores is None else scores
        runs = GUESS_WEIGHT + len(scores)
        mean = (self._guess * GUESS_WEIGHT + scores.sum()) / runs
        mean += hope * self._yardstick.spread / math.sqrt(runs)
        growth = self._yardstick.growth(float(mean))
        lacking = -math.log(level) - self._yardstick.log_evidence(scores)
        lacking += MIXTURE_COST / (1 + len(scores) / GUESS_WEIGHT)
        return max(lacking / growth, 1.0) if growth > 1e-9 else math.inf
