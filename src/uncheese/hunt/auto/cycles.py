"""Stretches of play that came back to where they began, but for a gain. Each is worth repeating."""

import random
from collections import deque

import numpy as np

from uncheese.hunt.candidate import Trial
from uncheese.hunt.repertoire import Plan
from uncheese.runs import Move

LONGEST = 12  # moves
MOST_COLUMNS = 32  # a state with more never comes back to where it was
MOST_WAITING = 40
MOST_REMEMBERED = 20_000


class Cycles:
    def __init__(self) -> None:
        self._seen: set[tuple[Move, ...]] = set()
        self._waiting: deque[tuple[Plan, tuple[Move, ...]]] = deque(maxlen=MOST_WAITING)

    def learn(self, trial: Trial, columns: list[int], rng: random.Random) -> None:
        """A gain is a lower hint, beside one other change at most. With no hint, any one change."""
        if not 0 < len(columns) <= MOST_COLUMNS or trial.reached < 2:
            return
        rows = trial.table[:, columns]
        starts = np.arange(len(rows))[:, None]
        ends = np.minimum(starts + np.arange(2, LONGEST + 1), len(rows) - 1)
        changed = (rows[starts] != rows[ends]).sum(axis=2)
        hints = np.array(trial.hints)
        gains = (changed <= 2) & (hints[ends] < hints[starts]) if trial.hints else changed == 1
        has_effect = (rows[1:] != rows[:-1]).any(axis=1).tolist()
        found = np.argwhere(gains).tolist()
        for start, size in rng.sample(found, min(len(found), 6)):
            places = range(start, int(ends[start, size]))
            cycle = tuple(trial.plan.moves[place] for place in places if has_effect[place])
            if cycle not in self._seen and len(self._seen) < MOST_REMEMBERED:
                self._seen.add(cycle)
                for lead_in in dict.fromkeys([(), trial.plan.moves[:start]]):  # it may need none
                    self._waiting.append((trial.plan.with_moves(lead_in), cycle))

    def next_plan(self, length: int) -> Plan | None:
        """The shortest that is untried, over and over."""
        if not self._waiting:
            return None
        lead_in, cycle = entry = min(self._waiting, key=lambda each: len(each[1]))
        self._waiting.remove(entry)
        return lead_in.with_moves((lead_in.moves + cycle * length)[:length])
