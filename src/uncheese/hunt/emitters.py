"""Emitters propose the plans that Go-Explore's first phase plays, each in a way of its own.

The term is from quality diversity (Fontaine et al., "Covariance Matrix Adaptation for the Rapid
Illumination of Behavior Space", 2020).
"""

from typing import NamedTuple, Protocol

from uncheese.hunt.archive import Cell, GameModel, Rank
from uncheese.hunt.context import HuntContext
from uncheese.hunt.mutators import looped, nudged, rollout
from uncheese.hunt.settings import SETTINGS
from uncheese.search.plans import Plan


class Proposal(NamedTuple):
    """A plan to play, and the cell whose elite it begins by following, if any."""

    plan: Plan
    cell: Cell | None = None


class Emitter(Protocol):
    """One way to propose a plan."""

    def propose(self) -> Proposal | None:
        """Returns a plan, or None to leave this run to the next emitter."""


class SeedEmitter:
    """Leaves the user's inputs somewhere, and may take them up again after a detour."""

    def __init__(self, context: HuntContext, model: GameModel) -> None:
        self._context, self._model = context, model
        self.starts: list[Plan] = []

    def propose(self) -> Proposal | None:
        context, rng = self._context, self._context.rng
        odds = 1 / (2 + context.budget.runs / SETTINGS.runs_to_outgrow_starts)
        if not self.starts or rng.random() >= odds:
            return None
        start = rng.choice(self.starts)
        leave = len(start.moves) - int(len(start.moves) * rng.random() ** 2)
        plan = start.with_moves(start.moves[:leave])
        if context.action_space.variables(plan) and rng.random() < SETTINGS.nudge_odds:
            plan = nudged(context, plan, leave)
        if rng.random() < SETTINGS.leave_start_odds:
            return Proposal(_extended(context, self._model, plan))
        leave = max(leave - 1, 0)
        rejoin = leave + rng.randrange(3)
        moves = plan.moves[:leave] + rollout(context, rng.randrange(3)) + start.moves[rejoin:]
        return Proposal(
            plan.with_moves(moves[: max(context.action_space.length, len(start.moves))])
        )


class CycleEmitter:
    """Repeats a stretch of play that was seen to gain something."""

    def __init__(self, context: HuntContext, model: GameModel) -> None:
        self._context, self._cycles = context, model.cycles

    def propose(self) -> Proposal | None:
        if self._context.rng.random() >= SETTINGS.cycle_odds:
            return None
        plan = self._cycles.next_plan(self._context.action_space.length)
        return Proposal(plan) if plan else None


class RandomEmitter:
    """Plays at random from the reset, with new values. It takes every run until the first fit."""

    def __init__(self, context: HuntContext, model: GameModel) -> None:
        self._context, self._model = context, model

    def propose(self) -> Proposal | None:
        context = self._context
        if self._model.archive and context.rng.random() >= SETTINGS.random_odds:
            return None
        plan = Plan(context.action_space.random_values(context.rng), ())
        return Proposal(_extended(context, self._model, plan))


class ArchiveEmitter:
    """Returns to a rarely seen or a near cell, and explores from there."""

    def __init__(self, context: HuntContext, model: GameModel) -> None:
        self._context, self._model = context, model

    def propose(self) -> Proposal | None:
        context, model, rng = self._context, self._model, self._context.rng
        if not model.archive:
            return None
        cell = model.archive.choose(rng, len(context.action_space.names), self._rank())
        plan = cell.elite.plan
        if context.action_space.variables(plan) and rng.random() < SETTINGS.nudge_odds:
            return Proposal(_extended(context, model, nudged(context, plan, len(plan.moves))))
        return Proposal(_extended(context, model, plan, cell), cell)

    def _rank(self) -> Rank | None:
        """Picks an order of cells: by the hint, outwards along one field or, mostly, none."""
        context, archive, rng = self._context, self._model.archive, self._context.rng
        if context.scenario.goal.near is not None and rng.random() < SETTINGS.hint_odds:
            return lambda elite: elite.hint
        if archive and archive.grids.columns and rng.random() < SETTINGS.outward_odds:
            column, sign = rng.choice(archive.grids.columns), rng.choice((-1, 1))
            return lambda elite: sign * float(context.fields.widened(elite.row)[column])
        return None


def _extended(context: HuntContext, model: GameModel, plan: Plan, cell: Cell | None = None) -> Plan:
    """Adds moves to a plan: an untried action, a known effect, a loop or a random rollout."""
    space, rng = context.action_space, context.rng
    room = space.length - len(plan.moves)
    if room <= 0:
        plan = plan.with_moves(plan.moves[: rng.randrange(len(plan.moves) or 1)])
        room, cell = space.length - len(plan.moves), None
    untried = [name for name in space.names if cell and name not in cell.exits]
    first = space.move(rng.choice(untried), rng) if untried and room else None
    if rng.random() < SETTINGS.effect_odds and not untried:
        plan = plan.with_moves(plan.moves, model.effects.draw(rng)[:room])
        room = space.length - len(plan.moves)
    if plan.moves and rng.random() < SETTINGS.loop_odds:
        more = rollout(context, min(rng.randrange(3), room), first)
        return looped(context, plan.with_moves(plan.moves, more), len(plan.moves) + len(more))
    count = room if not plan.moves else min(room, rng.randint(2, 6 + len(plan.moves)))
    return plan.with_moves(plan.moves, rollout(context, count, first))
