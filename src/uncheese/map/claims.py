"""One candidate rule on trial, and what it should cost to settle."""

import math

import numpy as np

from uncheese.evidence.error_budget import STUDY_ERROR
from uncheese.evidence.means import HIGHEST_STAKE
from uncheese.map.arrays import Floats
from uncheese.map.method import Candidate
from uncheese.map.samples import Samples
from uncheese.map.yardstick import yardstick_for

# The test bets on these multiples of the stake that suits the method's guess. They are fixed before
# any fresh run, so a bad guess costs runs but never makes a false claim likelier.
BETS = np.array([0.35, 0.65, 0.9, 1.15, 1.6])
SPLIT_COST = 0.4  # log evidence lost by betting on several
FAINTEST_PROVABLE, REFUTED = 2.4, 2.0  # standard errors
# How far off a guess tends to be: this part of a score's spread, and this part of its margin.
DOUBT_OF_SPREAD, DOUBT_OF_MARGIN = 0.1, 0.12
NO_SCORES: Floats = np.empty(0)


class Claim:
    def __init__(self, candidate: Candidate, samples: Samples, room: int) -> None:
        """`room` is the most runs that its test is likely to get."""
        self.box, self.worth = candidate.box, candidate.worth
        self.proved = False
        self._yardstick = yardstick = yardstick_for([self.box], samples)
        self.margin = candidate.mean - yardstick.threshold
        self.doubt = DOUBT_OF_SPREAD * yardstick.spread + DOUBT_OF_MARGIN * abs(self.margin)
        self._guess_weight = max((yardstick.spread / self.doubt) ** 2, 1) if self.doubt else 1
        faintest = FAINTEST_PROVABLE * yardstick.spread / math.sqrt(room)
        stake = yardstick.best_stake(yardstick.threshold + max(self.margin, faintest))
        self._stakes = np.minimum(stake * BETS, HIGHEST_STAKE)
        self.cost = self.runs_needed()  # before any fresh run

    def is_shown_by(self, scores: Floats, level: float) -> bool:
        return self._yardstick.log_evidence(scores, self._stakes) >= -math.log(level)

    def looks_true(self, scores: Floats) -> bool:
        """By the guess and these fresh scores together, unless the scores alone refute it."""
        excess = (scores - self._yardstick.threshold).sum()
        is_refuted = excess < -REFUTED * self._yardstick.spread * math.sqrt(len(scores))
        return self._expected_margin(scores) > 0 and not is_refuted

    def runs_needed(
        self, scores: Floats = NO_SCORES, level: float = STUDY_ERROR, hope: float = 0.0
    ) -> float:
        """About how many more, after these fresh scores. Infinite if it looks false.

        With `hope`, the true mean is taken to be that many standard errors higher than it looks.
        """
        yardstick, runs = self._yardstick, self._guess_weight + len(scores)
        margin = self._expected_margin(scores) + hope * yardstick.spread / math.sqrt(runs)
        growth = float(yardstick.growth(yardstick.threshold + margin, self._stakes).max())
        lacking = -math.log(level) - yardstick.log_evidence(scores, self._stakes)
        lacking += SPLIT_COST * self._guess_weight / runs
        return max(lacking / growth, 1.0) if margin > 0 and growth > 1e-9 else math.inf

    def _expected_margin(self, scores: Floats) -> float:
        total = self.margin * self._guess_weight + (scores - self._yardstick.threshold).sum()
        return float(total / (self._guess_weight + len(scores)))


def first_levels(claims: list[Claim], error: float) -> dict[Claim, float]:
    """Shares out the error of a study's first claim, mostly to those that will be tried first."""
    weights = np.array([claim.worth / claim.cost for claim in claims])
    weights += 0.02 * weights.max(initial=0) or 1
    return dict(zip(claims, (error * weights / weights.sum()).tolist(), strict=True))
