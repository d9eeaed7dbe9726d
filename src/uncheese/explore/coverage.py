"""Keeps count of where a search went: its places, each field's values, and its idle actions."""

import math
from array import array
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uncheese.cells import GIVEN, HINT, TEXT
from uncheese.explore.fields import ABSENT, FieldTable, Rows, rows_before
from uncheese.explore.heat import HeatMap
from uncheese.explore.responses import Responses
from uncheese.results import Coverage, FieldRange
from uncheese.runs import IN_BOUNDS, IN_MENU, Outcome, Readings
from uncheese.scenario import Scenario
from uncheese.scenario.fields import Position

BATCH = 200  # runs, over which NumPy's cost for each call is spread
MOST_VALUES, MOST_NAMES = 12, 40  # of a number and of a string, that a reader would want listed
MOST_TEXTS = 10_000  # since a chat log has no end
GROWTH_POINTS = 40  # of the curve on the page
LATE_SHARE, NEW_SHARE = 0.25, 0.02  # it is growing if its last steps found more of the places


class CoverageCounter:
    """Works through runs in batches. How those fall never changes what it counts."""

    def __init__(self, scenario: Scenario, actions: Sequence[str], is_y_up: bool) -> None:
        self._scenario, self._actions, self._is_y_up = scenario, actions, is_y_up
        self._fields = FieldTable(absent=math.nan)
        self._waiting: list[tuple[int, Outcome]] = []
        self._position: Position | None = None
        self._maps: list[HeatMap] = []
        self._values: dict[int, dict[float, int] | None] = {}  # the step at which each came
        self._texts: dict[float, str] = {}
        self._flags: set[str] = set()
        self._responses = Responses()
        self._unsteered: frozenset[str] = frozenset()
        self._steps = 0

    def add(self, outcome: Outcome, steps: int) -> None:
        """Takes a run whose readings are whole, and the search's steps so far."""
        self._waiting.append((steps, outcome))
        self._steps = steps
        if self._position is None or len(self._waiting) >= BATCH:
            self._catch_up()

    def take_roles(
        self, place: tuple[str, ...], unsteered: Iterable[str], visited: Callable[[], Rows]
    ) -> None:
        """Takes what a search has worked out of the fields, and the places that it has kept."""
        self._unsteered = frozenset(unsteered)
        # A game with menus names its position, or has none.
        is_named = (self._position and self._position.axes) or IN_MENU in self._fields.names
        if place and not is_named and [each.axes for each in self._maps] != [place]:
            self._catch_up()
            self._maps = [HeatMap(place)]
            points = visited()  # at steps that are not known, so none of them counts as late
            self._maps[0].add(
                points, np.zeros(len(points), np.float64), np.zeros(len(points), np.intp)
            )

    def noise(self) -> list[str]:
        """Returns the fields that change often, and alike after every action."""
        self._catch_up()
        return [self._fields.names[column] for column in np.flatnonzero(self._responses.noise())]

    def clocks(self) -> list[str]:
        """Returns the fields that change, often or seldom, whatever is played."""
        self._catch_up()
        return [self._fields.names[column] for column in np.flatnonzero(self._responses.clocks())]

    def coverage(self) -> Coverage | None:
        self._catch_up()
        if self._position is None:
            return None
        names = self._fields.names
        played = {button for action in self._responses.uses for button in action.split("+")}
        coverage = Coverage(
            fields=list(filter(None, map(self._range_of, range(len(names))))),
            idle_actions=self._responses.idle_actions(self._fields.columns_of(self._unsteered)),
            unplayed_actions=[
                name for name in self._actions if "+" not in name and name not in played
            ],
        )
        firsts = [step for values in self._values.values() for step in (values or {}).values()]
        # Of three axes, the two that the player spreads over most are the ground.
        if heat := max(self._maps, key=len, default=None):
            coverage.axes = [self._scenario.scan.measures.get(axis, axis) for axis in heat.axes]
            coverage.widths, coverage.rooms = heat.as_rooms(self._room_name)
            coverage.is_named = bool(self._position.axes)
            firsts = heat.first_steps() + ([] if coverage.is_named else firsts)
        marks = np.linspace(0, self._steps, GROWTH_POINTS + 1).astype(int)
        counts = np.searchsorted(np.sort(firsts), marks, "right")
        coverage.growth = list(zip(marks.tolist(), counts.tolist(), strict=True))
        late = sum(step > (1 - LATE_SHARE) * self._steps for step in firsts)
        coverage.is_growing = late > NEW_SHARE * len(firsts)
        return coverage

    def _catch_up(self) -> None:
        waiting, self._waiting = self._waiting, []
        parts: list[Readings] = []
        steps: list[int] = []
        before: list[int] = []
        after: list[int] = []
        actions: list[str] = []
        for step, outcome in waiting:
            starts, ends, moves = rows_before(outcome)
            before += [len(steps) + row for row in starts]
            after += [len(steps) + row for row in ends]
            actions += [move.action or "" for move in moves]
            steps += [step] * (len(moves) + 1)
            parts += filter(None, (outcome.readings, outcome.branch_readings))
        if not parts:
            return
        rows, when = self._table(parts), np.array(steps)
        self._count_places(rows, when)
        self._count_values(rows, when)
        known = np.nan_to_num(rows, nan=ABSENT)
        self._responses.add(actions, known[after] - known[before])

    def _table(self, parts: list[Readings]) -> Rows:
        fields, tables = self._fields, []
        for part in parts:
            if len(self._texts) < MOST_TEXTS:
                self._texts |= part.texts
            self._flags.update(part.flags)
        for (names, is_partial), alike in groupby(
            parts, lambda each: (each.names, each.is_partial)
        ):
            numbers = array("d", b"".join(each.numbers for each in alike))
            tables.append(fields.table(Readings(names, numbers, is_partial)))
        rows = np.concatenate(list(map(fields.widened, tables)))
        axes = fields.columns_of(self._scenario.position_in(fields.names).axes)
        is_out = (rows[:, fields.columns_of([IN_BOUNDS])] == 0).any(axis=1)
        for column, ends in zip(axes, self._scenario.scan.bounds or (), strict=False):
            is_out |= (rows[:, column] < min(ends)) | (rows[:, column] > max(ends))
        rows[np.ix_(is_out, axes)] = math.nan  # a long fall would dwarf the level
        np.fmin(fields.low, np.fmin.reduce(rows), out=fields.low)
        np.fmax(fields.high, np.fmax.reduce(rows), out=fields.high)
        return rows

    def _count_places(self, rows: Rows, when: NDArray[np.intp]) -> None:
        fields = self._fields
        if self._position is None or (IN_MENU in fields.names and not self._position.axes):
            self._position = self._scenario.position_in(fields.names)
            axes = self._position.axes
            others = axes[-1:] if self._is_y_up else axes[1:]
            planes = [(axes[0], other) for other in others] if axes[1:] else [axes] * len(axes)
            self._maps = list(map(HeatMap, planes))
        room = fields.columns_of(filter(None, [self._position.room] * bool(self._position.axes)))
        rooms = np.nan_to_num(rows[:, room[0]]) if room else np.zeros(len(rows), np.float64)
        for heat in self._maps:
            if len(columns := fields.columns_of(heat.axes)) == len(heat.axes):
                heat.add(rows[:, columns], rooms, when)

    def _count_values(self, rows: Rows, when: NDArray[np.intp]) -> None:
        is_constant = (self._fields.low == self._fields.high).tolist()
        for column in range(rows.shape[1]):
            known = self._values.setdefault(column, {})
            if known is None or (known and is_constant[column]):
                continue
            values, firsts = np.unique(rows[:, column], return_index=True)
            for value, step in zip(values.tolist(), when[firsts].tolist(), strict=True):
                if value == value:
                    known.setdefault(value, step)
            is_text = self._fields.names[column].endswith(TEXT)
            if len(known) > (MOST_NAMES if is_text else MOST_VALUES):
                self._values[column] = None

    def _range_of(self, column: int) -> FieldRange | None:
        fields, values = self._fields, self._values.get(column)
        name, ends = fields.names[column], (fields.low[column], fields.high[column])
        if name == HINT or name.startswith((GIVEN, "scan.")) or np.isnan(ends[0]):
            return None
        listed = values and [self._value(name, number) for number in sorted(values)]
        if name.endswith(TEXT):
            return FieldRange(
                name=name.removesuffix(TEXT), values=sorted(listed) if listed else None
            )
        span = None if name in self._flags else (_rounded(ends[0]), _rounded(ends[1]))
        return FieldRange(name=name, range=span, values=listed or None)

    def _value(self, name: str, number: float) -> Any:
        if name.endswith(TEXT):
            return self._texts.get(number, "?")
        return bool(number) if name in self._flags and number in (0, 1) else _rounded(number)

    def _room_name(self, number: float) -> str:
        is_named = self._position and self._position.axes
        room = self._position.room if self._position and is_named else None
        return f"{room.removesuffix(TEXT)} {self._value(room, number)}" if room else ""


def _rounded(number: float) -> float:
    """Drops the digits that nobody would read."""
    return int(number) if number % 1 == 0 else float(f"{number:.6g}")
