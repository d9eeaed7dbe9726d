"""Looks for a reward that a quick second press gives twice, and a later one does not."""

import re

import numpy as np

from uncheese.cells import TEXT
from uncheese.explore.context import HuntContext
from uncheese.explore.explorer import Explorer
from uncheese.explore.fields import Rows
from uncheese.explore.legs import Leg
from uncheese.hunt.leads import MOST_LEADS
from uncheese.offers import is_offer, lineage_of
from uncheese.players.habits import FADE
from uncheese.results import Finding
from uncheese.runs import Move
from uncheese.scan.findings import TWICE, recorded_finding
from uncheese.scan.softlocks import SHARES
from uncheese.search.plans import Plan
from uncheese.search.task import Task
from uncheese.signatures import Signature

_WAITS = re.compile("wait|idle|no_?op|none|nothing", re.IGNORECASE)


class SecondPresses:
    """Tests each kind of action once. Whether that is meant, only the designer knows."""

    def __init__(self, context: HuntContext, explorer: Explorer) -> None:
        self._context, self._explorer = context.unlimited(), explorer
        self._account = context.ledger["second-presses"]
        self._wait = next(filter(_WAITS.fullmatch, context.action_space.names), None)
        self._waiting: dict[str, tuple[Plan, int]] = {}  # by kind: up to the first press
        self._tested: set[str] = set()
        self.leads: list[Finding] = []

    def see(self, leg: Leg) -> None:
        trace, moves = leg.trace, leg.trace.played.moves
        if not self._wait or len(trace.table) <= len(moves):
            return
        legal, has_offers = (
            trace.outcome.legal[-len(moves) - 1 :],
            self._context.config.info.has_offers,
        )
        for at in range(leg.start, len(moves) - 1):
            action = moves[at].action or ""
            if action != moves[at + 1].action or lineage_of(action)[2] in self._tested:
                continue
            # Among offers a test is dear, so the game must go on to take this one away.
            is_taken_away = any(action not in each for each in legal[at + 2 : at + 2 + FADE])
            is_worth_it = is_offer(action) and is_taken_away if has_offers else action != self._wait
            if is_worth_it and self._rise(trace.table[at : at + 3]):
                plan = Plan(leg.origin.values, leg.base.moves() + moves[: at + 1])
                self._tested.add(kind := lineage_of(action)[2])
                self._waiting[kind] = plan, leg.origin.seed

    def next_task(self) -> Task[None] | None:
        if not self._waiting or self.leads[MOST_LEADS:]:
            return None
        kind = min(self._waiting, key=lambda kind: len(self._waiting[kind][0].moves))
        if not self._account.is_under(SHARES[0], len(self._waiting[kind][0].moves)):
            return None
        return self._account.charged(self._test(*self._waiting.pop(kind)))

    def _test(self, plan: Plan, seed: int) -> Task[None]:
        context, press, depth = self._context, plan.moves[-1:], len(plan.moves)
        wait = (Move(self._wait),) * 2 * FADE
        # The last wait stands in for a press that is no longer legal.
        plans = [plan.with_moves(plan.moves, *e) for e in ((press, wait), (wait, press, wait[:1]))]
        quick, slow = yield from context.play(plans, [seed] * 2)
        end = depth + len(wait) + 1
        if min(len(quick.table), len(slow.table)) <= end:
            return
        twice, once = (context.fields.widened(each.table) for each in (quick, slow))
        quick_gain, slow_gain = twice[end] - twice[depth - 1], once[end] - once[depth - 1]
        gains = [
            f"{context.fields.names[c]} by {quick_gain[c]:g}, and by {slow_gain[c]:g}"
            for c in self._rise(twice[depth - 1 : depth + 2])
            if once[end, c] == once[end - 1, c] and quick_gain[c] > slow_gain[c] > 0
        ]
        if gains:
            signature = Signature(actions=(press[0].action or "",), length=depth + 1)
            twofold = plan.with_moves(plan.moves, press)
            lead = yield from recorded_finding(context, TWICE, twofold, seed, signature)
            lead.detail = f"two quick presses raise {gains[0]} with a wait between them"
            self.leads.append(lead)

    def _rise(self, rows: Rows) -> list[int]:
        """Returns the counts that rise at both steps between three rows."""
        names, roles = self._context.fields.names, self._explorer.archive.roles
        position = self._context.position.axes
        rising = np.flatnonzero(((np.diff(rows, axis=0) > 0) & (rows[1:] % 1 == 0)).all(axis=0))
        return [
            c
            for c in rising.tolist()
            if not names[c].endswith(TEXT)
            and names[c] not in position
            and (c in roles.steered or c >= len(roles.fields) or c in dict(roles.stage))
        ]
