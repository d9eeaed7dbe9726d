"""E-values for a success rate: evidence that may be read after every run.

It is a likelihood ratio, averaged evenly over every rate on the far side of a threshold. While
the true rate is on the near side, the chance that it ever reaches 1 / level is at most that level
(Ville's inequality), however long one watches and whenever one stops.
"""

import math
from functools import lru_cache

import scipy  # which loads each slow part on first use

INTERVAL_TAIL = 0.025


def log_evidence_above(successes: int, trials: int, threshold: float) -> float:
    """Returns the log e-value that the rate is above the threshold."""
    failures = trials - successes
    mass_above = float(scipy.special.betainc(failures + 1, successes + 1, 1 - threshold))
    if mass_above == 0:
        return -math.inf
    mixture = float(scipy.special.betaln(successes + 1, failures + 1)) + math.log(
        mass_above / (1 - threshold)
    )
    return mixture - successes * math.log(threshold) - failures * math.log1p(-threshold)


def is_above(successes: int, trials: int, threshold: float, level: float) -> bool:
    return log_evidence_above(successes, trials, threshold) >= -math.log(level)


def is_below(successes: int, trials: int, threshold: float, level: float) -> bool:
    return is_above(trials - successes, trials, 1 - threshold, level)


def chance_above(successes: float, trials: float, threshold: float) -> float:
    """Returns the chance, from an even prior, that the rate is above the threshold.

    It guides where runs are spent, and never backs a claim.
    """
    return float(scipy.special.betainc(trials - successes + 1, successes + 1, 1 - threshold))


def clearly_above(threshold: float) -> float:
    """Returns a rate worth aiming for.

    One nearer the threshold would take thousands of runs to prove.
    """
    return threshold + (1 - threshold) / 4


@lru_cache(maxsize=65_536)  # a table of many choices asks for the same few again and again
def interval(successes: int, trials: int, tail: float = INTERVAL_TAIL) -> tuple[float, float]:
    """Returns the rates that neither test rejects (95% by default), rounded outwards."""
    low = _highest_rejected(successes, trials, tail)
    high = 1 - _highest_rejected(trials - successes, trials, tail)
    return math.floor(low * 1e4) / 1e4, math.ceil(high * 1e4) / 1e4


def runs_to_prove(
    rate: float, threshold: float, level: float, so_far: tuple[int, int] = (0, 0)
) -> float:
    """Estimates the further runs that it takes to show that a true `rate` is above the threshold.

    `so_far` is the successes and trials of a test that has begun.
    """
    if rate <= threshold:
        return math.inf
    runs = 1
    while not is_above(so_far[0] + math.floor(rate * runs), so_far[1] + runs, threshold, level):
        runs += 1 + runs // 16
    return runs


def _highest_rejected(successes: int, trials: int, level: float) -> float:
    low, high = 0.0, successes / trials if trials else 0.0
    while high - low > 1e-6:
        middle = (low + high) / 2
        low, high = (middle, high) if is_above(successes, trials, middle, level) else (low, middle)
    return low
