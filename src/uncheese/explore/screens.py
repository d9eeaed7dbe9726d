"""Shortens a route through menus by cutting only between two moments with the same screen.

Any other cut leaves the rest of the route clicking at buttons that are not there.
"""

from collections.abc import Callable
from dataclasses import replace

from uncheese.cells import TEXT
from uncheese.explore.bins import keys_of
from uncheese.explore.context import HuntContext
from uncheese.folds import terms
from uncheese.players.outing import ROOMS
from uncheese.runs import IN_MENU, SCREEN, Move, Purpose
from uncheese.search.evaluator import Trial
from uncheese.search.plans import Plan
from uncheese.search.task import Task
from uncheese.triage.shrink import Predicate

_FIELDS = (*ROOMS, SCREEN + TEXT, IN_MENU)
MOST_FAILURES = 16  # in a row, after which the moves probably matter, as those of a walk do


def cut_screens(
    context: HuntContext, hit: Trial, plan: Plan, works: Predicate, may_go_on: Callable[[], bool]
) -> Task[None]:
    """Hands `works` the route less ever shorter stretches, from its end to its start."""
    space = context.action_space
    moves = space.in_steps(plan.moves)
    screens = yield from _screens_along(context, plan.with_moves(moves[:-1]), hit.seed)
    if len(screens) != len(moves):
        return
    refused: set[tuple[Move, ...]] = set()
    size, failures, wait = len(moves), 0, Move(space.names[0])
    while size > 1:
        end = len(moves) - 1
        while end > 0:
            start = screens.index(screens[end], max(end - size, 0))
            if 4 * (end - start) <= size:  # it is left for a smaller size
                end -= 1
                continue
            for gap in (0, end - start):  # the stretch may only have let a fade or an enemy come
                rest = moves[:start] + (wait,) * gap + moves[end:]
                if rest in refused or (gap and terms(rest) + 1 >= terms(moves)):
                    continue
                if failures >= MOST_FAILURES or not may_go_on():
                    return
                if shorter := (yield from works(plan.with_moves(space.in_holds(rest)))):
                    moves, failures = space.in_steps(shorter.moves), 0
                    screens = (screens[: start + gap] + screens[end:])[: len(moves)]
                    break
                refused.add(rest)
                failures += 1
            end = min(start, len(moves) - 1)
        size = min(size, len(moves)) // 2


def _screens_along(context: HuntContext, plan: Plan, seed: int) -> Task[list[int]]:
    """Returns a key for the screen before each move, and after the last."""
    run = replace(context.evaluator.run(plan, seed), purpose=Purpose.TRIAGE, follows_up=False)
    (trace,) = yield from context.play_runs([plan], [run])
    bins = tuple((c, 0.0) for c, name in enumerate(context.fields.names) if name in _FIELDS)
    keys: list[int] = keys_of(context.fields.widened(trace.table), bins).tolist()
    return keys
