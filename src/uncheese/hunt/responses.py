"""Counts how each field responds to each action."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from uncheese.hunt.fields import Rows
from uncheese.hunt.settings import SETTINGS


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
            if name in self.uses or len(self.uses) < SETTINGS.most_counted_actions:
                self.uses[name] += len(own)
                counts = np.array([(changes[own] > 0).sum(axis=0), (changes[own] < 0).sum(axis=0)])
                self._counts[name] = self._counts.get(name, 0) + counts

    def noise(self) -> NDArray[np.bool_]:
        """Says which fields change often, and in the same ways after every action."""
        usual = sum(self._counts.values(), np.zeros((2, self._width))) / max(self.uses.total(), 1)
        is_noise: NDArray[np.bool_] = usual.sum(axis=0) > SETTINGS.noise_rate
        for name, uses in self.uses.items():
            gaps = np.abs(self._counts[name] / uses - usual)
            is_noise &= (gaps < SETTINGS.noise_gap + 1 / uses**0.5).all(axis=0)
        return is_noise

    def clocks(self) -> NDArray[np.bool_]:
        """Says which fields have changed after each action, and so go on whatever is played."""
        tried = [name for name, uses in self.uses.items() if uses >= SETTINGS.idle_uses]
        is_clock = np.full(self._width, len(tried) > 1)
        for name in tried:
            is_clock &= self._counts[name].any(axis=0)
        return is_clock

    def idle_actions(self, ignored: Sequence[int]) -> list[str]:
        """Returns the well-tried actions after which only noise and these columns changed."""
        is_telling = ~self.noise()
        is_telling[[column for column in ignored if column < self._width]] = False
        tried = (name for name, uses in self.uses.items() if uses >= SETTINGS.idle_uses)
        return sorted(name for name in tried if not self._counts[name][:, is_telling].any())
