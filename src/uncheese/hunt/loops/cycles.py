"""Finds loops in runs: stretches that come back to where they began, and moves that recur."""

import random
from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np

from uncheese.hunt.context import Trace
from uncheese.hunt.fields import Rows
from uncheese.hunt.loops.loop import Loop, one_round
from uncheese.hunt.settings import SETTINGS
from uncheese.runs import Move
from uncheese.search.plans import Plan


class Cycles:
    """Stretches of play that came back to where they began, but for a gain."""

    def __init__(self) -> None:
        self._seen: set[tuple[Move, ...]] = set()
        self._waiting: list[tuple[float, Loop]] = []  # the most promising last

    def learn(
        self,
        trace: Trace,
        columns: list[int],
        distances: Rows | None,
        before: Callable[[], tuple[Move, ...]],
        rng: random.Random,
    ) -> None:
        """Notes a run's best cycles. `before` gives the moves that led to its first state.

        A gain is a shorter distance from the goal. With no distances, any one change will do.
        """
        if not 0 < len(columns) <= SETTINGS.most_cycle_fields or trace.reached < 2:
            return
        rows, moves = trace.table[:, columns], trace.plan.moves
        starts = np.arange(len(rows))[:, None]
        ends = np.minimum(starts + np.arange(2, SETTINGS.longest_cycle + 1), len(rows) - 1)
        changes = np.cumsum(np.vstack([rows[:1] * 0, rows[1:] != rows[:-1]]), axis=0)
        has_moved, differs = changes[ends] > changes[starts], rows[ends] != rows[starts]
        changed, returned = differs.sum(axis=2), (has_moved & ~differs).sum(axis=2)
        is_gain = changed == 1 if distances is None else distances[ends] < distances[starts]
        promise = (
            (0.5 + returned) / np.maximum(changed, 1) ** 2 / np.maximum(ends - starts, 1) ** 0.5
        )
        promise *= is_gain & (changed <= SETTINGS.most_cycle_changes)
        has_effect = (rows[1:] != rows[:-1]).any(axis=1).tolist()
        for best in np.argsort(-promise, axis=None, kind="stable")[
            : SETTINGS.cycles_a_run
        ].tolist():
            start, size = divmod(best, promise.shape[1])
            places = range(start, int(ends[start, size]))
            body = one_round(tuple(moves[place] for place in places if has_effect[place]))
            is_full = len(self._seen) >= SETTINGS.most_remembered_cycles
            if promise[start, size] and body and body not in self._seen and not is_full:
                self._seen.add(body)
                for lead_in in dict.fromkeys([before() + moves[:start], ()]):  # it may need none
                    loop = Loop(trace.plan.with_moves(lead_in), body)
                    self._waiting.append(
                        (float(promise[start, size]) * (1 + rng.random() / 4), loop)
                    )
                self._waiting.sort(key=lambda each: each[0])
                del self._waiting[: -SETTINGS.most_waiting_cycles]

    def pop(self) -> Loop | None:
        """Returns the most promising one that has not been tried."""
        return self._waiting.pop()[1] if self._waiting else None


def repeats_in(plan: Plan) -> Iterator[Loop]:
    """Yields loops of what recurs in a plan, of all of it, and of its end."""
    moves = plan.moves
    stretches = Counter(
        moves[start : start + size]
        for size in range(2, SETTINGS.longest_cycle + 1)
        for start in range(len(moves) - size + 1)
    )
    recurring = [body for body, count in stretches.items() if count > 1 and one_round(body) == body]
    recurring.sort(key=lambda body: -len(body) * (stretches[body] - 1))
    for body in recurring[: SETTINGS.repeats_a_miss]:
        first = next(
            start for start in range(len(moves)) if moves[start : start + len(body)] == body
        )
        yield Loop(plan.with_moves(moves[:first]), body)
    ends = range(max(len(moves) - SETTINGS.longest_cycle, 1), len(moves) - 1)
    for start in (0, *ends[:: 1 + len(ends) // SETTINGS.repeats_a_miss]):
        yield Loop(plan.with_moves(moves[:start]), one_round(moves[start:]))
