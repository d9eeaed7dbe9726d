"""The default hunt: Go-Explore (Ecoffet et al., "First return, then explore", 2021).

One phase explores for routes to the goal, and the other makes them reliable. Here both run at once,
and a run returns to a cell by replaying its route.
"""

from uncheese.hunt.archive import Cell, Elite, GameModel
from uncheese.hunt.context import HuntContext
from uncheese.hunt.emitters import (
    ArchiveEmitter,
    CycleEmitter,
    Emitter,
    Proposal,
    RandomEmitter,
    SeedEmitter,
)
from uncheese.hunt.robustify import Robustifier
from uncheese.hunt.settings import SETTINGS
from uncheese.search.task import Task
from uncheese.triage.candidates import Trial


class GoExplore:
    """Shares the runs between exploring and robustifying."""

    shrinks = True

    def __init__(self, context: HuntContext) -> None:
        self._context = context
        self._model = model = GameModel(context)
        self._robustifier = Robustifier(context, model)
        self._seed_emitter = SeedEmitter(context, model)
        self._emitters: list[Emitter] = [
            self._seed_emitter,
            CycleEmitter(context, model),
            RandomEmitter(context, model),
            ArchiveEmitter(context, model),
        ]

    def next_task(self) -> Task[None]:
        if self._context.rng.random() < self._robustifier.budget_share():
            return self._robustifier.next_task()
        proposals = (emitter.propose() for emitter in self._emitters)
        return self._explore(next(filter(None, proposals)))

    def start_from(self, trials: list[Trial]) -> None:
        self._seed_emitter.starts.append(trials[0].plan)
        for trial in trials[:4]:
            self._learn(trial, None, None)

    def _explore(self, proposal: Proposal) -> Task[None]:
        context, archive, (plan, cell) = self._context, self._model.archive, proposal
        elite = cell.elite if cell else None
        # A bug may need both a rare seed and a long way, so some runs keep the seed.
        keeps_seed = elite and context.seeks_bug and context.rng.random() < SETTINGS.kept_seed_odds
        (trial,) = yield from context.play([plan], [elite.seed] if elite and keeps_seed else ())
        has_followed = elite and plan.moves[: len(elite.plan.moves)] == elite.plan.moves
        if not has_followed or archive is not self._model.archive:
            cell = elite = None
        self._learn(trial, cell, elite)

    def _learn(self, trial: Trial, cell: Cell | None, elite: Elite | None) -> None:
        self._model.learn(trial, cell, elite)
        if trial.success:
            self._robustifier.adopt(trial)
