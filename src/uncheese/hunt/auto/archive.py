"""The best known way to each kind of state: short, and likely to get there again."""

import math
import random
from dataclasses import dataclass, field

from uncheese.hunt.auto.lenses import Lenses
from uncheese.hunt.candidate import Trial
from uncheese.hunt.features import Table
from uncheese.hunt.repertoire import Plan
from uncheese.runs import Ending

MOST_CELLS = 20_000  # in each lens
TOURNAMENT = 24
WORTH_OF_A_MOVE = 0.98  # a route one move longer must be this much surer
UNTESTED_MOVE = 0.98  # the chance that a move seen once does the same again
PRIOR_WEIGHT = 2


@dataclass(eq=False, slots=True)
class Route:
    plan: Plan
    row: Table
    hint: float
    seed: int
    guess: float  # that it arrives, before any try
    as_seen: Plan | None = None  # if `plan` was pieced together, the plan that really got there
    tries: int = 0
    arrivals: int = 0

    @property
    def trust(self) -> float:
        return (self.arrivals + PRIOR_WEIGHT * self.guess) / (self.tries + PRIOR_WEIGHT)

    @property
    def merit(self) -> float:
        return self.trust * WORTH_OF_A_MOVE ** len(self.plan.moves)


@dataclass(eq=False, slots=True)
class Cell:
    lens: int
    key: int
    route: Route
    seen: int = 1
    chosen: int = 0
    exits: dict[str | None, dict[int, int]] = field(default_factory=dict)  # by action: where to


class Archive:
    def __init__(self, lenses: Lenses, *, trusts_all: bool) -> None:
        self.lenses = lenses
        self._trusts_all = trusts_all  # for a bug, a route that worked once is good enough
        self._cells: list[dict[int, Cell]] = [{} for _ in lenses.shares]
        self._lists: list[list[Cell]] = [[] for _ in lenses.shares]
        self._shortcuts_tried = self._shortcuts_held = 2

    def __bool__(self) -> bool:
        return bool(self._lists[0])

    def cells(self) -> list[Cell]:
        return [cell for cells in self._lists for cell in cells]

    def inherit(self, old: "Archive", rows: Table) -> None:
        """Takes over another's routes. `rows` are their readings, in the order of its `cells`."""
        for cell, keys in zip(old.cells(), self.lenses.keys(rows), strict=True):
            for lens, key in enumerate(keys):
                new = self._cells[lens].get(key) or self._add(lens, key, cell.route)
                if new and cell.route.merit > new.route.merit:
                    new.route = cell.route
                if new and (lens == 0) == (cell.lens == 0):
                    new.seen, new.chosen = max(new.seen, cell.seen), max(new.chosen, cell.chosen)
                if new and lens == cell.lens == 0:
                    new.exits |= {action: {} for action in cell.exits}

    def choose(self, rng: random.Random, actions: int, *, by_hint: bool) -> Cell:
        """Of some cells drawn at random, the least worn. With `by_hint`, of the nearest few."""
        (cells,) = rng.choices(self._lists, self.lenses.shares)
        drawn = rng.choices(cells, k=min(TOURNAMENT, 2 * len(cells)))
        if by_hint:
            drawn = sorted(drawn, key=lambda cell: cell.route.hint)[: 1 + len(drawn) // 6]

        def appeal(cell: Cell) -> float:
            is_open = cell.lens == 0 and len(cell.exits) < actions
            wear = (1 + cell.chosen) * math.sqrt(cell.seen)
            return (4 if is_open else 1) * (0.2 + cell.route.trust) / wear * rng.uniform(0.3, 1)

        cell = max(drawn, key=appeal)
        cell.chosen += 1
        return cell

    def learn(self, trial: Trial, cell: Cell | None, route: Route | None) -> None:
        """Takes a run that began by following `route` to `cell`, or with neither, from scratch."""
        keys = self.lenses.keys(trial.table)
        depth, trust = 0, 1.0
        if cell and route:
            depth = len(route.plan.moves)
            has_followed = trial.plan.moves[:depth] == route.plan.moves and trial.reached >= depth
            has_arrived = has_followed and keys[depth][cell.lens] == cell.key
            self._note_try(route, has_arrived=has_arrived)
            trust = route.trust if has_arrived else 0.3 * (1 - route.trust)
            depth = depth if has_followed else 0
        can_go_on = trial.outcome.ending is Ending.EXHAUSTED
        self._walk(trial, keys, depth, trial.reached + can_go_on, trust)

    def _note_try(self, route: Route, *, has_arrived: bool) -> None:
        if route.as_seen:
            self._shortcuts_tried += 1
            self._shortcuts_held += has_arrived
            route.plan, route.as_seen = route.plan if has_arrived else route.as_seen, None
        if not self._trusts_all:
            route.tries += 1
            route.arrivals += has_arrived

    def _walk(
        self, trial: Trial, keys: list[list[int]], start: int, end: int, trust: float
    ) -> None:
        moves = trial.plan.moves
        plan, is_pieced = trial.plan.with_moves(moves[:start]), False
        takes_shortcuts = self._shortcuts_held > 0.5 * self._shortcuts_tried
        for depth in range(start, end):
            row, hint = trial.table[depth], trial.hints[depth] if trial.hints else 0.0
            as_seen = trial.plan.with_moves(moves[:depth]) if is_pieced else None
            hint = math.inf if math.isnan(hint) else hint
            here = self._offer(Route(plan, row, hint, trial.seed, trust, as_seen), keys[depth])
            if depth == trial.reached:
                return
            # Having reached the very same state by a worse way, it goes on from the better one.
            is_same = here is not None and here.route.row.tobytes() == row.tobytes()
            if here and is_same and takes_shortcuts and here.route.plan.values == plan.values:
                is_pieced = is_pieced or here.route.plan != plan
                plan, trust = here.route.plan, here.route.trust
            exits = here.exits.setdefault(moves[depth].action, {}) if here else {}
            target = keys[depth + 1][0]
            if is_same and not self._trusts_all:
                exits[target] = exits.get(target, 0) + 1
                trust *= (exits[target] + 1) / (sum(exits.values()) + 1)
            trust *= UNTESTED_MOVE
            plan = plan.with_moves(plan.moves, moves[depth : depth + 1])

    def _offer(self, route: Route, keys: list[int]) -> Cell | None:
        """Returns its cell in the joint lens."""
        merit = route.merit
        for lens, key in enumerate(keys):
            cell = self._cells[lens].get(key)
            if cell is None:
                self._add(lens, key, route)
                continue
            cell.seen += 1
            if merit > cell.route.merit:
                cell.route = route
        return self._cells[0].get(keys[0])

    def _add(self, lens: int, key: int, route: Route) -> Cell | None:
        if len(self._lists[lens]) >= MOST_CELLS:
            return None
        cell = self._cells[lens][key] = Cell(lens, key, route)
        self._lists[lens].append(cell)
        return cell
