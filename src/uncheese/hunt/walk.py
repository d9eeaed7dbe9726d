"""Offers the states of one run to the archive."""

import math
from dataclasses import dataclass

import numpy as np

from uncheese.hunt.archive import Archive, Cell, Elite, cost_of
from uncheese.hunt.context import Trace
from uncheese.hunt.dynamics import Transitions
from uncheese.hunt.fields import Rows
from uncheese.hunt.routes import Origin, Route
from uncheese.hunt.settings import SETTINGS
from uncheese.runs import DEADLY, Ending, Move


@dataclass(frozen=True)
class Leg:
    """A run as the archive sees it: from the reset or a snapshot, by way of an elite, and on."""

    trace: Trace
    origin: Origin
    base: Route  # where the trace begins
    elite: Elite | None = None  # that it set out for
    route: Route | None = None  # to that elite, if it played all of that and skipped no move
    used_snapshots: bool = False
    has_undone: bool = False
    may_admit: bool = True  # cells in stages that are known; those of new stages always get in

    @property
    def has_followed(self) -> bool:
        return self.route is not None

    @property
    def start(self) -> int:
        """The row of the trace from which it played anything new."""
        return self.route.depth - self.base.depth if self.route else 0

    def first_row_near_death(self, steps: int) -> float:
        """Returns the first row from which the run died within these steps, if it died."""
        trace, moves = self.trace, self.trace.plan.moves
        lost = [row for row in trace.lost if row >= self.start]
        if not lost and trace.outcome.ending not in DEADLY:
            return math.inf
        place = lost[0] if lost else trace.reached
        while place and (steps := steps - moves[place - 1].hold) >= 0:
            place -= 1
        return place


class Walk:
    """Goes through a run's states after its replayed part, and keeps those that beat their cells'.

    Where the run meets a state that has a better route, it goes on as if it had come by that.
    With `transitions`, a route also pays for the luck that it needs.
    """

    def __init__(
        self,
        archive: Archive,
        leg: Leg,
        table: Rows,
        states: list[int],
        *,
        transitions: Transitions | None,
        takes_shortcuts: bool,
        has_luck: bool,
    ) -> None:
        self._archive, self._leg, self._table, self._states = archive, leg, table, states
        self._transitions = transitions
        self._takes_shortcuts = takes_shortcuts and not leg.used_snapshots
        self._needs_own_seed = has_luck and not transitions
        self._keeps_later = leg.may_admit and not archive.fitted.is_exact and not transitions
        self.routes: list[Route] = []  # as they were played, to each state that the run survived
        self.news = 0.0

    @property
    def rows(self) -> Rows:
        """The states of `routes`."""
        return self._table[self._leg.start : self._leg.start + len(self.routes)]

    def offer_states(self, route: Route, arrival_rate: float, shared: dict[Move, Move]) -> None:
        """Begins at the end of a route. `shared` makes equal moves one object, to save memory."""
        leg, states, cells = self._leg, self._states, self._archive.cells
        trace, start, keys_of = leg.trace, leg.start, self._archive.fitted.grid.keys
        end = trace.reached + (trace.outcome.ending is Ending.TRUNCATED)
        doomed_from = leg.first_row_near_death(SETTINGS.doomed_steps)
        as_seen, visited = route, dict[int, None]()
        for place, row in enumerate(self._table[start:end].tolist(), start):
            if place > start:
                move = trace.plan.moves[place - 1]
                move = move if move.args else shared.setdefault(move, move)
                is_pieced, as_seen = route is not as_seen, as_seen.then(move)
                route = route.then(move) if is_pieced else as_seen
                if self._transitions:
                    arrival_rate *= self._transitions.chance(states[place - 1], move, states[place])
            self.routes.append(as_seen)
            keys, is_doomed = keys_of(row), place >= doomed_from
            cell = cells.get(keys.cell)
            if cell is None:
                if leg.may_admit or not self._archive.has_stage(keys.stage):
                    elite = self._elite(route, arrival_rate, is_doomed=is_doomed)
                    cell, surprise = self._archive.add(keys, elite)
                    self.news += surprise * (SETTINGS.doomed_news if is_doomed else 1)
            elif cell.elite.route is not route:
                route, arrival_rate = self._meet(cell, route, arrival_rate, is_doomed=is_doomed)
            if cell and not is_doomed:
                visited[cell.index] = None
        self._archive.visit(list(visited))

    def elite_at(self, index: int) -> Elite:
        """Returns an elite for one of `routes`."""
        leg, place = self._leg, self._leg.start + index
        hint = leg.trace.hints[place] if leg.trace.hints else 0.0
        hint = math.inf if math.isnan(hint) else hint
        row = self._table[place].copy()
        return Elite(self.routes[index], leg.origin, row, self._states[place], hint)

    def _meet(
        self, cell: Cell, route: Route, arrival_rate: float, *, is_doomed: bool
    ) -> tuple[Route, float]:
        """Offers the latest state to its cell. Returns the route to go on by, and its rate."""
        old, index = cell.elite, len(self.routes) - 1
        cost, old_cost = cost_of(route, arrival_rate), old.cost
        if self._leg.may_admit and (is_doomed, cost) < (old.is_doomed, old_cost):
            self._archive.replace(cell, self._elite(route, arrival_rate, is_doomed=is_doomed))
        elif old_cost < cost and self._may_go_on_as(old, self._states[self._leg.start + index]):
            return old.route, old.arrival_rate
        elif self._keeps_later and not is_doomed and (delay := cell.free_delay(route.depth)):
            cell.later[delay] = self.elite_at(index)
        return route, arrival_rate

    def _may_go_on_as(self, other: Elite, state: int) -> bool:
        is_alike = self._takes_shortcuts and other.state == state
        return is_alike and (not self._needs_own_seed or other.origin == self._leg.origin)

    def _elite(self, route: Route, arrival_rate: float, *, is_doomed: bool) -> Elite:
        elite = self.elite_at(len(self.routes) - 1)
        if route is not elite.route:
            elite.route, elite.as_seen = route, elite.route
        elite.guess, elite.starts, elite.deaths = arrival_rate, int(is_doomed), int(is_doomed)
        return elite


class Records:
    """The states that lie farthest along each field, which may have no cell of their own."""

    def __init__(self) -> None:
        self.elites: dict[tuple[int, int], Elite] = {}  # by column and end, the latest last
        self._columns: tuple[int, ...] = ()
        self._extremes = np.zeros((2, 0), np.float64)

    def note(self, walk: Walk, columns: tuple[int, ...]) -> None:
        if columns != self._columns:
            self._columns, self._extremes = columns, np.full((2, len(columns)), -np.inf, np.float64)
        rows = walk.rows.take(columns, axis=1)
        extremes = np.array([rows.max(axis=0), -rows.min(axis=0)])
        for end, index in zip(*(extremes > self._extremes).nonzero(), strict=True):
            self._extremes[end, index] = extremes[end, index]
            key, values = (columns[index], int(end)), rows[:, index]
            self.elites.pop(key, None)
            self.elites[key] = walk.elite_at(int(values.argmin() if end else values.argmax()))
