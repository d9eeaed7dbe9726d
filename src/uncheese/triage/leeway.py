"""Measures whether a person can do an exploit: the tolerance of its values and timing."""

from dataclasses import replace

from uncheese.hunt.context import HuntContext
from uncheese.hunt.plans import Plan, Variable, tidy
from uncheese.results import Leeway, Rate, Tolerance
from uncheese.scenario import Choices, Range
from uncheese.search.task import Task
from uncheese.stats.rates import chance_above, interval

RUNS_A_POINT = 12  # and up to as many again, where those leave doubt
BATCH = 4
HOPELESS = 0.02
SLACK = 0.1  # one unlucky point would cut a range short
DIGITS = 3
HALVINGS = 4
TIMING_RUNS = 30
MOST_CHOICES = 12
FIRST_STRIDE = 1 / 64  # of the range


def runs_needed(context: HuntContext, plan: Plan) -> int:
    return 2 * TIMING_RUNS + len(context.action_space.variables(plan)) * 2 * RUNS_A_POINT * (
        HALVINGS + 1
    )


def measure_leeway(context: HuntContext, plan: Plan, leeway: Leeway) -> Task[None]:
    """Fills in `leeway` piece by piece, since the budget may end at any point."""
    early, late = _mistimed(plan)
    leeway.early = yield from _rate(context, early)
    leeway.late = yield from _rate(context, late)
    fixed = len(context.action_space.inputs(plan).actions) - len(plan.moves)
    for variable in context.action_space.variables(plan):
        place = None if variable.position is None else fixed + variable.position
        tolerance = Tolerance(name=variable.name, action=place, value=variable.value)
        if isinstance(variable.parameter, Choices):
            tolerance.choices = []
            for choice in variable.parameter.choices[:MOST_CHOICES]:
                if choice == variable.value or (yield from _works(context, plan, variable, choice)):
                    tolerance.choices.append(choice)
        else:
            low = yield from _edge(context, plan, variable, variable.parameter, -1)
            high = yield from _edge(context, plan, variable, variable.parameter, +1)
            tolerance.bounds = (low, high)
        leeway.rooms = [*leeway.rooms, tolerance]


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


def _rate(context: HuntContext, plans: list[Plan]) -> Task[Rate | None]:
    if not plans:
        return None
    trials = yield from context.play(context.rng.choices(plans, k=TIMING_RUNS))
    successes, valid = sum(t.success for t in trials), sum(not t.outcome.invalid for t in trials)
    return Rate(successes=successes, trials=valid, interval=interval(successes, valid))


def _edge(
    context: HuntContext, plan: Plan, variable: Variable, span: Range, direction: int
) -> Task[float]:
    """The farthest value that works: outwards in growing strides, so as not to leap a gap."""
    good: float = variable.value
    stride = max((span.max - span.min) * FIRST_STRIDE, span.step or 0)
    while (bad := tidy(span, good + direction * stride, DIGITS)) != good:
        if not (yield from _works(context, plan, variable, bad)):
            break
        good, stride = bad, 2 * stride
    for _ in range(HALVINGS):
        middle = tidy(span, (good + bad) / 2, DIGITS)
        if middle in (good, bad):
            break
        works = yield from _works(context, plan, variable, middle)
        good, bad = (middle, bad) if works else (good, middle)
    return good


def _works(context: HuntContext, plan: Plan, variable: Variable, value: object) -> Task[bool]:
    """Whether about as many runs succeed as the reliability asks. A guide, not a proof."""
    with_value, successes = context.action_space.with_value(plan, variable, value), 0
    for runs in range(BATCH, 2 * RUNS_A_POINT + 1, BATCH):
        successes += sum(trial.success for trial in (yield from context.play([with_value] * BATCH)))
        if chance_above(successes, runs, context.threshold) < HOPELESS:
            return False
        if runs >= RUNS_A_POINT and successes >= context.threshold * runs:
            return True
    return successes >= (context.threshold - SLACK) * 2 * RUNS_A_POINT
