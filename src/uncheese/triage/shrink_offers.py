"""The passes that rid a plan of a whole button or sort of offer, which a run takes in passing."""

from collections import Counter
from collections.abc import Collection, Iterator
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
    pressed = {action: buttons for buttons, action in pad.actions.items()}
    counts = Counter(
        chain.from_iterable(sorted(pressed.get(m.action or "", ())) for m in plan.moves)
    )
    left = {frozenset[str](): idle for idle in pad.others[:1]} | pad.actions

    def without(dropped: Collection[str]) -> Iterator[Move]:
        for move in plan.moves:
            buttons = pressed.get(move.action or "")
            yield (
                replace(move, action=left.get(buttons.difference(dropped), move.action))
                if buttons
                else move
            )

    sets = [counts.keys(), *([button] for button, _ in counts.most_common())]
    options = (plan.with_moves(tuple(without(dropped))) for dropped in sets)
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
