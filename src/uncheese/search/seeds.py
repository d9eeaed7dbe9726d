"""Game seeds that never repeat, so that a proof is on seeds that the search never used."""

import random
from enum import IntEnum

from uncheese.runs import SEED_COUNT


class Lane(IntEnum):
    """Parts of one study that draw seeds, and must not draw each other's."""

    SEARCH = 0
    PREFLIGHT = 1
    TRIAGE = 2
    CHECKS = 3


class Seeds:
    """A counter put through a shuffle of all seeds, which needs no memory of those drawn."""

    def __init__(self, seed: int, lane: Lane = Lane.SEARCH) -> None:
        self._keys = random.Random(seed).sample(range(SEED_COUNT), 3)
        self._counter = int(lane)

    def draw(self) -> int:
        seed = self._counter
        self._counter += len(Lane)
        for key in self._keys:  # each line can be undone, so no two counts meet
            seed = (seed + key) * 0x2C1B3C6D % SEED_COUNT
            seed ^= seed >> 15
        return seed
