"""The state's numeric fields as the columns of one table."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from uncheese.cells import MOST_COLUMNS
from uncheese.runs import Move, Outcome, Readings

Rows = NDArray[np.float64]
Indexes = NDArray[np.intp]
Mask = NDArray[np.bool_]

ABSENT = -1.0  # stands for a field that a state lacks, or that is not a number
LARGEST = 2.0**53  # up to which a float holds every whole number


class FieldTable:
    """Gives each field a column, and tracks its range."""

    def __init__(self, absent: float = ABSENT) -> None:
        self._absent = absent
        self.names: list[str] = []
        self._column: dict[str, int] = {}
        self._usual: tuple[str, ...] = ()
        self.low: Rows = np.empty(0, np.float64)
        self.high: Rows = np.empty(0, np.float64)
        self.defaults: Rows = np.empty(0, np.float64)  # for a run that does not list the field

    def table(self, readings: Readings) -> Rows:
        """Returns a run's readings as rows.

        Later tables may be wider, as fields come to light: see `widened`.
        """
        if not readings.names:
            return np.empty((0, len(self.names)), np.float64)
        rows = np.frombuffer(readings.numbers, np.float64).reshape(-1, len(readings.names))
        if not np.abs(rows).max() < LARGEST:
            rows = np.nan_to_num(rows, nan=self._absent).clip(-LARGEST, LARGEST)
        if readings.names == self._usual:
            return rows
        self._add_columns(readings, rows[0])
        table = np.tile(self.defaults, (len(rows), 1))
        known = [index for index, name in enumerate(readings.names) if name in self._column]
        table[:, [self._column[readings.names[index]] for index in known]] = rows[:, known]
        return table

    def columns_of(self, names: Iterable[str]) -> list[int]:
        """Returns the columns of those of some fields that have come to light."""
        return [self._column[name] for name in names if name in self._column]

    def widened(self, table: Rows) -> Rows:
        """Pads earlier rows with the columns that have come to light since."""
        missing = len(self.names) - table.shape[-1]
        if not missing:
            return table
        padding = np.broadcast_to(self.defaults[-missing:], (*table.shape[:-1], missing))
        return np.concatenate([table, padding], axis=-1)

    def learn(self, table: Rows) -> None:
        np.minimum(self.low, table.min(axis=0), out=self.low)
        np.maximum(self.high, table.max(axis=0), out=self.high)

    def _add_columns(self, readings: Readings, first_row: Rows) -> None:
        for name, value in zip(readings.names, first_row, strict=True):
            if name not in self._column and len(self.names) < MOST_COLUMNS:
                self._column[name] = len(self.names)
                self.names.append(name)
                self.low, self.high = np.append(self.low, value), np.append(self.high, value)
                default = value if readings.is_partial else np.float64(self._absent)
                self.defaults = np.append(self.defaults, default)
        self._usual = tuple(self.names)


def rows_before(outcome: Outcome, first_move: int = 0) -> tuple[list[int], list[int], list[Move]]:
    """Lists a run's moves, with the row before each and the row after it.

    The rows are those of its readings from one move on, and then those of its branches.
    """
    count = len(outcome.played) - first_move
    before, after, moves = [*range(count)], [*range(1, count + 1)], [*outcome.played[first_move:]]
    for branch in outcome.branches if outcome.branch_readings else ():
        rows = range(len(after) + 1, len(after) + 1 + len(branch.moves))
        before += [max(branch.after - first_move, 0), *rows][:-1]
        after += rows
        moves += branch.moves
    return before, after, moves
