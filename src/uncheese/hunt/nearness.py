"""Scores runs by how near they came to the goal, so that plans of any kind can be compared."""

import math
from typing import NamedTuple

import numpy as np

from uncheese.cells import HINT
from uncheese.explore.context import HuntContext, Trace
from uncheese.explore.fields import Rows
from uncheese.explore.states import States

BEST_MISS = 0.7  # the nearest miss's score, so that even one win in three outweighs coming near


class Result(NamedTuple):
    """What came of one run."""

    success: bool
    distance: float  # the least on its way
    moves: int = 0


class Nearness:
    """Goes by the hint, or else by the numbers that the goal compares.

    With neither, the run that takes its fields through the most of their ranges is the nearest.
    """

    def __init__(self, context: HuntContext) -> None:
        self._context = context
        goal = context.scenario.state_expressions().get("goal.when")
        self._goal = goal and goal.text
        self._columns: dict[str, int] = {}
        self._best, self._worst = math.inf, -math.inf

    def distances(self, trace: Trace) -> Rows | None:
        """Returns how far each of a run's states is from the goal, if anything says so."""
        if self._context.scenario.goal.has_hint:
            return np.array(trace.hints, np.float64) if trace.hints else None
        steps = np.cumsum([0, *(move.hold for move in trace.played.moves)], dtype=np.float64)
        return self._gaps(trace.table, trace.table[0], steps) if trace.table.size else None

    def distances_in(self, rows: Rows, start: Rows) -> Rows | None:
        """Returns the same for states of any runs, as far as their numbers tell."""
        if hints := self._context.fields.columns_of([HINT]):
            return rows[:, hints[0]]
        return self._gaps(rows, start, np.zeros(len(rows)))

    def _gaps(self, table: Rows, start: Rows, steps: Rows) -> Rows | None:
        names = self._context.fields.names
        if len(names) > len(self._columns):
            self._columns = {name: column for column, name in enumerate(names)}
        before = np.vstack([table[:1], table[:-1]])
        states = States(self._columns, table, before, start, steps, steps * math.nan)
        return states.gaps(self._goal) if self._goal else None

    def gains(self, trace: Trace, unknown: float = 0) -> Rows:
        """Returns how much nearer each move came, or `unknown` if nothing measures that."""
        distances = self.distances(trace)
        if distances is None:
            return np.full(trace.reached, unknown, np.float64)
        return -np.nan_to_num(np.diff(distances))

    def result(self, trace: Trace) -> Result:
        """Measures a run from the reset."""
        if trace.outcome.faulted or trace.outcome.invalid or not trace.table.size:
            return Result(trace.success, math.inf)
        distances = self.distances(trace)
        if distances is not None:
            distance = float(np.fmin.reduce(distances[min(trace.reached, 1) :], initial=math.inf))
        elif not self._context.scenario.goal.has_hint:
            distance = -self._coverage(trace)
        else:
            distance = math.inf
        if math.isfinite(distance):
            self._best, self._worst = min(self._best, distance), max(self._worst, distance)
        return Result(trace.success, distance, trace.reached)

    def score(self, result: Result) -> float:
        """Returns 1 or a little more for a success, and for a miss the more, the nearer it came.

        A quick success leaves luck less time to undo it, and that shows long before a rate does.
        """
        if result.success:
            spare = max(1 - result.moves / self._context.action_space.length, 0)
            return 1 + (1 - BEST_MISS) * spare
        if not self._best <= result.distance < self._worst:
            return 0.0
        return BEST_MISS * (self._worst - result.distance) / (self._worst - self._best)

    def _coverage(self, trace: Trace) -> float:
        fields = self._context.fields
        spans, widths = np.ptp(fields.widened(trace.table), axis=0), fields.high - fields.low
        shares = (spans[widths > 0] / widths[widths > 0]).tolist()
        return math.fsum([*shares, trace.reached / self._context.horizon]) / (len(shares) + 1)
