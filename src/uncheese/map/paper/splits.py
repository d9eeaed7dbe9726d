"""C4.5's choice of a test, for all the nodes on one level of a tree at once."""

from dataclasses import dataclass

import numpy as np

from uncheese.stats.arrays import Floats, Indexes, Mask

TINY = 1e-9
NO_GAIN = 1e-6  # above the rounding error of long sums
MANY_CASES = 25


@dataclass(frozen=True)
class Splits:
    """For each node: its weight in each class, whether to split it, on what and where."""

    counts: Floats
    useful: Mask
    column: Indexes
    cut: Floats


def information(first: Floats, second: Floats) -> Floats:
    """Returns the bits needed to tell two groups apart: their cases times their entropy."""
    return _n_log_n(first + second) - _n_log_n(first) - _n_log_n(second)


def gain_and_ratio(left: Floats, whole: Floats) -> tuple[Floats, Floats]:
    """Returns the bits gained for each case, and those as a share of the bits in the split.

    The first axis of both arguments holds the weights of the two classes.
    """
    right = whole - left
    gained = information(*whole) - information(*left) - information(*right)
    in_split = information(left.sum(0), right.sum(0))
    return gained / np.maximum(whole.sum(0), TINY), gained / np.maximum(in_split, TINY)


def best_splits(values: Floats, by_class: Floats, node: Indexes) -> Splits:
    """Chooses a split for each node.

    Each column offers its cut of most gain, and the columns are then compared.

    `values` is (columns, cases) and `by_class` (2, columns, cases). In each column the cases are
    sorted by `node`, which counts up from 0, and then by value.
    """
    starts = np.flatnonzero(np.diff(node, prepend=-1))
    whole = np.add.reduceat(by_class[:, :1], starts, axis=2)
    left = by_class.cumsum(2) - (whole.cumsum(2) - whole).take(node, axis=2)
    right = whole.take(node, axis=2) - left

    fewest = np.clip(0.05 * whole.sum(0)[0], 2, MANY_CASES)[node] - TINY
    allowed = (left[0] + left[1] >= fewest) & (right[0] + right[1] >= fewest)
    allowed[:, :-1] &= values[:, :-1] < values[:, 1:]
    remaining = np.where(allowed, information(*left) + information(*right), np.inf)

    least = np.minimum.reduceat(remaining, starts, axis=1)
    places = np.where(remaining == least.take(node, axis=1), np.arange(len(node)), len(node))
    place = np.minimum.reduceat(places, starts, axis=1)
    gain, ratio = gain_and_ratio(np.take_along_axis(left, place[None], axis=2), whole)

    column, useful = _choose_column(gain, ratio, np.add.reduceat(allowed, starts, axis=1), whole)
    last_left = place[column, np.arange(len(starts))]
    below, above = values[column, last_left], values[column, (last_left + 1) % len(node)]
    cut = np.minimum((below + above) / 2, np.nextafter(above, -np.inf))  # whatever the rounding
    return Splits(whole[:, 0], useful, column, cut)


def _choose_column(
    gain: Floats, ratio: Floats, cuts: Indexes, whole: Floats
) -> tuple[Indexes, Mask]:
    """Picks the best gain ratio among the columns of at least average gain.

    As in C4.5's release 8, a column's gain first pays for having been the best of many cuts. No
    single cut pays on a diagonal band, though two would. So a node with many cases of both classes
    is split even then, by gain alone, and pruning takes back what led nowhere.
    """
    net = gain - np.log2(np.maximum(cuts, 1)) / np.maximum(whole.sum(0), TINY)
    pays = (cuts > 0) & (net > NO_GAIN)
    average = (net * pays).sum(0) / np.maximum(pays.sum(0), 1)
    net_ratio = ratio * net / np.maximum(gain, TINY)
    by_ratio = np.where(pays & (net >= average - TINY), net_ratio, -1).argmax(0)
    by_gain = np.where(cuts > 0, gain, -1).argmax(0)
    crowded = (whole.min(0)[0] >= MANY_CASES) & cuts.any(0)
    return np.where(pays.any(0), by_ratio, by_gain), pays.any(0) | crowded


def _n_log_n(n: Floats) -> Floats:
    return np.multiply(n, np.log2(np.maximum(n, TINY)))
