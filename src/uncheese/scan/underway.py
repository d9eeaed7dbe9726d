"""Sees through what is still under way after a supposed soft-lock, such as a countdown.

A way out may open when a timer ends or a wall has been chipped away, however long that takes.
"""

import math
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from uncheese.cells import TEXT
from uncheese.ends import samples_to_the_end
from uncheese.hunt.context import HuntContext, Trace
from uncheese.hunt.routes import Origin, Route
from uncheese.hunt.walk import Leg
from uncheese.runs import Ending, Move
from uncheese.scan.settings import SETTINGS
from uncheese.search.plans import Plan
from uncheese.search.task import Task

Moves = tuple[Move, ...]


class _Drive(NamedTuple):
    """A way to a field's newest value, and the last moves, which took it there."""

    base: Route
    moves: Moves
    round: Moves


class NewValues:
    """Keeps, for each field, how a search last gave it a value that it had never had."""

    def __init__(self) -> None:
        self.known: dict[int, set[float]] = {}
        # A wait is kept apart, since only there does a slow timer show how long a round takes.
        self.drives: dict[tuple[int, bool], _Drive] = {}
        self._changes, self._net = Counter[int](), Counter[int]()

    def learn(self, leg: Leg, *, is_a_wait: bool) -> None:
        rows, moves = leg.trace.table[leg.start :], leg.trace.played.moves
        ways = np.sign(np.diff(rows, axis=0))
        for column in np.flatnonzero(ways.any(axis=0)).tolist():
            self._changes[column] += int(np.count_nonzero(ways[:, column]))
            self._net[column] += int(ways[:, column].sum())
            known, before = self.known.setdefault(column, {float(rows[0, column])}), 0
            newest = None
            for row in (np.flatnonzero(ways[:, column]) + 1).tolist():
                if (value := float(rows[row, column])) not in known:
                    known.add(value)
                    newest = slice(leg.start + before, leg.start + row)
                before = row
            if newest and leg.trace.outcome.ending is Ending.TRUNCATED:
                drive = _Drive(leg.base, moves[: newest.stop], moves[newest])
                self.drives[column, is_a_wait] = drive

    def goes_one_way(self, column: int, name: str) -> bool:
        """Whether a number mostly moves in one direction, or a text keeps changing."""
        if name.endswith(TEXT):
            return len(self.known[column]) > SETTINGS.counter_values
        return 2 * abs(self._net[column]) > self._changes[column]


class Ended(NamedTuple):
    """What came of driving the fields on."""

    unfinished: list[str]  # the fields that had not stopped when the steps ran out
    runs: list[Trace]  # to where others stopped, from which a way out may now lead


class Underway:
    """Repeats the moves that keep a field changing, until it stops."""

    def __init__(
        self,
        context: HuntContext,
        lock: tuple[Route, Origin],
        values: NewValues,
        steps_left: Callable[[], float],
    ) -> None:
        self._context, (self._route, self._origin) = context, lock
        self._values, self._steps_left = values, steps_left
        self._ended = Ended([], [])

    def see_through(self) -> Task[Ended]:
        names, values = self._context.fields.names, self._values
        done: set[int] = set()
        for (column, _), drive in sorted(values.drives.items(), key=lambda each: each[0][1]):
            if column not in done and values.goes_one_way(column, names[column]):
                done |= yield from self._drive_on(column, drive)
        return self._ended

    def _drive_on(self, column: int, drive: _Drive) -> Task[set[int]]:
        """Returns the columns that have turned out to be clocks, or have been seen to their end."""
        way, rounds = drive.base.moves() + drive.moves, SETTINGS.driving_rounds
        clocks = yield from self._clocks(drive.round)
        trace = yield from self._play(way + drive.round * rounds)
        limits, has_driven = self._limits(trace), False
        while trace.outcome.ending is Ending.TRUNCATED and self._goes_on(trace, len(way), column):
            to_go = samples_to_the_end(trace.table[len(way) :, column].tolist(), limits)
            if not to_go and column in clocks:
                break
            # It goes well past an end, to see the field stop. With none in sight, it doubles.
            played = rounds * len(drive.round)
            rounds = math.ceil(
                (1.5 * (played + to_go) if to_go else played + trace.reached) / len(drive.round)
            )
            moves = way + drive.round * rounds
            if sum(move.hold for move in moves) > self._steps_left():
                self._ended.unfinished.append(self._context.fields.names[column].removesuffix(TEXT))
                return {column}
            trace, has_driven = (yield from self._play(moves)), True
        is_time_up = trace.outcome.ending is not Ending.TRUNCATED and column in clocks
        if has_driven and not is_time_up:
            self._ended.runs.append(trace)
        return {column} if has_driven or column in clocks else set()

    def _goes_on(self, trace: Trace, first: int, column: int) -> bool:
        """Whether a field took a new value in the last quarter of a run's rounds."""
        values = trace.table[first:, column].tolist()
        late = len(values) * 3 // 4
        return bool(set(values[late:]) - set(values[:late]) - self._values.known[column])

    def _limits(self, trace: Trace) -> list[float]:
        """Returns the numbers that the locking move set, of which one may be a deadline."""
        before, after = trace.table[self._route.depth - 1 : self._route.depth + 1]
        names = self._context.fields.names
        return [after[c] for c in np.flatnonzero(before != after) if not names[c].endswith(TEXT)]

    def _clocks(self, moves: Moves) -> Task[set[int]]:
        """Returns the columns that these moves keep changing in a game that is not locked."""
        context, locking = self._context, self._route.move
        others = [name for name in context.actions if not locking or name != locking.action]
        if locking and others:
            stand_in = context.action_space.move(others[-1], context.rng)
            moves = tuple(stand_in if each.action == locking.action else each for each in moves)
        table = (yield from self._play(moves * SETTINGS.driving_rounds)).table
        return set(np.flatnonzero(np.ptp(table[len(table) // 2 :], axis=0)).tolist())

    def _play(self, moves: Moves) -> Task[Trace]:
        values, seed = self._origin
        return (yield from self._context.play([Plan(values, moves)], [seed]))[0]
