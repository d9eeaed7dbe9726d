"""A loop, and what it is seen to gain."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from uncheese.cells import GIVEN, HINT, TEXT
from uncheese.explore.context import Trace
from uncheese.explore.fields import Rows
from uncheese.explore.roles import Roles
from uncheese.results import Gain
from uncheese.runs import Move
from uncheese.search.plans import Plan

STEADY_SHARE = 0.8  # of the rounds, in which a field must change the same way; luck may spoil some
FEW_ROUNDS = 3  # that tell a loop from a one-off gain
SHOWN_CHANGES = 4


class Loop(NamedTuple):
    """Some moves that are played again and again, after a start."""

    start: Plan
    body: tuple[Move, ...]

    def plan(self, length: int) -> Plan:
        moves = self.start.moves + self.body * (length // len(self.body) + 1)
        return self.start.with_moves(moves[:length])

    def parts(self, rows: Rows) -> list["Loop"]:
        """Returns the two loops on either side of each state that a round passes twice.

        `rows` are the states of one round. The shortest come first.
        """
        start, body = self
        states = [row.tobytes() for row in rows[: len(body) + 1]]
        parts = []
        for first, last in combinations(range(len(states)), 2):
            if states[first] == states[last] and last - first < len(body):
                parts.append(Loop(start.with_moves(start.moves, body[:first]), body[first:last]))
                parts.append(Loop(start, body[:first] + body[last:]))
        return sorted({each.body: each for each in parts}.values(), key=lambda each: len(each.body))


def one_round(moves: tuple[Move, ...]) -> tuple[Move, ...]:
    """Returns the shortest moves that give these when they are repeated."""
    sizes = range(1, len(moves) + 1)
    return next(
        (moves[:size] for size in sizes if moves[:size] * (len(moves) // size) == moves), ()
    )


def measured_gain(loop: Loop, traces: Sequence[Trace], roles: Roles) -> Gain | None:
    """Returns what a loop gains, if it does so up to the end of each of these runs.

    A gain is a lower hint, for which no stock has run out. With no hint, something must be spent
    and won back within each round, and nothing be lost: so walking on is no gain.
    """
    columns = [c for c in roles.steered if not roles.fields[c].endswith(TEXT)]
    columns = [c for c in columns if not roles.fields[c].startswith(GIVEN)]
    size, first = len(loop.body), len(loop.start.moves)
    rounds = min((trace.reached - first) // size for trace in traces)
    is_whole = all(
        trace.reached == len(trace.plan.moves) and not trace.outcome.skipped for trace in traces
    )
    if (
        rounds < FEW_ROUNDS
        or not (is_whole and columns)
        or min(t.table.shape[1] for t in traces) < len(roles.fields)
    ):
        return None
    rows = np.array([trace.table[first : first + rounds * size + 1, columns] for trace in traces])
    changes = np.diff(rows[:, ::size], axis=1)
    later = changes[:, rounds // 2 :].reshape(-1, len(columns))
    rises, falls = ((sign * later > 0).mean(axis=0) >= STEADY_SHARE for sign in (1, -1))
    # What every move adds to is the time, even if some moves take longer than others.
    rises &= ~(np.diff(rows, axis=1) > 0).all(axis=(0, 1)) | np.isin(columns, roles.read)
    names = [roles.fields[column] for column in columns]
    if HINT in names:
        has_run_out = (rows[:, -1] == 0) & (rows[:, 0] > 0) & ~np.isin(columns, roles.read)
        is_gain = falls[names.index(HINT)] and not has_run_out.any()
    else:
        is_spent = (np.diff(rows, axis=1) < 0).any()
        is_gain = rises.any() and is_spent and (later.sum(axis=0) >= 0).all()
    means = zip(names, changes.mean(axis=(0, 1)).tolist(), rises | falls, strict=True)
    steady = {name: float(f"{mean:.3g}") for name, mean, is_steady in means if is_steady}
    shown = {name: mean for name, mean in steady.items() if name != HINT} or steady
    if not is_gain:
        return None
    return Gain(
        lead_in=list(loop.start.moves),
        loop=list(loop.body),
        changes=dict(list(shown.items())[:SHOWN_CHANGES]),
        rounds=rounds,
        runs=len(traces),
    )
