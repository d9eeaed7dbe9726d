"""Fresh runs, drawn evenly inside rules and regions, and shared where those overlap.

The rules cut the space into cells: points that lie in the same rules. Each cell has a pile of
runs, every one at an even point of the cell. A stream draws even points of its own shape, and for
each takes the first run that it has not yet read from that point's pile. So each stream is an
independent, even sample of its shape, though one run may serve several.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice

import numpy as np

from uncheese.map.arrays import Floats
from uncheese.map.boxes import Box, draw_inside
from uncheese.map.space import Space
from uncheese.runs import Recording

Cell = bytes  # for each rule, whether it holds the point
POINTS_AT_A_TIME = 64


@dataclass(frozen=True)
class FreshRun:
    score: float  # NaN if it was invalid or faulted
    faulted: bool = False
    recording: Recording | None = None


class Piles:
    def __init__(self, space: Space, rules: Sequence[Box]) -> None:
        self.space = space
        self.runs: defaultdict[Cell, list[FreshRun]] = defaultdict(list)
        self.asked: Counter[Cell] = Counter()  # with the runs that have no outcome yet
        self._rules = rules

    def cells(self, table: Floats) -> list[Cell]:
        inside = np.column_stack([rule.contains(table) for rule in self._rules])
        return [row.tobytes() for row in inside]

    def recorded(self, boxes: Sequence[Box]) -> list[FreshRun]:
        rules = [self._rules.index(box) for box in boxes]
        piles = [pile for cell, pile in self.runs.items() if any(cell[rule] for rule in rules)]
        return [run for pile in piles for run in pile if run.recording]


class Stream:
    def __init__(self, piles: Piles, boxes: Sequence[Box], seed: int) -> None:
        self.runs: list[FreshRun] = []
        self._piles, self._boxes = piles, boxes
        self._rng = np.random.default_rng(seed)
        self._points: list[tuple[Cell, Floats]] = []
        self._read: Counter[Cell] = Counter()
        self._is_empty = False

    @property
    def scores(self) -> Floats:
        return np.array([run.score for run in self.runs if not math.isnan(run.score)])

    def read(self) -> None:
        """Takes runs in turn, up to the first that its pile does not hold yet."""
        for cell, _ in self._ahead():
            pile = self._piles.runs[cell]
            if self._read[cell] == len(pile):
                return
            self.runs.append(pile[self._read[cell]])
            self._read[cell] += 1

    def ask(self, more: int, most: int) -> list[tuple[Cell, Floats]]:
        """The points to run, `most` at most, so that it can read `more` further runs."""
        needed, wanted = self._read.copy(), list[tuple[Cell, Floats]]()
        for cell, point in islice(self._ahead(), max(more, 0)):
            needed[cell] += 1
            if needed[cell] > self._piles.asked[cell]:
                if len(wanted) >= most:
                    break
                self._piles.asked[cell] += 1
                wanted.append((cell, point))
        return wanted

    def _ahead(self) -> Iterator[tuple[Cell, Floats]]:
        for position in count(len(self.runs)):
            if position == len(self._points) and not self._is_empty:
                table = draw_inside(self._piles.space, self._boxes, POINTS_AT_A_TIME, self._rng)
                self._points += zip(self._piles.cells(table), table, strict=True)
                self._is_empty = not len(table)
            if self._is_empty:
                return
            yield self._points[position]
