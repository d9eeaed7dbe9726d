"""The paper's fitness functions. Lower is fitter.

Where the paper is silent:

- A run that the game ends early has no more states to sum. Each action that it did not play counts
  as `unplayed`, which a scenario may set to the hint of a game that would have gone on, lost.
- A success must beat any failure whatever the hint's scale or sign. So a generation's hints are
  shifted to start at zero if any is below, and a failure's sum starts at one more than the
  longest possible success. Neither changes the order among failures.
- With no hint, all failures are equal.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from uncheese.runs import Outcome


@dataclass(frozen=True)
class Scale:
    """What one generation's runs are measured against."""

    length: int  # the paper's m, and one more if there is an opening
    shift: float = 0.0
    worst: float = 0.0
    unplayed: float = 0.0

    @classmethod
    def of(cls, outcomes: Iterable[Outcome], length: int, unplayed: float = 0) -> "Scale":
        hints = [hint for outcome in outcomes for hint in outcome.hints if not math.isnan(hint)]
        shift = max(0.0, -min(hints, default=0.0))
        return cls(length, shift, max(hints, default=0.0) + shift, max(unplayed + shift, 0))


def near_goal(outcome: Outcome, scale: Scale) -> list[float]:
    """Returns the hint after each of the `length` actions."""
    hints = [scale.worst if math.isnan(hint) else hint + scale.shift for hint in outcome.hints[1:]]
    return hints + [scale.unplayed] * (scale.length - len(hints))


def single_fit(outcome: Outcome, scale: Scale) -> float:
    if outcome.success:
        return len(outcome.played)
    return scale.length + 1 + sum(near_goal(outcome, scale))


def fit(outcomes: Iterable[Outcome], scale: Scale) -> float:
    return sum(single_fit(outcome, scale) for outcome in outcomes)


def fitp(outcomes: Sequence[Outcome], scale: Scale, w_seqfit: float, w_next: float) -> float:
    """Returns the fitness of a combination of values.

    An opening that meets the goal by itself has left nothing to be near.
    """
    after_opening = sum(
        near_goal(outcome, scale)[0]
        for outcome in outcomes
        if not (outcome.success and len(outcome.played) == 1)
    )
    return w_seqfit * fit(outcomes, scale) + w_next * after_opening


def losing_position(
    hints: Sequence[float], lose_goal: float, *, ignore_previous: bool
) -> int | None:
    """Returns the paper's j: the first state that is `lose_goal` farther than the one before.

    Section 5.2 compares the hint itself, which is `ignore_previous`.
    """
    for j in range(1, len(hints)):
        if hints[j] >= lose_goal + (0 if ignore_previous else hints[j - 1]):
            return j
    return None
