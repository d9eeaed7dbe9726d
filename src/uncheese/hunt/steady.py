"""Under noise: does a simpler plan still work as often as the one it would replace?"""

import math

from uncheese.hunt.lab import Lab
from uncheese.hunt.proof import Measurement
from uncheese.hunt.repertoire import Plan
from uncheese.search.protocol import Task

SAME_ON_EVERY_SEED_RUNS = 4
MOST_RUNS = 80
ODDS_TO_ACCEPT = 12.0
ODDS_TO_REFUSE = 4.0  # lower, since a wrong refusal only leaves an action in


class Steadiness:
    """Wald's sequential test of the proven rate against one that is measurably lower."""

    def __init__(self, lab: Lab, proven: Measurement) -> None:
        self._lab = lab
        successes, trials = proven.counts
        same = (successes + 0.5) / (trials + 1)
        lower = min(max(lab.threshold, same - 0.15), same - 0.07)
        lower = max(lower, same / 2)
        self._for_success = math.log(same / lower)
        self._for_failure = math.log((1 - same) / (1 - lower))
        self._is_certain = successes == trials and proven.played_the_same

    def __call__(self, plan: Plan) -> Task[Plan | None]:
        measurement, evidence = Measurement(self._lab, plan), 0.0
        while measurement.asked < MOST_RUNS and evidence > -math.log(ODDS_TO_REFUSE):
            enough = (math.log(ODDS_TO_ACCEPT) - evidence) / self._for_success
            if enough <= 0 or self._is_settled(measurement):
                longest = max(win.reached + len(win.outcome.skipped) for win in measurement.wins)
                return plan.with_moves(plan.moves[:longest])
            count = min(math.ceil(enough), max(measurement.asked, 1), 16)
            yield from measurement.extend(count, anew=False)
            successes = len(measurement.wins)
            evidence = (
                successes * self._for_success + (measurement.asked - successes) * self._for_failure
            )
        return None

    def _is_settled(self, measurement: Measurement) -> bool:
        return (
            self._is_certain
            and len(measurement.wins) == measurement.asked >= SAME_ON_EVERY_SEED_RUNS
            and measurement.played_the_same
        )
