"""Sets up the explorer of a hunt or a scan, and words what it has to tell the user."""

from collections.abc import Sequence
from functools import partial

from uncheese.explore.context import HuntContext
from uncheese.explore.emitters.base import Emitter
from uncheese.explore.explorer import Explorer, general_emitters
from uncheese.explore.retrace import retrace
from uncheese.explore.screens import cut_screens
from uncheese.explore.straighten import straighten
from uncheese.runs import GOAL

SHARE_AT_THE_LIMIT = 0.02  # of the cells, which is more than a stray route or two


def new_explorer(context: HuntContext, more: Sequence[Emitter]) -> Explorer:
    """Returns an explorer with the general emitters and some more, which also helps triage."""
    explorer = Explorer(context, [*general_emitters(context), *more])
    if context.ledger.has("straightening"):
        simplifier = context.triage.simplifier
        simplifier.retrace = partial(retrace, context, explorer)
        simplifier.cut_screens = partial(cut_screens, context)
        simplifier.straighten = partial(straighten, context, explorer)
    return explorer


def length_notes(context: HuntContext, explorer: Explorer) -> list[str]:
    """Says that the length may be too short, if it may, and how long it is in game time."""
    space, seconds = context.action_space, context.config.info.step_seconds
    elites = explorer.archive.cells.elites.values()
    deepest = space.length - bool(space.step_limit)  # whose last step ends the run
    at_the_limit = sum(each.route.depth >= deepest for each in elites)
    has_won = any(trace.outcome.hit_by(GOAL) for trace in explorer.experience.traces)
    if has_won or at_the_limit <= SHARE_AT_THE_LIMIT * len(elites):
        return []
    limit, remedy = f"{space.length:,} action{'s' * (space.length != 1)}", "."
    if seconds and space.step_limit:
        limit = f"{space.step_limit * seconds:.3g} s of game time"
    elif seconds:
        steps = space.length * max(map(space.longest_hold, space.names), default=1)
        limit += f", which is at most {steps * seconds:.3g} s of game time"
        remedy = ', which can be game time such as "60s".'
    why = "To go further" if context.scenario.is_scan else "If the goal may take longer"
    return [
        f"Runs were still reaching new states at their limit of {limit}. {why}, "
        f"raise `length` under [hunt]{remedy}"
    ]
