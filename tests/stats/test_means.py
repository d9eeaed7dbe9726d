import numpy as np
import pytest

from uncheese.stats import means


def is_ever_shown(values, threshold, span):
    return any(means.is_above(values[:n], threshold, span, 0.05) for n in range(1, len(values), 4))


def test_a_skewed_metric_at_the_threshold_is_seldom_claimed_however_often_one_looks():
    rng = np.random.default_rng(0)
    streams = np.where(rng.random((200, 120)) < 0.05, -19.0, 1.0)  # nearly always above its mean
    assert np.mean([is_ever_shown(values, 0, (-19, 1)) for values in streams]) <= 0.07


def test_a_clear_difference_is_shown_in_a_few_runs_and_on_the_right_side():
    values = np.random.default_rng(0).normal(70, 5, 15)
    assert means.is_above(values, 50, (30, 100), 0.05)
    assert not means.is_below(values, 50, (30, 100), 0.05)
    assert means.is_below(values, 85, (30, 100), 0.05)


def test_a_value_beyond_the_span_counts_as_its_end():
    assert not means.is_above([1e9], 5, (0, 10), 0.05)
    assert means.is_above([10.0] * 20 + [-1e9], 5, (0, 10), 0.05)
    assert means.interval([1e9, -1e9] * 20, (0, 10)) == means.interval([10, 0] * 20, (0, 10))


def test_intervals_hold_the_mean_and_narrow():
    streams = np.random.default_rng(0).exponential(10, (40, 300))
    short, long = (
        np.array([means.interval(each[:n], (0, 80)) for each in streams]) for n in (30, 300)
    )
    for lows, highs in (short.T, long.T):
        assert np.mean((lows <= 10) & (highs >= 10)) >= 0.95
    assert np.ptp(long, axis=1).mean() < np.ptp(short, axis=1).mean() / 2.5
    assert means.interval([], (0, 80)) == pytest.approx((0, 80))
