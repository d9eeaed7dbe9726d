"""Finds a plainer way to the place of a hit: a few held actions in place of a wanderer's many.

Under physics, a cut in a route moves all that follows it, so the way is searched for anew. The
search is best first, from snapshots, and led by how far earlier runs found each place to be from
the hit. Those distances grow where it gets stuck (Korf, "Real-Time Heuristic Search", 1990).
"""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from uncheese.explore.context import HuntContext, Trace
from uncheese.explore.explorer import Explorer
from uncheese.explore.graph import Graph
from uncheese.players.outing import ROOMS
from uncheese.runs import Ending, Move, Purpose
from uncheese.search.evaluator import Trial
from uncheese.search.plans import Plan
from uncheese.search.task import Task
from uncheese.triage.shrink import Predicate

HOLD = 6  # moves of one try, which is about a jump's rise
TRIES_A_LOOK = 10  # between two workings out of the distances
# What each of these costs, in moves of distance. Dearer terms or tries made the search wider.
TERM, TRY, BUTTON, IDLE_ACTION = 2, 1 / 2, 1 / 2, 4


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

    moves: tuple[Move, ...]
    base: int  # the moves up to its last snapshot
    snapshot: bytes
    terms: int
    place: int
    untried: list[Move]


class Retracer:
    """Works on the part of one hit's route that lies in its last room."""

    def __init__(self, context: HuntContext, explorer: Explorer, hit: Trial, plan: Plan) -> None:
        self._context, self._explorer, self._hit, self._plan = context, explorer, hit, plan
        self._route = context.action_space.in_steps(plan.moves)
        names = context.action_space.names
        self._actions = [move for move in dict.fromkeys(self._route) if move.action in names]
        self._open: list[_Node] = []
        self._least_terms: dict[tuple[int, int], int] = {}  # by a place and the one before it
        self._uses: Counter[Move] = Counter()
        self._idle_uses: Counter[Move] = Counter()  # that led nowhere new

    def search(self, works: Predicate, may_go_on: Callable[[], bool]) -> Task[None]:
        graph, end = yield from self._survey()
        tries = np.zeros(len(graph))  # by place
        while self._open and may_go_on():
            if tries.sum() % TRIES_A_LOOK == 0:
                distances = graph.distances_to(end, graph.lengths + TRY * tries[graph.tails])
            node, move = self._take_best(distances.tolist())
            tries[node.place] += 1
            trace = yield from self._play(node.moves + (move,) * HOLD, node)
            if not trace.outcome.hit_by(self._hit.oracle, self._hit.signature):
                self._grow(node, move, trace, graph)
                continue
            moves = self._context.action_space.in_holds(
                node.moves[: node.base] + trace.played.moves
            )
            plan = self._plan.with_moves(moves)
            if plan.terms >= self._plan.terms or (yield from works(plan)):
                return

    def _survey(self) -> Task[tuple[Graph, int]]:
        """Plays the route, and opens its first snapshot in the last room.

        Returns the graph of all places that runs have been to, and the one where the route ends.
        """
        experience, roles = self._explorer.experience, self._explorer.archive.roles
        trace = yield from self._play(self._route)
        experience.add(trace)
        rooms = [column for column, name in enumerate(roles.fields) if name in ROOMS]
        exact = rooms if roles.footing is None else [*rooms, roles.footing]
        graph = Graph(experience.transitions(), roles.place + tuple((c, 0.0) for c in exact))
        rows = self._context.fields.widened(trace.table)
        places = graph.nodes_at(rows).tolist()
        for base, snapshot in sorted(trace.snapshots.items()):
            if (rows[base:, rooms] == rows[-1, rooms]).all() and self._actions:
                moves = self._route[:base]
                self._open = [_Node(moves, base, snapshot, 0, places[base], [*self._actions])]
                break
        return graph, places[-1] if places else -1

    def _take_best(self, distances: list[float]) -> tuple[_Node, Move]:
        """Takes the most promising try. To go on holding an action costs nothing."""
        costs = {
            move: TERM
            + BUTTON * (move.action or "").count("+")
            + IDLE_ACTION * self._idle_uses[move] / (self._uses[move] + 1)
            for move in self._actions
        }

        def cost_of(attempt: tuple[_Node, Move]) -> float:
            node, move = attempt
            return distances[node.place] + TERM * node.terms + costs[move] * _is_change(node, move)

        node, move = min(((n, move) for n in self._open for move in n.untried), key=cost_of)
        node.untried.remove(move)
        if not node.untried:
            self._open.remove(node)
        return node, move

    def _grow(self, node: _Node, move: Move, trace: Trace, graph: Graph) -> None:
        """Opens each state of a try that no way of as few terms has passed in that direction."""
        places = graph.nodes_at(self._context.fields.widened(trace.table)).tolist()
        start, snapshots = len(node.moves) - node.base, {0: node.snapshot} | trace.snapshots
        end = min(start + HOLD, trace.reached - (trace.outcome.ending is not Ending.TRUNCATED))
        terms, count = node.terms + _is_change(node, move), len(self._open)
        for row in range(start + 1, min(end + 1, len(places))):
            way = places[row - 1], places[row]
            if places[row] >= 0 and terms < self._least_terms.get(way, math.inf):
                self._least_terms[way] = terms
                saved = max(each for each in snapshots if each <= row)
                moves = node.moves + (move,) * (row - start)
                untried = [each for each in self._actions if each != move or row == end]
                self._open.append(
                    _Node(moves, node.base + saved, snapshots[saved], terms, places[row], untried)
                )
        self._uses[move] += 1
        self._idle_uses[move] += len(self._open) == count

    def _play(self, moves: tuple[Move, ...], start: _Node | None = None) -> Task[Trace]:
        context, base = self._context, start.base if start else 0
        plan = self._plan.with_moves(moves[base:])
        run = context.evaluator.run(plan, self._hit.seed)
        run = replace(run, purpose=Purpose.TRIAGE, save_every=1, follows_up=start is not None)
        if start:
            return (yield from context.play_on(plan, run, start.snapshot, lambda: moves[:base]))
        return (yield from context.play_runs([plan], [run]))[0]


def _is_change(node: _Node, move: Move) -> bool:
    return node.moves[-1:] != (move,)
