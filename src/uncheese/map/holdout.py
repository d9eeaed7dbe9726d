"""Fresh runs, drawn evenly inside rules and regions, and shared where those overlap.

The rules cut the space into strata: points that lie in the same rules. Each stratum has a list of
runs, every one at an even point of it. A stream draws even points of its own rules, and for each
takes the first run that it has not yet read from that point's stratum. So each stream is an
independent, even sample of its rules, though one run may serve several.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice

import numpy as np

from uncheese.map.boxes import Box, draw_inside
from uncheese.map.space import Space
from uncheese.runs import Recording
from uncheese.stats.arrays import Floats

Stratum = bytes  # for each rule, whether it holds the point
POINTS_AT_A_TIME = 64  # drawing one costs about as much as drawing this many


@dataclass(frozen=True)
class FreshRun:
    """A run that the search never saw."""

    score: float  # NaN if it was invalid or faulted
    faulted: bool = False
    recording: Recording | None = None


class Holdout:
    """The fresh runs so far, by stratum."""

    def __init__(self, space: Space, rules: Sequence[Box]) -> None:
        self.space = space
        self.runs: defaultdict[Stratum, list[FreshRun]] = defaultdict(list)
        self.asked: Counter[Stratum] = Counter()  # with the runs that have no outcome yet
        self._rules = rules

    def strata(self, table: Floats) -> list[Stratum]:
        inside = np.column_stack([rule.contains(table) for rule in self._rules])
        return [row.tobytes() for row in inside]

    def recorded(self, boxes: Sequence[Box]) -> list[FreshRun]:
        rules = [self._rules.index(box) for box in boxes]
        holdout = [
            runs_there
            for stratum, runs_there in self.runs.items()
            if any(stratum[rule] for rule in rules)
        ]
        return [run for runs_there in holdout for run in runs_there if run.recording]


class Stream:
    """An even sample of one set of rules, read from the holdout."""

    def __init__(self, holdout: Holdout, boxes: Sequence[Box], seed: int) -> None:
        self.runs: list[FreshRun] = []
        self._holdout, self._boxes = holdout, boxes
        self._rng = np.random.default_rng(seed)
        self._points: list[tuple[Stratum, Floats]] = []
        self._read: Counter[Stratum] = Counter()
        self._is_empty = False

    @property
    def scores(self) -> Floats:
        return np.array([run.score for run in self.runs if not math.isnan(run.score)])

    def read(self) -> None:
        """Takes runs in turn, up to the first that its stratum does not hold yet."""
        for stratum, _ in self._ahead():
            runs_there = self._holdout.runs[stratum]
            if self._read[stratum] == len(runs_there):
                return
            self.runs.append(runs_there[self._read[stratum]])
            self._read[stratum] += 1

    def ask(self, more: int, most: int) -> list[tuple[Stratum, Floats]]:
        """Returns the points to run, `most` at most, so that it can read `more` further runs."""
        needed, wanted = self._read.copy(), list[tuple[Stratum, Floats]]()
        for stratum, point in islice(self._ahead(), max(more, 0)):
            needed[stratum] += 1
            if needed[stratum] > self._holdout.asked[stratum]:
                if len(wanted) >= most:
                    break
                self._holdout.asked[stratum] += 1
                wanted.append((stratum, point))
        return wanted

    def _ahead(self) -> Iterator[tuple[Stratum, Floats]]:
        for position in count(len(self.runs)):
            if position == len(self._points) and not self._is_empty:
                table = draw_inside(self._holdout.space, self._boxes, POINTS_AT_A_TIME, self._rng)
                self._points += zip(self._holdout.strata(table), table, strict=True)
                self._is_empty = not len(table)
            if self._is_empty:
                return
            yield self._points[position]
