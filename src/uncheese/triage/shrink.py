"""Delta debugging (Zeller and Hildebrandt): simplifies a plan while it still works."""

import math
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

from uncheese.folds import Fold, fold_at
from uncheese.runs import Move
from uncheese.scenario import Range
from uncheese.search.evaluator import Trial
from uncheese.search.plans import ActionSpace, Plan
from uncheese.search.task import Task
from uncheese.signatures import SHORTCUT
from uncheese.triage.settings import SETTINGS
from uncheese.triage.shrink_policies import (
    as_script,
    rounder_numbers,
    without_lead_in,
    without_rule,
    without_test,
)

PATIENCE = 1000  # steps of refused plans: all of a pass on a short plan, and a few on a long one

Predicate = Callable[[Plan], Task[Plan | None]]
"""Gives the plan back, perhaps cut shorter still, if it does what the original did."""

ShrinkPass = Callable[[Plan], list[Plan]]
"""Gives plans that are simpler than this one, the likeliest to work first."""


def shrink(
    plan: Plan,
    passes: Sequence[ShrinkPass],
    works: Predicate,
    may_go_on: Callable[[], bool],
    patience: float = math.inf,
) -> Task[Plan]:
    """Returns the simplest plan that it finds to work.

    It tries what each pass offers, keeps whatever works, and goes round until a whole round has
    changed nothing. It leaves a pass whose offers have failed for `patience` steps in a row. So
    unless that or `may_go_on` stops it, no pass offers a plan that works in place of the result. It
    ends because every pass offers only simpler plans: with fewer moves, rules or tests, a shorter
    hold or a rounder value. A plan that was refused is never tried again.
    """
    refused: set[Plan] = set()
    left_at: dict[ShrinkPass, int] = {}  # the steps of the plan at which each pass was left
    while True:
        before = plan
        for shrink_pass in passes:
            if 2 * _steps_in(plan) > left_at.get(shrink_pass, math.inf):
                continue
            options, position, wasted = shrink_pass(plan), 0, 0
            while position < len(options) and wasted < patience:
                if not may_go_on():
                    return plan
                option = options[position]
                simpler = None if option in refused else (yield from works(option))
                if simpler is None:
                    wasted += _steps_in(option) * (option not in refused)
                    refused.add(option)
                    position += 1
                else:  # going on from the same place, as what came before was just refused
                    plan, options, wasted = simpler, shrink_pass(simpler), 0
            if position < len(options):
                left_at[shrink_pass] = _steps_in(plan)
        if plan is before:
            return plan


def _steps_in(plan: Plan) -> int:
    return sum(move.hold for move in plan.moves)


def is_long(plan: Plan) -> bool:
    return len(plan.moves) > SETTINGS.longest_plain_plan


def is_long_in_steps(plan: Plan) -> bool:
    return _steps_in(plan) > SETTINGS.longest_plain_plan


def is_route(plan: Plan) -> bool:
    """Whether a plan is a long script that is no loop."""
    return is_long(plan) and not plan.plays_on and not _loop_in(plan)


def passes_for(
    plan: Plan, space: ActionSpace, win: Trial | None = None, *, cuts: bool = True
) -> list[ShrinkPass]:
    """Returns the passes for a plan, those that remove the most first.

    Blind `cuts` find nothing in a long route that has been cut by what its states show.
    """
    return [
        *([partial(as_script, win)] if win else []),
        without_lead_in,
        without_rule,
        without_test,
        rounder_numbers,
        _simpler_loops,
        *(partial(_unless_in_a_loop, cut) for cut in cuts_for(plan) * cuts),
        partial(in_holds, space),
        *[partial(_shorter_holds, space)] * cuts,
        partial(_plainer_values, space),
    ]


def cuts_for(plan: Plan) -> list[ShrinkPass]:
    """Returns the passes that remove moves."""
    sizes = [size for size in (256, 64, 16, 8, 4, 2, 1) if size <= max(len(plan.moves) // 2, 1)]
    return [tails, *(partial(_without_chunk, size) for size in sizes), _without_pair]


def needed_actions(
    plan: Plan, actions: tuple[str, ...], space: ActionSpace, works: Predicate, rng: random.Random
) -> Task[tuple[tuple[str, ...], Plan]]:
    """Returns the actions that a plan's trick needs, by ablation, and the plan with fewest others.

    A shrunk plan can still hold fillers: an action that only saves a few moves, or that stands
    where any other would do. Two plans that differ only in those are one finding. A long route
    affords tests of only its rarest actions, and the rest are taken to be its way of walking.
    """
    needed, names, spent = list(actions), [move.action for move in plan.moves], 0
    most = min(SHORTCUT * len(names), max(space.length, len(names)))

    def tried(option: Plan) -> Task[Plan | None]:
        nonlocal spent
        spent += _steps_in(option)
        return works(option)

    for name in sorted(actions, key=names.count):
        if spent > PATIENCE and is_long_in_steps(plan):
            needed.remove(name)
            continue
        rest = tuple(move for move in plan.moves if move.action != name)
        fills = _made_up_to(most, rest) if len(needed) > 1 else []
        for moves in fills[:1] if is_long_in_steps(plan) and not _loop_in(plan) else fills:
            if without := (yield from tried(plan.with_moves(moves))):
                plan = without
                needed.remove(name)
                break
        else:
            if (yield from _any_other_will_do(plan, name, space, tried, rng)):
                needed.remove(name)
    return tuple(needed), plan


def _made_up_to(length: int, moves: tuple[Move, ...]) -> list[tuple[Move, ...]]:
    """Returns the moves lengthened by more of the commonest, of the last, and of all in turn."""
    commonest = tuple(move for move, _ in Counter(moves).most_common(1))
    fills = (commonest, moves[-1:], moves)
    return list(dict.fromkeys((moves + fill * length)[:length] for fill in fills))


def _any_other_will_do(
    plan: Plan, name: str, space: ActionSpace, works: Predicate, rng: random.Random
) -> Task[bool]:
    others = [each for each in space.names if each != name]
    for other in rng.sample(others, min(len(others), SETTINGS.substitutes)):
        substitute = space.move(other, rng)
        moves = (
            replace(substitute, hold=move.hold) if move.action == name else move
            for move in plan.moves
        )
        if not (yield from works(plan.with_moves(tuple(moves)))):
            return False
    return bool(others)


def tails(plan: Plan) -> list[Plan]:
    """Keeps only the last few moves, which is all that most faults need."""
    return [plan.with_moves(plan.moves[-size:]) for size in (1, 2, 4) if size < len(plan.moves)]


def _loop_in(plan: Plan) -> tuple[int, Fold] | None:
    """Finds several moves whose repeats make up most of a plan, and where they begin."""
    moves = plan.moves
    starts = range(min(len(moves) // 3 + 1, SETTINGS.longest_plain_plan))
    loops = ((start, fold_at(moves, start)) for start in starts if moves)
    start, fold = max(loops, key=lambda each: _size(each[1]), default=(0, Fold((), 0)))
    is_most = fold.rounds >= SETTINGS.least_rounds and 2 * _size(fold) > len(moves)
    return (start, fold) if is_most and len(fold.moves) > 1 else None


def _size(fold: Fold) -> int:
    return len(fold.moves) * fold.rounds


def _simpler_loops(plan: Plan) -> list[Plan]:
    """Cuts a loop's lead-in, or the same move out of every round, and plays on for as long."""
    if not (found := _loop_in(plan)):
        return []
    start, (body, rounds) = found
    lead_in, tail = plan.moves[:start], plan.moves[start + len(body) * rounds :]
    loops = [(lead_in[:0], body[turn:] + body[:turn]) for turn in range(len(body) * bool(lead_in))]
    loops += [(lead_in, body[:place] + body[place + 1 :]) for place in range(len(body))]
    size = len(plan.moves) - start
    ends = (tail,) if tail != body[: len(tail)] else ((),)
    return [
        plan.with_moves(first, (each * size)[: size - len(end) - (first == lead_in)], end)
        for first, each in loops
        for end in ends
    ]


def _unless_in_a_loop(cut: ShrinkPass, plan: Plan) -> list[Plan]:
    """Leaves out the cuts that would make one round of a loop unlike the others."""
    options = cut(plan)
    if len(plan.moves) <= SETTINGS.longest_plain_loop or not _loop_in(plan):
        return options
    most = plan.terms
    return [option for option in options if option.terms <= most]


def _without_chunk(size: int, plan: Plan) -> list[Plan]:
    moves = plan.moves
    starts = range(0, len(moves) - size + 1, max(size // 2, 1))
    return [plan.with_moves(moves[:start], moves[start + size :]) for start in starts]


def _without_pair(plan: Plan) -> list[Plan]:
    """Removes two moves that may undo each other, such as LEFT and a later RIGHT."""
    moves = plan.moves
    places = range(len(moves)) if len(moves) <= SETTINGS.pairs_up_to else ()
    return [
        plan.with_moves(moves[:first], moves[first + 1 : second], moves[second + 1 :])
        for first, second in combinations(places, 2)
        if moves[first] != moves[second]
    ]


def in_holds(space: ActionSpace, plan: Plan) -> list[Plan]:
    """Joins like neighbours in a plan that is long, or already has holds of its own."""
    joined = space.in_holds(plan.moves)
    is_held = is_long(plan) or space.in_steps(plan.moves) != plan.moves
    return [plan.with_moves(joined)] if is_held and joined != plan.moves else []


def _shorter_holds(space: ActionSpace, plan: Plan) -> list[Plan]:
    """Cuts the holds that the scenario does not set."""
    return [
        plan.with_move(position, replace(move, hold=hold))
        for position, move in enumerate(plan.moves)
        for hold in dict.fromkeys((1, move.hold // 2, move.hold * 7 // 8))
        if 0 < hold < move.hold and move.action not in space.styles
    ]


def _plainer_values(space: ActionSpace, plan: Plan) -> list[Plan]:
    return [
        space.with_value(plan, variable, value)
        for variable in space.variables(plan)
        if isinstance(variable.parameter, Range)
        for value in _rounder(variable.parameter, variable.value, is_hold=variable.is_hold)
    ]


def _rounder(span: Range, value: float, *, is_hold: bool) -> Iterator[float]:
    """Yields values with fewer digits, the roundest first. A hold only ever gets shorter."""
    if is_hold:
        halfway = span.nearest((span.min + value) / 2)
        yield from (each for each in dict.fromkeys((span.at(0), halfway)) if 0 < each < value)
        return
    coarsest = 1 - math.ceil(math.log10(span.max - span.min))
    for digits in range(coarsest, coarsest + 6):
        rounded = round(value, digits)
        if rounded == value:
            return
        if span.holds(rounded):
            yield span.nearest(rounded) + 0
