"""A success that the explorer found, and the plans that were bred from it."""

import random
from collections import deque
from dataclasses import dataclass

from uncheese.evidence.rates import chance_above
from uncheese.hunt.candidate import Candidate
from uncheese.hunt.repertoire import Plan

MOST_MEMBERS = 10
PRIOR_WEIGHT = 3  # runs that a guess is worth
PATIENCE = 300  # runs without progress, after which a family's claim on the budget has halved
PROGRESS = 0.03


@dataclass(eq=False)
class Member:
    candidate: Candidate
    guess: float  # its rate, before any test of its own
    tests: int = 0  # asked for, so counting those still in flight
    children: int = 0

    @property
    def mean(self) -> float:
        candidate = self.candidate
        return (candidate.successes + PRIOR_WEIGHT * self.guess) / (candidate.trials + PRIOR_WEIGHT)

    @property
    def needs_testing(self) -> bool:
        """The more that is built on it, the better its rate must be known."""
        return not self.candidate.losses or self.tests < 3 + self.children / 3

    def draw_rate(self, rng: random.Random) -> float:
        mean, weight = self.mean, self.candidate.trials + PRIOR_WEIGHT
        return rng.betavariate(mean * weight, (1 - mean) * weight)

    def odds_above(self, bar: float) -> float:
        """Tests still in flight are taken to fall on the bar, so that not too many are asked."""
        candidate = self.candidate
        waiting = max(self.tests - candidate.trials, 0)
        return chance_above(candidate.successes + bar * waiting, candidate.trials + waiting, bar)


class Family:
    def __init__(self, founder: Member) -> None:
        self.members = [founder]
        self.best = founder
        self.tried: deque[Plan] = deque(maxlen=100)
        self.idle = 0  # runs since it last made progress
        self._record = 0.0

    @property
    def vigour(self) -> float:
        return 1 / (1 + self.idle / PATIENCE)

    @property
    def promise(self) -> float:
        return self.best.mean * self.vigour

    def add(self, child: Member) -> None:
        self.members.append(child)
        if len(self.members) > MOST_MEMBERS:
            self.members.remove(min(self.members, key=lambda member: member.mean))

    def note_test_of(self, member: Member) -> None:
        self.best = max(self.members, key=lambda each: each.mean)
        rate = member.candidate.cautious_mean
        if member.candidate.trials >= 6 and rate > self._record + PROGRESS:
            self._record, self.idle = rate, 0
