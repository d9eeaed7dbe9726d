"""The passes that rid a plan of a whole button or sort of offer, which a run takes in passing."""

from collections import Counter
from dataclasses import replace
from itertools import chain, groupby

from uncheese.buttons import Pad
from uncheese.offers import RELAUNCH, is_offer, lineage_of
from uncheese.runs import Move
from uncheese.search.plans import Plan

LONGEST_WAIT = 10  # steps in place of a stretch of offers, which covers most fades


def without_offers(idle: Move, plan: Plan) -> list[Plan]:
    """Waits in place of all offers with one verb, or of one family, the commonest first."""
    counts = Counter(chain.from_iterable(map(_sorts_of, plan.moves)))
    needed = _sorts_of(plan.moves[-1]) if plan.moves else ()
    return [_without(sort, idle, plan) for sort, _ in counts.most_common() if sort not in needed]


def without_buttons(pad: Pad, plan: Plan) -> list[Plan]:
    """Lets go of all buttons for the whole plan, and then of each one, the commonest first."""
    pressed = Counter(chain.from_iterable((m.action or "").split("+") for m in plan.moves))
    buttons = [name for name, _ in pressed.most_common() if any(name in g for g in pad.groups)]
    options = (
        plan.with_moves(
            tuple(replace(m, action=pad.without(m.action, dropped)) for m in plan.moves)
        )
        for dropped in [buttons, *([button] for button in buttons)]
    )
    return [each for each in dict.fromkeys(options) if each != plan]


def after_relaunch(plan: Plan) -> list[Plan]:
    """Keeps what follows a relaunch, so that no further try costs two starts."""
    places = [at for at, move in enumerate(plan.moves, 1) if move.action == RELAUNCH]
    return [plan.with_moves(plan.moves[at:]) for at in places[-1:]]


def _sorts_of(move: Move) -> tuple[str, ...]:
    return lineage_of(move.action)[:2] if move.action and is_offer(move.action) else ()


def _without(sort: str, idle: Move, plan: Plan) -> Plan:
    moves = (idle if sort in _sorts_of(move) else move for move in plan.moves)
    stretches = (
        list(own)[: LONGEST_WAIT if move == idle else None] for move, own in groupby(moves)
    )
    return plan.with_moves(*map(tuple, stretches))
