"""The best known way to each kind of state: short, and likely to get there again."""

import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from uncheese.hunt.auto.lenses import Lenses
from uncheese.hunt.auto.transitions import Transitions
from uncheese.hunt.candidate import Trial
from uncheese.hunt.features import Table
from uncheese.hunt.repertoire import Plan
from uncheese.runs import Ending

MOST_CELLS = 20_000  # in each lens
TOURNAMENT = 24
WORTH_OF_A_MOVE = 0.98  # a route one move longer must be this much surer
PRIOR_WEIGHT = 2


@dataclass(eq=False, slots=True)
class Route:
    plan: Plan
    row: Table
    state: int  # the same for two rows that differ only in noise and clocks
    hint: float
    seed: int
    guess: float  # that it arrives, before any try
    as_seen: Plan | None = None  # if `plan` was pieced together, the plan that really got there
    tries: int = 0
    arrivals: int = 0
    trust: float = field(init=False)
    merit: float = field(init=False)

    def __post_init__(self) -> None:
        self.weigh()

    def weigh(self) -> None:
        """After any change. Kept, since comparing merits is most of what the archive does."""
        self.trust = (self.arrivals + PRIOR_WEIGHT * self.guess) / (self.tries + PRIOR_WEIGHT)
        self.merit = self.trust * WORTH_OF_A_MOVE ** len(self.plan.moves)


Rank = Callable[[Route], float]


@dataclass(eq=False, slots=True)
class Cell:
    lens: int
    key: int
    route: Route
    seen: int = 1
    chosen: int = 0
    exits: set[str | None] = field(default_factory=set)  # the actions that have been tried here


class Archive:
    def __init__(self, lenses: Lenses, *, trusts_all: bool) -> None:
        self.lenses = lenses
        self._trusts_all = trusts_all  # for a bug, a route that worked once is good enough
        self._cells: list[dict[int, Cell]] = [{} for _ in lenses.shares]
        self._lists: list[list[Cell]] = [[] for _ in lenses.shares]
        self.transitions = Transitions()
        self._shortcuts_tried = self._shortcuts_held = 2

    def __bool__(self) -> bool:
        return bool(self._lists[0])

    def cells(self) -> list[Cell]:
        return [cell for cells in self._lists for cell in cells]

    def inherit(self, old: "Archive", rows: Table) -> None:
        """Takes over another's routes. `rows` are their readings, in the order of its `cells`."""
        self._shortcuts_tried, self._shortcuts_held = old._shortcuts_tried, old._shortcuts_held
        if old.lenses.columns == self.lenses.columns:
            self.transitions = old.transitions
        states = self.lenses.identities(rows)
        for cell, keys, state in zip(old.cells(), self.lenses.keys(rows), states, strict=True):
            cell.route.state = state
            for lens, key in enumerate(keys):
                new = self._cells[lens].get(key) or self._add(lens, key, cell.route)
                if new and cell.route.merit > new.route.merit:
                    new.route = cell.route
                if new and (lens == 0) == (cell.lens == 0):
                    new.seen, new.chosen = max(new.seen, cell.seen), max(new.chosen, cell.chosen)
                if new and lens == cell.lens == 0:
                    new.exits |= cell.exits

    def choose(self, rng: random.Random, actions: int, rank: Rank | None) -> Cell:
        """Of some cells drawn at random, the least worn. With `rank`, of the first few by it."""
        (cells,) = rng.choices(self._lists, self.lenses.shares)
        drawn = rng.choices(cells, k=min(TOURNAMENT, 2 * len(cells)))
        if rank:
            drawn = sorted(drawn, key=lambda cell: rank(cell.route))[: 1 + len(drawn) // 6]

        def appeal(cell: Cell) -> float:
            is_open = cell.lens == 0 and len(cell.exits) < actions
            wear = (1 + cell.chosen) * math.sqrt(cell.seen)
            return (4 if is_open else 1) * (0.2 + cell.route.trust) / wear * rng.uniform(0.3, 1)

        cell = max(drawn, key=appeal)
        cell.chosen += 1
        return cell

    def learn(self, trial: Trial, cell: Cell | None, route: Route | None) -> None:
        """Takes a run that began by following `route` to `cell`, or with neither, any run."""
        keys, states = self.lenses.keys(trial.table), self.lenses.identities(trial.table)
        self.transitions.learn(states, trial.plan.moves)
        depth, trust = 0, 1.0
        if cell and route:
            depth = len(route.plan.moves)
            has_followed = trial.plan.moves[:depth] == route.plan.moves and trial.reached >= depth
            has_arrived = has_followed and keys[depth][cell.lens] == cell.key
            self._note_try(route, has_arrived=has_arrived)
            trust = route.trust if has_arrived else 0.3 * (1 - route.trust)
            depth = depth if has_followed else 0
        for place, found in self._walk(trial, keys, states, depth, trust):
            if place < trial.reached or trial.outcome.ending is Ending.EXHAUSTED:
                here = self._offer(found, keys[place])
                if here and place < trial.reached:
                    here.exits.add(trial.plan.moves[place].action)

    def _note_try(self, route: Route, *, has_arrived: bool) -> None:
        if route.as_seen:
            self._shortcuts_tried += 1
            self._shortcuts_held += has_arrived
            route.plan, route.as_seen = route.plan if has_arrived else route.as_seen, None
        if not self._trusts_all:
            route.tries += 1
            route.arrivals += has_arrived
        route.weigh()

    def _walk(
        self, trial: Trial, keys: list[list[int]], states: list[int], start: int, trust: float
    ) -> Iterator[tuple[int, Route]]:
        """A route to each state of a run. Where a better way to one is known, it takes that."""
        moves = trial.plan.moves
        plan, is_pieced = trial.plan.with_moves(moves[:start]), False
        takes_shortcuts = self._shortcuts_held > 0.5 * self._shortcuts_tried
        for depth in range(start, trial.reached + 1):
            hint = trial.hints[depth] if trial.hints else 0.0
            hint = math.inf if math.isnan(hint) else hint
            as_seen = trial.plan.with_moves(moves[:depth]) if is_pieced else None
            found = Route(plan, trial.table[depth], states[depth], hint, trial.seed, trust, as_seen)
            yield depth, found
            if depth == trial.reached:
                return
            cell = self._cells[0].get(keys[depth][0])
            known = cell.route if cell and cell.route.state == states[depth] else None
            if known and known.plan == plan:
                known.guess = trust  # the counts behind it have grown since
                known.weigh()
            elif known and takes_shortcuts and known.merit > found.merit:
                plan, trust, is_pieced = known.plan, known.trust, True
            if not self._trusts_all:
                trust *= self.transitions.chance(states[depth], moves[depth], states[depth + 1])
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
