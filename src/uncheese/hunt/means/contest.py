"""Keeps the plan with the best mean so far, which others challenge on the same seeds.

Nothing here is a claim. Luck decides some challenges, and a proof on new seeds comes after.
"""

import math
from collections import deque
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from uncheese.explore.context import HuntContext, Trace
from uncheese.explore.explorer import Explorer
from uncheese.explore.legs import Leg
from uncheese.folds import terms
from uncheese.hunt.race import FEW, RACED_RUNS
from uncheese.patterns import ANY
from uncheese.results import Finding
from uncheese.runs import Outcome, Patience
from uncheese.scenario.conditions import is_guard, tests_in
from uncheese.search.plans import Plan
from uncheese.search.task import Task
from uncheese.triage.comparison import Scale, gives_up

SURE = 2  # standard errors, by which a challenger must be ahead
WORTHWHILE = 1 / 3  # of the spread between seeds: a smaller gain would take 36 runs to see
CHALLENGE_SHARE = 0.05  # of the steps so far; a close one may be taken up again later
PRIOR_SEEDS = 2  # that a guess at the spread counts for
MOST_ENTRIES = 60  # beyond which the worse half is dropped


@dataclass(eq=False)
class Entry:
    """A plan, with how it did on each seed."""

    plan: Plan
    patience: Patience | None = None
    is_normal: bool = False  # it stands for normal play, whose plan may differ in each run
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    traces: deque[Trace] = field(default_factory=lambda: deque(maxlen=FEW))
    steps: int = 0
    merit: float = 0.0
    ranked_at: tuple[int, int] | None = None  # how many leaders there had been, and its own runs

    @property
    def steps_a_run(self) -> int:
        return max(self.steps // max(len(self.outcomes), 1), 1)


class Gap(NamedTuple):
    """By how much one plan did better than another, on the seeds that both have played."""

    values: list[float]
    spread: float  # of one seed's gap

    @property
    def mean(self) -> float:
        return fmean(self.values or [0])

    @property
    def error(self) -> float:
        return self.spread / math.sqrt(len(self.values)) if self.values else math.inf

    @property
    def is_clear(self) -> bool:
        """Whether it is ahead by more than luck, which takes the more, the fewer the seeds."""
        seeds = len(self.values)
        return seeds >= FEW and self.mean > (SURE + FEW / seeds) * self.error

    def may_exceed(self, share: float) -> bool:
        """Whether the true gap may well be more than a share of the spread."""
        return self.mean + self.error > share * self.spread


class Contest:
    """The plans that have been played, with their leader. Normal play leads at first."""

    def __init__(self, context: HuntContext, explorer: Explorer) -> None:
        self._context, self._explorer = context, explorer
        self.normal = self.leader = Entry(Plan({}, ()), is_normal=True)
        self.entries: dict[Plan, Entry] = {}
        self.tried: set[int] = set()  # a digest of each plan
        self.scale = Scale(context.scenario.goal.sign)
        self.idle = 0  # challenges since the leader changed
        self.is_paused = self.must_finish = False
        self.care = 1  # a factor on the seeds that a comparison gets
        self._leaders = 0
        explorer.watchers.append(self._see)

    def _see(self, leg: Leg) -> None:
        self.scale = self.scale.with_run(leg.trace.outcome)

    def entry(self, plan: Plan, patience: Patience | None = None) -> Entry:
        if plan not in self.entries:
            if len(self.entries) >= MOST_ENTRIES:
                self.entries = {each.plan: each for each in self.ranked()[: MOST_ENTRIES // 2]}
            self.tried.add(plan.digest)
            self.entries[plan] = Entry(plan, patience)
        return self.entries[plan]

    def scores(self, entry: Entry) -> list[float]:
        return [s for s in map(self.scale.score, entry.outcomes.values()) if not math.isnan(s)]

    def gap(self, entry: Entry, rival: Entry) -> Gap:
        """Compares two plans. While they share few seeds, the rival's own spread stands in."""
        score, theirs = self.scale.score, rival.outcomes
        gaps = (score(own) - score(theirs[s]) for s, own in entry.outcomes.items() if s in theirs)
        values = [gap for gap in gaps if not math.isnan(gap)]
        usual = 2 * _variance(self.scores(rival))  # were they to share no luck
        scatter = len(values) * _variance(values) + PRIOR_SEEDS * usual
        return Gap(values, math.sqrt(scatter / (max(len(values) - 1, 0) + PRIOR_SEEDS)))

    def gain(self, entry: Entry) -> float:
        """Returns by how much a plan has beaten normal play, by way of the leader."""
        usual = self.gap(self.normal, self.leader)
        if len(usual.values) >= FEW:
            return self.gap(entry, self.leader).mean - usual.mean
        return fmean(self.scores(entry) or [0]) - fmean(self.scores(self.normal) or [0])

    def ranked(self) -> list[Entry]:
        """Returns the entries with the leader first, and then by a cautious guess at their gaps."""
        for entry in self.entries.values():
            if entry.ranked_at != (now := (self._leaders, len(entry.outcomes))):
                gap = self.gap(entry, self.leader)
                entry.merit, entry.ranked_at = gap.mean - gap.error / 2, now
        return sorted(self.entries.values(), key=lambda e: (e is not self.leader, -e.merit))

    def put_first(self, entry: Entry) -> None:
        self.leader = self.entries[entry.plan] = entry
        self._leaders += 1

    def challenge(self, entry: Entry, worthwhile: float = WORTHWHILE) -> Task[None]:
        """Plays a plan while it may be better than the leader, whose place it takes if it is."""
        self.idle, worthwhile = self.idle + 1, worthwhile / math.sqrt(self.care)
        leader, allowance = self.leader, CHALLENGE_SHARE * self._context.budget.steps
        # Its first seeds flatter a leader, since it won on them.
        if any(np.diff(self.scores(leader))) and len(leader.outcomes) < FEW + 2 * self.idle**0.5:
            yield from self.play_both(leader, leader, 1)
        # What a proof will cost is judged by the gain, which a few lucky normal runs would hide.
        if len(self.normal.outcomes) < min(len(leader.outcomes) / 2, RACED_RUNS):
            yield from self.play_both(self.normal, leader, 1)
        while entry is not self.leader and not self.is_paused:
            gap, is_simpler = self.gap(entry, self.leader), self._is_simpler(entry)
            if gap.is_clear or (self._is_a_tie(gap) and is_simpler):
                self.put_first(entry)
                self.idle *= not gap.is_clear
                break
            if not is_simpler and len(gap.values) >= FEW * self.care and not any(gap.values):
                self.entries.pop(entry.plan, None)
                break
            is_hopeful = gap.may_exceed(worthwhile) or (is_simpler and not any(gap.values))
            if not is_hopeful or (allowance < 0 and len(entry.outcomes) >= 2 * FEW):
                break
            allowance -= yield from self.play_both(entry, self.leader, 1 + len(gap.values) // FEW)

    def _is_a_tie(self, gap: Gap) -> bool:
        """Whether two plans have ended alike on enough seeds, which is more if luck has a part."""
        return len(gap.values) >= FEW * (2 * self.care if gap.spread else 1) and not any(gap.values)

    def _is_simpler(self, entry: Entry) -> bool:
        return parts_of(entry.plan) < parts_of(self.leader.plan)

    def matches(self, entry: Entry, rival: Entry, *, is_simpler: bool) -> Task[bool]:
        """Whether a plan does as well as another. If it is simpler, a doubt goes in its favour."""
        while not self._is_a_tie(gap := self.gap(entry, rival)):
            is_over = max(len(gap.values), len(entry.outcomes) // 2) >= self.care * RACED_RUNS / 2
            if is_over or gap.mean < -SURE * gap.error * is_simpler:
                return bool(gap.values) and gap.mean + gap.error * is_simpler > 0
            yield from self.play_both(entry, rival, 1 + len(gap.values) // 2)
        return True

    def play_both(self, entry: Entry, rival: Entry, count: int) -> Task[int]:
        """Adds seeds that both have played, first those that one has. Returns what that cost."""
        rng, own, theirs = self._context.rng, entry.outcomes, rival.outcomes
        seeds = [seed for seed in (*own, *theirs) if (seed in own) != (seed in theirs)]
        seeds = rng.sample(seeds, min(count, len(seeds)))
        seeds += [self._context.evaluator.seeds.draw() for _ in range(count - len(seeds))]
        both = dict.fromkeys((entry, rival))
        asked = [(each, seed) for seed in seeds for each in both if seed not in each.outcomes]
        return sum(max(trace.outcome.steps, 1) for trace in (yield from self._play(asked)))

    def _play(self, asked: list[tuple[Entry, int]]) -> Task[list[Trace]]:
        context = self._context
        space = context.action_space
        plans = [space.baseline(context.rng) if e.is_normal else e.plan for e, _ in asked]
        runs = [
            replace(context.evaluator.run(plan, seed), patience=entry.patience)
            for plan, (entry, seed) in zip(plans, asked, strict=True)
        ]
        traces = yield from context.play_runs(plans, runs)
        for (entry, seed), trace in zip(asked, traces, strict=True):
            outcome = trace.outcome
            self.scale = self.scale.with_run(outcome)
            self._explorer.learn_from_reset(trace)
            is_void = self.must_finish and not entry.is_normal and gives_up(outcome, space)
            entry.outcomes[seed] = Outcome(
                outcome.ending, metric=None if is_void else outcome.metric
            )
            entry.traces.append(trace)
            entry.steps += outcome.steps
        return traces


def parts_of(strategy: Plan | Finding) -> int:
    """Counts what a player must learn: each term, and each test and family of a rule."""
    moves = strategy.moves if isinstance(strategy, Plan) else strategy.actions
    tests = (test for rule in strategy.policy for test in tests_in(rule.condition))
    families = sum(rule.like not in (None, ANY) for rule in strategy.policy)
    return terms(moves, tuple(strategy.policy)) + families + sum(not is_guard(t) for t in tests)


def _variance(values: list[float]) -> float:
    """Returns their variance, which is exactly 0 if they are all alike."""
    return float(np.var(np.subtract(values, values[0]))) if values else 0.0
