"""Keeps the shortest known way to each of the game's functions, for a later study to start from."""

from collections.abc import Sequence

from uncheese.explore.context import HuntContext
from uncheese.explore.legs import Leg
from uncheese.explore.routes import Origin, Route
from uncheese.results import Way


class Ways:
    """Holds routes by the names of the functions that their last moves begin."""

    def __init__(self, context: HuntContext) -> None:
        self._context = context
        self._shortest: dict[str, tuple[Route, Origin]] = {}  # by block
        self._stored: list[Way] | None = None

    def routes(self) -> list[Route]:
        return [route for route, _ in self._shortest.values()]

    def add(self, leg: Leg, routes: Sequence[Route]) -> None:
        """Takes a run with the route to each state from its start on."""
        begun, shortest, seen = leg.trace.outcome.begun, self._shortest, set[str]()
        first = len(begun) - leg.trace.reached + leg.start
        for blocks, route in zip(begun[max(first, 0) :], routes[1:], strict=False):
            if not blocks <= seen:
                for block in sorted(blocks - seen):
                    if block not in shortest or route.depth < shortest[block][0].depth:
                        shortest[block], self._stored = (route, leg.origin), None
                seen |= blocks

    def stored(self) -> list[Way]:
        """Returns as few ways as hold all the routes, the longest first."""
        if self._stored is None:
            self._stored = self._joined()
        return self._stored

    def _joined(self) -> list[Way]:
        code = self._context.code.code
        longest_first = sorted(self._shortest.items(), key=lambda each: -each[1][0].depth)
        by_function = {
            code.places[b].name: e for b, e in longest_first if code and b in code.places
        }
        ways: list[Way] = []
        holders: dict[tuple[Route, int], Way] = {}
        for name, (route, origin) in sorted(by_function.items(), key=lambda e: -e[1][0].depth):
            if (route, origin.seed) not in holders:
                way = Way(seed=origin.seed, parameters=origin.values, actions=route.moves())
                holders |= {(each, origin.seed): way for each in route.backwards()}
                ways.append(way)
            holders[route, origin.seed].functions[name] = route.depth
        return ways
