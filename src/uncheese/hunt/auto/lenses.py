"""Ways to sort states into cells, chosen from what the state holds.

No one grid suits both three coordinates and 128 bytes of RAM. So there are several at once, each
over a few fields: one over the most telling fields together, and others over pairs and singles.
"""

import random
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from uncheese.hunt.features import Table

JOINT_FIELDS = 6
MOST_PAIRS = 8
MOST_SINGLES = 16
FINE_BINS = 48
COARSE_BINS = 8
EXACT_UP_TO = 40  # a whole-numbered field with no more values than this keeps them all


@dataclass(frozen=True)
class Lenses:
    shares: list[float]  # of the exploring, for each lens. The joint one is first.
    _columns: NDArray[np.intp]
    _widths: NDArray[np.float64]
    _mixers: NDArray[np.int64]

    @classmethod
    def exact(cls, width: int, rng: random.Random) -> "Lenses":
        """For the user's own `cells`, which are taken as they are."""
        return cls._of([(1.0, dict.fromkeys(range(width), 1e-6))], rng)

    @classmethod
    def fitted(cls, rows: Table, worth: NDArray[np.float64], rng: random.Random) -> "Lenses":
        """`worth` says for each column how much of its change is the player's doing."""
        ranked = sorted(
            np.flatnonzero(worth).tolist(), key=lambda c: -worth[c] * rng.uniform(0.5, 1)
        )
        ranked = ranked[: 2 * MOST_SINGLES]
        values = {column: np.unique(rows[:, column]) for column in ranked}

        def grid(columns: list[int], bins: int) -> dict[int, float]:
            return {column: _width(values[column], bins) for column in columns}

        singles = ranked[:MOST_SINGLES]
        pairs = [rng.sample(ranked, 2) for _ in range(min(MOST_PAIRS, max(len(ranked) - 3, 0)))]
        return cls._of(
            [
                (2.0, grid(ranked[:JOINT_FIELDS], COARSE_BINS)),
                *((1 / len(pairs), grid(pair, 2 * COARSE_BINS)) for pair in pairs),
                *((1 / len(singles), grid([column], FINE_BINS)) for column in singles),
            ],
            rng,
        )

    @classmethod
    def _of(cls, lenses: list[tuple[float, dict[int, float]]], rng: random.Random) -> "Lenses":
        axes = [(lens, *axis) for lens, (_, grid) in enumerate(lenses) for axis in grid.items()]
        mixers = np.zeros((len(axes), len(lenses)), np.int64)
        for row, (lens, _, _) in enumerate(axes):
            mixers[row, lens] = rng.getrandbits(62) | 1
        columns = np.array([column for _, column, _ in axes], np.intp)
        return cls([share for share, _ in lenses], columns, np.array([w for *_, w in axes]), mixers)

    def keys(self, table: Table) -> list[list[int]]:
        """For each row, its cell in each lens."""
        bins = np.rint((table[:, self._columns] / self._widths).clip(-1e18, 1e18)).astype(np.int64)
        keys: list[list[int]] = (bins @ self._mixers).tolist()
        return keys


def _width(values: Table, bins: int) -> float:
    """From the middle of the distinct values, so that one far-off marker value does not count."""
    is_whole = bool(np.all(values == np.rint(values)))
    if is_whole and len(values) <= max(EXACT_UP_TO * bins / FINE_BINS, 2 * bins):
        return 1.0
    cut = len(values) // 10
    width = float(values[-1 - cut] - values[cut]) / bins or 1.0
    return max(width, 1.0) if is_whole else width
