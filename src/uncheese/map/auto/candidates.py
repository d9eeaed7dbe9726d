"""Turns a cloud into the rules to prove."""

from collections.abc import Sequence

import numpy as np

from uncheese.map.auto.blend import Blend
from uncheese.map.auto.cloud import Cloud
from uncheese.map.auto.observations import Observations
from uncheese.map.auto.rules import WORTH_COVERING, fit_rules
from uncheese.map.boxes import Box
from uncheese.map.method import Candidate

MISFIT_RUNS = 2000
LUCK = 1.2  # standard errors: faces were placed where the runs happened to do well
PROVABLE = 2.6  # standard errors
HIGHEST_BAR = 0.85
WORTHLESS = 0.35  # the chance of being sweet at which covering a point adds nothing to a map


def candidates_for(
    blend: Blend, cloud: Cloud, starts: Sequence[Box], rng: np.random.Generator
) -> list[Candidate]:
    seen = blend.seen
    boxes = fit_rules(seen.space, cloud, starts, _bar(seen, cloud), rng)
    insides = {box: np.flatnonzero(box.contains(cloud.table)) for box in boxes}
    gains = cloud.volumes * (cloud.sweet - WORTHLESS) / (1 - WORTHLESS)
    candidates = []
    while insides:
        box = max(insides, key=lambda box: gains[insides[box]].sum())
        rows = insides.pop(box)
        if (worth := float(gains[rows].sum())) > 0:
            scores = seen.as_scores(cloud.expected[rows] + _misfit(blend, box))
            mean = np.average(scores, weights=cloud.volumes[rows])
            candidates.append(Candidate(box, float(mean), worth))
            gains[rows] = 0
    return candidates


def _misfit(blend: Blend, box: Box) -> float:
    """How much better a rule's runs did than the models expect, beyond what luck explains."""
    seen = blend.seen
    rows = np.flatnonzero(box.contains(seen.table))[-MISFIT_RUNS:]
    values, weights = seen.values(rows)
    errors = (values - blend.predict(seen.table[rows])[0])[weights == 1]
    luck = LUCK * np.linalg.norm(errors)
    return float((errors.sum() - np.clip(errors.sum(), -luck, luck)) / (len(errors) + 10))


def _bar(seen: Observations, cloud: Cloud) -> float:
    """The chance of being sweet that a point needs to be covered.

    Where proof is dear for the budget, rules keep to the core, whose higher rate can be proved.
    """
    weights = cloud.volumes * (cloud.sweet > 0.5)
    if not weights.any():
        return WORTH_COVERING
    margin = max(np.average(cloud.expected, weights=weights) - seen.threshold, 1e-9)
    proof_runs = seen.noise * seen.threshold * (1 - seen.threshold) * (PROVABLE / margin) ** 2
    return float(min(WORTH_COVERING + proof_runs / len(seen), HIGHEST_BAR))
