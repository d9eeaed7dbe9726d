"""Where each move has led from each state. Only games whose states recur get anything from it."""

import heapq
import math
import random
from collections.abc import Sequence

from uncheese.runs import Move

MOST_STATES = 100_000
MOST_SEARCHED = 3000
UNTESTED_MOVE = 0.96  # the chance that a move seen once does the same again
COST_OF_A_MOVE = 0.02


class Transitions:
    def __init__(self) -> None:
        self._counts: dict[int, dict[Move, dict[int, int]]] = {}

    def learn(self, states: Sequence[int], moves: Sequence[Move]) -> None:
        if len(self._counts) > MOST_STATES:
            self._counts.clear()
        for state, move, after in zip(states, moves, states[1:], strict=False):
            counts = self._counts.setdefault(state, {}).setdefault(move, {})
            counts[after] = counts.get(after, 0) + 1

    def chance(self, state: int, move: Move, after: int) -> float:
        return _chance(self._counts.get(state, {}).get(move, {}), after)

    def surest_way(self, start: int, end: int, rng: random.Random) -> tuple[Move, ...] | None:
        """Dijkstra's search, with a little noise, so that asking again can give another way."""
        frontier: list[tuple[float, int, int]] = [(0.0, 0, start)]
        ways: list[tuple[Move, ...]] = [()]
        settled: set[int] = set()
        while frontier and len(settled) < MOST_SEARCHED:
            cost, way, state = heapq.heappop(frontier)
            if state == end:
                return ways[way]
            if state in settled:
                continue
            settled.add(state)
            for move, counts in self._counts.get(state, {}).items():
                after = max(counts, key=counts.__getitem__)
                if after not in settled:
                    risk = COST_OF_A_MOVE - math.log(_chance(counts, after))
                    heapq.heappush(
                        frontier, (cost + risk * rng.uniform(0.5, 1.5), len(ways), after)
                    )
                    ways.append((*ways[way], move))
        return None


def _chance(counts: dict[int, int], after: int) -> float:
    return (counts.get(after, 0) + UNTESTED_MOVE) / (sum(counts.values()) + 1)
