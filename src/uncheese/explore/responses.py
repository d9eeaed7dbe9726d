"""Counts how each field responds to each action."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from uncheese.explore.fields import Rows

ENOUGH_USES = 20  # of an action, before anything is said of it
MOST_ACTIONS = 1000  # since offers have no end
NOISE_RATE = 0.3  # changes a move; a field with fewer makes too few cells to matter
NOISE_GAP = 0.12  # between one action's rate and that of all, beyond chance, for it to have a say


class Responses:
    """Has for each action how often each field rose after it, and how often it fell."""

    def __init__(self) -> None:
        self.uses: Counter[str] = Counter()
        self._counts: dict[str, NDArray[np.intp]] = {}
        self._width = 0

    def add(self, actions: Sequence[str], changes: Rows) -> None:
        if more := changes.shape[1] - self._width:
            self._width += more
            self._counts = {
                n: np.pad(each, ((0, 0), (0, more))) for n, each in self._counts.items()
            }
        places: dict[str, list[int]] = {}
        for place, name in enumerate(actions):
            places.setdefault(name, []).append(place)
        for name, own in places.items():
            if name in self.uses or len(self.uses) < MOST_ACTIONS:
                self.uses[name] += len(own)
                counts = np.array([(changes[own] > 0).sum(axis=0), (changes[own] < 0).sum(axis=0)])
                self._counts[name] = self._counts.get(name, 0) + counts

    def noise(self) -> NDArray[np.bool_]:
        """Says which fields change often, and in the same ways after every action."""
        usual = sum(self._counts.values(), np.zeros((2, self._width))) / max(self.uses.total(), 1)
        is_noise: NDArray[np.bool_] = usual.sum(axis=0) > NOISE_RATE
        for name, uses in self.uses.items():
            gaps = np.abs(self._counts[name] / uses - usual)
            is_noise &= (gaps < NOISE_GAP + 1 / uses**0.5).all(axis=0)
        return is_noise

    def clocks(self) -> NDArray[np.bool_]:
        """Says which fields have changed after each action, and so go on whatever is played."""
        tried = [name for name, uses in self.uses.items() if uses >= ENOUGH_USES]
        is_clock = np.full(self._width, len(tried) > 1)
        for name in tried:
            is_clock &= self._counts[name].any(axis=0)
        return is_clock

    def idle_actions(self, ignored: Sequence[int]) -> list[str]:
        """Returns the well-tried actions after which only noise and these columns changed."""
        is_telling = ~self.noise()
        is_telling[[column for column in ignored if column < self._width]] = False
        tried = (name for name, uses in self.uses.items() if uses >= ENOUGH_USES)
        return sorted(name for name in tried if not self._counts[name][:, is_telling].any())
