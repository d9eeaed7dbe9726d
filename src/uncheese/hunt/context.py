"""What a hunt is asked, and what all its methods work with."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from uncheese.hunt.fields import FieldTable
from uncheese.hunt.plans import INDEXES, ActionSpace, Plan
from uncheese.hunt.settings import SETTINGS
from uncheese.results import Finding, Nearest
from uncheese.runs import GameInfo, Inputs, Move, Outcome, Run
from uncheese.scenario import Scenario
from uncheese.search.budget import Budget
from uncheese.search.seeds import Seeds
from uncheese.search.task import Task
from uncheese.triage.candidates import Candidate, Trial
from uncheese.triage.signatures import Buckets, is_near

MOST_CONTENDERS = 40


@dataclass(frozen=True)
class HuntConfig:
    """All that a hunt is told before it begins."""

    scenario: Scenario
    info: GameInfo
    max_findings: int | None = None
    starts: Sequence[Inputs] = ()  # to measure, shrink and improve
    after: Inputs | None = None  # played at the start of every run
    accepted: Sequence[Finding] = ()  # kinds that are not to be reported
    near: Inputs | None = None  # only successes like these count
    from_finding: bool = False  # the start is one, so its leeway comes first


class HuntContext:
    """Plays a hunt's plans, and holds what its methods share."""

    def __init__(self, config: HuntConfig, budget: Budget, seed: int) -> None:
        self.config, self.budget = config, budget
        self.scenario = scenario = config.scenario
        self.threshold = scenario.hunt.reliability
        self.seeks_bug = scenario.goal.kind == "bug"
        self.rng = random.Random(seed)
        self.seeds = Seeds(seed)
        self.action_space = ActionSpace(scenario, config.info, config.after)
        self.fields = FieldTable()
        goal = scenario.state_expressions().get("goal.when")
        self.buckets = Buckets(self.fields, goal.names if goal else ())
        self.contenders: list[Candidate] = []  # the best, from which proofs and leads are taken
        self.changed: list[Candidate] = []  # since triage last looked
        self.nearest: Nearest | None = None
        self._named = self._skipped = 0

    def play(self, plans: Sequence[Plan], seeds: Sequence[int] = ()) -> Task[list[Trial]]:
        """Plays each plan once, on new seeds unless some are given."""
        seeds = seeds or [self.seeds.draw() for _ in plans]
        runs = [self.run(plan, seed) for plan, seed in zip(plans, seeds, strict=True)]
        return (yield from self.play_runs(plans, runs))

    def run(self, plan: Plan, seed: int, *, new_process: bool = False, record: bool = False) -> Run:
        run = self.action_space.run(plan, seed, self.rng)
        return (
            replace(run, new_process=new_process, record=record) if new_process or record else run
        )

    def play_runs(self, plans: Sequence[Plan], runs: list[Run]) -> Task[list[Trial]]:
        outcomes = yield runs
        return [
            self.as_trial(plan, run.seed, outcome)
            for plan, run, outcome in zip(plans, runs, outcomes, strict=True)
        ]

    def test(self, candidate: Candidate, runs: int) -> Task[list[Trial]]:
        trials = yield from self.play([candidate.plan] * runs)
        for trial in trials:
            candidate.note(trial)
        self.enter(candidate)
        return trials

    def enter(self, candidate: Candidate) -> None:
        """Puts a candidate before the frame, which proves it once that is worth the runs."""
        self.changed.append(candidate)
        if candidate not in self.contenders:
            self.contenders.append(candidate)
        if len(self.contenders) > 2 * MOST_CONTENDERS:
            self.contenders = self.best_contenders()[:MOST_CONTENDERS]

    def best_contenders(self) -> list[Candidate]:
        live = (candidate for candidate in self.contenders if not candidate.is_retired)
        return sorted(live, key=lambda candidate: candidate.cautious_mean, reverse=True)

    def is_new(self, win: Trial) -> bool:
        """Whether a success is of a new kind, or shorter than its kind's finding. Counts copies."""
        if self.config.near and not is_near(self.config.near.actions, win.outcome.played):
            return False
        kind = self.buckets.bucket_of(win)
        if kind is None:
            return True
        kind.count(win)
        return kind.finding is not None and win.reached < kind.length

    def random_move(self) -> Move:
        """Draws a move: by name while most names turn out legal, and otherwise by index."""
        names = self.action_space.names
        if names and self._skipped <= SETTINGS.most_illegal * self._named * self.rng.random() * 2:
            return self.action_space.move(self.rng.choice(names), self.rng, SETTINGS.at_end_odds)
        return Move(index=self.rng.randrange(INDEXES))

    def as_trial(self, plan: Plan, seed: int, outcome: Outcome) -> Trial:
        self._skipped += len(outcome.skipped)
        self._named += len(outcome.skipped) + len(outcome.played)
        played, reached = self.action_space.as_played(plan, outcome)
        rows = len(outcome.played) + 1
        table = self.fields.table(outcome.readings) if outcome.readings else None
        if table is None or len(table) != rows:  # it faulted, or its state holds no number
            table = np.zeros((rows, len(self.fields.names)), np.float32)
        else:
            holds = (move.hold for move in outcome.played)
            self.fields.learn(table, [min(n, outcome.steps) for n in accumulate(holds, initial=0)])
        hints = outcome.hints if len(outcome.hints) == rows else ()
        self._note_nearest(outcome, hints)
        return Trial(
            played,
            reached,
            seed,
            replace(outcome, readings=None),
            table[-reached - 1 :],
            hints[-reached - 1 :],
        )

    def _note_nearest(self, outcome: Outcome, hints: tuple[float, ...]) -> None:
        lowest = min((hint for hint in hints if not math.isnan(hint)), default=math.inf)
        if lowest < (self.nearest.hint if self.nearest else math.inf):
            actions = list(outcome.played[: hints.index(lowest)])
            at_start = next(hint for hint in hints if not math.isnan(hint))
            self.nearest = Nearest(hint=lowest, at_start=at_start, actions=actions)
