"""Cuts some points in every way that two plain conditions can, to find where they stand out."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from uncheese.map.boxes import Box
from uncheese.map.space import MOST_NAMES, Space
from uncheese.stats.arrays import Floats

PARTS = 8  # of the points along a number, so that a corner of a sixty-fourth can be named
MOST_COLUMNS = 10  # the cost goes with their square


class Slices:
    """The whole, and each slice of one or two conditions on the columns that some rules name.

    With several tables, a row is in a slice if it is there in all of them.
    """

    def __init__(self, space: Space, rules: Sequence[Box], *tables: Floats) -> None:
        named = Counter(index for box in rules for index in box.named)
        self._boxes = [Box.everything(space)]
        for index in sorted(index for index, _ in named.most_common(MOST_COLUMNS)):
            self._boxes += _conditions(space, index, tables[0][:, index])
        inside = [[box.contains(table) for box in self._boxes] for table in tables]
        self._inside = np.all(inside, axis=0).astype(np.float32)
        self._firsts, self._seconds = np.insert(np.triu_indices(len(self._boxes), 1), 0, 0, axis=1)
        self.conditions = np.sign(self._firsts) + np.sign(self._seconds)  # of each slice

    def totals(self, values: Floats) -> Floats:
        """Adds up, for each slice, the values of the rows in it."""
        by_pair = (self._inside * values.astype(np.float32)) @ self._inside.T
        return np.asarray(by_pair[self._firsts, self._seconds], float)

    def rows(self, number: int) -> Floats:
        """Returns a one for each row in a slice, and a zero for each other."""
        return np.asarray(self._inside[self._firsts[number]] * self._inside[self._seconds[number]])

    def box(self, number: int) -> Box:
        first, second = int(self._firsts[number]), int(self._seconds[number])
        return self._boxes[first].within(self._boxes[second])


def _conditions(space: Space, index: int, numbers: Floats) -> Iterator[Box]:
    """Yields each of a few choices, or each range between round numbers that part these evenly."""
    column, whole, seen = space.columns[index], Box.everything(space), np.unique(numbers)
    if column.pick or len(seen) < 2:
        return
    if column.choices:
        yield from (whole.choosing(index, [each]) for each in seen if len(seen) <= MOST_NAMES)
        return
    cuts = np.quantile(numbers, np.arange(1, PARTS) / PARTS, method="nearest")
    if not column.step:
        cuts = cuts.round(1 - math.floor(math.log10(np.ptp(seen))))
    cuts = np.unique(cuts[(column.low <= cuts) & (cuts < column.high)])
    for low, high in combinations([-math.inf, *cuts, math.inf], 2):
        if math.isfinite(low) or math.isfinite(high):
            yield whole.between(index, low + (column.step or 0), high)
