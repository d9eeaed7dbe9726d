"""The archive: the best known route to each feature, and the choice of where to return.

The best route is short and is not bound to die. The best place to return to has the features that
runs have spent the fewest moves in (Lipovetzky and Geffner, "Best-First Width Search", 2017).
"""

import math
from bisect import bisect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uncheese.explore.bins import Keys, mixed
from uncheese.explore.context import HuntContext
from uncheese.explore.feedbacks.base import Feedback, Steps
from uncheese.explore.feedbacks.cells import Cells
from uncheese.explore.feedbacks.code import CodeBlocks
from uncheese.explore.fields import Indexes, Rows
from uncheese.explore.frontier import Frontier
from uncheese.explore.legs import Elite, Leg
from uncheese.explore.roles import Roles
from uncheese.explore.routes import SAVE_EVERY, Route

POOL = 64  # of the newest elites, of the best and at random: a choice takes no longer among more
DOOMED_STEPS = 6  # before a death, in which a state is taken to be past saving
CAUTION = 3  # as a power of its survival, since a run from a doomed state shows nothing
EVENNESS = 5  # of the random weights of the feedbacks: at 1, mazes took half as long again

Bias = Callable[[list[Elite]], Rows]
"""Adds to the scores of some elites, which are logarithms."""


class Archive:
    """Holds elites under one judgement of the fields. Feature 0 and elite 0 stand for none."""

    def __init__(self, context: HuntContext, roles: Roles, feedbacks: Sequence[Feedback]) -> None:
        self._context, self.roles = context, roles
        self._rng = np.random.default_rng(context.rng.getrandbits(32))
        no_steps = Steps(np.empty((0, len(roles.fields))), context.code.rarest((), 0))
        widths = {each: each.features(no_steps).shape[1] for each in feedbacks}
        self._feedbacks = [each for each in feedbacks if widths[each]]
        columns = [each for each in self._feedbacks for _ in range(widths[each])]
        self._firsts = [columns.index(each) for each in self._feedbacks]
        self._says = [at for at, each in enumerate(self._feedbacks) if each.has_a_say]
        self._is_local = np.array([each.is_local for each in columns])
        self._worths = np.array([1 / widths[each] for each in columns])
        self._salts = mixed(np.arange(1, len(columns) + 1, dtype=np.uint64))
        self._counts = np.zeros(len(columns))  # of the features in each column
        self._grids = {
            columns.index(each): Frontier(context, each.bins)
            for each in self._feedbacks
            if isinstance(each, Cells)
        }
        self.frontiers = {columns[column].name: each for column, each in self._grids.items()}
        self._numbers = {0: 0}  # of the features, by their keys
        self._owners = np.zeros(1, np.intp)  # by feature, as is the next
        self._visits = np.full(1, np.inf)
        self._elites: list[Any] = [None]
        self._features = np.zeros((1, len(columns)), np.intp)  # by elite, as are the next two
        self._costs = np.full((1, 2), np.inf)  # without its age, and with it
        self._prospects = np.zeros(1)
        self._best: dict[object, Indexes] = {}
        self._of_code = [at for at, each in enumerate(columns) if isinstance(each, CodeBlocks)]
        self.by_code: dict[int, Elite] = {}  # the owner of each feature of the code

    @property
    def cells(self) -> Frontier:
        return self.frontiers[Cells.name]

    @property
    def elites(self) -> list[Elite]:
        """All that have the best route to some feature, the first found first."""
        return [self._elites[number] for number in np.unique(self._owners).tolist() if number]

    def __len__(self) -> int:
        """Counts its elites, with those that have been beaten since it was made."""
        return len(self._elites) - 1

    def routes(self) -> list[Route]:
        return [each.route for each in self._elites[1:]]

    def rows_of(self, elites: Sequence[Elite]) -> Rows:
        fields = self._context.fields
        rows = np.array([fields.widened(each.row) for each in elites])
        return rows.reshape(len(elites), len(fields.names))

    def add(self, leg: Leg, routes: Sequence[Route]) -> float:
        """Takes a run with the route to each state from its start on. Returns the news in it.

        News is growth: a feature counts the less the more of its sort there are.
        """
        trace, start, context = leg.trace, leg.start, self._context
        rows = context.fields.widened(trace.table[start : max(leg.end, start)])
        code = context.code.rarest(trace.outcome.begun, len(trace.table))[start:][: len(rows)]
        keys = self._keys(Steps(rows, code))
        if leg.is_aside:  # only what is new on any seed gets in
            shared = (keys + self._salts * (keys > 0))[:, ~self._is_local].tolist()
            places = [at for at, own in enumerate(shared) if not self._numbers.keys() >= {*own}]
        features = self._numbered(keys[places] if leg.is_aside else keys)
        places = places if leg.is_aside else list(range(len(rows)))
        doomed_from, counts = leg.first_row_near_death(DOOMED_STEPS) - start, self._counts.copy()
        legal, opening = trace.outcome.legal, len(trace.outcome.played) - trace.reached
        bars, saved = self._bars(features), sorted({0, *trace.snapshots})
        is_a_return = leg.elite and self.holds(leg.elite) and leg.elite.origin == leg.origin
        for at, own, bar in zip(places, features, bars.tolist(), strict=True):
            if routes[at].cost < bar and not (at == 0 and is_a_return):
                offered = legal[opening + start + at] if legal else context.action_space.names
                elite = Elite(routes[at], leg.origin, rows[at].copy(), offered, int(code[at].sum()))
                elite.starts = elite.deaths = int(at >= doomed_from)
                if context.action_space.takes_offers:  # whose runs are long, and often not saved
                    elite.unsaved = start + at - saved[bisect(saved, start + at) - 1]
                self._offer(elite, keys[at], own, is_aside=leg.is_aside)
        np.add.at(self._visits, features, 1)
        if not leg.is_aside:
            self._note_tries(leg, keys)
        return float(self._worths @ np.log((1 + self._counts) / (1 + counts)))

    def inherit(self, old: "Archive", elites: Sequence[Elite]) -> None:
        """Takes over some of another archive's elites, with the visits and tries of their cells."""
        rows = self.rows_of(elites)
        code = self._context.code.rarest((), len(elites))
        code += np.array([each.code for each in elites], np.uint64)[:, None]
        keys, cells = self._keys(Steps(rows, code)), old._features[[e.number for e in elites], 0]
        features = self._numbered(keys)
        for elite, row, own_keys, own in zip(elites, rows, keys, features, strict=True):
            elite.row = row.copy()
            self._offer(elite, own_keys, own, is_aside=False)
        sharers = np.bincount(cells)[cells] if len(cells) else cells
        np.add.at(self._visits, features, (old._visits[cells] / sharers)[:, None])
        # A move that was taken back as nothing new may be news where each state has a cell.
        if old.roles.is_exact or not self.roles.is_exact:
            for name, frontier in self.frontiers.items():
                theirs = old.frontiers.get(name)
                tried = (
                    {theirs.elites[cell]: own for cell, own in theirs.tried.items()}
                    if theirs
                    else {}
                )
                for cell, elite in frontier.elites.items():
                    frontier.tried[cell] |= tried.get(elite, set())

    def holds(self, elite: Elite) -> bool:
        return elite.number < len(self._elites) and self._elites[elite.number] is elite

    def update(self, elite: Elite) -> None:
        """Takes note of an elite's starts and deaths."""
        if not self.holds(elite):
            return
        length, footing = self._context.action_space.length, self.roles.footing
        room = 1 - elite.route.depth / (length + 1)
        # Little can be changed in mid-air.
        is_in_the_air = footing is not None and elite.row[footing] != 1
        prospect = CAUTION * np.log(elite.survival) + np.log(max(room, 1e-9)) - 2 * is_in_the_air
        prospect -= math.log1p(elite.unsaved // SAVE_EVERY)  # which each return must replay
        self._prospects[elite.number] = prospect if elite.route.depth < length else -1e9
        # Where cells hide much, an elite ages, since an enemy is elsewhere for a later arrival.
        age = 0 if self.roles.is_exact else (elite.starts - elite.deaths) * 2
        self._costs[elite.number] = np.add(elite.route.cost, (0, age)) / elite.survival

    def choose(
        self, chooser: object, among: Sequence[Elite] = (), bias: Bias | None = None
    ) -> Elite:
        """Picks an elite to return to: one of some, or any.

        Each choice weighs the feedbacks in its own random way, as in ParEGO (Knowles, 2006).
        """
        pool = np.array([each.number for each in among]) if among else self._pool(chooser)
        weights = self._rng.dirichlet([EVENNESS] * len(self._says))
        scores = self._rarities(pool) @ weights + self._prospects[pool]
        if bias:
            scores += bias([self._elites[number] for number in pool.tolist()])
        order = pool[np.argsort(-scores, kind="stable")]
        self._best[chooser] = order[:POOL]
        self._visits[self._features[order[0]]] += 1  # so that runs in flight differ
        elite: Elite = self._elites[order[0]]
        return elite

    def best_half(self) -> list[Elite]:
        elites = self.elites
        numbers = np.array([each.number for each in elites])
        scores = self._rarities(numbers).mean(axis=1) + self._prospects[numbers]
        return [elites[at] for at in sorted(np.argsort(scores, kind="stable")[len(elites) // 2 :])]

    def _keys(self, steps: Steps) -> Keys:
        return np.concatenate([each.features(steps) for each in self._feedbacks], axis=1)

    def _numbered(self, keys: Keys) -> Indexes:
        """Returns the number of each feature, and makes room for the new ones."""
        numbers, salted = self._numbers, keys + self._salts * (keys > 0)
        salted[:, 0] |= np.uint64(1) << np.uint64(63)  # the empty grid has one cell, whose key is 0
        flat = [numbers.setdefault(key, len(numbers)) for key in salted.ravel().tolist()]
        self._owners = _with_room(self._owners, len(numbers), 0)
        self._visits = _with_room(self._visits, len(numbers), 1)
        return np.array(flat, np.intp).reshape(keys.shape)

    def _bars(self, features: Indexes) -> Rows:
        """Returns for each state the cost under which it has the best route to some feature."""
        costs = np.where(features > 0, self._costs_of(features), 0)
        bars: Rows = costs.max(axis=1, initial=0)
        return bars

    def _offer(self, elite: Elite, keys: Keys, features: Indexes, *, is_aside: bool) -> None:
        """Gives an elite the features that it has the best route to, if any."""
        owners = self._owners[features]
        cost = elite.route.cost / elite.survival
        is_won = owners == 0 if is_aside else cost < self._costs_of(features)
        is_won &= features > 0
        if not (is_won & ~self._is_local if is_aside else is_won).any():
            return
        elite.number = number = len(self._elites)
        self._elites.append(elite)
        self._features, self._costs, self._prospects = (
            _with_room(each, number, 0) for each in (self._features, self._costs, self._prospects)
        )
        self._features[number], self._owners[features[is_won]] = features, number
        self._counts += is_won & (owners == 0)
        self.update(elite)
        self.by_code |= {features[column]: elite for column in self._of_code if is_won[column]}
        for column, frontier in self._grids.items():
            if is_won[column]:
                frontier.reach(int(keys[column]), elite)

    def _costs_of(self, features: Indexes) -> Rows:
        """Returns what the best route to each feature costs."""
        return self._costs[self._owners[features], self._is_local.astype(np.intp)]

    def _note_tries(self, leg: Leg, keys: Keys) -> None:
        trace = leg.trace
        first = len(trace.outcome.played) - trace.reached + leg.start
        tries = [*zip(range(len(keys)), trace.played.moves[leg.start :], strict=False)]
        tries += [(at - first, moves[0]) for at, moves in trace.outcome.branches if moves]
        for column, frontier in self._grids.items():
            cells = keys[:, column].tolist()
            frontier.note((cells[at], move) for at, move in tries if 0 <= at < len(cells))

    def _pool(self, chooser: object) -> Indexes:
        count = len(self._elites)
        pool = np.arange(max(count - POOL, 1), count)
        if count > POOL:
            drawn = self._owners[self._rng.integers(len(self._numbers), size=POOL)]
            others = self._rng.integers(1, count, size=POOL)
            pool = np.unique(
                np.concatenate([pool, drawn[drawn > 0], others, self._best.get(chooser, pool)])
            )
        is_owner = (self._owners[self._features[pool]] == pool[:, None]).any(axis=1)
        owners: Indexes = pool[is_owner]
        return owners

    def _rarities(self, elites: Indexes) -> Rows:
        """Returns the logarithm of how rare each elite is by each feedback.

        One rare feature is enough. An elite with none counts as half as rare as is usual.
        """
        shares = 1 / self._visits[self._features[elites]]
        sums = np.add.reduceat(shares, self._firsts, axis=1)[:, self._says]
        usual = sums.sum(axis=0) / np.maximum((sums > 0).sum(axis=0), 1)
        rarities: Rows = np.log(np.where(sums > 0, sums, usual / 2 + 1e-30))
        return rarities


def _with_room(table: NDArray[Any], index: int, fill: float) -> NDArray[Any]:
    """Returns a table that has this row, which is a longer copy if need be."""
    if index < len(table):
        return table
    longer: NDArray[Any] = np.full((2 * index, *table.shape[1:]), fill, table.dtype)
    longer[: len(table)] = table
    return longer
