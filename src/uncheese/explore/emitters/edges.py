"""The emitter that does what a tester does at a wall: pushes against it, and presses everything."""

from uncheese.explore.archive import POOL, Archive
from uncheese.explore.bins import Binner
from uncheese.explore.context import HuntContext
from uncheese.explore.emitters.base import Emitter, Proposal
from uncheese.explore.legs import Elite
from uncheese.explore.roles import Roles
from uncheese.explore.variation import few

Spot = tuple[float, ...]

PUSHING_MOVES = 14  # enough to get up to speed, and to try a few things at the wall
SHARE_WITH_BOUNDS = 4  # which say that escapes are what the user is after


class Edges(Emitter):
    """Goes round the places of a scan that have a neighbour which no run has reached."""

    name = "edges"
    is_judged_by_news = False  # a wall that holds shows nothing new

    def __init__(self, context: HuntContext) -> None:
        super().__init__(context)
        self._waiting: list[Elite] = []
        self._roles: Roles | None = None
        self._has_position = False

    def share(self, archive: Archive) -> float:
        scenario = self._context.scenario
        if self._roles is not archive.roles:  # a player may turn up late, behind a title
            self._roles, self._has_position = archive.roles, bool(self._context.position.axes)
        share = SHARE_WITH_BOUNDS if scenario.scan.bounds else 1
        return share * (scenario.is_scan and self._has_position)

    def propose(self, archive: Archive) -> Proposal | None:
        self._waiting = self._waiting or self._at_edges(archive)
        if not self._waiting:
            return None
        context, elite, space = self._context, self._waiting.pop(), self._context.action_space
        # The shortest way to an edge mostly ends by heading into it.
        push = elite.route.move or context.random_move()
        others = [context.random_move() for _ in range(few(context))]
        weights = [1 + len(others) / 2] + [1] * len(others)
        moves = self._rng.choices([push, *others], weights, k=PUSHING_MOVES)
        script = [space.with_shortest_hold(m) if m.action in space.styles else m for m in moves]
        return self.wandering(elite, tuple(script))

    def _at_edges(self, archive: Archive) -> list[Elite]:
        """Returns a state at each of some edges."""
        elites, spots = list(archive.cells.elites.values()), dict[Spot, list[Elite]]()
        places = Binner(archive.roles.place)(archive.rows_of(elites)).tolist()
        for place, elite in zip(places, elites, strict=True):
            spots.setdefault(tuple(place), []).append(elite)
        edges = [own for spot, own in spots.items() if not spots.keys() >= _around(spot)]
        self._rng.shuffle(edges)
        return [self._rng.choice(own) for own in edges[: POOL + len(elites) // POOL]]


def _around(spot: Spot) -> set[Spot]:
    return {
        (*spot[:axis], at + by, *spot[axis + 1 :]) for axis, at in enumerate(spot) for by in (-1, 1)
    }
