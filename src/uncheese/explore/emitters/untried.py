"""The emitters that search systematically: each action once from each cell."""

from collections import deque
from functools import partial
from itertools import islice

from uncheese.explore.archive import POOL, Archive
from uncheese.explore.context import HuntContext
from uncheese.explore.emitters.base import Emitter, Proposal
from uncheese.explore.feedbacks.cells import QuestionCells
from uncheese.explore.frontier import Frontier
from uncheese.explore.legs import Leg
from uncheese.players.prober import Prober

SYSTEMATIC_SHARE = 64  # it never plays a move twice, so it goes first until it runs dry
SHORT_SEARCH = 1000  # steps, which are each action from some hundred cells


class Untried(Emitter):
    """Tries what is untried in the cell with the rarest features."""

    name = "untried"

    def __init__(self, context: HuntContext) -> None:
        super().__init__(context)
        self._asked: deque[int] = deque()  # the cells of its runs in flight

    def share(self, archive: Archive) -> float:
        return SYSTEMATIC_SHARE if archive.roles.is_exact else 0.5

    def propose(self, archive: Archive) -> Proposal | None:
        frontier = self._frontier_in(archive)
        while frontier and (cell := self._choose(archive, frontier)) is not None:
            if frontier.untried(cell):
                # With no snapshots it walks on, and so may land in any of the latest.
                others = () if self._context.config.info.snapshots else reversed(frontier.open)
                cells = [cell, *islice(others, POOL)]
                untried = {each: frontier.untried(each) for each in cells}
                frontier.known.put(cell, frontier.elites[cell].route.depth)
                self._asked.append(cell)
                player = partial(Prober, untried=untried)
                return Proposal(frontier.elites[cell], player=player, frontier=frontier)
        return None

    def see(self, leg: Leg, *, is_own: bool) -> None:
        if is_own:
            self._asked.popleft()

    def _frontier_in(self, archive: Archive) -> Frontier | None:
        return archive.cells

    def _choose(self, archive: Archive, frontier: Frontier) -> int | None:
        cells = list(frontier.open)
        if len(cells) > 2 * POOL:
            cells = cells[-POOL:] + self._rng.sample(cells[:-POOL], POOL)
        by_elite = {frontier.elites[cell]: cell for cell in cells if cell not in self._asked}
        return by_elite[archive.choose(self, list(by_elite))] if by_elite else None


class ShortestFirst(Untried):
    """Searches breadth first, if it can over only the fields that matter to the question."""

    name = "shortest-first"
    is_judged_by_news = False  # it passes over all else that is new

    def share(self, archive: Archive) -> float:
        """Goes first, until its cost shows that the grid is too large to search through."""
        steps = self._context.ledger[self.name].steps
        return SYSTEMATIC_SHARE / (1 + (steps / SHORT_SEARCH) ** 2)

    def _frontier_in(self, archive: Archive) -> Frontier | None:
        whole = archive.cells if archive.roles.is_exact else None
        return archive.frontiers.get(QuestionCells.name, whole)

    def _choose(self, archive: Archive, frontier: Frontier) -> int | None:
        cells = (cell for cell in frontier.open if cell not in self._asked)
        return min(cells, key=lambda cell: frontier.elites[cell].route.depth, default=None)
