"""What a hunt is asked, and what all its methods work with."""

import math
import random
from collections import deque
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from uncheese.explore.code import CodeCounts
from uncheese.explore.coverage import CoverageCounter
from uncheese.explore.fields import FieldTable, Rows
from uncheese.explore.offers import OfferCounts
from uncheese.explore.question import Question
from uncheese.results import Finding, Nearest, Way
from uncheese.runs import ALIVE, GOAL, IN_BOUNDS, KEPT_RESETS, GameInfo, Inputs, Move, Purpose, Run
from uncheese.scenario import Scenario
from uncheese.scenario.fields import Position
from uncheese.search.budget import Budget
from uncheese.search.evaluator import Evaluator, Trial
from uncheese.search.plans import INDEXES, NO_LIMIT, ActionSpace, Plan
from uncheese.search.seeds import Seeds
from uncheese.search.task import Task
from uncheese.source import Place
from uncheese.triage.pipeline import Triage

MOST_WAITING = 1 / 4  # for resets, beside the time for play
AT_END_ODDS = 0.4  # of an argument at an end of its range, where a stick mostly is
FIRST_HORIZON = 60  # moves: some seconds of play, which is all that most tricks take
STEPS_A_MOVE = 200  # that are spent for each further move of the horizon, so no run is a large cost
STEPS_A_WIDTH = 1500  # for each further run in flight, which cannot build on the others
RUNS_A_WIDTH = 20  # or else long runs in flight would have spent what a hit needs for its shrinking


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
    start_seed: int | None = None  # on which a person played the start, or what comes first
    without: Sequence[str] = ()  # parts of the search to leave out
    ways: Sequence[Way] = ()  # of an earlier study
    changed: Sequence[Place] = ()  # functions to aim at
    workers: int = 1  # which has a say only under a time limit, as the clock does


@dataclass(frozen=True, kw_only=True)
class Trace(Trial):
    """A trial with the state's numbers along the way."""

    table: Rows  # from the end of the opening on: one row more than `reached`
    hints: tuple[float, ...]  # in line with the table, if there is a hint
    lost: tuple[int, ...] = ()  # the rows in which the player is dead or out of bounds

    @property
    def snapshots(self) -> dict[int, bytes]:
        """Those that it took, by their rows."""
        opening, taken = len(self.outcome.played) - self.reached, self.outcome.snapshots
        return {played - opening: data for played, data in taken.items() if played >= opening}


class HuntContext:
    """Plays a hunt's plans, and holds what its methods share."""

    def __init__(
        self, config: HuntConfig, space: ActionSpace, triage: Triage, budget: Budget, seed: int
    ) -> None:
        self.config, self.scenario, self.action_space = config, config.scenario, space
        self.triage, self.budget, self.ledger = triage, budget, triage.ledger
        self.question = Question(self.scenario)
        self.starts: list[Plan] = []  # that the user gave, or that an earlier search found
        self.exploits = triage.rates.get(GOAL)  # None in a hunt for a bug, or for a number
        self.threshold = self.scenario.hunt.reliability
        self.seeks_bug = self.exploits is None and not self.scenario.goal.number
        self.rng = random.Random(seed)
        self.evaluator = Evaluator(space, GOAL, Purpose.SEARCH, Seeds(seed), self.rng)
        self.fields = FieldTable()
        self.actions = dict.fromkeys(space.names)  # or else those that the game has offered so far
        self.coverage = CoverageCounter(self.scenario, space.names, config.info.is_y_up)
        self.offers, self.code = OfferCounts(), CodeCounts(config.info.code, config.changed)
        self.nearest: Nearest | None = None
        self.nearest_run: Run | None = None  # until it has been recorded
        self._named = self._skipped = 0
        self._latest_seeds: deque[int] = deque(maxlen=KEPT_RESETS)

    @property
    def horizon(self) -> int:
        """The most moves of a script that looks nowhere on its way. It grows with the hunt."""
        return min(self.action_space.length, FIRST_HORIZON + self.budget.steps // STEPS_A_MOVE)

    @property
    def width(self) -> int:
        """How many runs of one search may be in flight, where each builds on the last."""
        budget, is_timed = self.budget, self.budget.limits.seconds is not None
        if is_timed and self.action_space.takes_offers:  # a queue of tours would hold all else up
            return self.config.workers
        by_steps = budget.steps // (STEPS_A_MOVE if is_timed else STEPS_A_WIDTH)
        return 1 + min(by_steps, budget.runs // RUNS_A_WIDTH)

    @property
    def position(self) -> Position:
        return self.scenario.position_in(self.fields.names)

    def another_seed(self) -> int:
        """Draws a seed for a run that proves nothing.

        It is a new one, unless resets take much of the time and the workers can load an old one.
        """
        budget, seeds = self.budget, self._latest_seeds
        is_slow = budget.steps_in(budget.start_seconds) > MOST_WAITING * budget.steps
        if seeds and is_slow and self.config.info.loads_anywhere:
            return self.rng.choice(seeds)
        seeds.append(self.evaluator.seeds.draw())
        return seeds[-1]

    def unlimited(self) -> Self:
        """Returns a context that shares all with this one, but whose runs may have any length."""
        other, space = copy(self), copy(self.action_space)
        space.length, space.step_limit = NO_LIMIT, None
        other.action_space, other.evaluator = space, replace(self.evaluator, action_space=space)
        return other

    def play(self, plans: Sequence[Plan], seeds: Sequence[int] = ()) -> Task[list[Trace]]:
        """Plays each plan once, on new seeds unless some are given."""
        return list(map(self.trace_of, (yield from self.evaluator.play(plans, seeds))))

    def play_runs(self, plans: Sequence[Plan], runs: list[Run]) -> Task[list[Trace]]:
        return list(map(self.trace_of, (yield from self.evaluator.play_runs(plans, runs))))

    def play_on(
        self, plan: Plan, run: Run, snapshot: bytes, before: Callable[[], tuple[Move, ...]]
    ) -> Task[Trace]:
        """Plays a plan's run from a snapshot. `before` gives the moves that led to that."""
        (outcome,) = yield [
            replace(run, inputs=run.inputs.last(len(plan.moves)), snapshot=snapshot)
        ]
        trial = self.evaluator.as_trial(plan, run.seed, outcome, has_opened=True)
        return self.trace_of(
            trial, lambda: self.action_space.inputs(plan.with_moves(before())).actions
        )

    def offer(self, win: Trial, plan: Plan | None = None) -> None:
        """Hands triage a success to screen. Those of a bug it picks up by itself."""
        if self.exploits and self.triage.is_new(win):
            self.exploits.offer(win, plan)

    def random_move(self) -> Move:
        """Draws a move: by name while most names turn out legal, and otherwise by index."""
        names = self.action_space.names
        if self.action_space.takes_offers and (len(names) < 2 or self.rng.random() < 0.5):
            return Move(index=self.rng.randrange(INDEXES))  # which may land on an offer
        tolerated = self._named * self.rng.random() / 2
        if names and (self._skipped <= tolerated or self.action_space.is_narrowed):
            return self.action_space.move(self.rng.choice(names), self.rng, AT_END_ODDS)
        return Move(index=self.rng.randrange(INDEXES))

    def trace_of(self, trial: Trial, before: Callable[[], tuple[Move, ...]] = tuple) -> Trace:
        """Reads a trial's numbers into the table of fields, and learns from them.

        For a run that began at a snapshot, `before` gives the moves that led there.
        """
        if isinstance(trial, Trace):
            return trial
        outcome, own = trial.outcome, slice(-trial.reached - 1, None)
        if not self.action_space.names:
            self.actions.update(dict.fromkeys(sorted(outcome.offered - self.actions.keys())))
        if self.action_space.takes_offers:
            self.offers.learn(outcome)
            self.action_space.closers = self.offers.closers
        self.code.learn(outcome.begun)
        self._skipped += len(outcome.skipped)
        self._named += len(outcome.skipped) + len(outcome.played)
        rows = len(outcome.played) + 1
        table = self.fields.table(outcome.readings) if outcome.readings else None
        if table is None or len(table) != rows:  # it faulted, or its state holds no number
            table = np.zeros((rows, len(self.fields.names)), np.float64)
        else:
            self.fields.learn(table)
            self.coverage.add(outcome, self.budget.steps)
        hints = outcome.hints if len(outcome.hints) == rows else ()
        self._note_nearest(trial, hints, before)
        flags = [n for n in (ALIVE, IN_BOUNDS) if outcome.readings and n in outcome.readings.flags]
        lost = (table[own, self.fields.columns_of(flags)] == 0).any(axis=1) if flags else ()
        lost_rows = tuple(np.flatnonzero(lost).tolist()) if flags else ()
        return Trace(**vars(trial), table=table[own], hints=hints[own], lost=lost_rows)

    def _note_nearest(
        self, trial: Trial, hints: tuple[float, ...], before: Callable[[], tuple[Move, ...]]
    ) -> None:
        lowest = min((hint for hint in hints if not math.isnan(hint)), default=math.inf)
        if lowest < (self.nearest.hint if self.nearest else math.inf):
            actions = [*before(), *trial.outcome.played[: hints.index(lowest)]]
            at_start = next(hint for hint in hints if not math.isnan(hint))
            at_start = self.nearest.at_start if self.nearest and before is not tuple else at_start
            self.nearest = Nearest(hint=lowest, at_start=at_start, actions=actions)
            inputs = self.action_space.inputs(Plan(trial.plan.values, tuple(actions)))
            inputs = inputs.as_script(tuple(actions)) if before is tuple else inputs
            self.nearest_run = Run(inputs, trial.seed, Purpose.AUDIT, record=True)
