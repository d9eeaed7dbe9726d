"""Ways to make random moves, and to change a plan's values a little."""

from uncheese.explore.context import HuntContext
from uncheese.runs import Move
from uncheese.scenario import Choices
from uncheese.search.plans import Plan, Variable, tidy

LARGEST_NUDGE, FINEST_NUDGE = 0.3, 0.01  # of a range: another region, and a player's steadiness


def rollout(context: HuntContext, count: int) -> tuple[Move, ...]:
    """Returns random moves, with a habit of repeating of their own, as some games need holds."""
    repeats, moves = context.rng.random(), list[Move]()
    while len(moves) < count:
        is_repeat = moves and context.rng.random() < repeats
        moves.append(moves[-1] if is_repeat else context.random_move())
    return tuple(moves)


def nudged(context: HuntContext, plan: Plan, place: int) -> Plan:
    """Changes one value or several, as often as not those that bear on a place in the plan."""
    rng = context.rng
    variables = context.action_space.variables(plan)
    near = [each for each in variables if each.position is None or 0 <= place - each.position <= 2]
    variables = rng.choice((near or variables, variables))
    scale = LARGEST_NUDGE * (FINEST_NUDGE / LARGEST_NUDGE) ** rng.random()
    for variable in rng.sample(variables, min(few(context), len(variables))):
        plan = context.action_space.with_value(plan, variable, _nudge(context, variable, scale))
    return plan


def few(context: HuntContext) -> int:
    """Draws a small count: one, and at even odds each time, one more."""
    count = 1
    while context.rng.getrandbits(1):
        count += 1
    return count


def _nudge(context: HuntContext, variable: Variable, scale: float) -> object:
    span = variable.parameter
    if isinstance(span, Choices):
        return span.near(variable.value, context.rng)
    change = context.rng.gauss(0, scale * (span.max - span.min))
    if span.step and abs(change) < span.step:
        change = span.step if change > 0 else -span.step
    return tidy(span, variable.value + change)
