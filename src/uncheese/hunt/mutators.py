"""Ways to change a script a little."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from uncheese.explore.context import HuntContext
from uncheese.explore.explorer import Explorer
from uncheese.explore.variation import few, nudged, rollout
from uncheese.runs import Move
from uncheese.scenario import Range
from uncheese.search.evaluator import Trial
from uncheese.search.plans import Plan, tidy


@dataclass(frozen=True)
class MutationSite:
    """A plan, and the place at which it is thought to go wrong."""

    context: HuntContext
    explorer: Explorer
    win: Trial | None  # a run in which the plan met the goal
    relatives: list[Plan]
    plan: Plan
    place: int

    def spliced(self, removed: int, added: tuple[Move, ...]) -> Plan:
        moves = self.plan.moves
        return self.plan.with_moves(moves[: self.place], added, moves[self.place + removed :])

    def some_move(self) -> Move:
        """Draws a move, often one of the plan's own, which is likelier to be of use."""
        rng, moves = self.context.rng, self.plan.moves
        return rng.choice(moves) if moves and rng.getrandbits(1) else self.context.random_move()


Mutator = Callable[[MutationSite], Plan]


def substitute(site: MutationSite) -> Plan:
    return site.spliced(1, (site.some_move(),))


def insert(site: MutationSite) -> Plan:
    return site.spliced(0, (site.some_move(),))


def delete(site: MutationSite) -> Plan:
    return site.spliced(few(site.context), ())


def purge(site: MutationSite) -> Plan:
    """Removes the move at the place wherever it stands, and fills up by beginning again."""
    moves = site.plan.moves
    kept = tuple(move for move in moves if move not in moves[site.place : site.place + 1])
    return site.plan.with_moves(kept, kept[: len(moves) - len(kept)])


def shift(site: MutationSite) -> Plan:
    """Puts a move elsewhere, which in a level is another way to the same spot."""
    rng, moves = site.context.rng, list(site.plan.moves)
    if moves:
        other = max(site.place + rng.choice((-1, 1)) * few(site.context), 0)
        source, target = rng.sample((site.place, other), 2)
        moves.insert(target, moves.pop(min(source, len(moves) - 1)))
    return site.plan.with_moves(tuple(moves))


def copy(site: MutationSite) -> Plan:
    """Plays an earlier stretch once more."""
    start = site.context.rng.randint(0, site.place)
    chunk = site.plan.moves[start : start + 1 + few(site.context)]
    return site.spliced(site.context.rng.choice((0, len(chunk))), chunk)


def weave(site: MutationSite) -> Plan:
    """Plays a few moves that were once played together: again and again, or between its own."""
    rng, rest = site.context.rng, site.plan.moves[site.place :]
    elites = site.explorer.archive.elites
    moves = rng.choice(elites).route.moves() if elites else rest
    chunk, gap = moves[-few(site.context) - rng.getrandbits(1) :], few(site.context) - 1
    starts = range(0, len(rest), gap) if gap else [0] * site.context.horizon
    return site.spliced(len(rest), sum((chunk + rest[at : at + gap] for at in starts), ()))


def loop(site: MutationSite) -> Plan:
    """Repeats the last few moves before the place, or all of them."""
    context = site.context
    moves = site.plan.moves[: site.place + 1]
    chunk = context.rng.choice((moves, moves[-few(context) :], moves[-1 - few(context) :]))
    return site.plan.with_moves(moves, chunk * (1 + context.horizon // (len(chunk) or 1)))


def regrow(site: MutationSite) -> Plan:
    size = few(site.context) + 1
    return site.spliced(site.context.rng.randint(0, size), rollout(site.context, size))


def reroute(site: MutationSite) -> Plan:
    """Takes the surest known way between two states that the plan passed when it won."""
    if site.win is None or site.place >= site.win.reached:
        return site.plan
    context, graph, rng = site.context, site.explorer.graph(), site.context.rng
    win, moves = context.trace_of(site.win), site.plan.moves
    nodes = graph.nodes_at(context.fields.widened(win.table)).tolist()
    start = rng.choice((0, rng.randint(0, site.place)))
    end = rng.choice((win.reached, rng.randint(site.place + 1, win.reached)))
    if min(nodes[start], nodes[end]) < 0:
        return site.plan
    # Noise lets a second call give another way.
    noise = np.random.default_rng(rng.getrandbits(32)).uniform(1, 2, len(graph.edges))
    way = graph.way(nodes[start], [nodes[end]], graph.risks * noise)
    return site.plan.with_moves(moves[:start], way[1], moves[end:]) if way else site.plan


def nudge(site: MutationSite) -> Plan:
    return nudged(site.context, site.plan, site.place)


def blend(site: MutationSite) -> Plan:
    """Takes the mean of its relatives' values.

    Each is near the best by luck, and luck averages out.
    """
    plan, action_space = site.plan, site.context.action_space
    for variable in action_space.variables(plan):
        if variable.position is None and isinstance(variable.parameter, Range):
            mean = fmean(relative.values[variable.name] for relative in site.relatives)
            plan = action_space.with_value(plan, variable, tidy(variable.parameter, mean))
    return plan


MOVE_MUTATORS: tuple[Mutator, ...] = (
    substitute, insert, delete, purge, shift, copy, weave, loop, regrow, reroute,
)  # fmt: skip
VALUE_MUTATORS: tuple[Mutator, ...] = (nudge, nudge, nudge, nudge, blend)
