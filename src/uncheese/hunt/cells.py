"""Go-Explore's cell representation, fitted to what the state holds.

No one grid suits both three coordinates and 128 bytes of RAM. So there are several at once, each
over a few fields: one over the most telling fields together, and others over pairs and singles.
"""

import random
import zlib
from typing import Self

import numpy as np
from numpy.typing import NDArray

from uncheese.hunt.fields import Rows
from uncheese.hunt.settings import SETTINGS

BinWidths = dict[int, float]  # a bin's width for each column


class CellGrids:
    """Several grids over the state's fields, each of which puts a state in one cell."""

    def __init__(
        self, grids: list[tuple[float, BinWidths]], columns: list[int], rng: random.Random
    ) -> None:
        self.shares = [share for share, _ in grids]  # of the exploring. The joint grid is first.
        self.columns = columns  # those that the player has a say in
        axes = [(grid, *axis) for grid, (_, widths) in enumerate(grids) for axis in widths.items()]
        self._axes = np.array([column for _, column, _ in axes], np.intp)
        self._widths = np.array([width for _, _, width in axes])
        self._mixers = np.zeros((len(axes), len(grids)), np.int64)
        for row, (grid, _, _) in enumerate(axes):
            self._mixers[row, grid] = rng.getrandbits(62) | 1

    @classmethod
    def exact(cls, width: int, rng: random.Random) -> Self:
        """Makes one grid that keeps every value apart, for the user's own `cells`."""
        return cls([(1.0, dict.fromkeys(range(width), 1e-6))], list(range(width)), rng)

    @classmethod
    def fitted(cls, rows: Rows, worth: NDArray[np.float64], rng: random.Random) -> Self:
        """Chooses grids that suit these rows.

        `worth` says for each column how much of its change is the player's doing.
        """
        columns = np.flatnonzero(worth > SETTINGS.least_worth * worth.max(initial=0)).tolist()
        ranked = sorted(columns, key=lambda column: -worth[column] * rng.uniform(0.5, 1))
        ranked = ranked[: 2 * SETTINGS.most_singles]
        values = {column: np.unique(rows[:, column]) for column in ranked}

        def grid(columns: list[int], bins: int) -> BinWidths:
            return {column: _width(values[column], bins) for column in columns}

        singles = ranked[: SETTINGS.most_singles]
        pairs = [
            rng.sample(ranked, 2) for _ in range(min(SETTINGS.most_pairs, max(len(ranked) - 3, 0)))
        ]
        grids = [
            (2.0, grid(ranked[: SETTINGS.joint_fields], SETTINGS.coarse_bins)),
            *((1 / len(pairs), grid(pair, 2 * SETTINGS.coarse_bins)) for pair in pairs),
            *((1 / len(singles), grid([column], SETTINGS.fine_bins)) for column in singles),
        ]
        return cls(grids, columns, rng)

    def keys(self, table: Rows) -> list[list[int]]:
        """Returns, for each row, its cell in each grid."""
        bins = np.rint((table[:, self._axes] / self._widths).clip(-1e18, 1e18)).astype(np.int64)
        keys: list[list[int]] = (bins @ self._mixers).tolist()
        return keys

    def identities(self, table: Rows) -> list[int]:
        """Returns a hash of each row that leaves out noise and clocks."""
        return [zlib.crc32(row.tobytes()) for row in table[:, self.columns]]


def _width(values: Rows, bins: int) -> float:
    """Returns a bin's width.

    It is taken from the middle of the distinct values, so that one far-off marker value does not
    count.
    """
    is_whole = bool(np.all(values == np.rint(values)))
    if is_whole and len(values) <= max(SETTINGS.exact_up_to * bins / SETTINGS.fine_bins, 2 * bins):
        return 1.0
    cut = len(values) // 10
    width = float(values[-1 - cut] - values[cut]) / bins or 1.0
    return max(width, 1.0) if is_whole else width
