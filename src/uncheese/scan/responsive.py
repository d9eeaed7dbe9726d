"""Tells whether a scan's actions have ever made a difference to the game."""

import numpy as np

from uncheese.hunt.fields import FieldTable, Rows
from uncheese.hunt.walk import Leg
from uncheese.runs import Move

LEAST_COMPARISONS = 20  # fewer may all be of moves that only happen to do the same


class Responsiveness:
    """Compares runs on one seed. If other moves always give the same state, no input works.

    Clocks, enemies and luck go the same way on one seed, so they hide nothing.
    """

    def __init__(self, fields: FieldTable) -> None:
        self._fields = fields
        self._firsts: dict[tuple[int, int], tuple[Move, Rows]] = {}  # by seed and depth
        self._comparisons = 0
        self._has_responded = False

    @property
    def is_deaf(self) -> bool:
        return not self._has_responded and self._comparisons >= LEAST_COMPARISONS

    def see(self, leg: Leg) -> None:
        if self._has_responded or leg.trace.outcome.faulted:
            return
        played = zip(leg.trace.played.moves, leg.trace.table[1:], strict=False)
        for depth, (move, row) in enumerate(played, leg.base.depth):
            first_move, first_row = self._firsts.setdefault((leg.origin.seed, depth), (move, row))
            self._comparisons += move != first_move
            if not np.array_equal(self._fields.widened(first_row), self._fields.widened(row)):
                self._has_responded, self._firsts = True, {}
                return
