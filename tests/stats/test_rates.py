import math

import numpy as np
import pytest

from uncheese.stats.alpha import STUDY_ERROR, ErrorBudget
from uncheese.stats.rates import interval, is_above, is_below, log_evidence_above


def chance_of_ever(test, rate, runs):
    """Exactly, by following every count of successes that has not yet passed the test."""
    alive = np.array([1.0])
    for trials in range(1, runs + 1):
        alive = np.append(alive * (1 - rate), 0) + np.append(0, alive * rate)
        alive *= [not test(successes, trials) for successes in range(trials + 1)]
    return 1 - alive.sum()


def test_evidence_is_the_mean_likelihood_ratio():
    # Two successes: the mean of (p / 0.5)^2 over p from 0.5 to 1 is 7/3.
    assert math.exp(log_evidence_above(2, 2, 0.5)) == pytest.approx(7 / 3)


@pytest.mark.parametrize("threshold", [0.4, 0.8])
def test_looking_after_every_run_errs_less_often_than_the_level(threshold):
    for test in (is_above, is_below):
        erred = chance_of_ever(lambda s, n, test=test: test(s, n, threshold, 0.05), threshold, 250)
        assert 0.01 < erred < 0.05


def test_a_true_claim_is_proved():
    assert chance_of_ever(lambda s, n: is_above(s, n, 0.8, 0.025), 0.95, 150) > 0.99


def test_the_interval_is_what_neither_test_rejects():
    low, high = interval(71, 100)
    assert is_above(71, 100, low, 0.025) and not is_above(71, 100, low + 0.001, 0.025)
    assert is_below(71, 100, high, 0.025) and not is_below(71, 100, high - 0.001, 0.025)
    assert interval(0, 0) == (0, 1)


def test_any_number_of_tests_share_five_percent_until_a_claim_stands():
    errors = ErrorBudget()
    levels = [errors.take() for _ in range(1000)]
    assert levels[:3] == pytest.approx([0.05 / 2, 0.05 / 6, 0.05 / 12])
    assert sum(levels) < STUDY_ERROR
    assert ErrorBudget(errors.spent).take() < levels[-1]  # as after resuming
    errors.claim_stands = True
    assert errors.take() == STUDY_ERROR
