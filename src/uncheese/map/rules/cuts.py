"""The conditions that a rule may have, and how to find the best one of each kind.

A condition is a mask of the bins or the choices that it keeps. It is charged for what makes it hard
to read: for being there, for the digits of its edges, and for each name from a long list.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from uncheese.map.boxes import PLAIN_CONDITIONS, Box
from uncheese.map.space import MOST_NAMES, Column, Space
from uncheese.map.sums import Slant, Sum
from uncheese.stats.arrays import Floats, Indexes, Mask

CUTS = 400  # along a real column at least, which is finer than runs can place an edge
# Charges are shares of a rule's gain, set so that a reader would not miss what they take off.
CONDITION_CHARGE = 0.01
DIGIT_CHARGE = 0.001
NAME_CHARGE = 0.05  # for each name from a long list, where some always look good by luck

Others = dict["Cuts", Mask]  # the rule's other conditions


class Cuts(ABC):
    """The conditions that can be put on one column, or on one loadout, of a sample."""

    size: int
    bins: Indexes  # of each point

    def fails(self, kept: Mask) -> Mask:
        """Marks the points that a condition leaves out."""
        return ~kept[self.bins]

    def names(self, kept: Mask) -> int:
        """Returns how many choices it takes to write a condition."""
        return 0

    @abstractmethod
    def best(
        self, rows: Indexes, gains: Floats, at_stake: float, others: Others
    ) -> tuple[Mask, float]:
        """Returns the condition that gains most from these points, and that gain less its charges.

        Those are shares of its gain, or of `at_stake` if that is more.
        """

    def worst_gap(self, rows: Indexes, gains: Floats) -> tuple[float, int, int]:
        """Returns what the worst stretch of bins loses, and its ends, as in a slice."""
        return 0.0, 0, 0

    @abstractmethod
    def condition_of(self, box: Box) -> Mask: ...

    @abstractmethod
    def applied(self, box: Box, kept: Mask) -> Box: ...

    def _by_bin(self, rows: Indexes, gains: Floats) -> Floats:
        return np.asarray(np.bincount(self.bins[rows], gains, self.size), float)


def cuts_of(space: Space, table: Floats, sums: Sequence[Sum]) -> list[Cuts]:
    cuts: list[Cuts] = [SumCuts(space, each, table) for each in sums]
    for index, column in enumerate(space.columns):
        if not column.choices:
            cuts.append(ColumnCuts(space, index, table))
        elif not column.pick:
            cuts.append(ChoiceCuts(space, index, table))
        elif (turn := index - space.places[column.name].start) < PLAIN_CONDITIONS:
            cuts.append(GroupCuts(space, index - turn, turn, table))
    return cuts


def _names_left(others: Others) -> int:
    return max(MOST_NAMES - sum(cuts.names(kept) for cuts, kept in others.items()), 0)


class RangeCuts(Cuts):
    """A range of a number."""

    def __init__(self, column: Column, numbers: Floats) -> None:
        digits = -math.floor(math.log10(column.width / CUTS))
        scale = 10.0**digits
        if column.count and column.count <= max(column.width * scale, CUTS):
            values = column.low + np.arange(column.count) * (column.step or 0)
            self._lows, self._highs = values, values
            cuts, charges = (values[:-1] + values[1:]) / 2, np.zeros(column.count - 1)
        else:
            counts = np.arange(math.floor(column.low * scale) + 1, math.ceil(column.high * scale))
            cuts = np.round(counts / scale, digits)
            self._lows, self._highs = np.append(column.low, cuts), np.append(cuts, column.high)
            charges = (counts[:, None] % (10, 100) > 0).sum(1) * DIGIT_CHARGE
        self._charges = np.pad(CONDITION_CHARGE + charges, 1)
        # The cuts are evenly spaced, so a division finds the bin.
        gaps = (numbers - cuts[0]) / (cuts[1] - cuts[0] if cuts[1:].size else 1)
        self.size, self.bins = len(self._lows), np.clip(np.ceil(gaps), 0, len(cuts)).astype(np.intp)

    def best(
        self, rows: Indexes, gains: Floats, at_stake: float, others: Others
    ) -> tuple[Mask, float]:
        running = np.append(0, np.cumsum(self._by_bin(rows, gains)))
        charges = self._charges * max((running - np.minimum.accumulate(running)).max(), at_stake)
        starts = (running + charges)[:-1]
        net = (running - charges)[1:] - np.minimum.accumulate(starts)
        last = int(net.argmax())
        kept = np.zeros(self.size, np.bool_)
        kept[starts[: last + 1].argmin() : last + 1] = True
        return kept, float(net[last])

    def worst_gap(self, rows: Indexes, gains: Floats) -> tuple[float, int, int]:
        running = np.append(0, np.cumsum(self._by_bin(rows, gains)))
        losses = np.maximum.accumulate(running) - running
        end = int(losses.argmax())
        return float(losses[end]), int(running[: end + 1].argmax()), end

    def _between(self, low: float, high: float) -> Mask:
        return (self._highs >= low) & (self._lows <= high)

    def _ends(self, kept: Mask) -> tuple[float, float]:
        low, high = float(self._lows[kept][0]), float(self._highs[kept][-1])
        return -math.inf if kept[0] else low, math.inf if kept[-1] else high


class ColumnCuts(RangeCuts):
    """A range of a parameter or of a feature."""

    def __init__(self, space: Space, index: int, table: Floats) -> None:
        super().__init__(space.columns[index], table[:, index])
        self._index = index

    def condition_of(self, box: Box) -> Mask:
        return self._between(box.low[self._index], box.high[self._index])

    def applied(self, box: Box, kept: Mask) -> Box:
        return box if kept.all() else box.between(self._index, *self._ends(kept))


class SumCuts(RangeCuts):
    """A range of a weighted sum. A rule has one at most, since two could not be pictured."""

    def __init__(self, space: Space, own: Sum, table: Floats) -> None:
        super().__init__(own.as_column(space), own.at(table))
        self._sum = own

    def best(
        self, rows: Indexes, gains: Floats, at_stake: float, others: Others
    ) -> tuple[Mask, float]:
        if any(isinstance(cuts, SumCuts) for cuts in others):
            return np.ones(self.size, np.bool_), float(gains.sum())
        return super().best(rows, gains, at_stake, others)

    def gain_alone(self, gains: Floats) -> float:
        """Returns what its best range gains from the whole sample, with no other condition."""
        return self.best(np.arange(len(gains)), gains, 0, {})[1]

    def worst_gap(self, rows: Indexes, gains: Floats) -> tuple[float, int, int]:
        return 0.0, 0, 0  # a split could give a rule its second sum

    def condition_of(self, box: Box) -> Mask:
        ends = {each: (low, high) for each, low, high in box.slants}
        return self._between(*ends.get(self._sum, (-math.inf, math.inf)))

    def applied(self, box: Box, kept: Mask) -> Box:
        return box if kept.all() else box.slanted(Slant(self._sum, *self._ends(kept)))


class ChoiceCuts(Cuts):
    """Some choices of a parameter, or all but some."""

    def __init__(self, space: Space, index: int, table: Floats) -> None:
        self._index, self.size = index, int(space.widths[index])
        self.bins = table[:, index].astype(np.intp)

    def names(self, kept: Mask) -> int:
        return int(min(kept.sum(), self.size - kept.sum()))

    def best(
        self, rows: Indexes, gains: Floats, at_stake: float, others: Others
    ) -> tuple[Mask, float]:
        by_choice = self._by_bin(rows, gains)
        order = np.argsort(-by_choice, kind="stable")
        counts = np.arange(1, self.size + 1)
        listed = np.minimum(counts, self.size - counts)
        a_name = NAME_CHARGE / 2 * (self.size > MOST_NAMES)
        running = np.cumsum(by_choice[order])
        net = running - np.abs(running) * (CONDITION_CHARGE * (listed > 0) + a_name * listed)
        count = int(np.where(listed <= _names_left(others), net, -np.inf).argmax()) + 1
        return np.isin(np.arange(self.size), order[:count]), float(net[count - 1])

    def condition_of(self, box: Box) -> Mask:
        every = np.arange(self.size)
        return np.isin(every, dict(box.choices).get(self._index, every))

    def applied(self, box: Box, kept: Mask) -> Box:
        return box if kept.all() else box.choosing(self._index, np.flatnonzero(kept))


class GroupCuts(Cuts):
    """Choices of a loadout, of which it has at least one. `turn` says which such group it is."""

    def __init__(self, space: Space, first: int, turn: int, table: Floats) -> None:
        self._space, self._first, self._turn = space, first, turn
        self.size = int(space.widths[first])
        self.bins = table[:, space.places[space.columns[first].name]].astype(np.intp)

    def fails(self, kept: Mask) -> Mask:
        return np.asarray(~kept[self.bins].any(1))

    def names(self, kept: Mask) -> int:
        return 0 if kept.all() else int(kept.sum())

    def best(
        self, rows: Indexes, gains: Floats, at_stake: float, others: Others
    ) -> tuple[Mask, float]:
        """Takes the choice that adds most, again and again, for as long as that pays.

        No choice is in two groups, and a third group is only for three choices that go together.
        """
        beside = [
            own
            for cuts, own in others.items()
            if isinstance(cuts, GroupCuts) and cuts._first == self._first
        ]
        is_taken = np.any([np.zeros(self.size), *beside], axis=0)
        names = min(_names_left(others), int(is_taken.sum() == 2) if beside[1:] else MOST_NAMES)
        whole, picks = float(gains.sum()), self.bins[rows]
        kept, gained = np.zeros(self.size, np.bool_), 0.0
        for _ in range(names):
            adds = np.bincount(picks.ravel(), gains.repeat(picks.shape[1]), self.size)
            adds[is_taken] = 0
            choice = int(adds.argmax())
            if adds[choice] <= NAME_CHARGE * max(gained, at_stake):
                break
            kept[choice], gained = True, gained + float(adds[choice])
            is_left = (picks != choice).all(1)
            picks, gains = picks[is_left], gains[is_left]
        net = gained * (1 - NAME_CHARGE / 2 * kept.sum())
        return (kept, net) if kept.any() and net > whole else (kept | True, whole)

    def condition_of(self, box: Box) -> Mask:
        own = [group.indexes for group in box.groups if group.first == self._first]
        every = np.arange(self.size)
        return np.isin(every, own[self._turn] if own[self._turn :] else every)

    def applied(self, box: Box, kept: Mask) -> Box:
        return box if kept.all() else box.picking(self._space, self._first, np.flatnonzero(kept))
