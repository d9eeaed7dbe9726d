"""Sequential tests: each says how many more runs it wants, until it has an answer.

`SequentialTest.run` is the one loop that plays until a test is sure. Tests whose answer is a claim
use e-values, so they stay valid though they look after every batch.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, field
from statistics import fmean
from typing import TypeVar

from uncheese.stats import means
from uncheese.stats.rates import chance_above, is_above, is_below

Asked = TypeVar("Asked")
Told = TypeVar("Told")

STEADY_RUNS = 3  # that must all go alike, for chance to be taken to have no part in them


@dataclass
class Scores:
    """The runs of a test so far. A score is 1 or 0 for a rate, and any number for a mean."""

    values: list[float] = field(default_factory=list)
    asked: int = 0  # with the runs that gave no score
    faults: int = 0  # failures that crashed or hung, and so might have succeeded
    in_order: list[float] = field(default_factory=list)  # with a NaN for each run that gave none

    def add(self, scores: Iterable[float]) -> None:
        """Takes a score for each run, or NaN where there is none."""
        for score in scores:
            self.asked += 1
            self.in_order.append(score)
            if not math.isnan(score):
                self.values.append(score)

    @property
    def counts(self) -> tuple[int, int]:
        """The successes and the trials."""
        return round(sum(self.values)), len(self.values)


class SequentialTest(ABC):
    """A rule for when to stop playing, and for what the scores then show."""

    @abstractmethod
    def next_batch(self, scores: Scores) -> int:
        """Returns how many more runs to play, or 0 to stop."""

    @abstractmethod
    def passes(self, scores: Scores) -> bool: ...

    def run(
        self, scores: Scores, play: Callable[[int], Generator[Asked, Told, object]]
    ) -> Generator[Asked, Told, bool]:
        """Plays until it is sure. `play(count)` adds to the scores, or adds none to stop early."""
        while (count := self.next_batch(scores)) > 0:
            asked = scores.asked
            yield from play(count)
            if scores.asked == asked:
                break
        return self.passes(scores)


@dataclass(frozen=True)
class AnySuccess(SequentialTest):
    """Passes at the first success. Batches start small, since a success may be dear."""

    most: int
    largest_batch: int = 1

    def next_batch(self, scores: Scores) -> int:
        left = 0 if self.passes(scores) else self.most - scores.asked
        return min(left, 1 + scores.asked, self.largest_batch)

    def passes(self, scores: Scores) -> bool:
        return any(scores.values)


@dataclass(frozen=True)
class RateAbove(SequentialTest):
    """Proves that a rate is above a threshold, and gives up once that looks hopeless."""

    threshold: float
    level: float
    most: float  # runs
    hopeless: float = 0.2
    credit: int = 4  # successes that the screening before it is worth, when deciding to go on
    grace: int = 30  # runs

    def next_batch(self, scores: Scores) -> int:
        successes, trials = scores.counts
        needed = 0  # were all of them to succeed
        while not is_above(successes + needed, trials + needed, self.threshold, self.level):
            needed += 1 + needed // 32
        odds = chance_above(successes + self.credit, trials + self.credit, self.threshold)
        needs_too_long_a_streak = (
            trials + 2 * needed > self.most + self.grace and trials > self.grace
        )
        if (
            scores.asked >= self.most
            or needs_too_long_a_streak
            or (needed and odds < self.hopeless)
        ):
            return 0
        return min(needed, max(trials, 8))

    def passes(self, scores: Scores) -> bool:
        return is_above(*scores.counts, self.threshold, self.level)


@dataclass(frozen=True)
class FixedCount(SequentialTest):
    """The evolution paper's rule, such as 80 of 100. It stops once too many have failed."""

    threshold: float
    runs: int = 100

    def next_batch(self, scores: Scores) -> int:
        return min(self.runs - scores.asked, self._failures_to_spare(scores) + 1)

    def passes(self, scores: Scores) -> bool:
        return self._failures_to_spare(scores) >= 0

    def _failures_to_spare(self, scores: Scores) -> int:
        return self.runs - round(self.threshold * self.runs) - (scores.asked - scores.counts[0])


@dataclass(frozen=True)
class Screening(SequentialTest):
    """Plays a plan that succeeded once, for as long as it may be above a bar. It claims nothing."""

    bar: float
    most: int = 400
    hopeless: float = 0.1

    def next_batch(self, scores: Scores) -> int:
        is_over = scores.asked >= self.most or not self.passes(scores)
        return 0 if is_over else min(max(scores.asked // 2, 1), 16, self.most - scores.asked)

    def passes(self, scores: Scores) -> bool:
        successes, trials = scores.counts
        return chance_above(successes + 1, trials + 1, self.bar) >= self.hopeless


@dataclass(frozen=True)
class NonInferiority(SequentialTest):
    """Wald's SPRT of a proven rate against one that is measurably lower."""

    rate: float
    threshold: float
    most: int = 80
    odds_to_accept: float = 12.0
    odds_to_refuse: float = 4.0  # lower, since a wrong refusal only leaves an action in

    def next_batch(self, scores: Scores) -> int:
        evidence = self._log_odds(scores)
        if scores.asked >= self.most or evidence <= -math.log(self.odds_to_refuse):
            return 0
        enough = (math.log(self.odds_to_accept) - evidence) / math.log(self.rate / self._lower)
        return min(math.ceil(enough), max(scores.asked, 1), 16)

    def passes(self, scores: Scores) -> bool:
        return self._log_odds(scores) >= math.log(self.odds_to_accept)

    @property
    def _lower(self) -> float:
        return max(min(max(self.threshold, self.rate - 0.15), self.rate - 0.07), self.rate / 2)

    def _log_odds(self, scores: Scores) -> float:
        successes = scores.counts[0]
        for_failure = math.log((1 - self.rate) / (1 - self._lower))
        return (
            successes * math.log(self.rate / self._lower) + (scores.asked - successes) * for_failure
        )


@dataclass(frozen=True)
class AboutAsOften(SequentialTest):
    """Passes if about as many runs succeed as the threshold asks. It is a guide, not a proof."""

    threshold: float
    runs: int  # and up to as many again, where those leave doubt
    hopeless: float = 0.02
    slack: float = 0.1  # one unlucky point would cut a range short

    def next_batch(self, scores: Scores) -> int:
        successes, asked = scores.counts[0], scores.asked
        is_hopeless = asked and chance_above(successes, asked, self.threshold) < self.hopeless
        return 0 if is_hopeless or self.passes(scores) or asked >= 2 * self.runs else STEADY_RUNS

    def passes(self, scores: Scores) -> bool:
        bar = self.threshold - (self.slack if scores.asked >= 2 * self.runs else 0)
        return scores.asked >= self.runs and scores.counts[0] >= bar * scores.asked


@dataclass(frozen=True)
class RateBelow(SequentialTest):
    """Proves that a rate has fallen below a threshold, and stops early if it is still above."""

    threshold: float
    first_batch: int
    most: int
    level: float = 0.002  # strict, since a wrong "fixed" lets an exploit ship
    above_level: float = 0.05

    def next_batch(self, scores: Scores) -> int:
        if scores.values and (self.passes(scores) or self.is_above(scores)):
            return 0
        return min(max(scores.asked, self.first_batch), self.most - scores.asked)

    def passes(self, scores: Scores) -> bool:
        successes, trials = scores.counts
        return is_below(successes + scores.faults, trials, self.threshold, self.level)

    def is_above(self, scores: Scores) -> bool:
        return is_above(*scores.counts, self.threshold, self.above_level)


@dataclass(frozen=True, kw_only=True)
class MeanBelow(RateBelow):
    """The same test for a mean. Only a span with room for rare, large values needs many runs."""

    span: means.Span
    usual_most: int

    def next_batch(self, scores: Scores) -> int:
        if scores.asked >= self.usual_most and scores.values:
            margin = self.threshold - fmean(scores.values)
            room = (self.span[1] - self.threshold) * math.log(len(means.STAKES) / self.level)
            needed = room / margin if margin > 0 else math.inf  # were there no spread at all
            if needed > self.most or scores.asked > 2 * needed:
                return 0
        return super().next_batch(scores)

    def passes(self, scores: Scores) -> bool:
        return means.is_below(scores.values, self.threshold, self.span, self.level)

    def is_above(self, scores: Scores) -> bool:
        return means.is_above(scores.values, self.threshold, self.span, self.above_level)


@dataclass(frozen=True)
class MeanAbove(SequentialTest):
    """Proves that a mean is above zero, and gives up once that looks hopeless."""

    span: means.Span
    level: float
    least: int
    most: float

    def next_batch(self, scores: Scores) -> int:
        if scores.asked < self.least:
            return self.least - scores.asked
        is_hopeless = not scores.values or fmean(scores.values) < -means.error_of(scores.values)
        is_over = is_hopeless or scores.asked >= self.most or self.passes(scores)
        return 0 if is_over else 1 + scores.asked // 8

    def passes(self, scores: Scores) -> bool:
        return means.is_above(scores.values, 0, self.span, self.level)


@dataclass(frozen=True)
class AsHighAsUsual(SequentialTest):
    """Passes if runs played in another way score nearer their usual mean than the threshold."""

    usual: float
    threshold: float
    spread: float  # of one score
    least: int
    most: int
    clearly_lower: float = 2.5  # standard errors, for stopping early
    lower: float = 2.0  # and at the end, so that a faint claim is not lost to a few runs' luck

    def next_batch(self, scores: Scores) -> int:
        if scores.asked < self.least:
            return self.least - scores.asked
        is_clear = len(scores.values) >= 3 and self._shortfall(scores) > self.clearly_lower
        is_settled = is_clear or self.passes(scores)
        return 0 if is_settled else min(max(scores.asked // 2, 1), self.most - scores.asked)

    def passes(self, scores: Scores) -> bool:
        if not scores.values:
            return False
        mean, shortfall = fmean(scores.values), self._shortfall(scores)
        if mean >= min((self.usual + self.threshold) / 2, self.usual):
            return True
        most_shortfall = self.clearly_lower if mean >= self.threshold else self.lower
        return scores.asked >= self.most and shortfall <= most_shortfall

    def _shortfall(self, scores: Scores) -> float:
        """Returns how many standard errors their mean lies under the usual one."""
        error = self.spread / math.sqrt(len(scores.values)) or 1e-12
        return (self.usual - fmean(scores.values)) / error
