"""Decides how many runs to keep for the proof, and so when the search must stop."""

import math

from uncheese.map.claims import Claim

FIRST_LOOK = 0.6  # the share of the runs after which the rules are first counted
LATEST_FIRST_LOOK = 10_000  # runs, so that a long study that is stopped has leads to show
GROWTH_BETWEEN_LOOKS = 1.9
LEAST_SHARE, MOST_SHARE = 0.03, 0.3
OVERHEAD = 1.35  # tests overshoot, some are spent on false rules, and regions are measured
# A test can take several times as long as expected, and a large rule must not be lost to that.
SAFETY, MOST_SPARE = 14, 0.05
MORE_RULES_LATER = 1.15
FIRST_CLAIM_RUNS = 30  # the first claim's stricter test costs about this much more
# A rule is paid for if its share of all that was found is at least this part of its share of the
# runs. Below that, the same runs would add more by searching.
LEAST_YIELD = 0.25
ALWAYS_AFFORDED = 0.01  # of the runs: a small sweet spot is still worth knowing of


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
        if self._looked_at <= self._start:
            return done > 0 and done >= min(FIRST_LOOK * (planned - self._start), LATEST_FIRST_LOOK)
        has_grown = done >= GROWTH_BETWEEN_LOOKS * (self._looked_at - self._start)
        return has_grown or room <= self.runs

    def size_for(self, claims: list[Claim], samples: int, planned: int, slack: float) -> None:
        total_worth = sum(claim.worth for claim in claims) or 1
        needed, spare = float(FIRST_CLAIM_RUNS), 0.0
        for claim in claims:
            share, cost = claim.worth / total_worth, claim.runs_needed()
            if cost <= min(max(share / LEAST_YIELD, ALWAYS_AFFORDED), MOST_SHARE) * planned:
                needed += OVERHEAD * cost
                spare += SAFETY * share**1.5 * cost
        needed += min(spare, MOST_SPARE * planned)
        if planned - samples > 2 * needed:
            needed *= MORE_RULES_LATER
        needed += slack
        available = planned - self._start
        self.runs = math.ceil(min(max(needed, LEAST_SHARE * available), MOST_SHARE * available))
        self._looked_at = samples

    def is_reached(self, room: int) -> bool:
        """A few spare runs go to the proof too, as they would not be worth another look."""
        return room <= 1.15 * self.runs

    def start_over(self, samples: int, room: int) -> None:
        """After a proof. What it left over is too little for a second one."""
        self._too_little = 2 * self.runs if room <= 2 * self.runs else 0
        self._start, self.runs = samples, 0
