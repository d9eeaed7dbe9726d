"""Points that cover the space more evenly than chance would."""

import numpy as np
from scipy.stats import qmc

from uncheese.map.arrays import Floats
from uncheese.map.space import Space

BLOCK = 1024  # Sobol points are balanced only in powers of two


class EvenPoints:
    def __init__(self, space: Space, rng: np.random.Generator) -> None:
        self._space = space
        self._sobol = qmc.Sobol(space.parameters, rng=rng)
        self._unused = space.reference[:0]

    def take(self, count: int) -> Floats:
        while len(self._unused) < count:
            table = self._space.from_unit(self._sobol.random(BLOCK))
            self._unused = np.vstack([self._unused, table[self._space.allowed(table)]])
        taken, self._unused = self._unused[:count], self._unused[count:]
        return taken
