from math import comb, log2

import numpy as np
import pytest

from uncheese.map.paper.c45 import LEAF, Tree, c45, grow
from uncheese.map.paper.learning import Among, Bound, Examples
from uncheese.map.paper.pruning import generalise, pessimistic_rate, select
from uncheese.map.paper.splits import gain_and_ratio


def examples(rows, positive, weights=None, categories=None):
    rows = np.array(rows, dtype=float).reshape(len(positive), -1)
    weights = np.ones(len(rows)) if weights is None else np.array(weights, dtype=float)
    categories = categories or (0,) * rows.shape[1]
    return Examples(rows, np.array(positive, dtype=bool), weights, categories)


def entropy(*counts):
    return -sum(n / sum(counts) * log2(n / sum(counts)) for n in counts if n)


def test_gain_and_ratio_of_quinlans_windy_days():
    # 14 days, 9 played. Windy: 3 played, 3 not. Calm: 6 played, 2 not.
    gain, ratio = gain_and_ratio(left=np.array([3.0, 3.0]), whole=np.array([5.0, 9.0]))
    expected = entropy(5, 9) - 6 / 14 * entropy(3, 3) - 8 / 14 * entropy(2, 6)
    assert gain == pytest.approx(expected) == pytest.approx(0.048, abs=5e-4)
    assert ratio == pytest.approx(expected / entropy(6, 8)) == pytest.approx(0.049, abs=5e-4)


def two_valued_column(negatives_marked, positives_marked):
    """For 20 negatives followed by 20 positives."""
    return np.r_[np.arange(20) < negatives_marked, np.arange(20) < positives_marked]


def test_the_ratio_decides_among_columns_of_average_gain():
    even, lopsided, weak = (two_valued_column(*n) for n in [(3, 17), (0, 12), (9, 11)])
    even_gain = 1 - entropy(3, 17)  # 0.390, in a split of 1 bit
    lopsided_gain = 1 - 28 / 40 * entropy(20, 8)  # 0.396, in a split of 0.881 bits
    assert lopsided_gain / entropy(12, 28) > even_gain
    smaller = two_valued_column(0, 11)
    smaller_gain = 1 - 29 / 40 * entropy(20, 9)  # 0.352, in a split of 0.849 bits
    assert smaller_gain < even_gain < smaller_gain / entropy(11, 29)

    def root_column(*columns):
        return grow(examples(np.column_stack(columns), np.arange(40) >= 20)).column[0]

    assert root_column(even, lopsided) == 1
    assert root_column(even, smaller, weak) == 1  # the weak column pulls the average down
    assert root_column(even, smaller) == 0  # the better ratio has less than average gain


def test_a_cut_falls_midway_between_the_classes():
    tree = grow(examples([1, 2, 3, 4, 8, 9, 10, 11], [0, 0, 0, 0, 1, 1, 1, 1]))
    assert tree.cut[0] == 6
    assert tree.belief(np.array([[5.9], [6.1]])) == pytest.approx([1 / 6, 5 / 6])


def test_a_weight_counts_as_that_many_copies():
    rng = np.random.default_rng(0)
    rows, copies = rng.random((300, 2)), rng.integers(1, 4, 300)
    positive = rng.random(300) < np.where(rows.sum(1) > 1, 0.9, 0.1)
    weighted = c45(examples(rows, positive, copies), rng)
    copied = c45(examples(rows.repeat(copies, 0), positive.repeat(copies)), rng)
    assert weighted.belief(rows) == pytest.approx(copied.belief(rows))


def test_categories_are_grouped_whatever_their_codes():
    codes = np.arange(100) % 5
    tree = c45(examples(codes, np.isin(codes, [0, 3]), categories=(5,)), None)
    assert tree.rules() == [(Among(0, (0, 3)),)]


@pytest.mark.parametrize(("cases", "limit"), [(6, 0.206), (9, 0.143), (1, 0.750)])
def test_pessimistic_rates_of_quinlans_voting_example(cases, limit):
    assert pessimistic_rate(0, cases) == pytest.approx(limit, abs=5e-4)


def test_the_pessimistic_rate_leaves_a_quarter_of_the_binomial():
    p = pessimistic_rate(2, 16)
    assert sum(comb(16, k) * p**k * (1 - p) ** (16 - k) for k in range(3)) == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("left", "right", "pruned"),
    [
        # Leaves: 6 U(2, 6) + 8 U(3, 8) = 3.32 + 4.44 = 7.76. As one leaf: 14 U(5, 14) = 6.77.
        ((4, 2), (5, 3), True),
        # Leaves: 6 U(0, 6) + 9 U(0, 9) = 1.24 + 1.28 = 2.52. As one leaf: 15 U(6, 15) = 7.81.
        ((6, 0), (0, 9), False),
        # The split errs 9 times and the leaf 10, but 5.47 + 6.58 exceeds 20 U(10, 20) = 11.96.
        ((4, 5), (6, 5), True),
    ],
)
def test_pruning_compares_pessimistic_errors(left, right, pruned):
    counts = np.array([np.add(left, right), left, right], dtype=float).T
    tree = Tree(None, counts, np.array([1, LEAF, LEAF]), np.zeros(3, int), np.zeros(3), {})
    tree.prune()
    assert (tree.child[0] == LEAF) == pruned


def test_a_rule_loses_the_condition_that_only_narrows_it():
    rows = np.random.default_rng(0).random((200, 2))
    needed, idle = Bound(0, 0.5, above=True), Bound(1, 0.5, above=False)
    assert generalise((idle, needed), examples(rows, rows[:, 0] > 0.5)) == (needed,)


def test_selection_drops_repeated_and_tiny_rules():
    x = np.arange(200.0)
    wide, within = (Bound(0, 149.5, above=True),), (Bound(0, 170, above=True),)
    tiny = tuple(Bound(0, cut, above) for cut, above in [(9.5, True), (10.5, False)])
    assert select([within, tiny, wide], examples(x, (x > 149.5) | (x == 10))) == [wide]


def test_a_diagonal_band_is_found_though_no_single_cut_helps():
    rng = np.random.default_rng(0)
    rows = rng.random((4000, 2))
    band = np.abs((rows[:, 0] - rows[:, 1] + 0.5) % 1 - 0.5) < 0.04
    assert np.mean(c45(examples(rows, band), rng).belief(rows[band]) > 0.5) > 0.7
