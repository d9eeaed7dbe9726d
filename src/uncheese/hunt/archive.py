"""Go-Explore's archive: for each cell, the best known route to it.

As in MAP-Elites, a cell keeps one elite. The best is short, is not bound to die, and in a hunt for
an exploit is likely to arrive on any seed.
"""

import math
import random
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from uncheese.cells import ALL_TRIED, NEVER_SURVIVED, CellKeys, KnownCells
from uncheese.hunt.fields import Rows
from uncheese.hunt.grids import FittedGrid
from uncheese.hunt.novelty import Emphasis, Indexes, Novelty, Scores, with_room
from uncheese.hunt.routes import Origin, Route
from uncheese.hunt.settings import SETTINGS

# The columns of an archive's table
_PROSPECT, _SURPRISE, _LATENESS, _DEPTH, _STAGE, _HINT, _VISITS, _EXHAUSTED, _FOOTING = range(9)


@dataclass(eq=False, slots=True)
class Elite:
    """A route to a state, with what has come of returning there."""

    route: Route
    origin: Origin
    row: Rows
    state: int  # the same for two rows that differ only in noise and clocks
    hint: float
    guess: float = 1.0  # that it arrives on a new seed, before any try
    as_seen: Route | None = None  # if `route` was pieced together, the one that really got there
    tries: int = 0  # on new seeds
    arrivals: int = 0
    starts: int = 0  # of runs from here
    deaths: int = 0  # soon after such a start

    @property
    def arrival_rate(self) -> float:
        prior = SETTINGS.arrival_prior_runs
        return (self.arrivals + prior * self.guess) / (self.tries + prior)

    @property
    def cost(self) -> float:
        return cost_of(self.route, self.arrival_rate)

    @property
    def is_doomed(self) -> bool:
        return self.deaths >= max(SETTINGS.doomed_share * self.starts, 1)


def cost_of(route: Route, arrival_rate: float) -> float:
    """Returns a route's cost in moves, with more for the risk that it does not arrive."""
    return route.cost - SETTINGS.cost_of_risk * math.log(max(arrival_rate, 1e-30))


@dataclass(eq=False, slots=True)
class Cell:
    """A set of states that count as alike."""

    index: int
    keys: CellKeys
    elite: Elite
    tried: int = 0  # a bit for each action that has been played here, or is not legal
    # Later arrivals, by how late. An enemy is elsewhere by then, and a gate may have opened.
    later: dict[int, Elite] = field(default_factory=dict)

    def start(self, rng: random.Random) -> Elite:
        """Picks one of its elites to begin a run at, mostly one that has had few."""
        elites = [self.elite, *self.later.values()]
        weights = [1 / (1 + each.starts + 3 * each.deaths) ** 2 for each in elites]
        return rng.choices(elites, weights)[0] if self.later else self.elite

    def free_delay(self, depth: int) -> int | None:
        """Returns where in `later` an arrival at this depth would be kept, if anywhere."""
        delay = (depth - self.elite.route.depth) // SETTINGS.moves_a_delay
        taken = self.later.get(delay)
        is_wanted = (
            0 < delay <= SETTINGS.most_delays and self.elite.starts >= SETTINGS.stalled_starts
        )
        return delay if is_wanted and (not taken or taken.is_doomed) else None


class Ranking(NamedTuple):
    """An order of cells. Each number is the power to which something counts in a cell's score."""

    emphasis: Emphasis = Emphasis()
    effort: float = 2.0  # against it
    by_rarest: bool = False  # one feature with little effort is enough
    surprise: float = 0.0  # how unlike the earlier cells it was
    lateness: float = 0.0  # of its stage
    room: float = 0.0  # the share of the length that is left
    nearness: float = 0.0  # to where its stage is entered
    hint: float = 0.0  # its rank by the hint
    exhaustion: float = 0.0  # against it, once every action has been tried there
    footing: float = 0.0  # for it, if the player stands on the ground


class Archive:
    """The cells of one grid."""

    def __init__(self, fitted: FittedGrid, length: int, actions: int, seed: int) -> None:
        self.fitted, self._length = fitted, length
        self._all_actions = 2**actions - 1 if actions else ALL_TRIED
        self._actions = actions or SETTINGS.unlisted_actions
        self.cells: dict[int, Cell] = {}
        self.known = KnownCells(SETTINGS.known_cells)
        self._listed: list[Cell] = []
        self._novelty = Novelty(fitted)
        self._table = np.zeros((64, 9), np.float32)  # by cell
        self._stages: dict[int, int] = {}  # a number for each key
        self._tried_in_stage: dict[int, int] = {}
        self._entries = np.zeros(16, np.float32)  # by stage, the depth of its nearest cell
        self._best: dict[Ranking, Indexes] = {}
        self._drawn: dict[Ranking, list[int]] = {}
        self._rng = np.random.default_rng(seed)
        self._choices = 0

    def add(self, keys: CellKeys, elite: Elite) -> tuple[Cell, float]:
        """Makes a cell, and returns it with how unlike the others it is."""
        cell = self.cells[keys.cell] = Cell(len(self._listed), keys, elite)
        self._listed.append(cell)
        surprise, lateness = self._novelty.add(cell.index, elite.row.tolist(), keys)
        stage = self._stages.setdefault(keys.stage, len(self._stages))
        self._table = with_room(self._table, cell.index)
        self._entries = with_room(self._entries, stage)
        self._entries[stage] = self._entries[stage] or elite.route.depth + 1
        late = math.log1p(lateness / SETTINGS.early_cells)
        self._table[cell.index] = 0, math.log(surprise), late, 0, stage, 0, 0, 0, 0
        self.replace(cell, elite)
        return cell, surprise

    def replace(self, cell: Cell, elite: Elite) -> None:
        """Gives a cell another elite. From a much better one, every action is worth another try."""
        old, cell.elite, depth = cell.elite, elite, elite.route.depth + 1
        much_shorter = SETTINGS.much_shorter[self.fitted.is_exact]
        is_rescued = old.is_doomed and not elite.is_doomed
        if is_rescued or depth < much_shorter * (old.route.depth + 1):
            cell.tried, cell.later = 0, {}
        stage = self._stages[cell.keys.stage]
        if depth < self._entries[stage]:
            if depth < much_shorter * self._entries[stage]:
                self._novelty.forget_stage(cell.index)
            self._entries[stage] = depth
        self._table[cell.index, _DEPTH], self._table[cell.index, _HINT] = depth, elite.hint
        if (footing := self.fitted.footing) is not None:
            self._table[cell.index, _FOOTING] = elite.row[footing] == 1
        self.update(cell)

    def update(self, cell: Cell) -> None:
        """Takes note of a change to a cell's counts."""
        elite, left = cell.elite, self._all_actions & ~cell.tried  # below 0 if there may be any
        untried = 1.0 if left < 0 else min(left.bit_count() / self._actions, 1.0)
        survival = (elite.starts - elite.deaths + 0.5) / (elite.starts + 0.5)
        prospect = (untried or SETTINGS.exhausted_weight) * survival**SETTINGS.survival_power
        prospect *= (0.2 + elite.arrival_rate) * (elite.route.depth < self._length or 1e-6)
        self._table[cell.index, _PROSPECT] = math.log(prospect)
        self._table[cell.index, _EXHAUSTED] = not untried
        depth = NEVER_SURVIVED if elite.is_doomed else elite.route.depth
        self.known.put(cell.keys.cell, depth, cell.tried)

    def share_at_the_limit(self) -> float:
        """Returns the share of the cells that only runs of the full length have reached."""
        depths = self._table[: len(self._listed), _DEPTH]
        return float(np.mean(depths >= self._length)) if self._listed else 0.0

    def is_exhausted(self, cell: Cell) -> bool:
        return not self._all_actions & ~cell.tried

    def has_stage(self, key: int) -> bool:
        return key in self._stages

    def note_tried(self, tried: dict[int, int]) -> None:
        """Takes the actions that an explorer tried, by the keys of cells and of stages."""
        for key, bits in tried.items():
            if cell := self.cells.get(key):
                if bits & ~cell.tried or key not in self.known:
                    cell.tried |= bits
                    self.update(cell)
            elif key in self._stages:
                self._tried_in_stage[key] = self._tried_in_stage.get(key, 0) | bits
                self.known.put(key, 0, self._tried_in_stage[key])

    def visit(self, cells: list[int]) -> None:
        """Counts a run's passing through these cells, each of which is listed once."""
        indexes = np.array(cells, np.intp)
        self._novelty.spend(indexes)
        self._table[indexes, _VISITS] += 1

    def choose(self, ranking: Ranking) -> Cell:
        """Picks a cell to return to. In a long hunt, one look at the scores gives several."""
        self._choices += 1
        if not self._drawn.get(ranking):
            count = min(1 + self._choices // SETTINGS.choices_a_batch, SETTINGS.largest_batch)
            self._drawn[ranking] = self._draw(ranking, count)
            self.visit(self._drawn[ranking])
        cell = self._listed[self._drawn[ranking].pop()]
        self.update(cell)  # which makes sure that the explorer knows it
        return cell

    def inherit(self, old: "Archive", cells: Iterable[tuple[Cell, CellKeys]]) -> None:
        """Takes over some of another archive's cells, under their keys in this grid."""
        self._choices, is_same_grid = old._choices, old.fitted.grid == self.fitted.grid
        visits: dict[int, float] = {}
        for theirs, keys in cells:
            cell, elite = self.cells.get(keys.cell), theirs.elite
            if cell is None:
                cell = self.add(keys, elite)[0]
                cell.tried = theirs.tried if is_same_grid or self._splits_no_cell(old) else 0
                cell.later = theirs.later
            elif (elite.is_doomed, elite.cost) < (cell.elite.is_doomed, cell.elite.cost):
                self.replace(cell, elite)
            self.update(cell)
            visits[cell.index] = max(visits.get(cell.index, 0), old._table[theirs.index, _VISITS])
            tried = old._tried_in_stage.get(theirs.keys.stage, 0)
            self._tried_in_stage.setdefault(keys.stage, tried)
        self.note_tried(dict(self._tried_in_stage))
        indexes = np.array(list(visits), np.intp)
        self._table[indexes, _VISITS] = list(visits.values())
        self._novelty.spend(indexes, self._table[indexes, _VISITS])

    def best_half(self) -> list[Cell]:
        scores = self._scores(np.arange(len(self._listed)), Ranking())
        return [self._listed[index] for index in np.flatnonzero(scores >= np.median(scores))]

    def _splits_no_cell(self, old: "Archive") -> bool:
        """Whether what an explorer took back, as nothing new in the old grid, is still so."""
        return old.fitted.is_exact or not self.fitted.is_exact

    def _draw(self, ranking: Ranking, count: int) -> list[int]:
        """Scores the newest cells, the best so far and some at random, and returns the best."""
        total, pool = len(self._listed), SETTINGS.pool
        cells = np.arange(total)
        if total > 3 * pool:
            best = self._best.get(ranking, cells[:0])
            cells = np.unique(
                np.concatenate([cells[-pool:], best, self._rng.integers(total, size=pool)])
            )
        scores = self._scores(cells, ranking)
        self._best[ranking] = cells[np.argsort(-scores, kind="stable")[:pool]]
        scores += SETTINGS.choice_noise * self._rng.standard_normal(len(cells), np.float32)
        chosen: list[int] = cells[np.argsort(scores, kind="stable")[-count:]].tolist()
        return chosen

    def _scores(self, cells: Indexes, ranking: Ranking) -> Scores:
        table = self._table.take(cells, axis=0)
        efforts = self._novelty.log_efforts(cells, ranking.emphasis, by_rarest=ranking.by_rarest)
        scores: Scores = table[:, _PROSPECT] - ranking.effort * efforts
        scores += ranking.surprise * table[:, _SURPRISE] + ranking.lateness * table[:, _LATENESS]
        depths = table[:, _DEPTH]
        scores += ranking.room * np.log(np.maximum(1 - depths / (self._length + 2), 1e-6))
        if ranking.footing:
            scores += ranking.footing * table[:, _FOOTING]
        if ranking.exhaustion:
            scores -= ranking.exhaustion * table[:, _EXHAUSTED]
        if ranking.nearness:
            ways = depths - self._entries.take(table[:, _STAGE].astype(np.intp))
            scores -= ranking.nearness * np.log1p(np.maximum(ways, 0) / SETTINGS.near_moves)
        if ranking.hint:
            hints = table[:, _HINT]
            scores -= ranking.hint * np.log1p(np.searchsorted(np.sort(hints), hints) / 2)
        return scores
