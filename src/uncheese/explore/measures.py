"""Measures how each field of the state behaves, and whether the player has a say in it."""

from itertools import pairwise

import numpy as np

from uncheese.explore.bins import Keys, hashed
from uncheese.explore.experience import Transitions
from uncheese.explore.fields import Indexes, Mask, Rows

# Of a change's size: a wrap-around counts against a field's smoothness, but one teleport does not.
POWER = 1.7


class Measures:
    """Has a number for each field in each of its arrays."""

    def __init__(self, seen: Transitions) -> None:
        self.rows = rows = seen.rows
        states = (hashed(rows) * np.arange(1, 2 * rows.shape[1], 2, dtype=np.uint64)).sum(axis=1)
        kept = _distinct(seen, states)
        before, after = rows[seen.before[kept]], rows[seen.after[kept]]
        sizes = np.abs(after - before)
        self._has_changed, self._changes_offer = sizes > 0, seen.changes_offer[kept]
        changes = self._has_changed.sum(axis=0)
        self.rate = changes / max(len(kept), 1)
        self.goes_both_ways = (after > before).any(axis=0) & (after < before).any(axis=0)
        self.values = 1 + (np.diff(np.sort(rows, axis=0), axis=0) > 0).sum(axis=0)
        self.is_whole = np.all(rows == np.rint(rows), axis=0)
        # A body at rest still trembles, which says nothing of its stride.
        weights = np.where(self.is_whole, self._has_changed, np.sqrt(sizes))
        logs = np.log(sizes, where=self._has_changed, out=np.zeros_like(sizes))
        self.stride = np.exp(_ratio((weights * logs).sum(axis=0), weights.sum(axis=0)))
        powers = np.power(sizes, POWER, where=self._has_changed, out=np.zeros_like(sizes))
        usual_change = _ratio(powers.sum(axis=0), changes) ** (1 / POWER)
        self.smoothness = _ratio(rows.std(axis=0), usual_change)
        self.steering, self.off_time = _compared(seen, kept, states, before, after)

    def go_with(self, columns: list[int]) -> Mask:
        """Says which fields mostly change along with these."""
        marks = self._has_changed[:, columns].sum(axis=1) > 0
        along = _ratio(self._has_changed[marks].sum(axis=0), self._has_changed.sum(axis=0))
        goes_with: Mask = along > (1 + 2 * marks.mean()) / 3 if len(marks) else along > 0
        return goes_with

    def explain_offers(self, among: Mask) -> list[int]:
        """Returns few fields of which one has changed whenever the legal actions did.

        That is a greedy set cover, in which a field counts the less the more often it changes.
        """
        left, chosen = self._has_changed[self._changes_offer] & among, list[int]()
        while left.any():
            chosen.append(int(np.argmax(_ratio(left.sum(axis=0) ** 2, self.rate))))
            left = left[~left[:, chosen[-1]]]
        return chosen


def _distinct(seen: Transitions, states: Keys) -> Indexes:
    """Returns the moves less repeats and the ends of runs, by depth and then by state."""
    numbers = {move: number for number, move in enumerate(dict.fromkeys(seen.moves))}
    moves = np.array([numbers[move] for move in seen.moves], np.intp)
    is_kept = ~seen.is_last | (seen.depths < 2)  # or a game of one move would show nothing
    order = np.lexsort((moves, states[seen.before], seen.depths))
    order = order[is_kept[order]]
    keys = np.stack([moves, states[seen.before].astype(np.intp), seen.depths])[:, order]
    kept: Indexes = order[np.diff(keys, prepend=-1).any(axis=0)]
    return kept


def _compared(
    seen: Transitions, kept: Indexes, states: Keys, before: Rows, after: Rows
) -> tuple[Rows, Rows]:
    """Compares pairs of moves at one depth, where a field began alike and either changed it.

    Returns the share in which it ended otherwise: from one state, and from two.
    """
    moves = [seen.moves[each] for each in kept.tolist()]
    # After holds of different lengths, even a clock differs.
    are_rivals = [one != other and one.hold == other.hold for one, other in pairwise(moves)]
    ones = np.flatnonzero((np.diff(seen.depths[kept]) == 0) & np.array(are_rivals, bool))
    has_changed = after != before
    counts = (before[ones] == before[ones + 1]) & (has_changed[ones] | has_changed[ones + 1])
    parted = counts & (after[ones] != after[ones + 1])
    starts = states[seen.before[kept]]
    is_sibling = starts[ones] == starts[ones + 1]
    steering, off_time = (
        (parted[own].sum(axis=0) + 1 / 2) / (counts[own].sum(axis=0) + 1)
        for own in (is_sibling, ~is_sibling)
    )
    return steering, off_time


def _ratio(tops: Rows, bottoms: Rows) -> Rows:
    """Divides, and gives 0 where there is nothing to divide by."""
    return np.divide(tops, bottoms, out=np.zeros(len(tops)), where=bottoms > 0)
