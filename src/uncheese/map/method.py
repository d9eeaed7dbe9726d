"""The interface of a mapping method, and the scored runs that it learns from."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from uncheese.map.boxes import Box
from uncheese.map.picks import NONE
from uncheese.map.space import Space
from uncheese.results import Measure
from uncheese.runs import JUDGED, Ending, Outcome
from uncheese.scenario import Scenario
from uncheese.search.audit import Claim
from uncheese.stats.arrays import Floats, Indexes, Mask
from uncheese.stats.means import Span


class Proposal(NamedTuple):
    """Points to play, and how each was drawn.

    A point is fair if it was drawn evenly but for the one or two picks that it was made to hold.
    Only fair runs give rates.
    """

    table: Floats
    is_fair: Mask
    held: Indexes  # two for each point

    @classmethod
    def of(cls, table: Floats, is_even: Mask | bool = False) -> "Proposal":
        is_fair = np.broadcast_to(is_even, len(table))
        return cls(table, is_fair, np.full((len(table), 2), NONE))

    @classmethod
    def joined(cls, *parts: "Proposal") -> "Proposal":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def only(self, rows: Mask | Indexes | slice) -> "Proposal":
        return Proposal(self.table[rows], self.is_fair[rows], self.held[rows])


class Samples:
    """The points that a map has searched, with their scores.

    A score is 1 or 0, or the metric, and NaN for an invalid or faulted run.

    Higher is always sweeter: see `Scoring`.
    """

    def __init__(self, space: Space, threshold: float, numeric: bool = False) -> None:
        self.threshold = threshold
        self.numeric = numeric
        self.span: Span = (threshold - 1, threshold + 1)  # the scores that a metric's mean counts
        self._rows = np.empty((0, len(space.columns) + 1))
        self._count = 0

    def __len__(self) -> int:
        return self._count

    @property
    def table(self) -> Floats:
        return self._rows[: self._count, :-1]

    @property
    def scores(self) -> Floats:
        return self._rows[: self._count, -1]

    def add(self, table: Floats, scores: Floats) -> None:
        count = self._count + len(table)
        if count > len(self._rows):  # doubling keeps the cost of a run constant
            self._rows = np.pad(self._rows, ((0, count), (0, 0)))
        self._rows[self._count : count] = np.column_stack([table, scores])
        self._count = count


class Scoring:
    """Converts between the game's own numbers and scores, for which higher is sweeter."""

    def __init__(self, scenario: Scenario) -> None:
        self.numeric = scenario.map.metric is not None
        self._is_below = scenario.map.direction == "below"
        self.band = scenario.map.band
        self.threshold = self.flip(fmean(scenario.map.thresholds))  # of a band, its middle
        self.span = scenario.map.range and self.flip_both(scenario.map.range)

    def flip(self, value: float) -> float:
        """Turns a game's number into a score, or back.

        A rate becomes that of the runs that fail.
        """
        if not self._is_below:
            return value
        return -value if self.numeric else 1 - value

    def flip_both(self, ends: Span) -> Span:
        low, high = sorted(map(self.flip, ends))
        return low + 0, high + 0

    def score(self, outcome: Outcome) -> float:
        return self.score_of(outcome.ending, outcome.success, outcome.metric)

    def score_of(self, ending: Ending, success: bool, metric: float | None) -> float:
        """Returns a run's score, or NaN if it was invalid or faulted."""
        value = metric if self.numeric else float(success)
        if ending not in JUDGED or value is None:
            return math.nan
        low, high = self.span or (-math.inf, math.inf)
        return min(max(self.flip(value), low), high)

    def claims_between(self, low: float, high: float) -> list[Claim]:
        """Returns the two claims which together say that a mean score lies between these."""
        above, below = (Claim(self.score, end, is_rate=not self.numeric) for end in (low, high))
        return [above, below.negated()]

    def measure(self, scores: Floats, interval: Span, span: Span) -> Measure:
        """Returns the figures of these scores, in the game's own terms."""
        low, high = (float(f"{end:.12g}") for end in self.flip_both(interval))
        measure = Measure(trials=len(scores), interval=(low, high))
        if not self.numeric:
            measure.successes = round(
                len(scores) - scores.sum() if self._is_below else scores.sum()
            )
            return measure
        counted, measure.range = np.clip(scores, *span), self.flip_both(span)
        measure.mean = self.flip(float(counted.mean())) if len(scores) else (low + high) / 2
        measure.deviation = float(f"{counted.std(ddof=1):.4g}") if len(scores) > 1 else None
        if (counted != scores).any():
            measure.plain_mean = self.flip(float(scores.mean()))
        return measure


@dataclass(frozen=True)
class CandidateRule:
    """A rule that is not yet proved. Its numbers only guide where the proof's runs go."""

    box: Box
    mean: float  # the score expected inside
    worth: float  # the share of the space that it adds to those before it
    is_summary: bool = False  # it is only a plain way to say most of some others


class MapMethod(ABC):
    """A way to look for rules.

    It reads outcomes from the samples, which grow in the order that it proposed them.
    """

    @abstractmethod
    def propose(self, most: int, planned: int) -> Proposal:
        """Returns the next 1 to `most` points, in a study of about `planned` runs.

        The last few dozen points may have no outcome yet.
        """

    @abstractmethod
    def candidates(self) -> list[CandidateRule]:
        """Returns its best rules. It is asked a few times during the search, and at its end."""

    def chance_sweet(self, table: Floats) -> Floats:
        """Returns each point's chance of being sweet. A method with no model doubts none."""
        return np.ones(len(table))

    def unseen_share(self) -> float | None:
        """Returns the size above which a clear sweet spot would have been found, if known."""
        return None

    def estimated_share(self) -> float | None:
        """Returns how much of the space looks sweet, if its rules may leave much of that out."""
        return None
