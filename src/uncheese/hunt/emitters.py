"""Emitters propose the runs that Go-Explore's first phase plays, each in a way of its own.

The term is from quality diversity (Fontaine et al., "Covariance Matrix Adaptation for the Rapid
Illumination of Behavior Space", 2020).
"""

from collections.abc import Callable
from typing import NamedTuple

from uncheese.buttons import pad_of
from uncheese.hunt.archive import Archive, Elite, Ranking
from uncheese.hunt.context import HuntContext
from uncheese.hunt.model import GameModel
from uncheese.hunt.mutators import (
    MutationSite,
    copy,
    delete,
    few,
    insert,
    looped,
    nudge,
    nudged,
    rollout,
    shift,
    substitute,
)
from uncheese.hunt.novelty import Emphasis
from uncheese.hunt.settings import SETTINGS
from uncheese.runs import Habit, Move
from uncheese.search.plans import Plan


class Proposal(NamedTuple):
    """A run to play: where it begins, a script, and how an explorer goes on from there."""

    start: Elite | Plan  # a plan is played from the reset
    script: tuple[Move, ...] = ()
    habit: Habit | None = None
    first: Move | None = None  # of the explorer
    needs_new_process: bool = False


class Emitter:
    """One way to propose a run."""

    def __init__(self, context: HuntContext, model: GameModel) -> None:
        self._context, self._model, self._rng = context, model, context.rng

    def prior(self, archive: Archive) -> float:
        """Returns its share of the steps, before what it finds is counted."""
        raise NotImplementedError

    def propose(self, archive: Archive) -> Proposal | None:
        """Returns a run, or None to leave this one to another emitter."""
        raise NotImplementedError

    @property
    def _replays_short_runs(self) -> bool:
        """Whether each run is a short replay, beside which an explorer saves few steps."""
        context = self._context
        is_short = context.action_space.length <= SETTINGS.short_length
        return context.seeks_bug and is_short and not context.config.info.snapshots

    def _wandering(self) -> Habit:
        """Draws a habit for an explorer that goes straight on until something stops it."""
        rng, steps = self._rng, self._context.own_steps
        idle = steps - self._model.last_news_at
        shares = steps / SETTINGS.steps_a_patience + idle / SETTINGS.idle_steps_a_patience
        usual = SETTINGS.patience * min(1 + shares, SETTINGS.most_patience)
        return Habit(2 + int(rng.expovariate(1 / usual)), rng.choice(SETTINGS.repeat_odds))


EmitterMaker = Callable[[HuntContext, GameModel], Emitter]


class UntriedEmitter(Emitter):
    """Tries each action once from each cell, and takes back those that lead nowhere new."""

    EMPHASIS = Emphasis(stage=0.8)
    RANKING = Ranking(EMPHASIS, effort=2.3, surprise=0.65, lateness=1.5, room=2, nearness=1.2)

    def prior(self, archive: Archive) -> float:
        under_luck = SETTINGS.untried_under_luck if self._model.weighs_luck else 1
        return SETTINGS.untried_share[archive.fitted.is_exact] * under_luck

    def propose(self, archive: Archive) -> Proposal | None:
        may_retry = self._rng.random() < SETTINGS.retry_odds
        cell = archive.choose(self.RANKING if may_retry else self.RANKING._replace(exhaustion=20))
        if archive.is_exhausted(cell):
            if not may_retry:
                return None
            cell.tried = 0  # part of the state may be hidden, so it need not be as it was then
            archive.update(cell)
        patience = 1 + (self._rng.random() < SETTINGS.second_move_odds)
        return Proposal(cell.elite, habit=Habit(patience, 0.5, SETTINGS.undos, SETTINGS.stop_odds))


class PlaceEmitter(Emitter):
    """Wanders from the places that have been seen least, above all in the newest stage."""

    EMPHASIS = Emphasis(
        place=0.1, area=0.1, stage_at_place=0.3, stage_in_area=0.5, cell=0.1,
        value=0.7, value_at_place=0.5, value_in_area=1,
    )  # fmt: skip
    RANKING = Ranking(EMPHASIS, effort=2.5, lateness=2.5, room=3)

    def prior(self, archive: Archive) -> float:
        under_luck = SETTINGS.wandering_under_luck if self._model.weighs_luck else 1
        return SETTINGS.wandering_share[archive.fitted.is_exact] * under_luck

    def propose(self, archive: Archive) -> Proposal | None:
        return Proposal(archive.choose(self.RANKING).start(self._rng), habit=self._wandering())


class RarityEmitter(PlaceEmitter):
    """Wanders from cells that have any one rare feature, as Iterated Width does."""

    EMPHASIS = PlaceEmitter.EMPHASIS._replace(place=0.2, area=0.2, value=1, value_in_area=0.7)
    RANKING = Ranking(EMPHASIS, effort=1.5, by_rarest=True, lateness=2, room=3)


class ButtonEmitter(PlaceEmitter):
    """Wanders with each finger on its own, so that it runs on while it taps `jump` twice.

    It mostly sets out from the ground, since little can be changed in mid-air.
    """

    BY_STAGE = PlaceEmitter.RANKING._replace(footing=SETTINGS.footing)
    # Each coin makes a new stage, in which every place would be worth a visit again.
    BY_PLACE = Ranking(
        Emphasis(
            place=1,
            area=0.5,
            stage=0.1,
            stage_at_place=0.2,
            cell=0.3,
            value=0.3,
            value_at_place=0.1,
        ),
        effort=2.5,
        footing=SETTINGS.footing,
    )

    def prior(self, archive: Archive) -> float:
        has_buttons = bool(pad_of(tuple(self._context.action_space.names)).groups)
        under_luck = SETTINGS.wandering_under_luck if self._model.weighs_luck else 1
        return has_buttons * SETTINGS.button_share[archive.fitted.is_exact] * under_luck

    def propose(self, archive: Archive) -> Proposal | None:
        habit, rng = self._wandering(), self._rng
        patience = habit.patience + SETTINGS.button_patience
        habit = habit._replace(patience=patience, changes=finger_odds(self._context))
        ranking = self.BY_PLACE if rng.random() < SETTINGS.by_place_odds else self.BY_STAGE
        return Proposal(archive.choose(ranking).start(rng), habit=habit)


class HintEmitter(PlaceEmitter):
    """Wanders from the cells that the scenario's hint likes best."""

    RANKING = Ranking(hint=2)

    def prior(self, archive: Archive) -> float:
        return SETTINGS.hint_share * (self._context.scenario.goal.near is not None)


class RecordEmitter(Emitter):
    """Goes on from the highest or the lowest value of a field, mostly where that is recent."""

    def prior(self, archive: Archive) -> float:
        return SETTINGS.record_share[self._replays_short_runs]

    def propose(self, archive: Archive) -> Proposal | None:
        records, rng = list(self._model.records.elites.values()), self._rng
        if not records:
            return None
        elite = records[-1 - int(len(records) * rng.random() ** 3)]
        if rng.random() < SETTINGS.scripted_record_odds:
            return extended(self._context, self._model, elite)
        return Proposal(elite, habit=self._wandering(), first=rng.choice((elite.route.move, None)))


class HoldEmitter(Emitter):
    """Holds one action, now and then for long after it has stopped changing anything."""

    def prior(self, archive: Archive) -> float:
        return SETTINGS.hold_share

    def propose(self, archive: Archive) -> Proposal | None:
        context, move = self._context, self._context.random_move()
        patience = min(int(SETTINGS.hold_patience / (1 - self._rng.random())), context.horizon)
        elite = archive.choose(PlaceEmitter.RANKING).start(self._rng)
        return Proposal(elite, habit=Habit(patience, 1), first=move if move.action else None)


class ScriptEmitter(Emitter):
    """Returns to a cell and plays a script from there, or plays its route with other values."""

    def prior(self, archive: Archive) -> float:
        return SETTINGS.script_share[self._context.seeks_bug and not self._replays_short_runs]

    def propose(self, archive: Archive) -> Proposal | None:
        context, rng = self._context, self._rng
        is_hinted = context.scenario.goal.near is not None and rng.random() < SETTINGS.hint_odds
        elite = archive.choose(HintEmitter.RANKING if is_hinted else Ranking()).elite
        space = context.action_space
        if (space.space or space.styles) and rng.random() < SETTINGS.nudge_odds:
            plan = Plan(elite.origin.values, elite.route.moves())
            return extended(context, self._model, nudged(context, plan, len(plan.moves)))
        return extended(context, self._model, elite)


class NearMissEmitter(Emitter):
    """Changes a run that came near the goal a little, as a hill climber does."""

    MUTATORS = (substitute, insert, delete, copy, shift)

    def prior(self, archive: Archive) -> float:
        context = self._context
        is_scripted = context.action_space.space or not context.seeks_bug
        return SETTINGS.near_miss_share * bool(context.scenario.goal.near and is_scripted)

    def propose(self, archive: Archive) -> Proposal | None:
        context, rng = self._context, self._rng
        if (plan := self._model.near_misses.draw(rng)) is None:
            return None
        is_nudged = context.action_space.variables(plan) and rng.random() < SETTINGS.nudge_odds
        for _ in range(1 if is_nudged else few(context, 3, 0.3)):
            place = rng.randrange(len(plan.moves) + 1)
            site = MutationSite(context, self._model, None, [plan], plan, place)
            plan = nudge(site) if is_nudged else rng.choice(self.MUTATORS)(site)
        moves = plan.moves + rollout(context, rng.randint(1, 4))
        return Proposal(plan.with_moves(moves[: context.action_space.length]))


class RandomEmitter(Emitter):
    """Plays at random from the reset, with new values."""

    def prior(self, archive: Archive) -> float:
        context = self._context
        return SETTINGS.random_share[context.seeks_bug and not context.action_space.space]

    def propose(self, archive: Archive) -> Proposal:
        context = self._context
        values = context.action_space.random_values(self._rng)
        return Proposal(Plan(values, rollout(context, context.horizon)))


class StartEmitter(Emitter):
    """Leaves the user's inputs somewhere, and may take them up again after a detour."""

    def __init__(self, context: HuntContext, model: GameModel) -> None:
        super().__init__(context, model)
        self.starts: list[Plan] = []

    def propose(self, archive: Archive | None) -> Proposal | None:
        context, rng = self._context, self._rng
        odds = 1 / (2 + context.budget.runs / SETTINGS.runs_to_outgrow_starts)
        if not self.starts or rng.random() >= odds:
            return None
        start = rng.choice(self.starts)
        leave = len(start.moves) - int(len(start.moves) * rng.random() ** 2)
        plan = start.with_moves(start.moves[:leave])
        if context.action_space.variables(plan) and rng.random() < SETTINGS.nudge_odds:
            plan = nudged(context, plan, leave)
        if rng.random() < SETTINGS.leave_start_odds:
            return extended(context, self._model, plan)
        leave = max(leave - 1, 0)
        rejoin = leave + rng.randrange(3)
        moves = plan.moves[:leave] + rollout(context, rng.randrange(3)) + start.moves[rejoin:]
        most = max(context.action_space.length, len(start.moves))
        return Proposal(plan.with_moves(moves[:most]))


COMPETING: tuple[type[Emitter], ...] = (
    UntriedEmitter, PlaceEmitter, RarityEmitter, ButtonEmitter, HintEmitter, RecordEmitter,
    HoldEmitter, ScriptEmitter, NearMissEmitter, RandomEmitter,
)  # fmt: skip


def extended(context: HuntContext, model: GameModel, start: Elite | Plan) -> Proposal:
    """Adds a script to a route or a plan: a known effect, a loop or a random rollout."""
    length, rng = context.action_space.length, context.rng
    depth = len(start.moves) if isinstance(start, Plan) else start.route.depth
    if depth >= length > 0:
        plan = start if isinstance(start, Plan) else Plan(start.origin.values, start.route.moves())
        return extended(context, model, plan.with_moves(plan.moves[: rng.randrange(length)]))
    room = max(min(length - depth, context.horizon), 0)
    script = model.effects.draw(rng) if rng.random() < SETTINGS.effect_odds else ()
    if depth and rng.random() < SETTINGS.loop_odds:
        latest = max(depth - SETTINGS.longest_cycle, 0)
        before = start.moves[latest:] if isinstance(start, Plan) else start.route.moves(latest)
        script += rollout(context, rng.randrange(3))
        script = looped(context, before + script, len(before) + room)[len(before) :]
    else:
        script += rollout(context, rng.randint(2, 6 + min(depth, 20)) if depth else room)
    return Proposal(start, script[:room])


def finger_odds(context: HuntContext) -> tuple[float, ...]:
    """Draws for each group of buttons the odds of a change. A pair steers, and is held longer."""
    groups = pad_of(tuple(context.action_space.names)).groups
    odds = (SETTINGS.steering_odds if len(g) == 2 else SETTINGS.tapping_odds for g in groups)
    return tuple(map(context.rng.choice, odds))
