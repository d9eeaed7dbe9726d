"""Quinlan's C4.5 for two classes: a tree grown by gain ratio, pruned pessimistically."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from uncheese.map.paper.learning import Among, Bound, Condition, Conjunction, Examples
from uncheese.map.paper.pruning import generalise, pessimistic_rate, select
from uncheese.map.paper.splits import TINY, best_splits
from uncheese.stats.arrays import Floats, Indexes

LEAF = 0  # the root is nobody's child


@dataclass(frozen=True)
class Tree:
    """A decision tree.

    Nodes in level order. A case goes to `child`, or to the next node if it exceeds `cut`.

    A category has no order of its own, so at each node it stands for its share of positives there.
    With two classes, the best division of the categories is a cut in that order.
    """

    examples: Examples
    counts: Floats
    child: Indexes
    column: Indexes
    cut: Floats
    shares: dict[int, Floats]
    """For each categorical column: (nodes, categories)."""

    def belief(self, rows: Floats) -> Floats:
        node = np.zeros(len(rows), dtype=np.intp)
        moving = np.arange(len(rows))
        while len(moving := moving[self.child[node[moving]] != LEAF]):
            at = node[moving]
            values = rows[moving, self.column[at]]
            for column, shares in self.shares.items():
                here = self.column[at] == column
                values[here] = shares[at[here], values[here].astype(np.intp)]
            node[moving] = self.child[at] + (values > self.cut[at])
        laplace: Floats = (self.counts[1] + 1) / (self.counts.sum(0) + 2)
        return laplace[node]

    def rules(self) -> list[Conjunction]:
        paths = self._positive_paths()
        return select([generalise(path, self.examples) for path in paths], self.examples)

    def prune(self) -> None:
        """Makes a leaf of each subtree that is not expected to err less on unseen cases."""
        counts = self.counts[:, : self.child.max() + 2]
        errors = counts.sum(0) * pessimistic_rate(counts.min(0), counts.sum(0))
        for node in np.flatnonzero(self.child)[::-1]:
            in_subtree = errors[self.child[node]] + errors[self.child[node] + 1]
            if in_subtree < errors[node]:
                errors[node] = in_subtree
            else:
                self.child[node] = LEAF

    def _positive_paths(self) -> Iterator[Conjunction]:
        waiting: list[tuple[int, Conjunction]] = [(0, ())]
        while waiting:
            node, path = waiting.pop()
            if self.child[node] != LEAF:
                for above in (False, True):
                    waiting.append((self.child[node] + above, (*path, self._test(node, above))))
            elif self.counts[1, node] > self.counts[0, node]:
                yield path

    def _test(self, node: int, above: bool) -> Condition:
        column, cut = int(self.column[node]), float(self.cut[node])
        if column not in self.shares:
            return Bound(column, cut, above)
        codes = np.flatnonzero((self.shares[column][node] > cut) == above)
        return Among(column, tuple(codes.tolist()))


def c45(examples: Examples, rng: np.random.Generator) -> Tree:
    """Grows and prunes a tree. It is a `Learner`, though one that needs no chance."""
    tree = grow(examples)
    tree.prune()
    return tree


def grow(examples: Examples) -> Tree:
    """Grows a tree a level at a time, so that numpy is not called for each node."""
    rows, by_class = examples.rows, examples.by_class()
    most = 2 * len(rows)
    tree = Tree(
        examples,
        counts=np.zeros((2, most)),
        child=np.full(most, LEAF),
        column=np.zeros(most, dtype=np.intp),
        cut=np.zeros(most),
        shares={c: np.zeros((most, n)) for c, n in enumerate(examples.categories) if n},
    )
    order = np.argsort(rows.T, axis=1)  # for each column, the cases by node and then by value
    node = np.zeros(len(rows), dtype=np.intp)  # counted from the first of the level
    level = slice(0, 1)
    while order.size:
        at = node[order[0]]
        values = np.take_along_axis(rows.T, order, axis=1)
        for column, shares in tree.shares.items():
            cell = at * shares.shape[1] + values[column].astype(np.intp)
            negative, positive = (
                np.bincount(cell, weights[order[column]], shares[level].size)
                for weights in by_class
            )
            share = positive / (negative + positive + TINY)
            shares[level] = share.reshape(shares[level].shape)
            by_share = np.lexsort((share[cell], at))
            order[column], values[column] = order[column, by_share], share[cell][by_share]

        splits = best_splits(values, by_class.take(order, axis=1), at)
        child = 2 * (splits.useful.cumsum() - splits.useful)
        children = 2 * int(splits.useful.sum())
        tree.counts[:, level] = splits.counts
        tree.column[level], tree.cut[level] = splits.column, splits.cut
        tree.child[level] = np.where(splits.useful, level.stop + child, LEAF)

        tested = splits.column[at], np.arange(len(at))
        moving = splits.useful[at]
        above = values[tested] > splits.cut[at]
        node[order[tested]] = np.where(moving, child[at] + above, children)
        small = node.astype(np.min_scalar_type(children))  # numpy sorts these in linear time
        by_node = np.argsort(small[order], axis=1, kind="stable")[:, : moving.sum()]
        order = np.take_along_axis(order, by_node, axis=1)
        level = slice(level.stop, level.stop + children)
    return tree
