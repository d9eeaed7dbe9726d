"""Keeps track of the actions that are yet to be tried from each cell of a grid."""

from collections.abc import Iterable

from uncheese.cells import Grid, KnownCells
from uncheese.explore.bins import Bins, columns_in
from uncheese.explore.context import HuntContext
from uncheese.explore.legs import Elite
from uncheese.offers import RELAUNCH, lineage_of
from uncheese.runs import Move

KNOWN_CELLS = 4000  # that a player is told of, in 32 kB
MUCH_SHORTER = 3 / 4  # a way to a cell, after which all is worth trying again from there


class Frontier:
    """A cell is open while its elite has a kind of action on offer that has not been tried."""

    def __init__(self, context: HuntContext, bins: Bins) -> None:
        self._context = context
        fields, columns = context.fields, columns_in(bins)
        self.grid = Grid(
            tuple(fields.names[column] for column in columns),
            tuple(fields.defaults[columns].tolist()),
            tuple((place, width) for place, (_, width) in enumerate(bins) if width),
        )
        self.known = KnownCells(KNOWN_CELLS)
        self.elites: dict[int, Elite] = {}  # by cell, the first found first
        self.tried: dict[int, set[str]] = {}
        self.open: dict[int, None] = {}  # and some that have closed since the last look

    def reach(self, cell: int, elite: Elite) -> None:
        """Takes a cell's new elite."""
        old, depth = self.elites.get(cell), elite.route.depth
        if old is None or depth < MUCH_SHORTER * old.route.depth:
            self.tried[cell] = set()
        self.elites[cell], self.open[cell] = elite, None
        self.known.put(cell, depth)

    def note(self, tries: Iterable[tuple[int, Move]]) -> None:
        """Takes moves, each with the cell that it was played in."""
        for cell, move in tries:
            if cell in self.open:
                self.tried[cell].add(self._kind_of(move.action or ""))

    def untried(self, cell: int) -> tuple[str, ...]:
        """Returns one action of each kind that is left to try, and closes a cell that has none."""
        context, elite, tried = self._context, self.elites[cell], self.tried[cell]
        space, kinds = context.action_space, dict[str, str]()
        for name in elite.legal if elite.route.depth < space.length else ():
            is_allowed = name in context.actions or space.takes_offers
            is_dear = name in context.offers.closers or context.triage.hangs.always_hangs(name)
            if is_allowed and name != RELAUNCH and not is_dear:
                kinds.setdefault(self._kind_of(name), name)
        names = tuple(name for kind, name in kinds.items() if kind not in tried)
        if not names:
            self.open.pop(cell, None)
        return names

    @property
    def is_exhausted(self) -> bool:
        """Whether every action has been tried in every cell."""
        while self.open:
            if self.untried(next(reversed(self.open))):
                return False
        return True

    def _kind_of(self, action: str) -> str:
        return action if action in self._context.actions else lineage_of(action)[2]
