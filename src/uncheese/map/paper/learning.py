"""What a rule learner is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np

from uncheese.stats.arrays import Floats, Indexes, Mask


@dataclass(frozen=True)
class Examples:
    """Weighted rows of two classes. A categorical column holds the codes 0, 1, 2 and so on."""

    rows: Floats
    positive: Mask
    weights: Floats
    categories: tuple[int, ...]
    """For each column, how many categories it has: 0 if it is a number."""

    @classmethod
    def from_margins(cls, rows: Floats, margins: Floats, categories: tuple[int, ...]) -> Self:
        """Makes examples from runs.

        A margin is how far one run's value lay beyond the threshold; negative if short of it.

        Each row weighs as much as its margin. The positive class then outweighs the other just
        where the mean is beyond the threshold, so a learner's majority vote answers our question.
        Against a chance of 0.4, a success weighs 0.6 and a failure 0.4.
        """
        return cls(rows, margins > 0, np.ones(len(rows)), categories).weighted(np.abs(margins))

    def __len__(self) -> int:
        return len(self.rows)

    def weighted(self, factors: Floats) -> Self:
        """Multiplies the weights.

        Their mean stays 1, because pruning reads them as numbers of cases.
        """
        weights = self.weights * factors
        return replace(self, weights=weights / (weights.mean() or 1.0))

    def take(self, chosen: Indexes | Mask) -> Self:
        return replace(
            self,
            rows=self.rows[chosen],
            positive=self.positive[chosen],
            weights=self.weights[chosen],
        )

    def by_class(self) -> Floats:
        """Returns each row's weight as a negative, then as a positive, in shape (2, rows)."""
        return np.where([~self.positive, self.positive], self.weights, 0.0)


@dataclass(frozen=True)
class Bound:
    """The condition that a number is above a cut, or is not."""

    column: int
    cut: float
    above: bool

    def holds(self, rows: Floats) -> Mask:
        return np.equal(rows[:, self.column] > self.cut, self.above)


@dataclass(frozen=True)
class Among:
    """The condition that a category is one of these."""

    column: int
    codes: tuple[int, ...]

    def holds(self, rows: Floats) -> Mask:
        return np.isin(rows[:, self.column], self.codes)


Condition = Bound | Among
Conjunction = tuple[Condition, ...]


def covered(rule: Conjunction, rows: Floats) -> Mask:
    inside = np.ones(len(rows), dtype=np.bool_)
    for condition in rule:
        inside &= condition.holds(rows)
    return inside


class Classifier(Protocol):
    """What a learner makes of examples."""

    def belief(self, rows: Floats) -> Floats:
        """Returns the positive class's weighted share at each row. The threshold is 0.5."""

    def rules(self) -> list[Conjunction]:
        """Returns where the positive class wins. Whatever no rule covers is negative."""


Learner = Callable[[Examples, np.random.Generator], Classifier]
