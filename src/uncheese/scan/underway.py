"""Sees through what is still under way after a supposed soft-lock, such as a countdown.

A way out may open when a timer ends or a wall has been chipped away, however long that takes.
"""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from uncheese.cells import TEXT
from uncheese.ends import has_a_trend, is_one_way, samples_to_the_end
from uncheese.explore.context import HuntContext, Trace
from uncheese.explore.legs import Leg
from uncheese.explore.routes import Origin, Route
from uncheese.runs import Ending, Move
from uncheese.search.plans import Plan
from uncheese.search.task import Task

Moves = tuple[Move, ...]

COUNTER_VALUES = 12  # of a field, after which it is a counter and another is no news
DRIVING_ROUNDS = 16  # that show whether a field goes on changing, even at an uneven pace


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
        self._trending: set[int] = set()

    def learn(self, leg: Leg, *, is_a_wait: bool) -> None:
        rows, moves = leg.trace.table[leg.start :], leg.trace.played.moves
        ways = np.sign(np.diff(rows, axis=0))
        for column in np.flatnonzero(ways.any(axis=0)).tolist():
            self._changes[column] += int(np.count_nonzero(ways[:, column]))
            self._net[column] += int(ways[:, column].sum())
            if is_a_wait and has_a_trend(rows[:, column].tolist()):
                self._trending.add(column)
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

    def wavering(self, names: list[str]) -> set[str]:
        """Returns the fields that have taken many values, but go up as well as down."""
        many = (c for c, values in self.known.items() if len(values) > COUNTER_VALUES)
        return {names[column] for column in many if not self.goes_one_way(column, names[column])}

    def goes_one_way(self, column: int, name: str) -> bool:
        """Whether a number mostly moves in one direction, or a text keeps changing."""
        if name.endswith(TEXT):
            return len(self.known[column]) > COUNTER_VALUES
        return column in self._trending or 2 * abs(self._net[column]) > self._changes[column]


@dataclass
class Ended:
    """What came of driving the fields on."""

    runs: list[Trace] = field(default_factory=list)  # to where they stopped, and a way may now lead
    unfinished: list[str] = field(default_factory=list)  # those that would outlast the budget
    steps_needed: int = 0  # for the next run of those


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
        self._ended = Ended()

    def see_through(self) -> Task[Ended]:
        names, values = self._context.fields.names, self._values
        done: set[int] = set()
        for (column, _), drive in sorted(values.drives.items(), key=lambda each: each[0][1]):
            if column not in done and values.goes_one_way(column, names[column]):
                done |= {column} if (yield from self._drive_on(column, drive)) else set()
        return self._ended

    def _drive_on(self, column: int, drive: _Drive) -> Task[bool]:
        """Repeats a drive, and says whether that has settled its field."""
        way, rounds = drive.base.moves() + drive.moves, DRIVING_ROUNDS
        is_clock = yield from self._is_a_clock(column, drive.round)
        trace = yield from self._play(way + drive.round * rounds)
        limits, has_driven = self._limits(trace), False
        while trace.outcome.ending is Ending.TRUNCATED and self._goes_on(trace, len(way), column):
            values = trace.table[len(way) :, column].tolist()
            to_go = samples_to_the_end(values, limits)
            if not to_go and (is_clock or 0 in values):
                break
            # With no end in sight, each run is twice as long as the last.
            rounds += 1 + math.ceil((to_go or trace.reached) / len(drive.round))
            moves = way + drive.round * rounds
            if (steps := sum(move.hold for move in moves)) > self._steps_left():
                self._ended.unfinished.append(self._context.fields.names[column].removesuffix(TEXT))
                self._ended.steps_needed += steps
                return True
            trace, has_driven = (yield from self._play(moves)), True
        is_time_up = trace.outcome.ending is not Ending.TRUNCATED and is_clock
        if has_driven and not is_time_up:
            self._ended.runs.append(trace)
        return has_driven

    def _goes_on(self, trace: Trace, first: int, column: int) -> bool:
        """Whether a field took a new value late in a run's rounds, and that was no mere noise."""
        values = trace.table[first:, column].tolist()
        late = len(values) * 3 // 4
        is_new = bool(set(values[late:]) - set(values[:late]) - self._values.known[column])
        since = trace.table[self._route.depth :, column].tolist()
        is_steady = self._is_text(column) or is_one_way(values)
        return is_new and (is_steady or has_a_trend(since[len(since) // 2 :]))

    def _is_text(self, column: int) -> bool:
        return self._context.fields.names[column].endswith(TEXT)

    def _limits(self, trace: Trace) -> list[float]:
        """Returns the numbers that the locking move set, of which one may be a deadline."""
        before, after = trace.table[self._route.depth - 1 : self._route.depth + 1]
        return [after[c] for c in np.flatnonzero(before != after).tolist() if not self._is_text(c)]

    def _is_a_clock(self, column: int, moves: Moves) -> Task[bool]:
        """Whether these moves also drive a field on in a game that is not locked."""
        context, locking = self._context, self._route.move
        others = [name for name in context.actions if not locking or name != locking.action]
        if locking and others:
            stand_in = context.action_space.move(others[-1], context.rng)
            moves = tuple(stand_in if each.action == locking.action else each for each in moves)
        table = (yield from self._play(moves * DRIVING_ROUNDS)).table
        late = table[len(table) // 2 :, column].tolist() if column < table.shape[1] else [0]
        return len(set(late)) > 1 if self._is_text(column) else is_one_way(late)

    def _play(self, moves: Moves) -> Task[Trace]:
        values, seed = self._origin
        return (yield from self._context.play([Plan(values, moves)], [seed]))[0]
