"""Sorts rows of a state's numbers into bins, many rows at once."""

import zlib

import numpy as np
from numpy.typing import NDArray

from uncheese.explore.fields import Rows

Bins = tuple[tuple[int, float], ...]
"""Columns, each with the width of its bins. A width of 0 keeps all values apart."""

Keys = NDArray[np.uint64]

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio, as in Fibonacci hashing
_HALF = np.uint64(32)


class Binner:
    """Gives rows the numbers of their bins."""

    def __init__(self, bins: Bins) -> None:
        self._columns = np.array([column for column, _ in bins], np.intp)
        self._binned = np.flatnonzero([width for _, width in bins])
        self._widths = np.array([width for _, width in bins if width])

    def __call__(self, rows: Rows) -> Rows:
        values = rows.take(self._columns, axis=1)
        if len(self._binned):
            values[:, self._binned] = (values[:, self._binned] + self._widths / 2) // self._widths
        return values

    def keys(self, rows: Rows) -> Keys:
        """Returns each row's cell, just as a player's `Grid` works it out."""
        return np.fromiter(map(zlib.crc32, self(rows)), np.uint64, len(rows))


def keys_of(rows: Rows, bins: Bins) -> Keys:
    """Returns a hash of the bins that each row is in, which is unlike those of other columns."""
    salts = np.array([column for column, _ in bins], np.uint64)
    keys: Keys = mixed(hashed(Binner(bins)(rows)) + salts).sum(axis=1, dtype=np.uint64)
    return keys


def hashed(values: Rows) -> Keys:
    return mixed((values + 0.0).view(np.uint64))  # the sum makes -0 into 0


def mixed(keys: Keys) -> Keys:
    """Scrambles keys. After only one round, sums of small numbers' keys would often be equal."""
    for _ in range(2):
        keys = (keys ^ keys >> _HALF) * _MIXER
    return keys ^ keys >> _HALF


def columns_in(bins: Bins) -> list[int]:
    return [column for column, _ in bins]
