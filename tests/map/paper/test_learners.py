"""What holds for both rule learners, then SLIPPER's own formulas."""

from math import log

import numpy as np
import pytest

from uncheese.map.paper.c45 import c45
from uncheese.map.paper.learning import Bound, Examples, covered
from uncheese.map.paper.slipper import confidence, grow_rule, prune_rule, slipper

both_learners = pytest.mark.parametrize("learner", [c45, slipper])


def learn(learner, rows, margins, categories=None):
    examples = Examples.from_margins(rows, margins, categories or (0,) * rows.shape[1])
    return learner(examples, np.random.default_rng(0))


def claimed(model, rows):
    inside = np.zeros(len(rows), dtype=bool)
    for rule in model.rules():
        inside |= covered(rule, rows)
    return inside


@both_learners
@pytest.mark.parametrize(("threshold", "sweet_from"), [(0.15, 1), (0.4, 2), (0.7, 3)])
def test_a_rule_means_a_chance_above_the_threshold(learner, threshold, sweet_from):
    rng = np.random.default_rng(1)
    level = rng.integers(4, size=(4000, 1))
    won = rng.random(4000) < np.array([0.02, 0.3, 0.48, 0.9])[level[:, 0]]
    model = learn(learner, level.astype(float), won - threshold)
    levels = np.arange(4.0)[:, None]
    assert claimed(model, levels).tolist() == [n >= sweet_from for n in range(4)]
    assert (model.belief(levels) > 0.5).tolist() == [n >= sweet_from for n in range(4)]


@both_learners
def test_a_metric_is_judged_by_its_mean_and_not_its_median(learner):
    rng = np.random.default_rng(2)
    rows = rng.integers(2, size=(2000, 1)).astype(float)
    jackpot = np.where(rng.random(2000) < 0.25, 100, 0)  # mean 25, median 0
    steady = np.where(rng.random(2000) < 0.6, 11, 0)  # mean 6.6, median 11
    model = learn(learner, rows, np.where(rows[:, 0] == 1, jackpot, steady) - 10.0)
    assert claimed(model, np.array([[0.0], [1.0]])).tolist() == [False, True]


@both_learners
def test_a_noisy_box_over_numbers_and_categories_is_found(learner):
    rng = np.random.default_rng(3)
    rows = np.column_stack([rng.random(4000), rng.integers(4, size=4000), rng.random(4000)])
    sweet = (np.abs(rows[:, 0] - 0.5) < 0.15) & np.isin(rows[:, 1], [0, 2])
    won = rng.random(4000) < np.where(sweet, 0.8, 0.05)
    found = claimed(learn(learner, rows, won - 0.4, (0, 4, 0)), rows)
    assert (found & sweet).sum() / (found | sweet).sum() > 0.9


@both_learners
@pytest.mark.parametrize("count", [1, 2, 50])
@pytest.mark.parametrize("margin", [-0.4, 0.0, 0.6])
def test_examples_that_are_all_alike(learner, count, margin):
    rows = np.random.default_rng(4).random((count, 2))
    model = learn(learner, rows, np.full(count, margin))
    assert np.isfinite(model.belief(rows)).all()
    assert claimed(model, rows).tolist() == [margin > 0 and count == 50] * count


def unweighted(values, positive):
    rows = np.array(values, dtype=float)[:, None]
    return Examples(rows, np.array(positive, dtype=bool), np.ones(len(rows)), (0,))


def test_slippers_confidence_is_half_the_smoothed_log_odds():
    assert confidence(np.array([1.0, 7.0])) == pytest.approx(log(7.5 / 1.5) / 2)


def test_slipper_grows_the_rule_of_most_worth():
    # x > 2.5 is worth sqrt(4) - sqrt(2) = 0.59; adding x <= 6.5 makes that sqrt(4) - 0 = 2.
    rule = grow_rule(unweighted(range(9), [0, 0, 0, 1, 1, 1, 1, 0, 0]))
    assert rule == (Bound(0, 2.5, above=True), Bound(0, 6.5, above=False))


def test_slipper_prunes_a_condition_that_unseen_cases_do_not_bear_out():
    rule = (Bound(0, 2.5, above=True), Bound(0, 6.5, above=False))
    grown_on = unweighted(range(8), [0, 0, 0, 1, 1, 1, 1, 0])
    assert prune_rule(rule, grown_on, unweighted([4, 7, 8, 9], [1, 1, 1, 1])) == rule[:1]
    assert prune_rule(rule, grown_on, unweighted([4, 7, 8, 9], [1, 0, 0, 0])) == rule
