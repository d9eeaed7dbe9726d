"""Go-Explore's archive: for each cell, the best known route to it.

As in MAP-Elites, a cell keeps one elite. The best is short, and likely to arrive again.
"""

import math
import random
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from uncheese.hunt.cells import CellGrids
from uncheese.hunt.context import HuntContext, Trace
from uncheese.hunt.dynamics import Cycles, Effects, Transitions
from uncheese.hunt.fields import Rows
from uncheese.hunt.settings import SETTINGS
from uncheese.runs import Ending
from uncheese.search.plans import Plan


@dataclass(eq=False, slots=True)
class Elite:
    """The best known route to a cell, with an estimate of how often it arrives."""

    plan: Plan
    row: Rows
    state: int  # the same for two rows that differ only in noise and clocks
    hint: float
    seed: int
    guess: float  # that it arrives, before any try
    as_seen: Plan | None = None  # if `plan` was pieced together, the plan that really got there
    tries: int = 0
    arrivals: int = 0
    arrival_rate: float = field(init=False)
    score: float = field(init=False)

    def __post_init__(self) -> None:
        self.weigh()

    def weigh(self) -> None:
        """Works out the arrival rate and the score again.

        They are kept, since comparing scores is most of what the archive does.
        """
        self.arrival_rate = (self.arrivals + SETTINGS.arrival_prior_runs * self.guess) / (
            self.tries + SETTINGS.arrival_prior_runs
        )
        self.score = self.arrival_rate * SETTINGS.move_discount ** len(self.plan.moves)


Rank = Callable[[Elite], float]


@dataclass(eq=False, slots=True)
class Cell:
    """A set of states that count as alike, with its elite and how often it was visited."""

    grid: int
    key: int
    elite: Elite
    seen: int = 1
    chosen: int = 0
    exits: set[str | None] = field(default_factory=set)  # the actions that have been tried here


class Archive:
    """The cells of several grids, each with its elite."""

    def __init__(self, grids: CellGrids, *, always_arrives: bool) -> None:
        self.grids = grids
        self._always_arrives = always_arrives  # for a bug, a route that worked once is good enough
        self._cells: list[dict[int, Cell]] = [{} for _ in grids.shares]
        self._lists: list[list[Cell]] = [[] for _ in grids.shares]
        self.transitions = Transitions()
        self._shortcuts_tried = self._shortcuts_held = 2

    def __bool__(self) -> bool:
        return bool(self._lists[0])

    def cells(self) -> list[Cell]:
        return [cell for cells in self._lists for cell in cells]

    def inherit(self, old: "Archive", rows: Rows) -> None:
        """Takes over another archive's elites.

        `rows` are their readings, in the order of its `cells`.
        """
        self._shortcuts_tried, self._shortcuts_held = old._shortcuts_tried, old._shortcuts_held
        if old.grids.columns == self.grids.columns:
            self.transitions = old.transitions
        states = self.grids.identities(rows)
        for cell, keys, state in zip(old.cells(), self.grids.keys(rows), states, strict=True):
            cell.elite.state = state
            for grid, key in enumerate(keys):
                new = self._cells[grid].get(key) or self._add(grid, key, cell.elite)
                if new and cell.elite.score > new.elite.score:
                    new.elite = cell.elite
                if new and (grid == 0) == (cell.grid == 0):
                    new.seen, new.chosen = max(new.seen, cell.seen), max(new.chosen, cell.chosen)
                if new and grid == cell.grid == 0:
                    new.exits |= cell.exits

    def choose(self, rng: random.Random, actions: int, rank: Rank | None) -> Cell:
        """Picks a little-visited cell by tournament.

        With `rank`, only the first few by it take part.
        """
        (cells,) = rng.choices(self._lists, self.grids.shares)
        drawn = rng.choices(cells, k=min(SETTINGS.tournament_size, 2 * len(cells)))
        if rank:
            drawn = sorted(drawn, key=lambda cell: rank(cell.elite))[: 1 + len(drawn) // 6]

        def appeal(cell: Cell) -> float:
            is_open = cell.grid == 0 and len(cell.exits) < actions
            visit_weight = (1 + cell.chosen) * math.sqrt(cell.seen)
            return (
                (4 if is_open else 1)
                * (0.2 + cell.elite.arrival_rate)
                / visit_weight
                * rng.uniform(0.3, 1)
            )

        cell = max(drawn, key=appeal)
        cell.chosen += 1
        return cell

    def learn(self, trace: Trace, cell: Cell | None, elite: Elite | None) -> None:
        """Takes a run that began by following `elite` to `cell`, or with neither, any run."""
        keys, states = self.grids.keys(trace.table), self.grids.identities(trace.table)
        self.transitions.learn(states, trace.plan.moves)
        depth, arrival_rate = 0, 1.0
        if cell and elite:
            depth = len(elite.plan.moves)
            has_followed = trace.plan.moves[:depth] == elite.plan.moves and trace.reached >= depth
            has_arrived = has_followed and keys[depth][cell.grid] == cell.key
            self._note_try(elite, has_arrived=has_arrived)
            arrival_rate = elite.arrival_rate if has_arrived else 0.3 * (1 - elite.arrival_rate)
            depth = depth if has_followed else 0
        for place, found in self._walk(trace, keys, states, depth, arrival_rate):
            if place < trace.reached or trace.outcome.ending is Ending.TRUNCATED:
                here = self._offer(found, keys[place])
                if here and place < trace.reached:
                    here.exits.add(trace.plan.moves[place].action)

    def _note_try(self, elite: Elite, *, has_arrived: bool) -> None:
        if elite.as_seen:
            self._shortcuts_tried += 1
            self._shortcuts_held += has_arrived
            elite.plan, elite.as_seen = elite.plan if has_arrived else elite.as_seen, None
        if not self._always_arrives:
            elite.tries += 1
            elite.arrivals += has_arrived
        elite.weigh()

    def _walk(
        self,
        trace: Trace,
        keys: list[list[int]],
        states: list[int],
        start: int,
        arrival_rate: float,
    ) -> Iterator[tuple[int, Elite]]:
        """Yields a route to each state of a run, with shortcuts where better routes are known."""
        moves = trace.plan.moves
        plan, is_pieced = trace.plan.with_moves(moves[:start]), False
        takes_shortcuts = self._shortcuts_held > 0.5 * self._shortcuts_tried
        for depth in range(start, trace.reached + 1):
            hint = trace.hints[depth] if trace.hints else 0.0
            hint = math.inf if math.isnan(hint) else hint
            as_seen = trace.plan.with_moves(moves[:depth]) if is_pieced else None
            found = Elite(
                plan, trace.table[depth], states[depth], hint, trace.seed, arrival_rate, as_seen
            )
            yield depth, found
            if depth == trace.reached:
                return
            cell = self._cells[0].get(keys[depth][0])
            known = cell.elite if cell and cell.elite.state == states[depth] else None
            if known and known.plan == plan:
                known.guess = arrival_rate  # the counts behind it have grown since
                known.weigh()
            elif known and takes_shortcuts and known.score > found.score:
                plan, arrival_rate, is_pieced = known.plan, known.arrival_rate, True
            if not self._always_arrives:
                arrival_rate *= self.transitions.chance(
                    states[depth], moves[depth], states[depth + 1]
                )
            plan = plan.with_moves(plan.moves, moves[depth : depth + 1])

    def _offer(self, elite: Elite, keys: list[int]) -> Cell | None:
        """Makes a route the elite of each cell that it beats, and returns its joint grid's cell."""
        score = elite.score
        for grid, key in enumerate(keys):
            cell = self._cells[grid].get(key)
            if cell is None:
                self._add(grid, key, elite)
                continue
            cell.seen += 1
            if score > cell.elite.score:
                cell.elite = elite
        return self._cells[0].get(keys[0])

    def _add(self, grid: int, key: int, elite: Elite) -> Cell | None:
        if len(self._lists[grid]) >= SETTINGS.most_cells:
            return None
        cell = self._cells[grid][key] = Cell(grid, key, elite)
        self._lists[grid].append(cell)
        return cell


class GameModel:
    """What the runs have shown of the game: its dynamics, and an archive that is refitted."""

    def __init__(self, context: HuntContext) -> None:
        self._context = context
        self.archive: Archive | None = None
        self.effects = Effects()
        self.cycles = Cycles()
        self._recent: deque[Trace] = deque(maxlen=SETTINGS.kept_traces)
        self._replays: deque[tuple[Rows, Rows]] = deque(maxlen=SETTINGS.kept_traces)
        self._runs = self._fitted_at = self._fitted_fields = 0

    def learn(self, trace: Trace, cell: Cell | None = None, elite: Elite | None = None) -> None:
        if trace.outcome.invalid or trace.outcome.faulted:
            return
        trace = replace(trace, table=self._context.fields.widened(trace.table))
        if elite and elite.plan.moves and trace.reached >= len(elite.plan.moves):
            self._replays.append((elite.row, trace.table[len(elite.plan.moves)]))
        self._recent.append(trace)
        self._runs += 1
        if self.archive is not None:
            self.archive.learn(trace, cell, elite)
            self.effects.learn(trace, self.archive.grids.columns, self._context.rng)
            self.cycles.learn(trace, self.archive.grids.columns, self._context.rng)
        if self._is_due():
            self._fit()

    def _is_due(self) -> bool:
        """Whether to refit: the runs have tripled, or a field has begun to change."""
        if self._runs >= max(3 * self._fitted_at, SETTINGS.runs_before_first_fit):
            return True
        is_rested = self._runs >= max(1.1 * self._fitted_at, SETTINGS.runs_before_first_fit)
        return is_rested and bool(np.count_nonzero(self._context.fields.span) > self._fitted_fields)

    def _fit(self) -> None:
        context, old = self._context, self.archive
        self._fitted_at, self._fitted_fields = (
            self._runs,
            int(np.count_nonzero(context.fields.span)),
        )
        widened = context.fields.widened
        recent = [replace(trace, table=widened(trace.table)) for trace in self._recent]
        kept = [widened(cell.elite.row) for cell in old.cells()] if old else []
        rows = np.vstack([*kept, *(trace.table for trace in recent)])
        if context.scenario.hunt.cells:
            grids = CellGrids.exact(rows.shape[1], context.rng)
        else:
            grids = CellGrids.fitted(rows, self._worth(rows), context.rng)
        self.archive = Archive(grids, always_arrives=context.seeks_bug)
        if old:
            self.archive.inherit(old, rows[: len(kept)])
        # What the old grids could not tell apart is only in the recent runs.
        for trace in recent if not old or old.grids.columns != grids.columns else ():
            self.archive.learn(trace, None, None)

    def _worth(self, rows: Rows) -> NDArray[np.float64]:
        """Returns the share of each field's variance that replays show not to be chance."""
        fields = self._context.fields
        variance = rows.var(axis=0, dtype=np.float64)
        gaps = [fields.widened(then) - fields.widened(now) for then, now in self._replays]
        noise = np.mean(np.square(gaps, dtype=np.float64), axis=0) / 2 if gaps else 0.0
        share = np.clip(1 - noise / np.maximum(variance, 1e-30), 0.05, 1)
        worth: NDArray[np.float64] = share * (fields.span > 0) * (variance > 0)
        return worth
