"""Tells whether a scan's actions have ever made a difference to the game."""

import numpy as np

from uncheese.explore.context import HuntContext
from uncheese.explore.explorer import Explorer
from uncheese.explore.fields import Rows
from uncheese.explore.legs import Leg
from uncheese.explore.routes import Origin
from uncheese.explore.variation import rollout
from uncheese.runs import Move
from uncheese.search.plans import Plan
from uncheese.search.task import Task

LEAST_COMPARISONS = 20  # fewer may all be of moves that only happen to do the same
FIRST_OPENING, LONGEST_OPENING = 100, 3200  # moves; the last is five minutes at ten a second


class Responsiveness:
    """Compares runs on one seed. If other moves always give the same state, no input works.

    Clocks, enemies and luck go the same way on one seed, so they hide nothing. Where the state
    shows nothing, the code that runs may yet differ.
    """

    def __init__(self, context: HuntContext, explorer: Explorer) -> None:
        self._context, self._explorer = context, explorer
        self._firsts: dict[tuple[int, int], tuple[Move, Rows]] = {}  # by seed and depth
        self._first_code: dict[tuple[int, int], frozenset[str]] = {}
        self._comparisons = 0
        self._has_responded = False
        self._origin: Origin | None = None  # of the last run
        self._opening = FIRST_OPENING  # the next to allow for

    @property
    def is_deaf(self) -> bool:
        return not self._has_responded and self._comparisons >= LEAST_COMPARISONS

    def next_task(self) -> Task[None] | None:
        """Plays ever longer pairs of runs while it seems deaf, as an opening may ignore all."""
        if not self.is_deaf or not self._origin or self._opening > LONGEST_OPENING:
            return None
        moves, self._opening = self._opening, 2 * self._opening
        return self._compare(self._origin, moves)

    def _compare(self, origin: Origin, moves: int) -> Task[None]:
        plans = [Plan(origin.values, rollout(self._context, moves)) for _ in range(2)]
        for trace in (yield from self._context.play(plans, [origin.seed] * 2)):
            self._explorer.learn_from_reset(trace, is_aside=False)

    def see(self, leg: Leg) -> None:
        if self._has_responded or leg.trace.outcome.faulted:
            return
        self._origin, widened = leg.origin, self._context.fields.widened
        if self._has_other_code(leg):
            self._has_responded, self._firsts = True, {}
            return
        played = zip(leg.trace.played.moves, leg.trace.table[1:], strict=False)
        for depth, (move, row) in enumerate(played, leg.base.depth):
            first_move, first_row = self._firsts.setdefault((leg.origin.seed, depth), (move, row))
            self._comparisons += move != first_move
            if not np.array_equal(widened(first_row), widened(row)):
                self._has_responded, self._firsts = True, {}
                return

    def _has_other_code(self, leg: Leg) -> bool:
        """Whether a move began other code than in another run. After a load, all code begins."""
        outcome, firsts = leg.trace.outcome, self._first_code
        if leg.base.depth or outcome.branches:
            return False
        return any(
            firsts.setdefault((leg.origin.seed, depth), begun) != begun
            for depth, begun in enumerate(outcome.begun)
        )
