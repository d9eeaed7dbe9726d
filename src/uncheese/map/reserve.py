"""Decides how many runs to keep for the proof, and so when the search must stop."""

import math

import numpy as np

from uncheese.evidence.error_budget import ErrorBudget
from uncheese.map.claims import Claim
from uncheese.map.forecast import OVERHEAD, proved_worth

LEAST_SHARE, MOST_SHARE = 0.03, 0.55
LEAST_RUNS = 40  # to prove a spot that is found after the last look
LATEST_FIRST_LOOK = 10_000  # runs, so that a long study that is stopped has leads to show
GROWTH_BETWEEN_LOOKS = 1.9
MORE_RULES_LATER = 1.15
ALWAYS_AFFORDED = 0.01  # of the runs: a small sweet spot is still worth knowing of
SEARCH_RETURNS = 0.25  # a map improves as this power of the runs that searched for it
UNFOUND = 3  # over the runs, the share of the space that searching on may yet find


class Reserve:
    """Finding the rules takes some computing, so it looks at them only a few times."""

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
        next_look = GROWTH_BETWEEN_LOOKS * (self._looked_at - self._start)
        if next_look <= 0:  # until the first look, the proof may need all that it can have
            self.runs, next_look = int(MOST_SHARE * (planned - self._start)), LATEST_FIRST_LOOK
        return done > 0 and (done >= next_look or room <= self.runs)

    def size_for(
        self, claims: list[Claim], errors: ErrorBudget, samples: int, room: int, slack: float
    ) -> None:
        """Weighs what more runs would prove against what they would find by searching."""
        planned = samples + room
        available = planned - self._start
        most = min(MOST_SHARE * available, room)
        rooms = np.geomspace(min(max(LEAST_SHARE * available, LEAST_RUNS), most), most, 40)
        # The root, since the first half of a map tells a designer more than the second.
        proved = np.sqrt(proved_worth(claims, errors, rooms) + UNFOUND / planned).mean(1)
        needed = rooms[np.argmax(proved * (1 - rooms / planned) ** SEARCH_RETURNS)]
        cheap = sum(claim.cost for claim in claims if claim.cost <= ALWAYS_AFFORDED * planned)
        needed = max(needed, OVERHEAD * cheap)
        if room > 2 * needed:
            needed *= MORE_RULES_LATER
        self.runs = math.ceil(min(needed + slack, MOST_SHARE * available))
        self._looked_at = samples

    def is_reached(self, room: int) -> bool:
        """A few spare runs go to the proof too, as they would not be worth another look."""
        return room <= 1.15 * self.runs

    def start_over(self, samples: int, room: int) -> None:
        """After a proof. What it left over is too little for a second one."""
        self._too_little = 2 * self.runs if room <= 2 * self.runs else 0
        self._start, self.runs = samples, 0
