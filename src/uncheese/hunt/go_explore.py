"""The search for sequences: Go-Explore (Ecoffet et al., "First return, then explore", 2021).

One phase explores for routes to the goal, and the other makes them reliable. Here both run at once.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from uncheese.hunt.context import HuntContext, Trace
from uncheese.hunt.emitters import COMPETING, EmitterMaker, Proposal, StartEmitter
from uncheese.hunt.model import GameModel
from uncheese.hunt.mutators import rollout
from uncheese.hunt.replays import Replays
from uncheese.hunt.returns import Returns
from uncheese.hunt.robustify import Robustifier
from uncheese.hunt.settings import SETTINGS
from uncheese.hunt.shares import Arm, in_drawn_order
from uncheese.hunt.straighten import Straightener
from uncheese.hunt.tours import Tours
from uncheese.runs import Habit
from uncheese.search.evaluator import Trial
from uncheese.search.plans import NO_LIMIT, Plan
from uncheese.search.task import Task
from uncheese.triage.shrink import Predicate


class GoExplore:
    """Shares the runs between exploring and robustifying, and among the emitters."""

    def __init__(
        self, context: HuntContext, model: GameModel, more: Sequence[EmitterMaker]
    ) -> None:
        """`more` are emitters that compete with the usual ones."""
        self._context, self._model = context, model
        self._returns = Returns(context, model)
        self._replays = Replays(context, model)
        self._robustifier = context.exploits and Robustifier(context, model, context.exploits)
        self._start_emitter = StartEmitter(context, model)
        self._tours = Tours(context)
        makers: list[EmitterMaker] = [*COMPETING, *more]
        self._arms = [Arm(make(context, model)) for make in makers]
        names = context.action_space.names
        names = [] if context.action_space.takes_offers else names  # which begins on its title
        self._to_hold = context.rng.sample(names, min(len(names), SETTINGS.most_first_holds))
        self._exploring = self._restarted_at = self._first_runs = self._fresh_steps = 0
        self._first_moves = SETTINGS.first_run_moves
        self._has_won = False
        context.triage.straighten = self._straighten

    @property
    def notes(self) -> list[str]:
        archive = self._model.archive
        is_cut_short = archive and archive.share_at_the_limit() > SETTINGS.share_at_the_limit
        if is_cut_short and not self._has_won:
            return [*self._replays.notes, _length_note(self._context)]
        return self._replays.notes

    @property
    def best_rate(self) -> float:
        """A cautious guess at how often its best sequence wins."""
        return self._robustifier.record if self._robustifier else 0.0

    def next_task(self) -> Task[None] | None:
        context, robustifier = self._context, self._robustifier
        if self._exploring >= context.width:
            return None
        if robustifier and context.rng.random() < robustifier.budget_share():
            return robustifier.next_task()
        self._restart_if_stuck()
        self._exploring += 1
        return self._counted(self._explore())

    def start_from(self, traces: list[Trace]) -> None:
        self._start_emitter.starts.append(traces[0].plan)
        for trace in traces[:4]:
            self._model.learn_from_reset(trace)
            if trace.success and self._robustifier:
                self._robustifier.adopt(trace)

    def _straighten(
        self, hit: Trial, plan: Plan, works: Predicate, has_time: Callable[[], bool]
    ) -> Task[None]:
        """Shrinks a long route on its own seed, where that seed says enough about it."""
        context, model = self._context, self._model
        if self._first_runs < SETTINGS.least_first_runs:  # one route cannot tell clocks from places
            for _ in range(SETTINGS.least_first_runs):
                yield from self._first_run()
            if model.archive:
                model.refit()
        if model.archive and context.config.info.repeatable and not model.weighs_luck:
            yield from Straightener(context, model, hit, plan, has_time).straighten(works)

    def _counted(self, task: Task[object]) -> Task[None]:
        yield from task
        self._exploring -= 1

    def _explore(self) -> Task[object]:
        context, archive = self._context, self._model.archive
        if proposal := self._start_emitter.propose(archive):
            return self._play(proposal)
        if archive is None or not archive.cells:
            return self._first_run()
        if self._tours.is_due:
            return self._play(self._tours.propose(), is_tour=True)
        if self._to_hold:
            move = context.action_space.move(self._to_hold.pop(), context.rng, 1)
            plan = Plan(context.action_space.random_values(context.rng), ())
            proposal = Proposal(plan, habit=Habit(SETTINGS.hold_patience, 1), first=move)
            return self._play(proposal, seed=self._returns.kept_seed)
        if self._is_fresh_run_due():
            return self._fresh_run()
        if check := self._replays.due_check():
            return check
        for arm in in_drawn_order(self._arms, archive, context.rng):
            if proposal := arm.emitter.propose(archive):
                return self._play(proposal, arm)
        raise AssertionError("the random emitter always has a run")

    def _first_run(self) -> Task[None]:
        """Plays at random on the kept seed, to fit a grid to. After a fault, runs are shorter."""
        context, returns = self._context, self._returns
        self._first_runs += 1
        count = min(context.horizon, self._first_moves)
        moves = rollout(context, context.horizon if context.action_space.takes_offers else count)
        plan = Plan(context.action_space.random_values(context.rng), moves)
        trace = yield from self._play(Proposal(plan), seed=returns.kept_seed)
        if trace.outcome.faulted:
            self._first_moves = max(self._first_moves // 2, 1)
        elif self._first_moves < SETTINGS.first_run_moves or not trace.table.size:
            self._first_moves += 1  # a state with no numbers gets only such runs, so they must grow
        if trace.outcome.faulted or not trace.table.size:
            returns.keep_new_seed()

    def _is_fresh_run_due(self) -> bool:
        """With no length, the kept seed may never run dry, and so leave new seeds too few runs."""
        context = self._context
        has_share = self._fresh_steps < SETTINGS.fresh_share * context.own_steps
        space = context.action_space
        return has_share and space.length == NO_LIMIT and not space.takes_offers  # as tours do that

    def _fresh_run(self) -> Task[Trace]:
        """Plays a few random moves on a new seed."""
        context = self._context
        values = context.action_space.random_values(context.rng)
        plan = Plan(values, rollout(context, SETTINGS.first_run_moves))
        self._fresh_steps += sum(move.hold for move in plan.moves)
        return self._play(Proposal(plan))

    def _play(
        self,
        proposal: Proposal,
        arm: Arm | None = None,
        seed: int | None = None,
        *,
        is_tour: bool = False,
    ) -> Task[Trace]:
        model, root = self._model, self._model.root
        leg = yield from self._returns.play(proposal, seed)
        self._tours.note(leg.trace, is_tour=is_tour)
        news = model.learn(leg) if model.root is root else 0.0
        if arm:
            # In a long hunt, the work of asking for a run counts too.
            overhead = min(self._context.budget.steps / SETTINGS.long_hunt_steps, 1)
            arm.note(news, leg.trace.outcome.steps + overhead * SETTINGS.steps_a_run)
        trace: Trace | None = leg.trace
        if leg.used_snapshots and leg.trace.outcome.hits:
            trace = yield from self._replays.of_hits(leg)
        self._has_won |= leg.trace.success
        if trace and trace.success and self._robustifier:
            self._robustifier.adopt(self._padded(trace) if proposal.habit else trace)
        return leg.trace

    def _padded(self, win: Trace) -> Trace:
        """Goes on with a win's last move, since on another seed the goal may be further off."""
        moves = win.plan.moves
        room = min(self._context.action_space.length - len(moves), 2 + len(moves) // 2)
        return replace(win, plan=win.plan.with_moves(moves, moves[-1:] * room))

    def _restart_if_stuck(self) -> None:
        """Begins again on a new seed, if the kept one mostly faults or has long shown nothing.

        A hunt for an exploit plays enough new seeds as it is.
        """
        context, model, steps = self._context, self._model, self._context.own_steps
        idle, spent = steps - model.last_news_at, steps - self._restarted_at
        is_stale = idle > max(spent / 2, SETTINGS.steps_to_go_stale)
        is_stuck = is_stale and context.seeks_bug and model.has_luck
        if model.archive and (is_stuck or self._returns.is_seed_faulty):
            self._restarted_at = steps
            self._returns.keep_new_seed()
            model.forget_routes()


def _length_note(context: HuntContext) -> str:
    """Says that the length may be too short, and how long it is in game time."""
    space, seconds = context.action_space, context.config.info.step_seconds
    limit, remedy = f"{space.length:,} action{'s' * (space.length != 1)}", "."
    if seconds and space.step_limit:
        limit = f"{space.step_limit * seconds:.3g} s of game time"
    elif seconds:
        steps = space.length * max(map(space.longest_hold, space.names), default=1)
        limit += f", which is at most {steps * seconds:.3g} s of game time"
        remedy = ', which can be game time such as "60s".'
    why = "To go further" if context.scenario.is_scan else "If the goal may take longer"
    return (
        f"Runs were still reaching new states at their limit of {limit}. {why}, "
        f"raise `length` under [hunt]{remedy}"
    )
