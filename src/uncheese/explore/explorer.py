"""The one explorer. A hunt, a scan, a way out and a check differ only in its arguments."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import partial
from itertools import accumulate, islice
from typing import Self

import numpy as np

from uncheese.explore import emitters, feedbacks
from uncheese.explore.archive import DOOMED_STEPS, Archive
from uncheese.explore.context import HuntContext, Trace
from uncheese.explore.emitters.base import Emitter, Proposal
from uncheese.explore.emitters.resets import RandomRuns
from uncheese.explore.experience import Experience
from uncheese.explore.feedbacks.base import Feedback
from uncheese.explore.feedbacks.cells import Cells
from uncheese.explore.graph import Graph
from uncheese.explore.legs import Leg
from uncheese.explore.replays import Replays
from uncheese.explore.returns import Returns
from uncheese.explore.roles import Judge, Roles
from uncheese.explore.routes import SAVE_EVERY, HoldsRoutes, Origin, Route, Snapshot, parents_first
from uncheese.explore.ways import Ways
from uncheese.plugins import subclasses_in
from uncheese.runs import Move
from uncheese.search.ledger import Rota, Turns
from uncheese.search.task import Task

FIRST_FIT = 100  # moves, or four times fewer runs, before the fields are first judged
GROWTH = 1.3  # of the steps between two judgements, and of the bins' widths at one
JUDGED_NUMBERS = 2**19  # of the experience, which take a twentieth of a second
MOST_ELITES, MOST_NUMBERS = 30_000, 5_000_000  # in an archive and its rows, for some 200 MB
STEPS_A_CELL = 100  # an archive that takes more for a new one has run dry
FINEST_BINS = 0.1
STEPS_TO_GO_STALE = 5000  # with no news, before another seed is worth a new beginning

FIRST_RUNS = 6  # on one seed, which tell clocks from what the player steers

Watcher = Callable[[Leg], None]


def general_emitters(context: HuntContext) -> list[Emitter]:
    return [kind(context) for kind in subclasses_in(emitters, Emitter) if kind.serves(context)]


class Explorer(HoldsRoutes):
    """Returns to promising states and plays on from them, on a grid that it fits as it goes."""

    name, share = "exploring", 1.0

    def __init__(self, context: HuntContext, chosen: Sequence[Emitter]) -> None:
        self._context = context
        self.experience, self.returns = Experience(context.fields), Returns(context)
        self._replays = Replays(context, self.returns, self._drop_false_routes)
        self.ways = Ways(context)
        self._moves: dict[Move, Move] = {}  # so that equal ones are one object
        self._graph: Graph | None = None
        self._coarseness, self._graphed_at = 1.0, 0
        self._fitted_at = self._fitted_fields = self._cells_at_fit = 0
        self._began_at = self._last_news_at = 0.0  # in its own steps
        self._set_up(Roles(), chosen, is_local=False)

    def from_a_state(self, context: HuntContext, roles: Roles, chosen: Sequence[Emitter]) -> Self:
        """Returns an explorer for all that can follow the first elite that it is asked to play.

        It has an archive of its own under fixed roles, and shares the experience and the snapshots.
        """
        other = copy(self)
        other._context, other.returns = context, self.returns.on_kept_seeds(context)
        other._set_up(roles, chosen, is_local=True)
        return other

    def _set_up(self, roles: Roles, chosen: Sequence[Emitter], *, is_local: bool) -> None:
        self.archive = self._new_archive(roles)
        self.watchers: list[Watcher] = []  # that are shown each run
        self._emitters, self._is_local = chosen, is_local
        context = self._context  # under a time limit, a slow reset makes any run long
        are_dear = context.action_space.takes_offers or bool(context.budget.limits.seconds)
        turns = [
            Turns(e.name, partial(self._share_of, e), partial(self._task_of, e)) for e in chosen
        ]
        self._rota = Rota(context.ledger, turns, are_dear=are_dear and not is_local)
        self._waiting: list[Leg] | None = None if is_local else []  # for the first fit

    @property
    def notes(self) -> list[str]:
        return self._replays.notes

    def held_routes(self) -> list[Route]:
        return self.archive.routes() + self.returns.snapshots.routes() + self.ways.routes()

    def next_task(self) -> Task[None] | None:
        if self._is_local:  # whose caller says how many play side by side
            return self._rota.next_task()
        if self._rota.tasks >= self._context.width:
            return None
        self._begin_again_if_stuck()
        return self._replays.due_check(self.archive) or self._rota.next_task()

    def _share_of(self, emitter: Emitter) -> float:
        return emitter.share(self.archive)

    def _task_of(self, emitter: Emitter) -> Task[float | None] | None:
        proposal = emitter.propose(self.archive)
        return proposal and self.play(proposal, emitter)

    def start_from(self, traces: Sequence[Trace]) -> None:
        """Takes runs of one plan that the user gave, or that an earlier search found."""
        self._context.starts.append(traces[0].plan)
        for place, trace in enumerate(traces[:FIRST_RUNS]):
            self.learn_from_reset(trace, is_aside=place > 0)

    def judge_fields(self) -> Task[None]:
        """Plays what it takes to judge the fields, for a hit that has come before any exploring."""
        runs = RandomRuns(self._context)
        for _ in range(FIRST_RUNS * (self._rota.cost < FIRST_FIT)):
            yield from self.play(runs.propose(self.archive)._replace(is_on_new_seed=False))
            self._fitted_fields = 0

    def play(self, proposal: Proposal, emitter: Emitter | None = None) -> Task[float | None]:
        """Plays a proposal and learns from it. Returns its news, if its emitter goes by that."""
        root = self.returns.root
        leg = yield from self.returns.play(proposal, self.archive)
        for each in self._emitters:
            each.see(leg, is_own=each is emitter)
        news = self.learn(leg) if self.returns.root is root else 0.0
        if leg.used_snapshots and leg.trace.outcome.hits:
            replay = yield from self._context.ledger["replays"].charged(self._replays.of_hits(leg))
            if replay and not replay.outcome.faulted and not self._is_local:
                for watcher in self.watchers:
                    watcher(Leg(replay, leg.origin, root))
        return news if emitter and emitter.is_judged_by_news else None

    def learn_from_reset(self, trace: Trace, *, is_aside: bool = True) -> None:
        """Takes a run that no emitter asked for."""
        leg = Leg(trace, Origin(trace.plan.values, trace.seed), self.returns.root, is_given=True)
        self.learn(self.returns.with_its_seed_judged(leg) if is_aside else leg)

    def learn(self, leg: Leg) -> float:
        """Takes a run, and returns its news."""
        outcome = leg.trace.outcome
        has_strayed = self._is_local and not leg.elite
        if outcome.invalid or outcome.faulted or has_strayed:
            return 0.0
        self.experience.add(leg.trace, leg.base.depth)
        news = self._archive_when_fitted(leg) if leg.trace.table.size else 0.0
        for watcher in self.watchers:
            watcher(leg)
        return news

    def _archive_when_fitted(self, leg: Leg) -> float:
        legs = [leg]
        if self._waiting is not None:
            self._waiting.append(leg)
            if self.experience.moves + 4 * len(self._waiting) < FIRST_FIT:
                return 0.0
            legs, self._waiting = self._waiting, None
        if not self._is_local and self._is_fit_due():
            self.refit()
        news = sum(map(self._archive_leg, legs))
        self._last_news_at = self._rota.cost if news else self._last_news_at
        return news if len(legs) == 1 else 0.0

    def refit(self, without: Iterable[Route] = ()) -> None:
        """Judges the fields anew, and sorts the elites again, less those with certain routes."""
        context, old, steps = self._context, self.archive, self._context.budget.steps
        elites, cells = old.elites, len(old.cells.elites)
        if len(elites) >= self._most_elites():
            elites, self._coarseness = old.best_half(), self._coarseness * GROWTH
        elif steps >= GROWTH * self._fitted_at and self._has_run_dry(cells):
            self._coarseness = max(self._coarseness / GROWTH, FINEST_BINS)
        roles, dropped = self.judge().roles(), set(without)
        elites = [each for each in elites if each.route not in dropped]
        if (
            roles != old.roles
            or dropped
            or 2 * len(elites) <= len(old)
            or len(old) >= self._most_elites()
        ):
            self.archive = self._new_archive(roles)
            self.archive.inherit(old, elites)
        self._fitted_at, self._fitted_fields = steps, self._live_fields()
        self._cells_at_fit = len(self.archive.cells.elites)
        context.coverage.take_roles(
            tuple(roles.fields[column] for column in roles.axes),
            set(roles.fields) - {roles.fields[c] for c in (*roles.steered, *dict(roles.stage))},
            lambda: self.archive.rows_of(elites)[:, roles.axes],
        )

    def judge(self) -> Judge:
        return Judge(self._context, self.experience.transitions(JUDGED_NUMBERS), self._coarseness)

    def graph(self) -> Graph:
        """Returns what moves have done between exact states, as of not long ago."""
        moves = self.experience.moves
        if self._graph is None or moves > GROWTH * self._graphed_at:
            bins = tuple((column, 0.0) for column in self.archive.roles.steered)
            self._graph = Graph(self.experience.transitions(JUDGED_NUMBERS // SAVE_EVERY), bins)
            self._graphed_at = moves
        return self._graph

    def _new_archive(self, roles: Roles) -> Archive:
        kinds = [each for each in subclasses_in(feedbacks, Feedback) if each is not Cells]
        kinds = [Cells, *(each for each in kinds if self._context.ledger.has(each.name))]
        return Archive(self._context, roles, [kind(roles) for kind in kinds])

    def _archive_leg(self, leg: Leg) -> float:
        trace, archive = leg.trace, self.archive
        moves = trace.plan.moves[leg.start : leg.end - 1]
        shared = (move if move.args else self._moves.setdefault(move, move) for move in moves)
        routes = list(accumulate(shared, Route.then, initial=leg.route))
        if (elite := leg.elite) and (not leg.is_aside or not self.returns.has_luck):
            elite.starts += 1
            elite.deaths += leg.start >= leg.first_row_near_death(2 * DOOMED_STEPS)
            archive.update(elite)
        news = archive.add(leg, routes)
        self.ways.add(leg, routes)
        self.returns.compare_start(leg, archive)
        if snapshots := trace.snapshots:
            routes = list(islice(leg.route.backwards(), leg.start + 1))[::-1] + routes[1:]
            for row, data in snapshots.items():
                if row < len(routes):
                    self.returns.snapshots.put(routes[row], Snapshot(leg.origin, data))
        return news

    def _is_fit_due(self) -> bool:
        """Whether the steps have grown by a share, or a field has begun to change."""
        steps, elites = self._context.budget.steps, len(self.archive)
        if (
            not elites
            or steps >= GROWTH * self._fitted_at + FIRST_FIT
            or elites >= self._most_elites()
        ):
            return True
        is_rested = steps - self._fitted_at >= elites / 4  # so that sorting costs less than playing
        return is_rested and self._live_fields() > self._fitted_fields

    def _has_run_dry(self, cells: int) -> bool:
        spent = self._context.budget.steps - self._fitted_at
        return bool(cells) and STEPS_A_CELL * (cells - self._cells_at_fit) < spent

    def _live_fields(self) -> int:
        fields = self._context.fields
        return len(fields.names) + int(np.count_nonzero(fields.high > fields.low))

    def _most_elites(self) -> int:
        return min(MOST_ELITES, MOST_NUMBERS // len(self._context.fields.names))

    def _begin_again_if_stuck(self) -> None:
        """Begins on a new seed, if the kept one mostly faults or has long shown nothing."""
        spent = self._rota.cost
        idle, patience = spent - self._last_news_at, (spent - self._began_at) / 2
        is_stale = self.returns.has_luck and idle > max(patience, STEPS_TO_GO_STALE)
        if is_stale or self.returns.is_seed_faulty:
            self._begin_again()

    def _begin_again(self) -> None:
        """Empties the archive. What is known of the fields stays."""
        self.returns.begin_again()
        self.archive = self._new_archive(self.archive.roles)
        self._began_at = self._last_news_at = self._rota.cost
        self._coarseness, self._cells_at_fit = 1.0, 0
        self._waiting = None if self._waiting is None else []

    def _drop_false_routes(self) -> None:
        """Drops what snapshots have misled it about, which is all once they are given up."""
        if not self.returns.uses_snapshots:
            self._begin_again()
            return
        false: set[Route] = set()
        for route in parents_first(elite.route for elite in self.archive.elites):
            if route.is_false or route.parent in false:
                false.add(route)
        self.refit(without=false)
