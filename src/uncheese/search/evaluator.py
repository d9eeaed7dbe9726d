"""Plays plans, and tells of each whether one oracle hit."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from uncheese.runs import Hit, Outcome, Purpose, Run
from uncheese.search.plans import ActionSpace, Plan
from uncheese.search.seeds import Seeds
from uncheese.search.task import Task
from uncheese.signatures import Signature


@dataclass(frozen=True)
class Trial:
    """One run of a plan. The plan is as played: a script, by name and without what was skipped."""

    plan: Plan
    reached: int  # how many of its moves were played
    seed: int
    outcome: Outcome
    oracle: str
    signature: Signature  # of the hit, if there was one, without the moves that every plan has
    success: bool
    policy_plan: Plan | None = None  # the plan as it was asked, if that had a policy or a bot
    is_first_run: bool = False  # of a new process

    @property
    def asked(self) -> Plan:
        """The plan to play it again by."""
        return self.policy_plan or self.plan

    @property
    def hit(self) -> Hit | None:
        return self.outcome.hit_by(self.oracle, self.signature)

    @property
    def played(self) -> Plan:
        return self.plan.with_moves(self.plan.moves[: self.reached])

    @property
    def trick(self) -> tuple[str, frozenset[str]]:
        """Its oracle and the actions that it used, which many hits share."""
        return self.oracle, frozenset(self.signature.actions)

    @property
    def moves_used(self) -> int:
        """How many of the moves that it was asked to play were reached, skipped ones included."""
        return self.reached + len(self.outcome.skipped)


_NO_SIGNATURE = Signature()


@dataclass(frozen=True)
class Evaluator:
    """Turns plans into runs, and their outcomes into trials."""

    action_space: ActionSpace
    oracle: str
    purpose: Purpose
    seeds: Seeds
    rng: random.Random
    like: Signature | None = None  # which of its hits counts, where a run has several

    def play(self, plans: Sequence[Plan], seeds: Sequence[int] = ()) -> Task[list[Trial]]:
        """Plays each plan once, on new seeds unless some are given."""
        seeds = seeds or [self.seeds.draw() for _ in plans]
        runs = [self.run(plan, seed) for plan, seed in zip(plans, seeds, strict=True)]
        return (yield from self.play_runs(plans, runs))

    def play_once(
        self, plan: Plan, seed: int, *, new_process: bool = False, record: bool = False
    ) -> Task[Trial]:
        (outcome,) = yield [self.run(plan, seed, new_process=new_process, record=record)]
        return self.as_trial(plan, seed, outcome)

    def play_runs(self, plans: Sequence[Plan], runs: list[Run]) -> Task[list[Trial]]:
        outcomes = yield runs
        return [
            self.as_trial(plan, run.seed, outcome)
            for plan, run, outcome in zip(plans, runs, outcomes, strict=True)
        ]

    def run(self, plan: Plan, seed: int, *, new_process: bool = False, record: bool = False) -> Run:
        inputs = self.action_space.styled_inputs(plan, self.rng)
        space = self.action_space
        return Run(
            *(inputs, seed, self.purpose),
            observe=True,
            record=record,
            new_process=new_process,
            step_limit=space.step_limit,
            follow_up=space.follow_up,
        )

    def as_trial(
        self,
        plan: Plan,
        seed: int,
        outcome: Outcome,
        *,
        has_opened: bool = False,
        hit: Hit | None = None,
    ) -> Trial:
        played, reached = self.action_space.as_played(plan, outcome, has_opened=has_opened)
        hit = hit or outcome.hit_by(self.oracle, self.like)
        signature = hit.signature if hit else _NO_SIGNATURE
        if hit and (fixed := len(outcome.played) - reached):
            length = max(signature.length - fixed, 0)
            own = {move.action for move in played.moves[:length]}
            actions = tuple(name for name in signature.actions if name in own)
            signature = replace(signature, actions=actions, length=length)
        success, policy_plan = hit is not None, plan if plan.plays_on else None
        return Trial(played, reached, seed, outcome, self.oracle, signature, success, policy_plan)
