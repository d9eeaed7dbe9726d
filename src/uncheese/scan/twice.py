"""Looks for a reward that a quick second press gives twice, and a later one does not."""

import re
from collections import Counter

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

SOON = FADE // 2  # moves, within which a reward follows its press
MOST_TESTS = 3  # of one action and one field, which something else may have raised

_WAITS = re.compile("wait|idle|no_?op|none|nothing", re.IGNORECASE)


class SecondPresses:
    """Tests actions that were pressed twice. Whether a reward is meant, only the designer knows."""

    def __init__(self, context: HuntContext, explorer: Explorer) -> None:
        self._context, self._explorer = context.unlimited(), explorer
        self._account = context.ledger["second-presses"]
        self._wait = next(filter(_WAITS.fullmatch, context.action_space.names), None)
        self._waiting: dict[tuple[str, int], tuple[Plan, int]] = {}  # up to the first press
        self._tests = Counter[tuple[str, int]]()  # both by the kind of action, and what rose
        self.leads: list[Finding] = []

    def see(self, leg: Leg) -> None:
        trace, moves = leg.trace, leg.trace.played.moves
        if not self._wait or len(trace.table) <= len(moves):
            return
        legal = trace.outcome.legal[-len(moves) - 1 :]
        for at in range(leg.start, len(moves) - 1):
            action = moves[at].action or ""
            is_a_second = action == moves[at + 1].action != self._wait
            if not is_a_second or (at > leg.start and moves[at - 1].action == action):
                continue
            # Among offers a test is dear, so the game must go on to take this one away.
            if self._context.config.info.has_offers and (
                not is_offer(action) or all(action in each for each in legal[at + 2 :][:FADE])
            ):
                continue
            for column in self._rise_twice(trace.table[at : at + SOON])[:1]:
                key = lineage_of(action)[2], column
                if self._tests[key] < MOST_TESTS and key not in self._waiting:
                    self._tests[key] += 1
                    plan = Plan(leg.origin.values, leg.base.moves() + moves[: at + 1])
                    self._waiting[key] = plan, leg.origin.seed

    def next_task(self) -> Task[None] | None:
        if not self._waiting or self.leads[MOST_LEADS:]:
            return None
        kind = min(self._waiting, key=lambda kind: len(self._waiting[kind][0].moves))
        if not self._account.is_under(SHARES[0], len(self._waiting[kind][0].moves)):
            return None
        return self._account.charged(self._test(*self._waiting.pop(kind)))

    def _test(self, plan: Plan, seed: int) -> Task[None]:
        context, press, depth = self._context, plan.moves[-1:], len(plan.moves)
        wait, action = (Move(self._wait),) * FADE, press[0].action or ""
        if any(lead.signature.actions == (action,) for lead in self.leads):
            return
        # The last wait stands in for a press that is no longer legal.
        ways = (press + wait + wait, wait + press + wait + wait[:1])
        quick, slow = yield from context.play(
            [plan.with_moves(plan.moves, e) for e in ways], [seed] * 2
        )
        end = depth + 2 * FADE + 1
        if min(len(quick.table), len(slow.table)) <= end:
            return
        twice, once = (context.fields.widened(e.table[depth - 1 : end + 1]) for e in (quick, slow))
        quick_gain, slow_gain = twice[-1] - twice[0], once[-1] - once[0]
        gains = [
            f"{context.fields.names[c]} by {quick_gain[c]:g}, and by {slow_gain[c]:g}"
            for c in self._rise_twice(twice)
            if once[-1, c] == once[FADE + 1, c] and quick_gain[c] > slow_gain[c] > 0
        ]
        if gains:
            signature = Signature(actions=(action,), length=depth + 1)
            twofold = plan.with_moves(plan.moves, press)
            lead = yield from recorded_finding(context, TWICE, twofold, seed, signature)
            lead.detail = f"two quick presses raise {gains[0]} with a wait between them"
            self.leads.append(lead)

    def _rise_twice(self, rows: Rows) -> list[int]:
        """Returns the counts that rise at least twice in some rows, and that the player steers."""
        rises = ((rows[1:] > rows[:-1]) & (rows[1:] % 1 == 0)).sum(axis=0)
        if not (columns := np.flatnonzero(rises >= 2).tolist()):
            return []
        names, roles = self._context.fields.names, self._explorer.archive.roles
        idle = set(range(len(roles.fields))) - {*roles.steered, *dict(roles.stage)}
        idle.update(self._context.fields.columns_of(self._context.position.axes))
        return [c for c in columns if c not in idle and not names[c].endswith(TEXT)]
