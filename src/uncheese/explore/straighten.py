"""Shrinks a long route cheaply, guided by the states along it.

Plain delta debugging would play thousands of steps for each move that it removes. This first cuts
out whole detours, and then joins neighbouring moves into long holds, from the end backwards. With
snapshots, a try begins where the route is changed, and stops as soon as it has strayed or is back
on the route. Nothing counts until triage has played it from a plain reset.
"""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from uncheese.explore.bins import Binner, keys_of
from uncheese.explore.context import HuntContext, Trace
from uncheese.explore.explorer import Explorer
from uncheese.explore.fields import Rows
from uncheese.explore.graph import Graph
from uncheese.runs import Ending, Move, Purpose
from uncheese.search.evaluator import Trial
from uncheese.search.plans import Plan
from uncheese.search.task import Task
from uncheese.triage.shrink import Predicate, is_long

SPARE_RUNS = 4  # of the budget, to replay, locate and record the result
SNAPSHOTS = 200  # along the route, which bounds their memory
MOVES_TO_STRAY = 5  # after an edit, before a try is compared with the route
WORTHWHILE = 0.9  # of its size, to which a route must have shrunk for more of the same to pay
IDLE_RUNS = 8  # of the route, that cuts may cost before they have to pay
MOST_GUESSES = 8  # that are played out together, and all lost if one is wrong
MOST_FAILED_CUTS = 4  # in a row, after which it keeps the route's timing


def straighten(
    context: HuntContext,
    explorer: Explorer,
    hit: Trial,
    plan: Plan,
    works: Predicate,
    may_go_on: Callable[[], bool],
) -> Task[bool]:
    """Hands `works` ever simpler plans, if the hit's own seed says enough about them.

    Returns whether it has tried all that it can.
    """
    yield from explorer.judge_fields()
    needs_luck = context.exploits and explorer.returns.has_luck
    if not len(explorer.archive) or not context.config.info.repeatable or needs_luck:
        return False
    return (yield from Straightener(context, explorer, hit, plan, may_go_on).straighten(works))


class Edit(NamedTuple):
    """Other moves in place of those from `start` up to `end`."""

    start: int
    end: int
    moves: tuple[Move, ...] = ()


@dataclass(frozen=True)
class Version:
    """A route as it stands, with what is known of the way."""

    moves: tuple[Move, ...]
    rows: Rows  # before each move
    snapshots: dict[int, bytes]  # by the moves played
    guesses: int = 0  # edits since it last played to its hit

    @property
    def size(self) -> int:
        """Its moves, and its changes of move."""
        return len(self.moves) + sum(one != other for one, other in pairwise(self.moves))


class Straightener:
    """Works on one hit's route, as single steps."""

    def __init__(
        self,
        context: HuntContext,
        explorer: Explorer,
        hit: Trial,
        plan: Plan,
        has_time: Callable[[], bool],
    ) -> None:
        self._context, self._explorer, self._hit = context, explorer, hit
        self._roles, self._uses_snapshots = explorer.archive.roles, explorer.returns.uses_snapshots
        self._cells = Binner(self._roles.cell)
        self._has_time = has_time
        self._values, moves = plan.values, context.action_space.in_steps(plan.moves)
        self._route = self._sure = Version(moves, np.empty((0, 0), np.float64), {})
        self._failed_cuts = 0  # in a row, that kept to the route and yet missed: so timing matters
        self._steps, self._tried = 0, set[tuple[Move, ...]]()

    def straighten(self, works: Predicate) -> Task[bool]:
        """Hands `works` ever simpler plans, for as long as a round of its passes pays."""
        passes = self._take_known_way, self._cut_detours, self._join_archive, self._join_neighbours
        space, surveyed, size = self._context.action_space, None, math.inf
        while self._sure.size < WORTHWHILE * size:
            size = self._sure.size
            for each in passes:
                if not self._may_go_on():
                    return False
                if self._sure is not surveyed and not (yield from self._survey()):
                    return False
                self._route = surveyed = self._sure
                self._failed_cuts = min(self._failed_cuts, MOST_FAILED_CUTS - 1)
                yield from each()
                plan = Plan(self._values, moves := self._sure.moves)
                plan = plan.with_moves(space.in_holds(moves)) if is_long(plan) else plan
                if moves != surveyed.moves and not (yield from works(plan)):
                    return False
        return True

    def _may_go_on(self) -> bool:
        """Whether there are steps for a try, beside those that triage needs to finish."""
        steps = sum(move.hold for move in self._route.moves)
        has_runs = self._context.budget.runs_left_of(steps) > SPARE_RUNS
        return has_runs and self._has_time()

    def _survey(self) -> Task[bool]:
        """Plays the route up to its last move, for its states and snapshots."""
        moves = self._sure.moves
        self._route = replace(self._sure, snapshots={})
        gap = max(len(moves) // SNAPSHOTS, 1) * self._uses_snapshots
        trace = yield from self._play(0, moves[:-1], gap)
        rows = self._context.fields.widened(trace.table)
        self._route = self._sure = Version(moves, rows, trace.snapshots)
        return len(trace.table) == len(moves) and not trace.outcome.faulted

    def _take_known_way(self) -> Task[None]:
        """Takes the shortest way that any runs' moves add up to, where each state has a cell."""
        if not self._roles.is_exact:
            return
        graph = Graph(self._explorer.experience.transitions(), self._roles.cell)
        start, *_, end = graph.nodes_at(self._route.rows[[0, -1]]).tolist()
        way = graph.way(start, [end]) if min(start, end) >= 0 else None
        if way and len(way[1]) < (last := len(self._route.moves) - 1):
            yield from self._try(Edit(0, last, way[1]))

    def _cut_detours(self) -> Task[None]:
        """Cuts the stretches that end in the state, or only at the spot, where they began."""
        roles, exactly = self._roles, tuple((column, 0.0) for column in self._roles.steered)
        yield from self._cut_all(_loops(keys_of(self._route.rows, exactly).tolist()))
        refused, size, last_step = set[tuple[Move, ...]](), math.inf, 0
        while self._failed_cuts < MOST_FAILED_CUTS and self._may_go_on():
            moves = self._route.moves
            if self._route.size < WORTHWHILE * size:
                size, last_step = self._route.size, self._steps + IDLE_RUNS * len(moves)
            if self._steps > last_step:  # there is a cut for nearly each two visits of a spot
                return
            spots = keys_of(self._route.rows, roles.place + roles.details).tolist()
            cuts = (cut for cut in detours(spots) if moves[cut.start : cut.end] not in refused)
            if (cut := max(cuts, key=lambda each: each.end - each.start, default=None)) is None:
                return
            if not (yield from self._try(cut)):
                refused.add(moves[cut.start : cut.end])
                waiting = self._idle_move() * (cut.end - cut.start)  # in case the delay is needed
                if len(set(moves[cut.start : cut.end])) > 2 and waiting:
                    refused.add(waiting)
                    yield from self._try(cut._replace(moves=waiting))

    def _idle_move(self) -> tuple[Move, ...]:
        """Returns the route's move that is likeliest to leave the player standing, if any does."""
        moves, positions = self._route.moves, self._route.rows[:, self._roles.axes]
        idle = Counter(compress(moves, (positions[1:] == positions[:-1]).all(axis=1)))
        uses = Counter(moves)
        return tuple(sorted(idle, key=lambda move: -idle[move] / (uses[move] + 2))[:1])

    def _cut_all(self, cuts: list[Edit]) -> Task[None]:
        """Makes all these cuts at once, or else those of each half, the later first."""
        if not cuts or self._failed_cuts >= 2 * MOST_FAILED_CUTS:
            return
        kept = (self._route.moves[one.end : other.start] for one, other in pairwise(cuts))
        is_cut = yield from self._try(Edit(cuts[0].start, cuts[-1].end, sum(kept, ())))
        if not is_cut and len(cuts) > 1:
            yield from self._cut_all(cuts[len(cuts) // 2 :])
            yield from self._cut_all(cuts[: len(cuts) // 2])

    def _join_archive(self) -> Task[None]:
        """Begins with the archive's route to one of its cells, where that is much shorter."""
        cost, moves, gains = 0, self._route.moves, {}
        for end, cell in enumerate(self._cells.keys(self._route.rows).tolist()):
            elite = self._explorer.archive.cells.elites.get(cell)
            route = elite.route if elite and elite.origin.values == self._values else None
            if route and route.depth < end:
                gains[cost - route.cost - 2 * (route.cost - route.depth)] = end, route
            cost += 1 + 3 * (moves[end] != moves[end - 1])  # a change counts for more here
        for gain in sorted(gains, reverse=True)[:SPARE_RUNS]:
            end, route = gains[gain]
            if gain <= 0 or (yield from self._try(Edit(0, end, route.moves()))):
                return

    def _join_neighbours(self) -> Task[None]:
        """Drops each stretch of one move, or lets a neighbour take its place.

        It guesses that a try which is back on the route still hits, and plays a few such guesses
        out together. If they miss, it goes over that part again with no guessing.
        """
        end = sure_end = guesses_before = len(self._route.moves)
        while end > 0 and self._may_go_on():
            start = _stretch_at(self._route.moves, end - 1).start
            for edit in self._simpler(start):
                if (yield from self._try(edit, may_guess=start < guesses_before)):
                    break
            end = min(start, len(self._route.moves))
            guesses = self._route.guesses
            is_due = guesses >= MOST_GUESSES or (guesses and not end)
            if is_due and not (yield from self._try(Edit(end, end))):
                self._failed_cuts += len(self._route.moves) < len(self._sure.moves)
                self._route, guesses_before, end = self._sure, end, sure_end
            elif not self._route.guesses:
                sure_end = end

    def _simpler(self, start: int) -> Iterator[Edit]:
        """Yields edits of the stretch at `start` that leave fewer moves or fewer changes."""
        moves = self._route.moves
        own = _stretch_at(moves, start)
        following, before = _stretch_at(moves, own.end), moves[max(start - 1, 0) : start]
        may_cut = self._failed_cuts < MOST_FAILED_CUTS
        if may_cut:
            yield Edit(start, own.end)
        for neighbour in dict.fromkeys(filter(None, (following.moves[:1], before))):
            yield Edit(start, own.end, neighbour * len(own.moves))
        if may_cut:
            yield Edit(start, following.end)
        if (
            following.moves[:1] == before
            or moves[following.end : following.end + 1] == own.moves[:1]
        ):
            yield Edit(start, following.end, following.moves + own.moves)
        if may_cut and self._roles.is_exact and len(own.moves) > 2:  # three turns are one back
            others = [move for move in dict.fromkeys(moves) if move != own.moves[0]]
            yield from (Edit(start, own.end, (move,)) for move in others[:MOST_GUESSES])

    def _try(self, edit: Edit, *, may_guess: bool = False) -> Task[bool]:
        """Makes an edit if the route still hits, or with `may_guess`, if it surely will."""
        old, widened = self._route, self._context.fields.widened
        if edit.end >= len(old.moves) or not self._may_go_on():
            return False
        moves = old.moves[: edit.start] + edit.moves + old.moves[edit.end :]
        if moves in self._tried and moves != old.moves:
            return False
        self._tried.add(moves)
        base = max((each for each in old.snapshots if each <= edit.start), default=0)
        shift, look = len(moves) - len(old.moves), edit.end + MOVES_TO_STRAY
        snapshots = {played: data for played, data in old.snapshots.items() if played <= edit.start}

        def version(*rows: Rows, guesses: int = 0) -> Version:
            table = np.vstack([widened(each) for each in (old.rows[:base], *rows)])
            return Version(moves, table[: len(moves)], snapshots, guesses)

        if old.snapshots and moves != old.moves and look + MOVES_TO_STRAY < len(old.moves):
            trace = yield from self._play(base, moves[base : look + shift])
            here, there = widened(trace.table[-1]), widened(old.rows[look])
            if trace.outcome.ending is not Ending.TRUNCATED or self._has_strayed(here, there):
                return False
            if may_guess and not (shift and self._failed_cuts) and self._is_back(here, there):
                self._route = version(trace.table, old.rows[look + 1 :], guesses=old.guesses + 1)
                self._tried.remove(moves)  # as it may have to be tried again in earnest
                return True
        trace = yield from self._play(base, moves[base:])
        hit = trace.outcome.hit_by(self._hit.oracle, self._hit.signature)
        if hit is None or not self._hit.signature.shares_cause(hit.signature):
            self._failed_cuts += (
                shift < 0 and trace.reached > look + shift - base and not self._roles.is_exact
            )
            return False
        self._failed_cuts *= not shift
        moves, rows = moves[:base] + trace.played.moves, [trace.table]
        if trace.outcome.faulted:  # it has no readings, so the old ones must do
            stand_ins = old.rows[[edit.end] * len(edit.moves)]
            rows = [old.rows[base : edit.start], stand_ins, old.rows[edit.end :]]
        self._route = self._sure = version(*rows)
        return True

    def _has_strayed(self, here: Rows, there: Rows) -> bool:
        return any(abs(here[c] - there[c]) >= (width or 1) for c, width in self._roles.place)

    def _is_back(self, here: Rows, there: Rows) -> bool:
        is_at_spot = all(here[column] == there[column] for column in self._roles.axes)
        return is_at_spot and np.array_equal(self._cells(here[None]), self._cells(there[None]))

    def _play(self, base: int, moves: tuple[Move, ...], save_every: int = 0) -> Task[Trace]:
        context, plan, route = self._context, Plan(self._values, moves), self._route
        run = context.evaluator.run(plan, self._hit.seed)
        run = replace(run, purpose=Purpose.TRIAGE, save_every=save_every)
        if snapshot := route.snapshots.get(base):
            trace = yield from context.play_on(plan, run, snapshot, lambda: route.moves[:base])
        else:
            (trace,) = yield from context.play_runs([plan], [run])
        self._steps += trace.outcome.steps
        return trace


def detours(spots: Sequence[Hashable]) -> Iterator[Edit]:
    """Yields a cut from each visit of a spot to its next visit, and to its last."""
    following: dict[Hashable, int] = {}
    last: dict[Hashable, int] = {}
    for start, spot in reversed(list(enumerate(spots))):
        if spot in last:
            yield from (
                Edit(start, end) for end in (last[spot], following[spot]) if end > start + 1
            )
        following[spot] = start
        last.setdefault(spot, start)


def _loops(states: Sequence[Hashable]) -> list[Edit]:
    """Returns the cuts that leave no state twice in a route."""
    last = {state: index for index, state in enumerate(states)}
    cuts, start = [], 0
    while start < len(states):
        if (end := last[states[start]]) > start:
            cuts.append(Edit(start, end))
        start = end + 1
    return cuts


def _stretch_at(moves: tuple[Move, ...], index: int) -> Edit:
    """Returns the longest stretch of one move around an index, with its moves."""
    start, end = index, min(index + 1, len(moves))
    while 0 < start < len(moves) and moves[start - 1] == moves[index]:
        start -= 1
    while end < len(moves) and moves[end] == moves[index]:
        end += 1
    return Edit(start, end, moves[start:end])
