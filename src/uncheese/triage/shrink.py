"""Delta debugging (Zeller and Hildebrandt): simplifies a plan while it still works."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations

from uncheese.hunt.plans import ActionSpace, Plan
from uncheese.scenario import Range
from uncheese.search.task import Task

PAIRS_UP_TO = 14  # moves; there are too many pairs in longer plans

Predicate = Callable[[Plan], Task[Plan | None]]
"""Gives the plan back, perhaps cut shorter still, if it does what the original did."""

ShrinkPass = Callable[[Plan], list[Plan]]


def shrink(
    plan: Plan, passes: list[ShrinkPass], works: Predicate, may_go_on: Callable[[], bool]
) -> Task[list[Plan]]:
    """Returns each plan on the way, the simplest last."""
    chain = [plan]
    refused: set[Plan] = set()
    while True:
        accepted = len(chain)
        for shrink_pass in passes:
            options, position = shrink_pass(chain[-1]), 0
            while position < len(options):
                if not may_go_on():
                    return chain
                option = options[position]
                simpler = None if option in refused else (yield from works(option))
                if simpler is None:
                    refused.add(option)
                    position += 1
                else:  # going on from the same place, as what came before was just refused
                    chain.append(simpler)
                    options = shrink_pass(simpler)
        if len(chain) == accepted:
            return chain


def deletions(plan: Plan) -> list[ShrinkPass]:
    """Long chunks first. Pairs catch moves that undo each other, such as LEFT and a later RIGHT."""
    sizes = [size for size in (256, 64, 16, 8, 4, 2, 1) if size <= max(len(plan.moves) // 2, 1)]
    return [*map(_without_chunk, sizes), _without_pair]


def shorter_holds(plan: Plan) -> list[Plan]:
    return [
        plan.with_move(position, replace(move, hold=hold))
        for position, move in enumerate(plan.moves)
        for hold in dict.fromkeys((1, move.hold // 2, move.hold * 7 // 8))
        if 0 < hold < move.hold
    ]


def plainer_values(action_space: ActionSpace) -> ShrinkPass:
    def shrink_pass(plan: Plan) -> list[Plan]:
        return [
            action_space.with_value(plan, variable, value)
            for variable in action_space.variables(plan)
            if isinstance(variable.parameter, Range)
            for value in _rounder(variable.parameter, variable.value, is_hold=variable.is_hold)
        ]

    return shrink_pass


def _without_chunk(size: int) -> ShrinkPass:
    def shrink_pass(plan: Plan) -> list[Plan]:
        moves, stride = plan.moves, max(size // 2, 1)
        starts = range(0, len(moves) - size + 1, stride)
        return [plan.with_moves(moves[:start], moves[start + size :]) for start in starts]

    return shrink_pass


def _without_pair(plan: Plan) -> list[Plan]:
    moves = plan.moves
    return [
        plan.with_moves(moves[:first], moves[first + 1 : second], moves[second + 1 :])
        for first, second in combinations(range(len(moves) * (len(moves) <= PAIRS_UP_TO)), 2)
        if moves[first] != moves[second]
    ]


def _rounder(span: Range, value: float, *, is_hold: bool) -> Iterator[float]:
    """Values with fewer digits, the roundest first. A hold only ever gets shorter."""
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
