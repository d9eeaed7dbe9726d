"""Pairs the runs of two maps by how near they lie, and finds where the pairs differ."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree
from scipy.special import stdtr, stdtrit

from uncheese.check.verdict import ChangedPart, Shift
from uncheese.map.boxes import HITS_FOR_A_SHARE, Box, draw_inside, inside_any, to_rule
from uncheese.map.slices import Slices
from uncheese.map.space import Space
from uncheese.stats.arrays import Floats, Indexes, Mask

FEWEST_PAIRS = 10
NEIGHBOURS = 8
APART = 1000.0
MOST_PARTS = 3  # that a reader takes in
CONDITION_CHARGE = 0.5  # in standard errors: about what the luckiest condition adds by chance


@dataclass(frozen=True)
class ScoredRuns:
    """Points, and the success or the metric of a run at each."""

    table: Floats
    scores: Floats

    def only(self, rows: Mask | Indexes) -> Self:
        return type(self)(self.table[rows], self.scores[rows])

    def inside(self, boxes: list[Box]) -> Self:
        return self.only(inside_any(boxes, self.table))


class PairedRuns:
    """The runs of two maps in one area, paired by nearness. No run is in two pairs."""

    def __init__(self, space: Space, area: list[Box], old: ScoredRuns, new: ScoredRuns) -> None:
        self._space, self._area = space, area
        self._runs = old, new = old.inside(area), new.inside(area)
        old_rows, new_rows = self._matched(old.table, new.table)
        self._tables = old.table[old_rows], new.table[new_rows]
        self._gaps = new.scores[new_rows] - old.scores[old_rows]

    def shift(self, level: float) -> Shift | None:
        """Measures the change over the whole area. `level` is the chance that its interval errs."""
        gaps, pairs = self._gaps, len(self._gaps)
        if pairs < FEWEST_PAIRS:
            return None
        mean, error = map(float, self._mean_and_error(pairs, gaps.sum(), gaps @ gaps))
        reach = float(stdtrit(pairs - 1, 1 - level / 2)) * error
        return Shift(mean, (mean - reach, mean + reach), pairs)

    def changed_parts(self, level: float) -> list[ChangedPart]:
        """Returns the slices that are shown to have changed, the clearest first.

        The whole area is tested at `level`, and all the smaller slices share as much again.
        """
        if len(self._gaps) < FEWEST_PAIRS or not self._gaps.any():
            return []
        slices, parts = Slices(self._space, self._area, *self._tables), []
        rivals = np.bincount(slices.conditions)[slices.conditions] * (1 + (slices.conditions > 0))
        is_open = np.ones(len(self._gaps))  # a pair that no part explains yet
        proved = unexplained = self._clearness(slices, is_open, level / rivals)
        for _ in range(MOST_PARTS):
            merits = np.abs(unexplained) - CONDITION_CHARGE * slices.conditions
            best = int(np.where(proved * unexplained > 0, merits, -np.inf).argmax())
            if proved[best] * unexplained[best] <= 0:
                break
            part = self._part(slices.box(best), int(slices.rows(best).sum()))
            parts += [part] if (part.after - part.before) * proved[best] > 0 else []
            is_open *= 1 - slices.rows(best)
            unexplained = self._clearness(slices, is_open, level / rivals)
        return parts

    def _clearness(self, slices: Slices, is_counted: Floats, levels: Floats) -> Floats:
        """Returns each slice's change in standard errors, or zero if luck could explain it."""
        counts, *sums = (slices.totals(is_counted * self._gaps**power) for power in range(3))
        pairs = np.maximum(counts, FEWEST_PAIRS)
        clearness = np.divide(*self._mean_and_error(pairs, *sums))
        is_proved = 2 * stdtr(pairs - 1, -np.abs(clearness)) < levels
        return np.asarray(clearness * (is_proved & (counts >= FEWEST_PAIRS)))

    def _mean_and_error(
        self, pairs: Floats | int, total: Floats, squares: Floats
    ) -> tuple[Floats, Floats]:
        # As if one more pair had differed as much as any, so that a few alike are not certainty.
        variance = (squares - total**2 / pairs) / (pairs - 1)
        variance = np.maximum(variance, 0) + np.abs(self._gaps).max() ** 2 / pairs
        return total / pairs, np.sqrt(variance / pairs)

    def _part(self, box: Box, pairs: int) -> ChangedPart:
        """Estimates both rates over even points, since a map's own runs crowd along its edges."""
        boxes = [each.within(box) for each in self._area]
        even = draw_inside(self._space, boxes, HITS_FOR_A_SHARE, np.random.default_rng(0))
        before, after = (
            float(runs.scores[self._nearest(runs.table, even, 1)[1]].mean())
            for runs in (each.inside([box]) for each in self._runs)
        )
        return ChangedPart(to_rule(self._space, box), before, after, pairs)

    def _matched(self, old: Floats, new: Floats) -> Indexes:
        """Returns the rows of the old runs and those of the new. The nearest are paired first."""
        if min(len(old), len(new)) < FEWEST_PAIRS:
            return np.empty((2, 0), np.intp)
        distances, nearest = self._nearest(old, new, NEIGHBOURS)
        partners: dict[int, int] = {}
        taken: set[int] = set()
        for flat in np.argsort(distances, axis=None, kind="stable").tolist():
            row, other = flat // NEIGHBOURS, int(nearest.flat[flat])
            if row not in partners and other not in taken and distances.flat[flat] < APART:
                partners[row] = other
                taken.add(other)
        return np.array([list(partners.values()), list(partners)], np.intp)

    def _nearest(self, table: Floats, points: Floats, count: int) -> tuple[Floats, Indexes]:
        """Returns the distances from each point to the nearest rows of a table, and those rows."""
        places = _places(self._area, np.vstack([table, points]))
        distances, rows = KDTree(places[: len(table)]).query(places[len(table) :], count)
        return np.asarray(distances), np.asarray(rows)


def _places(area: list[Box], table: Floats) -> Floats:
    """Places points by what the rules name, since only that can matter.

    A number is measured against the area's own spread. Points with other choices are far apart.
    """
    # Points that the rules cannot tell apart would otherwise all have the same few neighbours.
    columns: list[ArrayLike] = [1e-6 * np.random.default_rng(0).random(len(table))]
    numbers = [table[:, index] for index in {index for box in area for index in box.bounded}]
    numbers += [each.at(table) for each in {slant.sum for box in area for slant in box.slants}]
    columns += [each / (each.std() or 1) for each in numbers]
    columns += [APART * table[:, index] for index in {i for box in area for i, _ in box.choices}]
    for group in {
        each._replace(indexes=(i,)) for box in area for each in box.groups for i in each.indexes
    }:
        columns.append(APART * group.is_met(table))
    return np.column_stack(columns)
