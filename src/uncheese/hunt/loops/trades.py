"""Works out a gainful loop from what each move spends and yields, though no run has played it.

It is a search for arbitrage: an integer program asks for the fewest moves that together lose
nothing and gain something.
"""

import random

import numpy as np

from uncheese.cells import HINT, TEXT
from uncheese.hunt.context import Trace
from uncheese.hunt.fields import FieldTable, Rows
from uncheese.hunt.grids import FittedGrid
from uncheese.hunt.settings import SETTINGS
from uncheese.runs import Move


class Trades:
    """The mean change that each move makes to the state, when it makes any."""

    def __init__(self, fields: FieldTable) -> None:
        self._fields = fields
        self._columns: tuple[int, ...] = ()
        self._sums: dict[Move, Rows] = {}  # the changes, and last their count
        self._start: Rows | None = None

    def __len__(self) -> int:
        return len(self._sums)

    def learn(self, trace: Trace, fitted: FittedGrid, *, is_from_reset: bool) -> None:
        table = self._fields.widened(trace.table)
        self._start = table[0] if is_from_reset else self._start
        self._columns = tuple(c for c in fitted.columns if not fitted.fields[c].endswith(TEXT))
        if table.shape[1] > SETTINGS.most_traded_fields:
            return
        changes = np.hstack([np.diff(table, axis=0), np.ones((trace.reached, 1), np.float64)])
        for place in np.flatnonzero(changes[:, self._columns].any(axis=1)).tolist():
            sums = self._sums.get(move := trace.plan.moves[place])
            if sums is not None and len(sums) == changes.shape[1]:
                sums += changes[place]
            elif sums is not None or len(self._sums) < SETTINGS.most_traded_moves:
                self._sums[move] = changes[place].copy()

    def best_round(self, most_moves: int, rng: random.Random) -> tuple[Move, ...]:
        """Returns one round of a loop, if there is any. Each call may leave out some moves."""
        from scipy.optimize import Bounds, LinearConstraint, milp  # slow to import

        width, columns = len(self._fields.names) + 1, list(self._columns)
        moves = [move for move, sums in self._sums.items() if len(sums) == width]
        moves = rng.sample(moves, len(moves) - rng.choice((0, 0, 1)) * (len(moves) > 2))
        if len(moves) < 2 or not columns or self._start is None:
            return ()
        sums = np.array([self._sums[move] for move in moves])
        changes = sums[:, columns] / sums[:, -1:]
        gains, kept = self._aims(changes)
        if not (changes[:, kept] < 0).any() or not (gains > 0).any():
            return ()
        least_gain = SETTINGS.least_trade_gain * gains.max()
        answer = milp(
            [1 + rng.random() / 4 for _ in moves],
            integrality=np.ones(len(moves), int),
            bounds=Bounds(0, most_moves),
            constraints=[
                LinearConstraint(changes[:, kept].T, -SETTINGS.trade_slack),
                LinearConstraint(gains[None], least_gain),
                LinearConstraint(np.ones((1, len(moves))), 0, most_moves),
            ],
            options={"node_limit": SETTINGS.most_trade_nodes},
        )
        if answer.x is None:
            return ()
        stock = self._fields.widened(self._start)[columns] - np.minimum(
            self._fields.low[columns], 0
        )
        order = _in_order(
            np.rint(answer.x).astype(int).tolist(), changes[:, kept], stock[kept], rng
        )
        return tuple(moves[index] for index in order)

    def _aims(self, changes: Rows) -> tuple[Rows, list[int]]:
        """Returns what each move gains, and the fields of which a round must lose nothing."""
        names = [self._fields.names[column] for column in self._columns]
        if HINT not in names:
            return (changes / (np.abs(changes).max(axis=0) + 1e-9)).sum(axis=1), [
                *range(len(names))
            ]
        hints = changes[:, names.index(HINT)]
        likeness = (
            hints @ changes / (np.linalg.norm(changes, axis=0) * np.linalg.norm(hints) + 1e-30)
        )
        return -hints, np.flatnonzero(likeness < 0.9).tolist()  # the rest fall with the hint


def _in_order(counts: list[int], changes: Rows, stock: Rows, rng: random.Random) -> list[int]:
    """Orders moves so that each has what it spends, as far as that can be done."""
    left = [index for index, count in enumerate(counts) for _ in range(count)]
    order: list[int] = []
    groups = rng.random() < 0.7  # which reads better, but needs more room in a bag
    while left:
        ready = [index for index in left if (stock + changes[index] >= -SETTINGS.trade_slack).all()]
        again = [index for index in ready if (index in order[-1:]) == groups]
        order.append((again or ready or left)[0])
        left.remove(order[-1])
        stock = stock + changes[order[-1]]
    return order
