"""Can a person do it? The room around each of an exploit's values, and around its timing."""

from dataclasses import replace

from uncheese.evidence.rates import chance_above, interval
from uncheese.hunt.lab import Lab
from uncheese.hunt.repertoire import Dial, Plan, tidy
from uncheese.results import Leeway, Rate, Room
from uncheese.scenario import Choices, Range
from uncheese.search.protocol import Task

RUNS_A_POINT = 12  # and up to as many again, where those leave doubt
BATCH = 4
HOPELESS = 0.02
SLACK = 0.1  # one unlucky point would cut a range short
DIGITS = 3
HALVINGS = 4
TIMING_RUNS = 30
MOST_CHOICES = 12
FIRST_STRIDE = 1 / 64  # of the range


def runs_needed(lab: Lab, plan: Plan) -> int:
    return 2 * TIMING_RUNS + len(lab.repertoire.dials(plan)) * 2 * RUNS_A_POINT * (HALVINGS + 1)


def measure_leeway(lab: Lab, plan: Plan, leeway: Leeway) -> Task[None]:
    """Fills in `leeway` piece by piece, since the budget may end at any point."""
    early, late = _mistimed(plan)
    leeway.early = yield from _rate(lab, early)
    leeway.late = yield from _rate(lab, late)
    fixed = len(lab.repertoire.inputs(plan).actions) - len(plan.moves)
    for dial in lab.repertoire.dials(plan):
        place = None if dial.position is None else fixed + dial.position
        room = Room(name=dial.name, action=place, value=dial.value)
        if isinstance(dial.parameter, Choices):
            room.choices = []
            for choice in dial.parameter.choices[:MOST_CHOICES]:
                if choice == dial.value or (yield from _works(lab, plan, dial, choice)):
                    room.choices.append(choice)
        else:
            low = yield from _edge(lab, plan, dial, dial.parameter, -1)
            high = yield from _edge(lab, plan, dial, dial.parameter, +1)
            room.bounds = (low, high)
        leeway.rooms = [*leeway.rooms, room]


def _mistimed(plan: Plan) -> tuple[list[Plan], list[Plan]]:
    """At each change of input, the one before is held a step less, or a step more."""
    early, late = [], []
    for position, move in enumerate(plan.moves[:-1]):
        if move != plan.moves[position + 1]:
            shorter = (replace(move, hold=move.hold - 1),) if move.hold > 1 else ()
            early.append(
                plan.with_moves(plan.moves[:position], shorter, plan.moves[position + 1 :])
            )
            late.append(plan.with_move(position, replace(move, hold=move.hold + 1)))
    return early, late


def _rate(lab: Lab, plans: list[Plan]) -> Task[Rate | None]:
    if not plans:
        return None
    trials = yield from lab.play(lab.rng.choices(plans, k=TIMING_RUNS))
    successes, valid = sum(t.success for t in trials), sum(not t.outcome.invalid for t in trials)
    return Rate(successes=successes, trials=valid, interval=interval(successes, valid))


def _edge(lab: Lab, plan: Plan, dial: Dial, span: Range, direction: int) -> Task[float]:
    """The farthest value that works: outwards in growing strides, so as not to leap a gap."""
    good: float = dial.value
    stride = max((span.max - span.min) * FIRST_STRIDE, span.step or 0)
    while (bad := tidy(span, good + direction * stride, DIGITS)) != good:
        if not (yield from _works(lab, plan, dial, bad)):
            break
        good, stride = bad, 2 * stride
    for _ in range(HALVINGS):
        middle = tidy(span, (good + bad) / 2, DIGITS)
        if middle in (good, bad):
            break
        works = yield from _works(lab, plan, dial, middle)
        good, bad = (middle, bad) if works else (good, middle)
    return good


def _works(lab: Lab, plan: Plan, dial: Dial, value: object) -> Task[bool]:
    """Whether about as many runs succeed as the reliability asks. A guide, not a proof."""
    turned, successes = lab.repertoire.turned(plan, dial, value), 0
    for runs in range(BATCH, 2 * RUNS_A_POINT + 1, BATCH):
        successes += sum(trial.success for trial in (yield from lab.play([turned] * BATCH)))
        if chance_above(successes, runs, lab.threshold) < HOPELESS:
            return False
        if runs >= RUNS_A_POINT and successes >= lab.threshold * runs:
            return True
    return successes >= (lab.threshold - SLACK) * 2 * RUNS_A_POINT
