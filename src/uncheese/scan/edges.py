"""The emitter that does what a tester does at a wall: pushes against it, and presses everything."""

from uncheese.cells import binned
from uncheese.hunt.archive import Archive, Elite
from uncheese.hunt.context import HuntContext
from uncheese.hunt.emitters import Emitter, Proposal
from uncheese.hunt.grids import FittedGrid
from uncheese.hunt.model import GameModel
from uncheese.scan.settings import SETTINGS

Spot = tuple[float, ...]


class EdgeEmitter(Emitter):
    """Goes round the places that have a neighbour which no run has reached."""

    def __init__(self, context: HuntContext, model: GameModel) -> None:
        super().__init__(context, model)
        self._waiting: list[Elite] = []
        self._fitted: FittedGrid | None = None
        self._has_position = False

    def prior(self, archive: Archive) -> float:
        if self._fitted is not archive.fitted:  # a player may turn up late, behind a title
            self._fitted, self._has_position = archive.fitted, bool(self._context.position.axes)
        share = SETTINGS.edge_share[archive.fitted.is_exact] * self._has_position
        return share * (1 if self._context.scenario.scan.bounds else SETTINGS.edge_without_bounds)

    def propose(self, archive: Archive) -> Proposal | None:
        self._waiting = self._waiting or self._at_edges(archive)
        if not self._waiting:
            return None
        elite, rng, space = self._waiting.pop(), self._rng, self._context.action_space
        # The shortest way to an edge mostly ends by heading into it.
        pushes = list(filter(None, [elite.route.move])) or [self._context.random_move()]
        others = [self._context.random_move() for _ in range(rng.choice(SETTINGS.edge_actions))]
        moves = rng.choices(
            pushes + others, [1 + len(others) / 2] + [1] * len(others), k=SETTINGS.edge_moves
        )
        script = [space.with_shortest_hold(m) if m.action in space.styles else m for m in moves]
        room = max(space.length - elite.route.depth, 0)
        return Proposal(elite, tuple(script[:room]), self._wandering())

    def _at_edges(self, archive: Archive) -> list[Elite]:
        """Returns a state at each of some edges."""
        place, widened = archive.fitted.grid.place, self._context.fields.widened
        spots: dict[Spot, list[Elite]] = {}
        for cell in archive.cells.values():
            spots.setdefault(tuple(binned(widened(cell.elite.row).tolist(), place)), []).append(
                cell.elite
            )
        edges = [
            own for spot, own in spots.items() if not all(near in spots for near in _around(spot))
        ]
        self._rng.shuffle(edges)
        most = SETTINGS.edges_a_round + len(archive.cells) // 50
        return [self._rng.choice(own) for own in edges[:most]]


def _around(spot: Spot) -> list[Spot]:
    return [
        (*spot[:axis], at + by, *spot[axis + 1 :]) for axis, at in enumerate(spot) for by in (-1, 1)
    ]
