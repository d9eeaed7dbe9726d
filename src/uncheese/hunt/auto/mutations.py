"""Small changes to a plan that sometimes wins."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean

from uncheese.hunt.auto.atlas import Atlas
from uncheese.hunt.auto.moves import LONGEST_CHUNK, few, looped, nudged, rollout
from uncheese.hunt.candidate import Candidate
from uncheese.hunt.lab import Lab
from uncheese.hunt.repertoire import Plan, tidy
from uncheese.runs import Move
from uncheese.scenario import Range


@dataclass(frozen=True)
class Site:
    """A plan, and the place at which it is thought to go wrong."""

    lab: Lab
    atlas: Atlas
    parent: Candidate
    relatives: list[Plan]
    plan: Plan
    place: int

    def spliced(self, removed: int, added: tuple[Move, ...]) -> Plan:
        moves = self.plan.moves
        return self.plan.with_moves(moves[: self.place], added, moves[self.place + removed :])

    def some_move(self) -> Move:
        """Often one that the plan already uses, which is likelier to be of use than any other."""
        rng, moves = self.lab.rng, self.plan.moves
        return rng.choice(moves) if moves and rng.random() < 0.4 else self.lab.random_move()


Mutation = Callable[[Site], Plan]


def substitute(site: Site) -> Plan:
    return site.spliced(1, (site.some_move(),))


def insert(site: Site) -> Plan:
    return site.spliced(0, (site.some_move(),))


def delete(site: Site) -> Plan:
    return site.spliced(few(site.lab, 3), ())


def purge(site: Site) -> Plan:
    """Without the move at the place, wherever it stands, and with the rest begun again."""
    moves = site.plan.moves
    kept = tuple(move for move in moves if move not in moves[site.place : site.place + 1])
    return site.plan.with_moves(kept, kept[: len(moves) - len(kept)])


def shift(site: Site) -> Plan:
    """The same moves in another order, which on a map is another way to the same spot."""
    rng, moves = site.lab.rng, list(site.plan.moves)
    if moves:
        other = max(site.place + rng.choice((-1, 1)) * few(site.lab, LONGEST_CHUNK), 0)
        source, target = rng.sample((site.place, other), 2)
        moves.insert(target, moves.pop(min(source, len(moves) - 1)))
    return site.plan.with_moves(tuple(moves))


def copy(site: Site) -> Plan:
    """What worked earlier, once more."""
    start = site.lab.rng.randint(0, site.place)
    chunk = site.plan.moves[start : start + 1 + few(site.lab, 3)]
    return site.spliced(site.lab.rng.choice((0, len(chunk))), chunk)


def cause(site: Site) -> Plan:
    """Moves that are known to bring some change about, here and perhaps every few moves after."""
    rng = site.lab.rng
    chunk = site.atlas.effects.draw(rng)
    if rng.random() < 0.6:
        return site.spliced(rng.randint(0, len(chunk)), chunk)
    gap, rest = rng.randint(0, 3), site.plan.moves[site.place :]
    starts = range(0, len(rest), gap) if gap else [0] * site.lab.repertoire.length
    return site.spliced(len(rest), sum((chunk + rest[at : at + gap] for at in starts), ()))


def loop(site: Site) -> Plan:
    return looped(site.lab, site.plan, site.place + site.lab.rng.randrange(2))


def regrow(site: Site) -> Plan:
    size = few(site.lab, LONGEST_CHUNK) + 1
    return site.spliced(site.lab.rng.randint(0, size), rollout(site.lab, size))


def reroute(site: Site) -> Plan:
    """The surest known way between two of the states that the plan passed when it won."""
    archive, win, rng = site.atlas.archive, site.parent.win, site.lab.rng
    if archive is None or site.place >= win.reached:
        return site.plan
    states = archive.lenses.identities(site.lab.features.widened(win.table))
    start = rng.choice((0, rng.randint(0, site.place)))
    end = rng.choice((win.reached, rng.randint(site.place + 1, win.reached)))
    way, moves = archive.transitions.surest_way(states[start], states[end], rng), site.plan.moves
    return site.plan if way is None else site.plan.with_moves(moves[:start], way, moves[end:])


def nudge(site: Site) -> Plan:
    return nudged(site.lab, site.plan, site.place)


def blend(site: Site) -> Plan:
    """The mean of its relatives' values. Each is near the best by luck, and luck averages out."""
    plan, repertoire = site.plan, site.lab.repertoire
    for dial in repertoire.dials(plan):
        if dial.position is None and isinstance(dial.parameter, Range):
            mean = fmean(relative.values[dial.name] for relative in site.relatives)
            plan = repertoire.turned(plan, dial, tidy(dial.parameter, mean))
    return plan


MOVE_MUTATIONS: tuple[Mutation, ...] = (
    substitute, insert, delete, purge, shift, copy, cause, loop, regrow, reroute,
)  # fmt: skip
VALUE_MUTATIONS: tuple[Mutation, ...] = (nudge, nudge, nudge, nudge, blend)
