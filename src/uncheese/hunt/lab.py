"""What every hunting method works with. All runs pass through here, so all of them teach."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from uncheese.hunt.candidate import Candidate, Trial
from uncheese.hunt.features import Features
from uncheese.hunt.kinds import Kinds
from uncheese.hunt.nearness import is_near
from uncheese.hunt.quest import Quest
from uncheese.hunt.repertoire import INDEXES, Plan, Repertoire
from uncheese.results import Nearest
from uncheese.runs import Move, Outcome, Run
from uncheese.search.budget import Budget
from uncheese.search.protocol import Task
from uncheese.search.seeds import Seeds

MOST_CONTENDERS = 40
AT_ENDS = 0.4  # a stick is mostly pushed all the way
MOST_ILLEGAL = 0.25


class Lab:
    def __init__(self, quest: Quest, budget: Budget, seed: int) -> None:
        self.quest, self.budget = quest, budget
        self.scenario = scenario = quest.scenario
        self.threshold = scenario.hunt.reliability
        self.seeks_bug = scenario.goal.kind == "bug"
        self.rng = random.Random(seed)
        self.seeds = Seeds(seed)
        self.repertoire = Repertoire(scenario, quest.info, quest.after)
        self.features = Features()
        goal = scenario.state_expressions().get("goal.when")
        self.kinds = Kinds(self.features, goal.names if goal else ())
        self.contenders: list[Candidate] = []  # the best, from which proofs and leads are taken
        self.changed: list[Candidate] = []  # since the frame last looked
        self.nearest: Nearest | None = None
        self._named = self._skipped = 0

    def play(self, plans: Sequence[Plan], seeds: Sequence[int] = ()) -> Task[list[Trial]]:
        """On new seeds, unless some are given."""
        seeds = seeds or [self.seeds.draw() for _ in plans]
        runs = [self.run(plan, seed) for plan, seed in zip(plans, seeds, strict=True)]
        return (yield from self.play_runs(plans, runs))

    def run(self, plan: Plan, seed: int, *, fresh: bool = False, record: bool = False) -> Run:
        run = self.repertoire.run(plan, seed, self.rng)
        return replace(run, fresh=fresh, record=record) if fresh or record else run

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

    def is_news(self, win: Trial) -> bool:
        """Whether a success is of a new kind, or shorter than its kind's finding. Counts copies."""
        if self.quest.near and not is_near(self.quest.near.actions, win.outcome.played):
            return False
        kind = self.kinds.kind_of(win)
        if kind is None:
            return True
        kind.count(win)
        return kind.finding is not None and win.reached < kind.length

    def random_move(self) -> Move:
        """By name while most names turn out legal, and otherwise by index, which always is."""
        names = self.repertoire.names
        if names and self._skipped <= MOST_ILLEGAL * self._named * self.rng.random() * 2:
            return self.repertoire.move(self.rng.choice(names), self.rng, AT_ENDS)
        return Move(index=self.rng.randrange(INDEXES))

    def as_trial(self, plan: Plan, seed: int, outcome: Outcome) -> Trial:
        self._skipped += len(outcome.skipped)
        self._named += len(outcome.skipped) + len(outcome.played)
        played, reached = self.repertoire.as_played(plan, outcome)
        rows = len(outcome.played) + 1
        table = self.features.table(outcome.readings) if outcome.readings else None
        if table is None or len(table) != rows:  # it faulted, or its state holds no number
            table = np.zeros((rows, len(self.features.names)), np.float32)
        else:
            holds = (move.hold for move in outcome.played)
            self.features.learn(
                table, [min(n, outcome.steps) for n in accumulate(holds, initial=0)]
            )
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
