"""Finds a plainer way to the place of a hit: a few held actions in place of a wanderer's many.

Under physics, a cut in a route moves all that follows it, so the way is searched for anew. The
search is best first, from snapshots, and led by how far earlier runs found each place to be from
the hit. Those distances grow where it gets stuck (Korf, "Real-Time Heuristic Search", 1990).
"""

import math
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from uncheese.buttons import Pad, pad_of
from uncheese.explore.context import HuntContext, Trace
from uncheese.explore.experience import Transitions
from uncheese.explore.explorer import Explorer
from uncheese.explore.fields import Rows
from uncheese.explore.graph import Graph
from uncheese.players.outing import ROOMS
from uncheese.runs import Ending, Move, Purpose
from uncheese.search.evaluator import Trial
from uncheese.search.plans import Plan
from uncheese.search.task import Task
from uncheese.triage.shrink import Predicate

HOLD = 6  # moves of one try, which is about a jump's rise
PATIENCE = 150  # tries that get no nearer, after which it begins again with what it has learned
TRIES_A_LOOK = 10  # between two workings out of the distances
# What each of these costs, in moves of distance. Dearer terms made the search wider, and without
# the cost of leaving the route it lost itself on lifts that other runs had happened to catch.
TERM, TRY, OFF_THE_ROUTE = 2, 1, 3
IN_THE_AIR = 6  # for a change of action there, where little can be changed
LEAST_STEERING = 0.08  # by which a button must shift the share of the moves that go some way

Moves = tuple[Move, ...]


def retrace(
    context: HuntContext,
    explorer: Explorer,
    hit: Trial,
    plan: Plan,
    works: Predicate,
    may_go_on: Callable[[], bool],
) -> Task[None]:
    """Hands `works` a plainer plan, if the game has physics and snapshots and there is one."""
    roles = explorer.archive.roles
    if explorer.returns.uses_snapshots and roles.place and not roles.is_exact:
        yield from Retracer(context, explorer, hit, plan).search(works, may_go_on)


@dataclass(eq=False)
class _Node:
    """A state on some way, with what is left to try from it."""

    moves: Moves
    base: int  # the moves up to its last snapshot
    snapshot: bytes
    terms: int
    place: int
    untried: list[Moves]


class Retracer:
    """Works on one hit's route, from where that comes into its last room."""

    def __init__(self, context: HuntContext, explorer: Explorer, hit: Trial, plan: Plan) -> None:
        self._context, self._explorer, self._hit, self._plan = context, explorer, hit, plan
        self._holds: list[Moves] = []
        self._onward: dict[int, Moves] = {}  # how the route went on from each of its places
        self._airborne: set[int] = set()
        self._open: list[_Node] = []
        self._least_terms: dict[tuple[int, int], int] = {}  # by a place and the one before it

    def search(self, works: Predicate, may_go_on: Callable[[], bool]) -> Task[None]:
        graph, places = yield from self._survey()
        lengths = graph.lengths + OFF_THE_ROUTE * ~np.isin(graph.heads, places)
        tries, space = np.zeros(len(graph)), self._context.action_space
        first, nearest, idle = deepcopy(self._open), math.inf, 0
        while self._open and may_go_on():
            if tries.sum() % TRIES_A_LOOK == 0:
                distances = graph.distances_to(places[-1], lengths + TRY * tries[graph.tails])
            node, moves = self._take_best(distances)
            tries[node.place] += 1
            nearest, idle = min((nearest, idle + 1), (distances[node.place], 0))
            if idle >= PATIENCE:  # all its ways may have missed a lift, which a new one may catch
                self._open, self._least_terms = deepcopy(first), {}
                nearest, idle = math.inf, 0
            trace = yield from self._play(node.moves + moves, node)
            if not trace.outcome.hit_by(self._hit.oracle, self._hit.signature):
                self._grow(node, moves, trace, graph)
                continue
            moves = space.in_holds(node.moves[: node.base] + trace.played.moves)
            plan = self._plan.with_moves(moves)
            if plan.terms >= self._plan.terms or (yield from works(plan)):
                return

    def _survey(self) -> Task[tuple[Graph, list[int]]]:
        """Plays the route, and opens its first snapshot in the hit's room.

        Returns the graph of all places that runs have been to, and those along the route.
        """
        experience, roles = self._explorer.experience, self._explorer.archive.roles
        space, widened = self._context.action_space, self._context.fields.widened
        route = space.in_steps(self._plan.moves)
        trace = yield from self._play(route)
        experience.add(trace)
        rooms = [column for column, name in enumerate(roles.fields) if name in ROOMS]
        exact = rooms if roles.footing is None else [*rooms, roles.footing]
        graph = Graph(experience.transitions(), roles.place + tuple((c, 0.0) for c in exact))
        if roles.footing is not None:
            self._airborne = set(np.flatnonzero(graph.rows[:, roles.footing] != 1).tolist())
        rows = widened(trace.table)
        places = graph.nodes_at(rows).tolist()

        pad = pad_of(tuple(space.names))
        idle = _idle_buttons(pad, graph.seen, roles.axes)
        plain = [replace(move, action=pad.without(move.action, idle)) for move in route]
        self._holds = [
            (move,) * HOLD for move in dict.fromkeys(plain) if move.action in space.names
        ]
        self._onward = {each: tuple(plain[at : at + 2 * HOLD]) for at, each in enumerate(places)}
        is_there = (rows[:, rooms] == rows[-1:, rooms]).all(axis=1)
        if base := min((row for row in trace.snapshots if is_there[row]), default=0):
            opening = yield from self._play(tuple(plain[:base]))
            ends_at = graph.nodes_at(widened(opening.table[-1:])).tolist()
            if base in opening.snapshots and ends_at == [places[base]]:  # or a menu needed them
                route, trace = tuple(plain), opening
            self._add(route[:base], base, trace.snapshots[base], 0, places[base])
        return graph, places

    def _add(self, moves: Moves, base: int, snapshot: bytes, terms: int, place: int) -> None:
        """Opens a state: to hold each action, and where none will do, to play as the route did."""
        untried = sorted(self._holds, key=lambda hold: hold[:1] != moves[-1:])
        untried += filter(None, [self._onward.get(place)])
        if untried:
            self._open.append(_Node(moves, base, snapshot, terms, place, untried))

    def _take_best(self, distances: Rows) -> tuple[_Node, Moves]:
        """Takes the most promising try. To go on holding an action costs nothing."""

        def cost_of(node: _Node) -> float:
            change = TERM + IN_THE_AIR * (node.place in self._airborne)
            is_change = node.moves[-1:] != node.untried[0][:1]
            return float(distances[node.place]) + TERM * node.terms + change * is_change

        node = min(self._open, key=cost_of)
        moves = node.untried.pop(0)
        if not node.untried:
            self._open.remove(node)
        return node, moves

    def _grow(self, node: _Node, tried: Moves, trace: Trace, graph: Graph) -> None:
        """Opens each state of a try that no way of as few terms has passed in that direction."""
        places = graph.nodes_at(self._context.fields.widened(trace.table)).tolist()
        start, snapshots = len(node.moves) - node.base, {0: node.snapshot} | trace.snapshots
        end = len(places) - (trace.outcome.ending is not Ending.TRUNCATED)
        moves, terms = node.moves, node.terms
        for row, move in zip(range(start + 1, end), tried, strict=False):
            moves, terms = (*moves, move), terms + (moves[-1:] != (move,))
            way = places[row - 1], places[row]
            if places[row] >= 0 and terms < self._least_terms.get(way, math.inf):
                self._least_terms[way] = terms
                saved = max(each for each in snapshots if each <= row)
                self._add(moves, node.base + saved, snapshots[saved], terms, places[row])

    def _play(self, moves: Moves, start: _Node | None = None) -> Task[Trace]:
        context, base = self._context, start.base if start else 0
        plan = self._plan.with_moves(moves[base:])
        run = context.evaluator.run(plan, self._hit.seed)
        run = replace(run, purpose=Purpose.TRIAGE, save_every=1, follows_up=start is not None)
        if start:
            return (yield from context.play_on(plan, run, start.snapshot, lambda: moves[:base]))
        return (yield from context.play_runs([plan], [run]))[0]


def _idle_buttons(pad: Pad, seen: Transitions, axes: Sequence[int]) -> list[str]:
    """Returns the buttons that do not move the player, such as the one that shoots."""
    headings = np.sign(seen.changes[:, axes, None]) == (-1, 0, 1)
    idle = []
    for button in chain(*pad.groups):
        is_down = np.array([button in (move.action or "").split("+") for move in seen.moves], bool)
        down, up = (headings[each].sum(axis=0) / max(each.sum(), 1) for each in (is_down, ~is_down))
        if (abs(down - up) < LEAST_STEERING).all():
            idle.append(button)
    return idle
