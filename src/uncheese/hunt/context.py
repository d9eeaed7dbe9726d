"""What a hunt is asked, and what all its methods work with."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

import numpy as np

from uncheese.hunt.fields import FieldTable, Rows
from uncheese.hunt.settings import SETTINGS
from uncheese.results import Finding, Nearest
from uncheese.runs import GOAL, GameInfo, Inputs, Move, Outcome, Purpose, Run
from uncheese.scenario import Scenario
from uncheese.search.budget import Budget
from uncheese.search.evaluator import Evaluator, Trial
from uncheese.search.plans import INDEXES, ActionSpace, Plan
from uncheese.search.seeds import Seeds
from uncheese.search.task import Task
from uncheese.triage.pipeline import Triage


@dataclass(frozen=True)
class HuntConfig:
    """All that a hunt is told before it begins."""

    scenario: Scenario
    info: GameInfo
    max_findings: int | None = None
    starts: Sequence[Inputs] = ()  # to measure, shrink and improve
    after: Inputs | None = None  # played at the start of every run
    accepted: Sequence[Finding] = ()  # not to be reported, nor their copies
    sought: Finding | None = None  # only hits that could be this finding are of interest
    from_finding: bool = False  # the start is one, so its leeway comes first


@dataclass(frozen=True)
class Trace(Trial):
    """A trial with the state's numbers along the way."""

    table: Rows  # from the end of the opening on: one row more than `reached`
    hints: tuple[float, ...]  # in line with the table, if there is a hint


class HuntContext:
    """Plays a hunt's plans, and holds what its methods share."""

    def __init__(
        self, config: HuntConfig, space: ActionSpace, triage: Triage, budget: Budget, seed: int
    ) -> None:
        self.config, self.scenario, self.action_space = config, config.scenario, space
        self.triage, self.budget = triage, budget
        self.exploits = triage.rates.get(GOAL)  # None in a hunt for a bug
        self.threshold = self.scenario.hunt.reliability
        self.seeks_bug = self.exploits is None
        self.rng = random.Random(seed)
        self.evaluator = Evaluator(space, GOAL, Purpose.SEARCH, Seeds(seed), self.rng)
        self.fields = FieldTable()
        self.nearest: Nearest | None = None
        self._named = self._skipped = 0

    def play(self, plans: Sequence[Plan], seeds: Sequence[int] = ()) -> Task[list[Trace]]:
        """Plays each plan once, on new seeds unless some are given."""
        return list(map(self.trace_of, (yield from self.evaluator.play(plans, seeds))))

    def play_runs(self, plans: Sequence[Plan], runs: list[Run]) -> Task[list[Trace]]:
        return list(map(self.trace_of, (yield from self.evaluator.play_runs(plans, runs))))

    def offer(self, win: Trial, plan: Plan | None = None) -> None:
        """Hands triage a success to screen. Those of a bug it picks up by itself."""
        if self.exploits and self.triage.is_new(win):
            self.exploits.offer(win, plan)

    def random_move(self) -> Move:
        """Draws a move: by name while most names turn out legal, and otherwise by index."""
        names = self.action_space.names
        if names and self._skipped <= SETTINGS.most_illegal * self._named * self.rng.random() * 2:
            return self.action_space.move(self.rng.choice(names), self.rng, SETTINGS.at_end_odds)
        return Move(index=self.rng.randrange(INDEXES))

    def trace_of(self, trial: Trial) -> Trace:
        """Reads a trial's numbers into the table of fields, and learns from them."""
        if isinstance(trial, Trace):
            return trial
        outcome, own = trial.outcome, slice(-trial.reached - 1, None)
        self._skipped += len(outcome.skipped)
        self._named += len(outcome.skipped) + len(outcome.played)
        rows = len(outcome.played) + 1
        table = self.fields.table(outcome.readings) if outcome.readings else None
        if table is None or len(table) != rows:  # it faulted, or its state holds no number
            table = np.zeros((rows, len(self.fields.names)), np.float32)
        else:
            steps = accumulate((move.hold for move in outcome.played), initial=0)
            self.fields.learn(table, [min(each, outcome.steps) for each in steps])
        hints = outcome.hints if len(outcome.hints) == rows else ()
        self._note_nearest(outcome, hints)
        parts: dict[str, Any] = vars(trial) | {"outcome": replace(outcome, readings=None)}
        return Trace(**parts, table=table[own], hints=hints[own])

    def _note_nearest(self, outcome: Outcome, hints: tuple[float, ...]) -> None:
        lowest = min((hint for hint in hints if not math.isnan(hint)), default=math.inf)
        if lowest < (self.nearest.hint if self.nearest else math.inf):
            actions = list(outcome.played[: hints.index(lowest)])
            at_start = next(hint for hint in hints if not math.isnan(hint))
            self.nearest = Nearest(hint=lowest, at_start=at_start, actions=actions)
