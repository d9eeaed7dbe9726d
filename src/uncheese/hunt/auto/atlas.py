"""What all the runs so far have shown of the game: the ways to its states, and what moves do."""

from collections import deque
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from uncheese.hunt.auto.archive import Archive, Cell, Route
from uncheese.hunt.auto.cycles import Cycles
from uncheese.hunt.auto.effects import Effects
from uncheese.hunt.auto.lenses import Lenses
from uncheese.hunt.candidate import Trial
from uncheese.hunt.features import Table
from uncheese.hunt.lab import Lab

FIRST_FIT = 12  # runs
KEPT_TRIALS = 200


class Atlas:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self.archive: Archive | None = None
        self.effects = Effects()
        self.cycles = Cycles()
        self._recent: deque[Trial] = deque(maxlen=KEPT_TRIALS)
        self._replays: deque[tuple[Table, Table]] = deque(maxlen=KEPT_TRIALS)
        self._runs = self._fitted_at = self._fitted_fields = 0

    def learn(self, trial: Trial, cell: Cell | None = None, route: Route | None = None) -> None:
        if trial.outcome.invalid or trial.outcome.faulted:
            return
        trial = replace(trial, table=self._lab.features.widened(trial.table))
        if route and route.plan.moves and trial.reached >= len(route.plan.moves):
            self._replays.append((route.row, trial.table[len(route.plan.moves)]))
        self._recent.append(trial)
        self._runs += 1
        if self.archive is not None:
            self.archive.learn(trial, cell, route)
            self.effects.learn(trial, self.archive.lenses.columns, self._lab.rng)
            self.cycles.learn(trial, self.archive.lenses.columns, self._lab.rng)
        if self._is_due():
            self._fit()

    def _is_due(self) -> bool:
        """Each time the runs have tripled, and sooner when a field changes for the first time."""
        if self._runs >= max(3 * self._fitted_at, FIRST_FIT):
            return True
        is_rested = self._runs >= max(1.1 * self._fitted_at, FIRST_FIT)
        return is_rested and bool(np.count_nonzero(self._lab.features.span) > self._fitted_fields)

    def _fit(self) -> None:
        lab, old = self._lab, self.archive
        self._fitted_at, self._fitted_fields = self._runs, int(np.count_nonzero(lab.features.span))
        widened = lab.features.widened
        recent = [replace(trial, table=widened(trial.table)) for trial in self._recent]
        kept = [widened(cell.route.row) for cell in old.cells()] if old else []
        rows = np.vstack([*kept, *(trial.table for trial in recent)])
        if lab.scenario.hunt.cells:
            lenses = Lenses.exact(rows.shape[1], lab.rng)
        else:
            lenses = Lenses.fitted(rows, self._worth(rows), lab.rng)
        self.archive = Archive(lenses, trusts_all=lab.seeks_bug)
        if old:
            self.archive.inherit(old, rows[: len(kept)])
        # What the old lenses could not tell apart is only in the recent runs.
        for trial in recent if not old or old.lenses.columns != lenses.columns else ():
            self.archive.learn(trial, None, None)

    def _worth(self, rows: Table) -> NDArray[np.float64]:
        """The share of each field's variance that is not chance, judged by replays of one plan."""
        features = self._lab.features
        variance = rows.var(axis=0, dtype=np.float64)
        gaps = [features.widened(then) - features.widened(now) for then, now in self._replays]
        noise = np.mean(np.square(gaps, dtype=np.float64), axis=0) / 2 if gaps else 0.0
        share = np.clip(1 - noise / np.maximum(variance, 1e-30), 0.05, 1)
        worth: NDArray[np.float64] = share * (features.span > 0) * (variance > 0)
        return worth
