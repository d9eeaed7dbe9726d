"""Short runs of moves that were seen to change something, the rare changes as often as any."""

import random
from collections import deque

import numpy as np

from uncheese.hunt.candidate import Trial
from uncheese.runs import Move

WINDOW = 4  # moves before a change that may have caused it
KEPT = 16  # for each change
NOTED_A_RUN = 6


class Effects:
    def __init__(self) -> None:
        self._causes: dict[tuple[int, bool], deque[tuple[Move, ...]]] = {}

    def learn(self, trial: Trial, columns: list[int], rng: random.Random) -> None:
        changes = np.diff(trial.table[:, columns], axis=0)
        rises_and_falls = np.hstack([changes > 0, changes < 0])
        seen = np.flatnonzero(rises_and_falls.any(axis=0)).tolist()
        for change in rng.sample(seen, min(len(seen), NOTED_A_RUN)):
            end = rng.choice(np.flatnonzero(rises_and_falls[:, change]).tolist()) + 1
            key = (columns[change % len(columns)], change < len(columns))
            causes = self._causes.setdefault(key, deque(maxlen=KEPT))
            causes.append(trial.plan.moves[max(end - WINDOW, 0) : end])

    def draw(self, rng: random.Random) -> tuple[Move, ...]:
        """The last moves that two causes of one change have in common, and at least one."""
        if not self._causes:
            return ()
        causes = rng.choice(list(self._causes.values()))
        first, second = rng.choice(causes), rng.choice(causes)
        size = 1
        while size < min(len(first), len(second)) and first[-size - 1] == second[-size - 1]:
            size += 1
        return first[-size:]
