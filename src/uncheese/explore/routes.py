"""Routes from the reset as a tree of parent links, and the snapshots along them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from uncheese.runs import Move, Values

SAVE_EVERY = 16  # moves of a replay, which is the most that a later return plays again
MOST_BYTES, LEAST_BYTES = 2**26, 2**12  # of all snapshots, and what each counts for with its route


class Origin(NamedTuple):
    """All that decides where a route's moves lead."""

    values: Values
    seed: int


class Snapshot(NamedTuple):
    """The game as it stood at the end of a route."""

    origin: Origin
    data: bytes


@dataclass(eq=False, slots=True, repr=False)
class Route:
    """Some moves from the reset. Routes share their beginnings, so a long one costs little."""

    parent: "Route | None" = None
    move: Move | None = None
    depth: int = 0
    cost: int = 0  # its moves, and more for each change of move
    snapshot: Snapshot | None = None
    is_false: bool = False  # a replay did not lead where snapshots had, here and from here on

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles in a fifth of the memory that the default takes."""
        return Route, (self.parent, self.move, self.depth, self.cost, self.snapshot, self.is_false)

    def then(self, move: Move) -> "Route":
        cost = self.cost + 1 + (move is not self.move)
        return Route(self, move, self.depth + 1, cost)

    def backwards(self) -> Iterator["Route"]:
        """Yields itself, and each shorter route that it goes on from."""
        route: Route | None = self
        while route:
            yield route
            route = route.parent

    def moves(self, after: int = 0) -> tuple[Move, ...]:
        """Returns its moves, less the first few."""
        moves, route = [], self
        while route.depth > after:
            assert route.move and route.parent
            moves.append(route.move)
            route = route.parent
        return tuple(reversed(moves))


def parents_first(routes: Iterable[Route]) -> list[Route]:
    """Returns the routes and all that they go on from, in an order that needs no recursion."""
    found: dict[Route, None] = {}
    for route in routes:
        new = []
        for each in route.backwards():
            if each in found:
                break
            new.append(each)
        found |= dict.fromkeys(reversed(new))
    return list(found)


class HoldsRoutes:
    """A base that lists an object's routes first, since pickle would recurse down a long one."""

    def held_routes(self) -> Iterable[Route]:
        raise NotImplementedError

    def __getstate__(self) -> dict[str, Any]:
        return {"_routes": parents_first(self.held_routes())} | vars(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        del state["_routes"]
        vars(self).update(state)


class SnapshotCache:
    """Keeps snapshots within a cap on memory, and drops those that were used longest ago.

    A few along every route outlive the rest, so a miss replays only a short stretch.
    """

    def __init__(self) -> None:
        self._spaced: dict[Route, None] = {}
        self._others: dict[Route, None] = {}
        self._largest = LEAST_BYTES

    def routes(self) -> list[Route]:
        return [*self._spaced, *self._others]

    def put(self, route: Route, snapshot: Snapshot) -> None:
        earlier = route.parent and self._nearest(route.parent, snapshot.origin, SAVE_EVERY)
        is_spaced = not earlier or len({r.depth // SAVE_EVERY for r in (route, earlier)}) > 1
        if route.snapshot is None:
            (self._spaced if is_spaced else self._others)[route] = None
        route.snapshot = snapshot
        # Rounded up, since the size of a pickle may differ a little from one process to another.
        self._largest = max(self._largest, 2 ** len(snapshot.data).bit_length())
        while (len(self._spaced) + len(self._others)) * self._largest > MOST_BYTES:
            crowded = max(self._others, self._spaced, key=len)
            oldest = next(iter(crowded))
            del crowded[oldest]
            oldest.snapshot = None

    def nearest(self, route: Route, origin: Origin) -> Route | None:
        """Returns the longest beginning of a route that has a snapshot from this origin."""
        found = self._nearest(route, origin, route.depth)
        for kept in (self._spaced, self._others):
            if found and found in kept:
                kept[found] = kept.pop(found)
        return found

    def _nearest(self, route: Route, origin: Origin, most_back: int) -> Route | None:
        for each in route.backwards():
            if each.depth < route.depth - most_back:
                break
            if each.snapshot and each.snapshot.origin == origin:
                return each
        return None
