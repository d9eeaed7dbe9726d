"""Finds where today's build pays as a loop did, since a patch may have moved the loop there."""

from collections.abc import Iterator

import numpy as np

from uncheese.hunt.context import HuntContext
from uncheese.hunt.walk import Leg
from uncheese.results import Finding
from uncheese.runs import Inputs, Move

MOST_PAYOUTS = 12


class Payouts:
    """Keeps a way to each of the places where one of a loop's actions raised what it gained."""

    def __init__(self, finding: Finding) -> None:
        self._finding = finding
        self.has_seen_a_gain = False  # by any action
        self._ways: dict[bytes, tuple[Inputs, int]] = {}

    def see(self, context: HuntContext, leg: Leg) -> None:
        fields, finding, moves = context.fields, self._finding, leg.trace.played.moves
        table = fields.widened(leg.trace.table)
        gained = table[:, [name in finding.gain for name in fields.names]]
        axes = finding.site.position if finding.site else {}
        for at in np.flatnonzero((gained[1:] > gained[:-1]).any(axis=1)):
            self.has_seen_a_gain = True
            if len(self._ways) < MOST_PAYOUTS and moves[at].action in finding.signature.actions:
                plan = leg.trace.plan.with_moves(leg.base.moves(), moves[: at + 1])
                place = table[at, [name in axes for name in fields.names]].tobytes()
                self._ways.setdefault(place, (context.action_space.inputs(plan), leg.origin.seed))

    def loops(self) -> Iterator[tuple[Inputs, int, tuple[Move, ...]]]:
        """Yields each way and its seed, with the loop turned so that it goes on from that move."""
        loop = tuple(self._finding.loop)
        for way, seed in list(self._ways.values()):
            for after, move in enumerate(loop, 1):
                if move.action == way.actions[-1].action:
                    yield way, seed, loop[after:] + loop[:after]
