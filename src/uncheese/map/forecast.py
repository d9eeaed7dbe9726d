"""Foretells how much of a list of rules a proof would confirm, by simulating its tests."""

import math

import numpy as np

from uncheese.evidence.error_budget import STUDY_ERROR, ErrorBudget
from uncheese.map.arrays import Floats
from uncheese.map.claims import Claim, first_levels

TRIALS = 400
OVERHEAD = 1.15  # tests overshoot, and regions are measured
PATIENCE = 3  # a test that takes this many times the runs expected lets the next rule go first


def proved_worth(claims: list[Claim], errors: ErrorBudget, rooms: Floats) -> Floats:
    """For each room and each simulated proof, the worth of the rules that it confirms."""
    rng = np.random.default_rng(0)
    hopeful = [claim for claim in claims if claim.cost < math.inf]
    hopeful.sort(key=lambda claim: -claim.worth / claim.cost)
    spent, worth = np.zeros(TRIALS), np.zeros((len(rooms), TRIALS))
    for claim in hopeful:
        is_first = claim is hopeful[0] and not errors.claim_stands
        level = first_levels(claims, errors.peek())[claim] if is_first else STUDY_ERROR
        expected = OVERHEAD * claim.runs_needed(level=level)
        # Evidence grows with the square of the true margin, and reaches its bar as a random walk.
        margins = np.maximum(rng.normal(1, claim.doubt / claim.margin, TRIALS), 1e-3)
        runs = expected / margins**2 * rng.wald(1, -math.log(level) / 2, TRIALS)
        worth += claim.worth * (spent + runs <= rooms[:, None])
        spent += np.minimum(runs, PATIENCE * expected)
    return worth
