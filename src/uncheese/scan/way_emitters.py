"""The emitters that only a search for a way out has."""

from collections.abc import Sequence
from functools import partial
from itertools import islice

import numpy as np

from uncheese.explore.archive import Archive
from uncheese.explore.bins import keys_of
from uncheese.explore.context import HuntContext, Trace
from uncheese.explore.emitters.base import LEAST_PATIENCE, Emitter, Proposal
from uncheese.explore.fields import Rows
from uncheese.explore.roles import FEW, Roles
from uncheese.players.wanderer import Wanderer


class Guided(Emitter):
    """Goes on as a run that finished did, from a new cell at a place that it passed."""

    name = "guided"
    is_judged_by_news = False

    def __init__(self, context: HuntContext, roles: Roles, guides: Sequence[Trace]) -> None:
        super().__init__(context)
        self._roles, self._cells = roles, 0
        self._guides: dict[int, list[tuple[Trace, int]]] = {}  # with a row, by its place
        for guide in guides:
            for row, place in enumerate(self._places(guide.table[:-1])):
                self._guides.setdefault(place, []).append((guide, row))

    def share(self, archive: Archive) -> float:
        return FEW * bool(self._guides)

    def propose(self, archive: Archive) -> Proposal | None:
        widened = self._context.fields.widened
        elites = [*islice(archive.cells.elites.values(), self._cells, None)]
        self._cells += len(elites)
        for elite in reversed(elites):
            if passes := self._guides.get(self._places(elite.row[None])[0]):
                here = widened(elite.row)
                guide, row = min(
                    reversed(passes),
                    key=lambda at: np.count_nonzero(widened(at[0].table[at[1]]) != here),
                )
                return Proposal(elite, guide.played.moves[row:])
        return None

    def _places(self, rows: Rows) -> list[int]:
        places: list[int] = keys_of(self._context.fields.widened(rows), self._roles.place).tolist()
        return places


class FirstHolds(Emitter):
    """Holds actions from the start, since a fall is mostly saved by one button, if at all."""

    name = "holds"
    is_judged_by_news = False

    def __init__(self, context: HuntContext, roles: Roles) -> None:
        super().__init__(context)
        names = [] if roles.is_exact else context.action_space.names
        self._names = self._rng.sample(names, min(len(names), FEW + 2))

    def share(self, archive: Archive) -> float:
        return FEW**2

    def propose(self, archive: Archive) -> Proposal | None:
        if not self._names:
            return None
        move = self._context.action_space.move(self._names.pop(), self._rng)
        start = next(iter(archive.cells.elites.values()))
        return Proposal(start, (), partial(Wanderer, repeats=1, first=move), LEAST_PATIENCE)
