"""Splits a map's budget between searching for rules and confirming them."""

import math

import numpy as np

from uncheese.map.hypothesis import Hypothesis, first_levels
from uncheese.map.settings import SETTINGS
from uncheese.stats.alpha import STUDY_ERROR, ErrorBudget
from uncheese.stats.arrays import Floats


def proved_worth(hypotheses: list[Hypothesis], errors: ErrorBudget, rooms: Floats) -> Floats:
    """Simulates confirmation, and returns the worth that it proves with each number of runs."""
    rng = np.random.default_rng(0)
    hopeful = [hypothesis for hypothesis in hypotheses if hypothesis.cost < math.inf]
    hopeful.sort(key=lambda hypothesis: -hypothesis.worth / hypothesis.cost)
    spent, worth = np.zeros(SETTINGS.simulations), np.zeros((len(rooms), SETTINGS.simulations))
    for hypothesis in hopeful:
        is_first = hypothesis is hopeful[0] and not errors.claim_stands
        level = first_levels(hypotheses, errors.peek())[hypothesis] if is_first else STUDY_ERROR
        expected = SETTINGS.test_overhead * hypothesis.runs_needed(level=level)
        # Evidence grows with the square of the true margin, and reaches its bar as a random walk.
        margins = rng.normal(1, hypothesis.doubt / hypothesis.margin, SETTINGS.simulations)
        luck = rng.wald(1, -math.log(level) / 2, SETTINGS.simulations)
        runs = np.where(margins > 0, expected / margins**2 * luck, math.inf)
        worth += hypothesis.worth * (spent + runs <= rooms[:, None])
        spent += np.minimum(runs, SETTINGS.long_shot * expected)
    return worth


class Allocation:
    """Decides how many runs to keep for confirmation.

    Finding the rules takes some computing, so it looks at them only when the runs have doubled.
    """

    def __init__(self) -> None:
        self.runs = 0
        self._start = 0  # the samples that there were when this search began
        self._looked_at = 0
        self._too_little = 0  # room that is not worth a further proof

    def is_due(self, samples: int, planned: int, room: int) -> bool:
        """Whether it is time for another look."""
        if room <= self._too_little:
            return False
        self._too_little = 0
        done = samples - self._start
        next_look = 2 * (self._looked_at - self._start)
        if next_look <= 0:  # until the first look, the proof may need all that it can have
            self.runs, next_look = (
                int(SETTINGS.most_confirming_share * (planned - self._start)),
                SETTINGS.latest_first_look,
            )
        return done > 0 and (done >= next_look or room <= self.runs)

    def size_for(
        self,
        hypotheses: list[Hypothesis],
        errors: ErrorBudget,
        samples: int,
        room: int,
        slack: float,
    ) -> None:
        """Weighs what more runs would prove against what they would find by searching."""
        planned = samples + room
        available = planned - self._start
        unfound = -math.log(STUDY_ERROR) / planned  # the share that so many runs may all miss
        most = min(SETTINGS.most_confirming_share * available, room)
        least = max(SETTINGS.least_confirming_share * available, SETTINGS.least_confirming_runs)
        rooms = np.geomspace(min(least, most), most)
        # The root, since the first half of a map tells a designer more than the second.
        proved = np.sqrt(proved_worth(hypotheses, errors, rooms) + unfound).mean(1)
        needed = rooms[np.argmax(proved * (1 - rooms / planned) ** SETTINGS.search_returns)]
        cheap = sum(
            hypothesis.cost
            for hypothesis in hypotheses
            if hypothesis.cost <= SETTINGS.always_afforded * planned
        )
        needed = max(needed, SETTINGS.test_overhead * cheap)
        self.runs = math.ceil(min(needed + slack, SETTINGS.most_confirming_share * available))
        self._looked_at = samples

    def is_reached(self, room: int) -> bool:
        """Whether the search must stop.

        A few spare runs go to the proof too, as they would not be worth another look.
        """
        return room <= SETTINGS.test_overhead * self.runs

    def start_over(self, samples: int, room: int) -> None:
        """Begins a new search after a confirmation, whose leftovers are too few for another."""
        self._too_little = 2 * self.runs if room <= 2 * self.runs else 0
        self._start, self.runs = samples, 0
