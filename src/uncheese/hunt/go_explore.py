"""The default hunt: Go-Explore (Ecoffet et al., "First return, then explore", 2021).

One phase explores for routes to the goal, and the other makes them reliable. Here both run at once,
and a run returns to a cell by replaying its route.
"""

from uncheese.hunt.archive import Cell, Elite, GameModel
from uncheese.hunt.context import HuntContext, Trace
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


class GoExplore:
    """Shares the runs between exploring and robustifying."""

    def __init__(self, context: HuntContext) -> None:
        self._context = context
        self._model = model = GameModel(context)
        self._robustifier = context.exploits and Robustifier(context, model, context.exploits)
        self._seed_emitter = SeedEmitter(context, model)
        self._emitters: list[Emitter] = [
            self._seed_emitter,
            CycleEmitter(context, model),
            RandomEmitter(context, model),
            ArchiveEmitter(context, model),
        ]

    def next_task(self) -> Task[None]:
        robustifier = self._robustifier
        if robustifier and self._context.rng.random() < robustifier.budget_share():
            return robustifier.next_task()
        proposals = (emitter.propose() for emitter in self._emitters)
        return self._explore(next(filter(None, proposals)))

    def start_from(self, traces: list[Trace]) -> None:
        self._seed_emitter.starts.append(traces[0].plan)
        for trace in traces[:4]:
            self._learn(trace, None, None)

    def _explore(self, proposal: Proposal) -> Task[None]:
        context, archive, (plan, cell) = self._context, self._model.archive, proposal
        elite = cell.elite if cell else None
        # A bug may need both a rare seed and a long way, so some runs keep the seed.
        keeps_seed = elite and context.seeks_bug and context.rng.random() < SETTINGS.kept_seed_odds
        (trace,) = yield from context.play([plan], [elite.seed] if elite and keeps_seed else ())
        has_followed = elite and plan.moves[: len(elite.plan.moves)] == elite.plan.moves
        if not has_followed or archive is not self._model.archive:
            cell = elite = None
        self._learn(trace, cell, elite)

    def _learn(self, trace: Trace, cell: Cell | None, elite: Elite | None) -> None:
        self._model.learn(trace, cell, elite)
        if trace.success and self._robustifier:
            self._robustifier.adopt(trace)
