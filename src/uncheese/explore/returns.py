"""Plays an emitter's proposal: returns to its start, by snapshot or by replay, and goes on.

A return keeps the seed on which the route was found, or takes a new one. Only a kept seed can use a
snapshot. New seeds meet what happens on few seeds.
"""

from collections import Counter
from copy import copy
from dataclasses import replace
from typing import Self

import numpy as np

from uncheese.explore.archive import Archive
from uncheese.explore.context import AT_END_ODDS, HuntContext
from uncheese.explore.emitters.base import LEAST_PATIENCE, Proposal
from uncheese.explore.feedbacks.code import CodeBlocks
from uncheese.explore.fields import Rows
from uncheese.explore.legs import Elite, Leg
from uncheese.explore.routes import SAVE_EVERY, Origin, Route, SnapshotCache
from uncheese.players.outing import Brief, Timing
from uncheese.runs import ESCAPE, Move, Outcome, Player, Values
from uncheese.search.ledger import FAULT_STEPS
from uncheese.search.plans import NO_LIMIT, Plan
from uncheese.search.task import Task

LONGEST_STAY = 100  # in moves, beyond a player's patience and its replay
STYLES = 4  # ways to play an action that has arguments or holds, in one run
# Asking for a run takes as long as dozens of a quick game's steps. So that this never outweighs
# playing, a run must have one step for each of these that the study has spent.
STEPS_A_LEAST_STEP = 1000
RESET_STEPS = 60  # what a reset is taken to cost in a game with screens, unless it is timed
TOLERATED_FAULTS = 6  # on the kept seed, beyond one for each run with none


class Returns:
    """Turns proposals into runs, and their outcomes into legs."""

    def __init__(self, context: HuntContext) -> None:
        self._context, info = context, context.config.info
        self.root, self.snapshots = Route(), SnapshotCache()
        self.uses_snapshots = bool(info.snapshots) and info.repeatable and not info.leaks
        self.has_luck = not info.repeatable  # a route has gone otherwise on another seed
        drawn, given = context.evaluator.seeds.draw(), context.config.start_seed
        self.kept_seed = drawn if given is None else given
        self._runs: Counter[tuple[bool, bool]] = Counter()  # by kept seed, and by fault
        self._lost_steps: Counter[str] = Counter()  # what each action's faults have cost
        self._uses: Counter[str | None] = Counter()  # of those actions since
        self._start_seconds = {False: 0.0, True: 0.0}  # lately, by whether from a snapshot
        self._keeps_seeds = False
        self._last_start: tuple[Values, Rows] | None = None

    @property
    def is_seed_faulty(self) -> bool:
        """Whether most runs on the kept seed fault, and most on others do not."""
        runs = self._runs
        is_faulty = runs[True, True] > runs[True, False] + TOLERATED_FAULTS
        return is_faulty and runs[False, True] <= runs[False, False]

    @property
    def reset_steps(self) -> float:
        """The steps that a reset costs, which is none with no time limit."""
        return self._context.budget.steps_in(self._start_seconds[False])

    def begin_again(self) -> None:
        """Forgets its routes, and keeps a new seed."""
        self.root, self.snapshots = Route(), SnapshotCache()
        self.kept_seed = self._context.evaluator.seeds.draw()
        self._runs[True, True] = self._runs[True, False] = 0

    def on_kept_seeds(self, context: HuntContext) -> Self:
        """Returns one that shares its routes and snapshots, and never takes a new seed."""
        other = copy(self)
        other._context, other._keeps_seeds = context, True
        return other

    def play(self, proposal: Proposal, archive: Archive) -> Task[Leg]:
        """Plays a proposal. It keeps a seed only where that gains something."""
        context, start, root = self._context, proposal.start, self.root
        elite = start if isinstance(start, Elite) else None
        origin = start.origin if isinstance(start, Elite) else Origin(start.values, self.kept_seed)
        is_kept = not proposal.is_on_new_seed and (self._prefers_its_seed or not elite)
        is_kept = is_kept or self._keeps_seeds
        origin = origin if is_kept else origin._replace(seed=context.another_seed())
        if proposal.seed is not None:
            origin, is_kept = origin._replace(seed=proposal.seed), False
        saves = is_kept and self.uses_snapshots
        base = self.snapshots.nearest(elite.route, origin) if elite and saves else None
        depth = base.depth if base else 0
        route = start.route.moves(depth) if isinstance(start, Elite) else start.moves
        depth += len(route)
        script = proposal.script[: max(context.action_space.length - depth, 0)]
        plan = Plan(origin.values, route + script)
        run = context.evaluator.run(plan, origin.seed, new_process=proposal.needs_new_process)
        players: tuple[Player, ...] = ()
        if proposal.player:
            depth += len(script)
            brief = self.brief(proposal, archive, depth, len(route), is_loaded=base is not None)
            players = (proposal.player(brief),)
        known = context.triage.signatures_of(ESCAPE)
        run = replace(run, players=players, save_every=SAVE_EVERY * saves, known=known)
        if base and base.snapshot:
            trace = yield from context.play_on(plan, run, base.snapshot.data, base.moves)
        else:
            (trace,) = yield from context.play_runs([plan], [run])
        self._learn(trace.outcome, origin.seed, is_loaded=base is not None)
        has_followed = trace.reached >= len(route)
        if trace.outcome.skipped:
            has_followed = has_followed and trace.plan.moves[: len(route)] == route
        leg = Leg(trace, origin, base or root, elite if has_followed else None, saves)
        if (
            elite
            and elite.number
            and not is_kept
            and trace.table.size
            and not trace.outcome.faulted
        ):
            self.has_luck |= not self._has_arrived(leg, archive)
        return self.with_its_seed_judged(leg) if not is_kept else leg

    def with_its_seed_judged(self, leg: Leg) -> Leg:
        """Marks a run on a new seed as aside, if a kept seed is the better one to go on with."""
        return replace(leg, is_aside=self._prefers_its_seed)

    def compare_start(self, leg: Leg, archive: Archive) -> None:
        """Notes if luck decides where the player begins, which is the soonest that it shows."""
        if not leg.base.depth:
            values, row = self._last_start or (None, leg.trace.table[0])
            self._last_start = leg.origin.values, leg.trace.table[0]
            if values == leg.origin.values:
                self.has_luck |= not self._are_alike(row, leg.trace.table[0], archive)

    @property
    def _prefers_its_seed(self) -> bool:
        return self._context.config.info.repeatable and (self.uses_snapshots or self.has_luck)

    def _has_arrived(self, leg: Leg, archive: Archive) -> bool:
        elite = leg.elite
        return elite is not None and self._are_alike(leg.trace.table[leg.start], elite.row, archive)

    def _are_alike(self, one: Rows, other: Rows, archive: Archive) -> bool:
        widened, columns = self._context.fields.widened, list(archive.roles.steered)
        return np.array_equal(widened(one)[columns], widened(other)[columns])

    def _learn(self, outcome: Outcome, seed: int, *, is_loaded: bool) -> None:
        self._runs[seed == self.kept_seed, outcome.faulted] += 1
        self._start_seconds[is_loaded] = (
            self._start_seconds[is_loaded] + outcome.start_seconds
        ) / 2
        if outcome.faulted and outcome.played and (name := outcome.played[-1].action):
            self._lost_steps[name] += FAULT_STEPS.get(outcome.ending, min(FAULT_STEPS.values()))
        if self._lost_steps:
            self._uses.update(m.action for m in outcome.played if m.action in self._lost_steps)

    def brief(
        self, proposal: Proposal, archive: Archive, depth: int, replayed: int, *, is_loaded: bool
    ) -> Brief:
        """Returns what a proposal's player is told, when it begins after some replayed moves."""
        context, space, budget = self._context, self._context.action_space, self._context.budget
        # A dear start deserves a long stay.
        waited = budget.steps_in(self._start_seconds[is_loaded])
        if space.takes_offers and not is_loaded:
            waited = max(waited, RESET_STEPS, replayed)
        least = int(max(waited, min(budget.steps / STEPS_A_LEAST_STEP, LONGEST_STAY)))
        patience = proposal.patience
        if not self.uses_snapshots or replayed > SAVE_EVERY:
            patience = max(patience, LEAST_PATIENCE, replayed // 2)
        moves = max(min(space.length - depth, LONGEST_STAY + max(patience, least) + replayed), 0)
        styles = self._styles()
        longest_hold = max((move.hold for each in styles.values() for move in each), default=1)
        steps = max(moves, LONGEST_STAY * bool(moves)) * longest_hold
        if limit := budget.limits.steps:  # a run that does not fit would end the study
            steps = min(steps, max((limit - budget.steps) // 4, longest_hold))
        frontier, roles = proposal.frontier or archive.cells, archive.roles
        return Brief(
            context.rng.getrandbits(32),
            moves,
            steps,
            patience,
            least,
            depth,
            tuple(space.names),
            self._avoided(),
            styles,
            roles.fields if frontier is archive.cells else (),
            tuple(roles.fields[column] for column in roles.axes if frontier is archive.cells),
            frontier.grid,
            frontier.known.packed(),
            context.offers.lore() if space.takes_offers else None,
            self._timing() if space.takes_offers else None,
            context.code.known.packed() if context.ledger.has(CodeBlocks.name) else None,
        )

    def _styles(self) -> dict[str, tuple[Move, ...]]:
        space, rng = self._context.action_space, self._context.rng
        styles = {
            name: tuple(space.move(name, rng, AT_END_ODDS) for _ in range(STYLES))
            for name in space.styles
        }
        # A player repeats what pays, so short holds lose it nothing, and let it try more.
        if self._context.scenario.is_scan and space.length == NO_LIMIT and rng.random() < 0.9:
            return {name: tuple(map(space.with_shortest_hold, own)) for name, own in styles.items()}
        return styles

    def _avoided(self) -> frozenset[str]:
        """Draws the actions to leave out of a run, the more often the more their faults cost."""
        rng, usual = self._context.rng, min(FAULT_STEPS.values())
        return frozenset(
            name
            for name, lost in self._lost_steps.items()
            if rng.random() < lost / (lost + usual + self._uses[name])
        )

    def _timing(self) -> Timing | None:
        """Gives a run half of the time that is left, so that whatever it meets can be replayed."""
        budget = self._context.budget
        if not (budget.limits.seconds and budget.seconds and budget.steps):
            return None
        seconds_a_step = self._context.config.workers * budget.seconds / budget.steps
        return Timing(seconds_a_step, (budget.limits.seconds - budget.seconds) / 2)
