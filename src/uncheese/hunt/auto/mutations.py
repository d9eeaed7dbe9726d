"""Small changes to a plan. Each takes the place at which the plan is thought to go wrong."""

from collections.abc import Callable

from uncheese.hunt.lab import Lab
from uncheese.hunt.repertoire import Dial, Plan, tidy
from uncheese.runs import Move
from uncheese.scenario import Choices

Mutation = Callable[[Lab, Plan, int], Plan]

LONGEST_CHUNK = 8


def rollout(lab: Lab, count: int, first: Move | None) -> tuple[Move, ...]:
    """Random moves. Each rollout has a habit of repeating, since some games need long holds."""
    repeats = lab.rng.choice((0.0, 0.3, 0.6, 0.8))
    moves = [first or lab.random_move()] if count > 0 else []
    while len(moves) < count:
        moves.append(moves[-1] if lab.rng.random() < repeats else lab.random_move())
    return tuple(moves)


def replaced(lab: Lab, plan: Plan, place: int) -> Plan:
    return plan.with_move(place, _some_move(lab, plan))


def inserted(lab: Lab, plan: Plan, place: int) -> Plan:
    return plan.with_moves(plan.moves[:place], (_some_move(lab, plan),), plan.moves[place:])


def deleted(lab: Lab, plan: Plan, place: int) -> Plan:
    return plan.with_moves(plan.moves[:place], plan.moves[place + _chunk_size(lab, 3) :])


def shifted(lab: Lab, plan: Plan, place: int) -> Plan:
    """The same moves in another order, which on a map is another way to the same spot."""
    moves = list(plan.moves)
    if moves:
        target = max(place + lab.rng.choice((-1, 1)) * _chunk_size(lab, LONGEST_CHUNK), 0)
        source, target = lab.rng.sample((place, target), 2)
        moves.insert(target, moves.pop(min(source, len(moves) - 1)))
    return plan.with_moves(tuple(moves))


def copied(lab: Lab, plan: Plan, place: int) -> Plan:
    """What worked earlier, once more."""
    start = lab.rng.randint(0, place)
    chunk = plan.moves[start : start + 1 + _chunk_size(lab, 3) - (lab.rng.random() < 0.3)]
    overwritten = lab.rng.choice((0, len(chunk)))
    return plan.with_moves(plan.moves[:place], chunk, plan.moves[place + overwritten :])


def looped(lab: Lab, plan: Plan, place: int) -> Plan:
    """The moves just before the place, over and over to the end."""
    place = max(place, 1)
    size = place if lab.rng.random() < 0.3 else min(lab.rng.randint(1, LONGEST_CHUNK), place)
    chunk = plan.moves[place - size : place]
    return plan.with_moves(
        (plan.moves[:place] + chunk * lab.repertoire.length)[: lab.repertoire.length]
    )


def regrown(lab: Lab, plan: Plan, place: int) -> Plan:
    """A stretch played anew, with the ending kept or not."""
    size = _chunk_size(lab, LONGEST_CHUNK) + 1
    rest = plan.moves[place + lab.rng.randint(0, size) :]
    return plan.with_moves(plan.moves[:place], rollout(lab, size, None), rest)


def nudged(lab: Lab, plan: Plan, place: int) -> Plan:
    """One value or several, by a step of any size from a hair to a third of the range."""
    rng = lab.rng
    dials = lab.repertoire.dials(plan)
    near = [dial for dial in dials if dial.position is None or place - 3 <= dial.position <= place]
    dials = near if near and rng.random() < 0.5 else dials
    scale = 0.3 * 30 ** -rng.random()
    for dial in rng.sample(dials, min(_chunk_size(lab, 4), len(dials))):
        plan = lab.repertoire.turned(plan, dial, _nudge(lab, dial, scale))
    return plan


MUTATIONS: tuple[Mutation, ...] = (
    replaced, inserted, deleted, shifted, copied, looped, regrown, nudged,
)  # fmt: skip


def _nudge(lab: Lab, dial: Dial, scale: float) -> object:
    span = dial.parameter
    if isinstance(span, Choices):
        return lab.rng.choice(span.choices)
    change = lab.rng.gauss(0, scale * (span.max - span.min))
    if span.step and abs(change) < span.step:
        change = span.step if change > 0 else -span.step
    return tidy(span, dial.value + change)


def _some_move(lab: Lab, plan: Plan) -> Move:
    """Often one that the plan already uses, which is likelier to be of use than a random one."""
    return (
        lab.rng.choice(plan.moves) if plan.moves and lab.rng.random() < 0.4 else lab.random_move()
    )


def _chunk_size(lab: Lab, most: int) -> int:
    size = 1
    while size < most and lab.rng.random() < 0.5:
        size += 1
    return size
