"""Ways to make and vary moves that exploring and breeding both use."""

from uncheese.hunt.lab import Lab
from uncheese.hunt.repertoire import Dial, Plan, tidy
from uncheese.runs import Move
from uncheese.scenario import Choices

LONGEST_CHUNK = 8


def rollout(lab: Lab, count: int, first: Move | None = None) -> tuple[Move, ...]:
    """Random moves. Each rollout has its own habit of repeating, as some games need long holds."""
    repeats = lab.rng.choice((0.0, 0.3, 0.6, 0.8))
    moves = [first or lab.random_move()] if count > 0 else []
    while len(moves) < count:
        moves.append(moves[-1] if lab.rng.random() < repeats else lab.random_move())
    return tuple(moves)


def looped(lab: Lab, plan: Plan, place: int) -> Plan:
    """The moves just before the place, over and over to the end."""
    place, length = max(place, 1), lab.repertoire.length
    size = place if lab.rng.random() < 0.3 else min(1 + few(lab, LONGEST_CHUNK, 0.65), place)
    chunk = plan.moves[place - size : place]
    return plan.with_moves((plan.moves[:place] + chunk * length)[:length])


def nudged(lab: Lab, plan: Plan, place: int) -> Plan:
    """One value or several, by a step of any size from a hair to a third of the range."""
    rng = lab.rng
    dials = lab.repertoire.dials(plan)
    near = [dial for dial in dials if dial.position is None or place - 3 <= dial.position <= place]
    dials = near if near and rng.random() < 0.5 else dials
    scale = 0.3 * 30 ** -rng.random()
    for dial in rng.sample(dials, min(few(lab, 4), len(dials))):
        plan = lab.repertoire.turned(plan, dial, _nudge(lab, dial, scale))
    return plan


def few(lab: Lab, most: int, more: float = 0.5) -> int:
    """One, and with this chance each time, one more."""
    count = 1
    while count < most and lab.rng.random() < more:
        count += 1
    return count


def _nudge(lab: Lab, dial: Dial, scale: float) -> object:
    span = dial.parameter
    if isinstance(span, Choices):
        return lab.rng.choice(span.choices)
    change = lab.rng.gauss(0, scale * (span.max - span.min))
    if span.step and abs(change) < span.step:
        change = span.step if change > 0 else -span.step
    return tidy(span, dial.value + change)
