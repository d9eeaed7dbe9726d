"""A candidate rule under test, and what the test should cost."""

import math
from collections.abc import Sequence

import numpy as np

from uncheese.map.boxes import Box, inside_any
from uncheese.map.method import CandidateRule, Samples
from uncheese.map.settings import SETTINGS
from uncheese.stats.alpha import STUDY_ERROR
from uncheese.stats.arrays import Floats, Mask
from uncheese.stats.means import (
    HIGHEST_STAKE,
    BettingTest,
    MeanBettingTest,
    RateBettingTest,
    Span,
    span_around,
)

RUNS_FOR_A_LOCAL_SPAN = 50  # with fewer, the next run too often falls outside their range
# The standard errors by which a mean must pass the threshold, for the best bet to prove it.
PROOF_ERRORS = math.sqrt(-2 * math.log(STUDY_ERROR))


def betting_test_for(boxes: Sequence[Box], samples: Samples) -> BettingTest:
    if not samples.numeric:
        return RateBettingTest(samples.threshold)
    return MeanBettingTest(samples.threshold, samples.span, _scores_seen(boxes, samples))


def span_for(boxes: Sequence[Box], samples: Samples) -> Span:
    """Returns the range of scores that the proofs of these rules count, if the user gave none."""
    return span_around([samples.threshold, *_scores_seen(boxes, samples)])


def _scores_seen(boxes: Sequence[Box], samples: Samples) -> Floats:
    scored: Mask = samples.scores > -math.inf
    inside = scored & inside_any(boxes, samples.table)
    # An extreme value elsewhere in the space would make every proof here needlessly dear.
    return samples.scores[inside if inside.sum() >= RUNS_FOR_A_LOCAL_SPAN else scored]


NO_SCORES: Floats = np.empty(0)


class Hypothesis:
    """The claim that a rule's mean score is above the threshold, with its betting test."""

    def __init__(self, candidate: CandidateRule, samples: Samples, room: int) -> None:
        """Chooses the test's stakes. `room` is the most runs that its test is likely to get."""
        self.box, self.worth = candidate.box, candidate.worth
        self.is_summary, self.proved = candidate.is_summary, False
        self._test = test = betting_test_for([self.box], samples)
        self.margin = candidate.mean - test.threshold
        self.doubt = SETTINGS.doubt * (test.spread + abs(self.margin))
        self._guess_weight = max((test.spread / self.doubt) ** 2, 1) if self.doubt else 1
        faintest = PROOF_ERRORS * test.spread / math.sqrt(room)
        stake = test.best_stake(test.threshold + max(self.margin, faintest))
        # Twice the best stake gains nothing, so the bets lie between none and that.
        bets = np.linspace(0, 2, SETTINGS.bets + 2)[1:-1]
        # Fixed before any fresh run, so a bad guess costs runs but makes no false claim likelier.
        self._stakes = np.minimum(stake * bets, HIGHEST_STAKE)
        self.cost = self.runs_needed()  # before any fresh run

    def is_shown_by(self, scores: Floats, level: float) -> bool:
        """Whether they prove it. A great loss beyond the span must not have undone the mean."""
        is_proved = self._test.log_evidence(scores, self._stakes) >= -math.log(level)
        return is_proved and bool(scores.mean() > self._test.threshold)

    def looks_true(self, scores: Floats) -> bool:
        """Whether the guess and these fresh scores favour it, and the scores do not refute it."""
        excess = (scores - self._test.threshold).sum()
        is_refuted = excess < -2 * self._test.spread * math.sqrt(len(scores))
        return self._expected_margin(scores) > 0 and not is_refuted

    def runs_needed(
        self, scores: Floats = NO_SCORES, level: float = STUDY_ERROR, hope: float = 0.0
    ) -> float:
        """Estimates the further runs needed after these scores, or infinity if it looks false.

        With `hope`, the true mean is taken to be that many standard errors higher than it looks.
        """
        test, runs = self._test, self._guess_weight + len(scores)
        margin = self._expected_margin(scores) + hope * test.spread / math.sqrt(runs)
        growth = float(test.growth(test.threshold + margin, self._stakes).max())
        lacking = -math.log(level) - test.log_evidence(scores, self._stakes)
        lacking += SETTINGS.cost_of_several_bets * self._guess_weight / runs
        return max(lacking / growth, 1.0) if margin > 0 and growth > 0 else math.inf

    def _expected_margin(self, scores: Floats) -> float:
        total = self.margin * self._guess_weight + (scores - self._test.threshold).sum()
        return float(total / (self._guess_weight + len(scores)))


def first_levels(hypotheses: list[Hypothesis], error: float) -> dict[Hypothesis, float]:
    """Shares out the error of a study's first claim, mostly to those that will be tried first."""
    weights = np.array([hypothesis.worth / hypothesis.cost for hypothesis in hypotheses])
    weights += 0.02 * weights.max(initial=0) or 1  # one that looks hopeless may yet be true
    return dict(zip(hypotheses, (error * weights / weights.sum()).tolist(), strict=True))
