"""Plays an emitter's proposal: returns to its start, by snapshot or by replay, and goes on.

A return keeps the seed on which the route was found, or takes a new one. Only a kept seed can use a
snapshot. New seeds show which routes need no luck, and meet what happens on few seeds.
"""

from array import array
from collections import Counter
from dataclasses import replace

from uncheese.hunt.archive import Elite
from uncheese.hunt.context import HuntContext
from uncheese.hunt.emitters import Proposal
from uncheese.hunt.model import GameModel
from uncheese.hunt.routes import Origin
from uncheese.hunt.settings import SETTINGS
from uncheese.hunt.shares import ActionPayoffs
from uncheese.hunt.walk import Leg
from uncheese.runs import ESCAPE, Explorer, Timing
from uncheese.search.plans import NO_LIMIT, Plan
from uncheese.search.task import Task


class Returns:
    """Turns proposals into runs, and their outcomes into legs."""

    def __init__(self, context: HuntContext, model: GameModel) -> None:
        self._context, self._model = context, model
        self.kept_seed = context.evaluator.seeds.draw()  # for the runs that begin an archive
        if context.config.start_seed is not None:
            self.kept_seed = context.config.start_seed
        self._payoffs = ActionPayoffs()
        self._new_seed_steps = self._steps = 0.0
        self._runs: Counter[tuple[bool, bool]] = Counter()  # by kept seed, and by fault

    @property
    def is_seed_faulty(self) -> bool:
        """Whether most runs on the kept seed fault, and most on others do not."""
        runs = self._runs
        is_faulty = runs[True, True] > runs[True, False] + SETTINGS.tolerated_faults
        return is_faulty and runs[False, True] <= runs[False, False]

    def keep_new_seed(self) -> None:
        self.kept_seed = self._context.evaluator.seeds.draw()
        self._runs[True, True] = self._runs[True, False] = 0

    def play(self, proposal: Proposal, seed: int | None = None) -> Task[Leg]:
        """Plays a proposal. One that begins at the reset does so on `seed`, if that is given."""
        context, model, start = self._context, self._model, proposal.start
        elite, base = start if isinstance(start, Elite) else None, None
        if isinstance(start, Plan):
            is_kept, route = seed is not None, start.moves
            origin = Origin(start.values, context.evaluator.seeds.draw() if seed is None else seed)
        else:
            is_kept, origin = self._keeps_seed(), start.origin
            origin = origin if is_kept else origin._replace(seed=context.evaluator.seeds.draw())
            if is_kept and self._model.uses_snapshots:
                base = model.snapshots.nearest(start.route, origin)
            route = start.route.moves(base.depth if base else 0)
        followed = elite.route if elite else None  # it may be mended while this run is in flight
        plan, root = Plan(origin.values, route + proposal.script), model.root
        saves = is_kept and self._model.uses_snapshots
        depth = (base.depth if base else 0) + len(plan.moves)
        explorer = self._explorer(proposal, depth, len(route), saves=saves)
        self._count(len(plan.moves), is_kept=is_kept)
        # Any state of a script may become an elite, but those of a replay are only passed through.
        gap = SETTINGS.save_every if explorer else SETTINGS.save_every_in_a_script
        run = context.evaluator.run(plan, origin.seed)
        known = context.triage.signatures_of(ESCAPE)
        run = replace(run, explorer=explorer, save_every=gap * saves, known=known)
        run = replace(run, new_process=True) if proposal.needs_new_process else run
        if base and base.snapshot:
            trace = yield from context.play_on(plan, run, base.snapshot.data, base.moves)
        else:
            (trace,) = yield from context.play_runs([plan], [run])
        self._count(trace.outcome.steps - len(plan.moves), is_kept=is_kept)
        self._payoffs.learn(trace.outcome)
        self._runs[origin.seed == self.kept_seed, trace.outcome.faulted] += 1
        has_followed = elite is not None and trace.reached >= len(route)
        if trace.outcome.skipped:
            has_followed = has_followed and trace.plan.moves[: len(route)] == route
        # Another seed has no snapshots, and may lay out a level that is nothing like the kept one.
        is_aside = not is_kept and self._prefers_kept_seed() and not model.weighs_luck
        return Leg(
            *(trace, origin, base or root, elite, followed if has_followed else None),
            used_snapshots=saves,
            has_undone=bool(explorer and explorer.habit.undos),
            may_admit=not is_aside or (elite is None and bool(context.action_space.space)),
        )

    def _prefers_kept_seed(self) -> bool:
        """Whether keeping a seed gains anything. If not, a new one costs nothing."""
        is_repeatable = self._context.config.info.repeatable
        return is_repeatable and (self._model.uses_snapshots or self._model.has_luck)

    def _keeps_seed(self) -> bool:
        """Decides whether a return keeps its seed, so that new seeds get their share of steps."""
        context, model = self._context, self._model
        if not self._prefers_kept_seed():
            return False
        steps = context.own_steps
        staleness = (steps - model.last_news_at) / (steps + SETTINGS.steps_to_go_stale)
        share = SETTINGS.new_seed_share[model.weighs_luck]
        share += (SETTINGS.most_new_seed_share - share) * min(2 * staleness, 1) ** 2
        return self._new_seed_steps >= share * self._steps

    def _count(self, steps: int, *, is_kept: bool) -> None:
        self._steps += steps
        self._new_seed_steps += 0 if is_kept else steps

    def _explorer(
        self, proposal: Proposal, depth: int, replayed: int, *, saves: bool
    ) -> Explorer | None:
        context, archive, habit = self._context, self._model.archive, proposal.habit
        if habit is None or archive is None:
            return None
        space, rng, fitted = context.action_space, context.rng, archive.fitted
        if not saves or replayed > SETTINGS.save_every:  # a dear return deserves a longer stay
            patience = max(habit.patience, 3, int(replayed * SETTINGS.patience_a_replayed_move))
            habit = habit._replace(patience=patience, undos=habit.undos * saves, stops=0.0)
        least = (context.budget.steps - SETTINGS.short_runs_until) // SETTINGS.steps_a_least_step
        least = min(max(least, 0), SETTINGS.most_least_steps)
        if space.takes_offers and depth == replayed + len(proposal.script):  # from the reset
            least = max(SETTINGS.least_stay, replayed)
        habit = habit._replace(least_steps=least)
        moves = min(space.length - depth, SETTINGS.longest_stay + habit.patience + replayed)
        styles = {
            name: tuple(
                space.move(name, rng, SETTINGS.at_end_odds) for _ in range(SETTINGS.styles_a_run)
            )
            for name in space.styles
        }
        # An explorer repeats what pays, so short holds lose it nothing, and let it try more.
        is_free = context.scenario.is_scan and space.length == NO_LIMIT and styles
        if is_free and rng.random() < SETTINGS.short_hold_odds:
            styles = {
                name: tuple(map(space.with_shortest_hold, own)) for name, own in styles.items()
            }
        longest_hold = max((move.hold for each in styles.values() for move in each), default=1)
        steps = max(moves, 0) * longest_hold * (1 + bool(habit.undos))
        if limit := context.budget.limits.steps:  # a run that does not fit would end the hunt
            steps = min(steps, max((limit - context.budget.steps) // 4, longest_hold))
        return Explorer(
            habit,
            rng.getrandbits(32),
            steps,
            moves,
            depth,
            proposal.first,
            tuple(space.names),
            tuple(context.actions),
            dict(self._payoffs.weights),
            self._payoffs.avoided(rng),
            styles,
            fitted.fields,
            array("d", context.fields.defaults[: len(fitted.fields)].tobytes()),
            fitted.grid,
            archive.known.packed(),
            context.offers.lore() if space.takes_offers else None,
            self._timing() if space.takes_offers else None,
        )

    def _timing(self) -> Timing | None:
        """Gives a run half of the time that is left, so that whatever it meets can be replayed."""
        budget = self._context.budget
        if not (budget.limits.seconds and budget.seconds and budget.steps):
            return None
        seconds_a_step = self._context.config.workers * budget.seconds / budget.steps
        return Timing(seconds_a_step, (budget.limits.seconds - budget.seconds) / 2)
