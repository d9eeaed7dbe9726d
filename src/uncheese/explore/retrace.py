"""Finds a plainer way to the place of a hit: a few held actions in place of a wanderer's many.

Under physics, a cut in a route moves all that follows it, so the way is searched for anew. The
search is best first, from snapshots, and led by how far earlier runs found each place to be from
the hit. Those distances grow where it gets stuck (Korf, "Real-Time Heuristic Search", 1990).
"""

import math
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field, replace

import numpy as np

from uncheese.buttons import Pad, pad_of
from uncheese.explore.context import HuntContext, Trace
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
TRIALS = 4  # moments of the route at which each button is tried, to see if it moves the player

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
    terms: int = 0
    place: int = -1
    take_off: int = -1  # the last place at which it stood
    flown: int = 0  # the moves since
    untried: list[Moves] = field(default_factory=list)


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
        flights = _with_whole_flights(graph, self._airborne)
        first, nearest, idle = deepcopy(self._open), math.inf, 0
        while self._open and may_go_on():
            if tries.sum() % TRIES_A_LOOK == 0:
                costs = lengths + TRY * tries[graph.tails]
                distances = np.full(len(graph), np.inf)
                by_flight = flights.distances_to(flights.node_of[-1], costs)
                np.minimum.at(distances, graph.node_of, by_flight[flights.node_of])
            node, moves = self._take_best(distances)
            tries[node.take_off] += 1
            nearest, idle = min((nearest, idle + 1), (distances[node.place], 0))
            if idle >= PATIENCE:  # all its ways may have missed a lift, which a new one may catch
                self._open, self._least_terms = deepcopy(first), {}
                nearest, idle = math.inf, 0
            trace = yield from self._play(node.moves + moves, node, follows_up=True)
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
        is_there = (rows[:, rooms] == rows[-1:, rooms]).all(axis=1)
        saved = [row for row in sorted(trace.snapshots) if is_there[row]]

        pad = pad_of(tuple(space.names))
        moments = [_Node(route[:row], row, trace.snapshots[row]) for row in saved]
        idle = yield from self._idle_buttons(pad, moments[:: len(moments) // TRIALS + 1])
        plain = [replace(move, action=pad.without(move.action, idle)) for move in route]
        self._holds = [
            (move,) * HOLD for move in dict.fromkeys(plain) if move.action in space.names
        ]
        self._onward = {each: tuple(plain[at : at + 2 * HOLD]) for at, each in enumerate(places)}
        if base := min(saved, default=0):
            opening = yield from self._play(tuple(plain[:base]))
            ends_at = graph.nodes_at(widened(opening.table[-1:])).tolist()
            if base in opening.snapshots and ends_at == [places[base]]:  # or a menu needed them
                route, trace = tuple(plain), opening
            place = places[base]
            self._add(_Node(route[:base], base, trace.snapshots[base], 0, place, place))
        return graph, places

    def _idle_buttons(self, pad: Pad, moments: list[_Node]) -> Task[list[str]]:
        """Returns the buttons that leave the player where waiting does, as a shot does."""

        def way_of(action: str, start: _Node) -> Task[bytes]:
            trace = yield from self._play(start.moves + (Move(action),) * (HOLD // 2), start)
            rows = self._context.fields.widened(trace.table)
            return rows[:, self._explorer.archive.roles.axes].tobytes()

        idle = [name for name in pad.actions.values() if "+" not in name and pad.others]
        for moment in moments if idle else ():
            waiting = yield from way_of(pad.others[0], moment)
            for button in idle.copy():
                if (yield from way_of(button, moment)) != waiting:
                    idle.remove(button)
        return idle

    def _add(self, node: _Node) -> None:
        """Opens a state: to hold each action, and where none will do, to play as the route did."""
        node.untried = sorted(self._holds, key=lambda hold: hold[:1] != node.moves[-1:])
        node.untried += filter(None, [self._onward.get(node.place)])
        if node.untried:
            self._open.append(node)

    def _take_best(self, distances: Rows) -> tuple[_Node, Moves]:
        """Takes the most promising try. To go on holding an action costs nothing."""

        def cost_of(node: _Node) -> float:
            change = TERM + IN_THE_AIR * (node.place in self._airborne)
            is_change = node.moves[-1:] != node.untried[0][:1]
            distance = max(distances[node.place], distances[node.take_off] - node.flown)
            return float(distance) + TERM * node.terms + change * is_change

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
        moves, terms, take_off, flown = node.moves, node.terms, node.take_off, node.flown
        for row, move in zip(range(start + 1, end), tried, strict=False):
            moves, terms = (*moves, move), terms + (moves[-1:] != (move,))
            is_flying = places[row] < 0 or places[row] in self._airborne
            take_off, flown = (take_off, flown + 1) if is_flying else (places[row], 0)
            way = places[row - 1], places[row]
            if places[row] >= 0 and terms < self._least_terms.get(way, math.inf):
                self._least_terms[way] = terms
                saved = max(each for each in snapshots if each <= row)
                base, snapshot = node.base + saved, snapshots[saved]
                self._add(_Node(moves, base, snapshot, terms, places[row], take_off, flown))

    def _play(
        self, moves: Moves, start: _Node | None = None, *, follows_up: bool = False
    ) -> Task[Trace]:
        context, base = self._context, start.base if start else 0
        plan = self._plan.with_moves(moves[base:])
        run = context.evaluator.run(plan, self._hit.seed)
        run = replace(run, purpose=Purpose.TRIAGE, save_every=1, follows_up=follows_up)
        if start:
            return (yield from context.play_on(plan, run, start.snapshot, lambda: moves[:base]))
        return (yield from context.play_runs([plan], [run]))[0]


def _with_whole_flights(graph: Graph, airborne: set[int]) -> Graph:
    """Returns a graph in which runs meet only on the ground, since no jump can go on as another."""
    seen, is_flying = graph.seen, np.isin(graph.node_of, list(airborne))
    rows = np.column_stack([graph.node_of, is_flying * np.arange(1, len(seen.rows) + 1)])
    return Graph(seen._replace(rows=rows.astype(np.float64)), ((0, 0.0), (1, 0.0)))
