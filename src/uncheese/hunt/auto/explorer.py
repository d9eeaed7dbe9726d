"""Returns to a rarely seen or a near state, and plays on from there."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from uncheese.hunt.auto.archive import Archive, Cell, Route
from uncheese.hunt.auto.lenses import Lenses
from uncheese.hunt.auto.mutations import looped, nudged, rollout
from uncheese.hunt.candidate import Trial
from uncheese.hunt.features import Table
from uncheese.hunt.lab import Lab
from uncheese.hunt.repertoire import Plan
from uncheese.search.protocol import Task

FIRST_FIT = 12  # runs; the lenses are fitted again each time that has tripled
KEPT_TRIALS = 200
BY_HINT = 0.35
FROM_SCRATCH = 0.1
NUDGES = 0.3
LOOPS = 0.15


class Explorer:
    def __init__(self, lab: Lab, on_success: Callable[[Trial], None]) -> None:
        self._lab, self._on_success = lab, on_success
        self._archive: Archive | None = None
        self._recent: deque[Trial] = deque(maxlen=KEPT_TRIALS)
        self._replays: deque[tuple[Table, Table]] = deque(maxlen=KEPT_TRIALS)
        self._starts: list[Plan] = []
        self._runs, self._next_fit = 0, FIRST_FIT

    def start_from(self, trials: list[Trial]) -> None:
        self._starts.append(trials[0].plan)
        for trial in trials[:4]:
            self._learn(trial, None, None)

    def next_task(self) -> Task[None]:
        lab, rng = self._lab, self._lab.rng
        if self._starts and rng.random() < 1 / (2 + self._runs / 1000):
            return self._play(self._near(rng.choice(self._starts)))
        if not self._archive or rng.random() < FROM_SCRATCH:
            return self._play(self._extended(Plan(lab.repertoire.random_values(rng), ()), None))
        by_hint = lab.scenario.goal.near is not None and rng.random() < BY_HINT
        cell = self._archive.choose(rng, len(lab.repertoire.names), by_hint=by_hint)
        plan = cell.route.plan
        if lab.repertoire.dials(plan) and rng.random() < NUDGES:
            return self._play(self._extended(nudged(lab, plan, len(plan.moves)), None))
        return self._play(self._extended(plan, cell), cell)

    def _near(self, start: Plan) -> Plan:
        """Leaves the user's inputs somewhere, and may take them up again after a detour."""
        lab, rng = self._lab, self._lab.rng
        leave = len(start.moves) - int(len(start.moves) * rng.random() ** 2)
        plan = start.with_moves(start.moves[:leave])
        if lab.repertoire.dials(plan) and rng.random() < NUDGES:
            plan = nudged(lab, plan, leave)
        if rng.random() < 0.3:
            return self._extended(plan, None)
        leave, rejoin = max(leave - 1, 0), max(leave - 1, 0) + rng.randrange(3)
        detour = rollout(lab, rng.randrange(3), None)
        moves = plan.moves[:leave] + detour + start.moves[rejoin:]
        return plan.with_moves(moves[: max(lab.repertoire.length, len(start.moves))])

    def _extended(self, plan: Plan, cell: Cell | None) -> Plan:
        lab, rng = self._lab, self._lab.rng
        room = lab.repertoire.length - len(plan.moves)
        if room <= 0:
            plan = plan.with_moves(plan.moves[: rng.randrange(len(plan.moves) or 1)])
            room, cell = lab.repertoire.length - len(plan.moves), None
        untried = [name for name in lab.repertoire.names if cell and name not in cell.exits]
        first = lab.repertoire.move(rng.choice(untried), rng) if untried and room else None
        if plan.moves and rng.random() < LOOPS:
            more = rollout(lab, min(rng.randrange(3), room), first)
            return looped(lab, plan.with_moves(plan.moves, more), len(plan.moves) + len(more))
        count = room if not plan.moves else min(room, rng.randint(2, 6 + len(plan.moves)))
        return plan.with_moves(plan.moves, rollout(lab, count, first))

    def _play(self, plan: Plan, cell: Cell | None = None) -> Task[None]:
        lab, archive = self._lab, self._archive
        route = cell.route if cell else None
        # A bug may need both a rare seed and a long way, so some runs keep the seed.
        keeps_seed = route and lab.seeks_bug and lab.rng.random() < 0.3
        (trial,) = yield from lab.play([plan], [route.seed] if route and keeps_seed else ())
        if route is None or archive is not self._archive or not _begins_with(plan, route.plan):
            cell = route = None
        self._learn(trial, cell, route)

    def _learn(self, trial: Trial, cell: Cell | None, route: Route | None) -> None:
        if trial.outcome.invalid or trial.outcome.faulted:
            return
        if trial.success:
            self._on_success(trial)
        if route and trial.reached >= len(route.plan.moves):
            self._replays.append((route.row, trial.table[len(route.plan.moves)]))
        self._recent.append(trial)
        self._runs += 1
        if self._archive is not None:
            self._archive.learn(trial, cell, route)
        if self._runs >= self._next_fit:
            self._next_fit *= 3
            self._fit()

    def _fit(self) -> None:
        lab, old = self._lab, self._archive
        widened = lab.features.widened
        kept = [widened(cell.route.row) for cell in old.cells()] if old else []
        rows = np.vstack([*kept, *(widened(trial.table) for trial in self._recent)])
        if lab.scenario.hunt.cells:
            lenses = Lenses.exact(rows.shape[1], lab.rng)
        else:
            lenses = Lenses.fitted(rows, self._worth(rows), lab.rng)
        self._archive = Archive(lenses, trusts_all=lab.seeks_bug)
        if old:
            self._archive.inherit(old, rows[: len(kept)])
        for trial in self._recent if not old else ():
            self._archive.learn(replace(trial, table=widened(trial.table)), None, None)

    def _worth(self, rows: Table) -> NDArray[np.float64]:
        """The share of each field's variance that is not chance, judged by replays of one plan."""
        features = self._lab.features
        variance = rows.var(axis=0, dtype=np.float64)
        gaps = [features.widened(then) - features.widened(now) for then, now in self._replays]
        noise = np.mean(np.square(gaps, dtype=np.float64), axis=0) / 2 if gaps else 0.0
        share = np.clip(1 - noise / np.maximum(variance, 1e-30), 0.05, 1)
        worth: NDArray[np.float64] = share * (features.span > 0) * (variance > 0)
        return worth


def _begins_with(plan: Plan, start: Plan) -> bool:
    return plan.moves[: len(start.moves)] == start.moves
