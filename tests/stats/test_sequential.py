import math
import random
from statistics import fmean

import pytest

from benchmarks.in_process import finish
from uncheese.stats.sequential import (
    AboutAsOften,
    AnySuccess,
    FixedCount,
    NonInferiority,
    RateAbove,
    RateBelow,
    Scores,
    Screening,
)


def tried(test, rate, times=300):
    """Returns the share of tries that pass, and their mean number of runs."""
    rng, passed, runs = random.Random(0), [], []
    for _ in range(times):
        scores = Scores()

        def play(count, scores=scores):
            yield from ()
            scores.add(math.nan if rate is None else rng.random() < rate for _ in range(count))

        passed.append(finish(test.run(scores, play)))
        runs.append(scores.asked)
    return fmean(passed), fmean(runs)


@pytest.mark.parametrize(
    ("test", "false_rate", "error", "true_rate", "power"),
    [
        (RateAbove(0.8, 0.025, most=300), 0.8, 0.025, 0.97, 0.9),
        (RateBelow(0.8, first_batch=8, most=400), 0.8, 0.01, 0.6, 0.99),
        (NonInferiority(0.95, 0.8), 0.8, 0.12, 0.95, 0.7),
        (FixedCount(0.8), 0.7, 0.05, 0.9, 0.99),
        (AboutAsOften(0.8, 12), 0.4, 0.02, 0.9, 0.95),
        (Screening(0.85), 0.6, 0.01, 0.97, 0.85),
        (AnySuccess(200, largest_batch=50), 0, 0, 0.05, 0.99),
    ],
    ids=lambda value: type(value).__name__,
)
def test_each_test_tells_its_two_rates_apart(test, false_rate, error, true_rate, power):
    assert tried(test, false_rate)[0] <= error
    assert tried(test, true_rate)[0] >= power
    assert tried(test, None, times=1)[1] <= 400  # it ends even if no run gives a score


def test_a_hopeless_proof_is_given_up_early():
    assert tried(RateAbove(0.8, 0.025, most=1000), 0.5)[1] < 20


def test_a_run_that_faulted_is_no_evidence_that_a_rate_has_fallen():
    test = RateBelow(0.5, first_batch=8, most=400)
    assert test.passes(Scores([0] * 40, 40)) and not test.passes(Scores([0] * 40, 40, faults=20))
