"""Ways to sort states into cells, chosen from what the state holds.

No one grid suits both three coordinates and 128 bytes of RAM. So there are several at once, each
over a few fields: one over the most telling fields together, and others over pairs and singles.
"""

import random
import zlib
from typing import Self

import numpy as np
from numpy.typing import NDArray

from uncheese.hunt.features import Table

MOSTLY_NOISE = 0.25
JOINT_FIELDS = 6
MOST_PAIRS = 8
MOST_SINGLES = 16
FINE_BINS = 48
COARSE_BINS = 8
EXACT_UP_TO = 40  # a whole-numbered field with no more values than this keeps them all


Grid = dict[int, float]  # a bin's width for each column


class Lenses:
    def __init__(
        self, grids: list[tuple[float, Grid]], columns: list[int], rng: random.Random
    ) -> None:
        self.shares = [share for share, _ in grids]  # of the exploring. The joint lens is first.
        self.columns = columns  # those that the player has a say in
        axes = [(lens, *axis) for lens, (_, grid) in enumerate(grids) for axis in grid.items()]
        self._axes = np.array([column for _, column, _ in axes], np.intp)
        self._widths = np.array([width for _, _, width in axes])
        self._mixers = np.zeros((len(axes), len(grids)), np.int64)
        for row, (lens, _, _) in enumerate(axes):
            self._mixers[row, lens] = rng.getrandbits(62) | 1

    @classmethod
    def exact(cls, width: int, rng: random.Random) -> Self:
        """For the user's own `cells`, which are taken as they are."""
        return cls([(1.0, dict.fromkeys(range(width), 1e-6))], list(range(width)), rng)

    @classmethod
    def fitted(cls, rows: Table, worth: NDArray[np.float64], rng: random.Random) -> Self:
        """`worth` says for each column how much of its change is the player's doing."""
        columns = np.flatnonzero(worth > MOSTLY_NOISE * worth.max(initial=0)).tolist()
        ranked = sorted(columns, key=lambda column: -worth[column] * rng.uniform(0.5, 1))
        ranked = ranked[: 2 * MOST_SINGLES]
        values = {column: np.unique(rows[:, column]) for column in ranked}

        def grid(columns: list[int], bins: int) -> Grid:
            return {column: _width(values[column], bins) for column in columns}

        singles = ranked[:MOST_SINGLES]
        pairs = [rng.sample(ranked, 2) for _ in range(min(MOST_PAIRS, max(len(ranked) - 3, 0)))]
        grids = [
            (2.0, grid(ranked[:JOINT_FIELDS], COARSE_BINS)),
            *((1 / len(pairs), grid(pair, 2 * COARSE_BINS)) for pair in pairs),
            *((1 / len(singles), grid([column], FINE_BINS)) for column in singles),
        ]
        return cls(grids, columns, rng)

    def keys(self, table: Table) -> list[list[int]]:
        """For each row, its cell in each lens."""
        bins = np.rint((table[:, self._axes] / self._widths).clip(-1e18, 1e18)).astype(np.int64)
        keys: list[list[int]] = (bins @ self._mixers).tolist()
        return keys

    def identities(self, table: Table) -> list[int]:
        return [zlib.crc32(row.tobytes()) for row in table[:, self.columns]]


def _width(values: Table, bins: int) -> float:
    """From the middle of the distinct values, so that one far-off marker value does not count."""
    is_whole = bool(np.all(values == np.rint(values)))
    if is_whole and len(values) <= max(EXACT_UP_TO * bins / FINE_BINS, 2 * bins):
        return 1.0
    cut = len(values) // 10
    width = float(values[-1 - cut] - values[cut]) / bins or 1.0
    return max(width, 1.0) if is_whole else width
