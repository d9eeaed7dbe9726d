"""Notices a player who is stuck: the game goes on, but nothing on offer makes a difference.

Two long runs of different moves from there must show the same states. Clocks, enemies and luck go
the same way on one seed, so they hide nothing.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from uncheese.cells import TEXT
from uncheese.ends import end_ahead
from uncheese.explore.context import HuntContext, Trace
from uncheese.explore.explorer import Explorer
from uncheese.explore.fields import ABSENT, Rows
from uncheese.explore.legs import Leg
from uncheese.explore.roles import FEW
from uncheese.hunt.leads import MOST_LEADS
from uncheese.offers import CLOSE
from uncheese.results import Finding
from uncheese.runs import IN_MENU, Ending
from uncheese.scan.findings import STUCK, is_so_in_a_new_process, recorded_finding
from uncheese.scan.lock_evidence import LockEvidence
from uncheese.scan.softlocks import SHARES, SHRINKING_STEPS
from uncheese.search.plans import Plan
from uncheese.search.task import Task
from uncheese.signatures import Extent, Signature
from uncheese.triage.shrink import PATIENCE, cuts_for, shrink

# Many adapters leave out `done`, and a player who has won is not stuck.
_OVER = re.compile(r"(?:^|[._])(?:won|win|victory|finished|completed?|done|over|end(?:ed)?)$", re.I)


class Stuck:
    """Examines the ends of runs in which many different moves did nothing."""

    def __init__(self, context: HuntContext, explorer: Explorer, evidence: LockEvidence) -> None:
        self._context, self._explorer, self._evidence = context.unlimited(), explorer, evidence
        self._account = context.ledger[STUCK]
        self._suspect: tuple[int, Plan, int] | None = None  # with the actions that did nothing
        self._examined: set[bytes] = set()
        self.leads: list[Finding] = []

    def see(self, leg: Leg) -> None:
        trace = leg.trace
        if trace.outcome.ending is not Ending.TRUNCATED or len(trace.table) < 3:
            return
        rows = self._steered(trace.table)
        if (rows[-1] != rows[-3]).any():
            return
        since, offered = _last_change(rows), len(self._offered_after(trace))
        idle = len({move.action for move in trace.played.moves[since:]})
        # The state need not show what has happened, so a free one may be met again, stuck.
        enough = offered if rows[-1].tobytes() in self._examined else min(offered, FEW / 2)
        if idle >= enough and leg.base.depth + since and idle > (self._suspect or (0,))[0]:
            moves = leg.base.moves() + trace.played.moves
            self._suspect = idle, Plan(leg.origin.values, moves), leg.origin.seed

    def next_task(self) -> Task[None] | None:
        if not self._suspect or not self._account.is_under(SHARES[0], len(self._suspect[1].moves)):
            return None
        (_, plan, seed), self._suspect = self._suspect, None
        return self._account.charged(self.examine(plan, seed))

    def examine(self, plan: Plan, seed: int) -> Task[None]:
        """Makes a finding or a lead of a plan if the player is stuck after it."""
        context = self._context
        if not (glance := (yield from self._glance(plan, seed))):
            return
        known = [each.signature for each in self.leads] + [*context.triage.signatures_of(STUCK)]
        if any(map(self._signature(glance).matches, known)) or len(known) >= MOST_LEADS:
            return
        if (is_sure := (yield from self._holds(plan, glance))) is False:
            return
        shorter, last = yield from self._shrunk(plan, glance)
        is_as_sure = shorter is plan or (yield from self._holds(shorter, last)) == is_sure
        plan, last = (shorter, last) if is_as_sure else (plan, glance)
        finding = yield from recorded_finding(context, STUCK, plan, seed, self._signature(last))
        finding.detail = (
            f"from there on, the game showed the same whatever was pressed, for "
            f"{self._evidence.long_wait:,} steps, and it did not end"
        )
        if is_sure and (yield from is_so_in_a_new_process(context, plan, seed)):
            context.triage.buckets.add(finding)
        else:
            self.leads.append(finding)

    def is_still_there(self, plan: Plan, seed: int) -> Task[bool | None]:
        """Whether a finding's inputs still leave the player stuck, or None if it cannot tell."""
        glance = yield from self._glance(plan, seed)
        return (yield from self._holds(plan, glance)) if glance else False

    def _glance(self, plan: Plan, seed: int) -> Task[Trace | None]:
        """Plays a plan, and then each action. Returns that run if it seems to end stuck.

        It tries them in both orders, since one of them may be what makes the player stuck.
        """
        context = self._context
        names = context.action_space.names or context.actions
        moves = tuple(context.action_space.move(name, context.rng) for name in names)
        for each in (moves, moves[::-1]):
            (trace,) = yield from context.play([plan.with_moves(plan.moves, each)], [seed])
            if trace.outcome.ending is not Ending.TRUNCATED or len(trace.table) <= len(plan.moves):
                return None
            rows = self._steered(trace.table)
            self._examined.add(rows[len(plan.moves)].tobytes())
            if not 0 < _last_change(rows) <= len(plan.moves) or self._is_over(trace.table[-1]):
                return None
        return trace

    def _shrunk(self, plan: Plan, glance: Trace) -> Task[tuple[Plan, Trace]]:
        last, last_step = glance, self._account.steps + SHRINKING_STEPS

        def works(shorter: Plan) -> Task[Plan | None]:
            nonlocal last
            trace = yield from self._glance(shorter, glance.seed)
            if not trace or not self._signature(trace).matches(self._signature(glance)):
                return None
            last = trace
            return shorter

        def beginnings(plan: Plan) -> list[Plan]:
            since = _last_change(self._steered(last.table))
            ends = (since + 2**power // 2 for power in range(len(plan.moves).bit_length()))
            return [plan.with_moves(plan.moves[:end]) for end in ends if end < len(plan.moves)]

        def may_go_on() -> bool:
            return self._account.steps < last_step

        plan = yield from shrink(plan, [beginnings, *cuts_for(plan)], works, may_go_on, PATIENCE)
        return plan, last

    def _holds(self, plan: Plan, glance: Trace) -> Task[bool | None]:
        """Whether no input makes a difference. None if so, but the state leaves room for doubt."""
        context, steps = self._context, self._evidence.long_wait
        moves = [context.action_space.move(n, context.rng) for n in self._offered_after(glance)]
        if not moves:
            return False
        for busy in (moves, [*moves, *context.rng.choices(moves, k=steps)]):  # first a short look
            calm = [replace(moves[0], hold=each.hold) for each in busy]
            plans = [plan.with_moves(plan.moves, tuple(each)) for each in (busy, calm)]
            one, other = yield from context.play(plans, [glance.seed] * 2)
            rows, others = (
                context.fields.widened(e.table[len(plan.moves) :]) for e in (one, other)
            )
            if not np.array_equal(rows, others) or one.outcome.ending is not Ending.TRUNCATED:
                return False
        if self._offered_after(one) != self._offered_after(glance) or one.outcome.skipped:
            return False
        return None if self._may_pass(rows) or self._has_used_up(glance) else True

    def _may_pass(self, rows: Rows) -> bool:
        """Whether something is still under way, or this may be a game's last screen."""
        names, late = self._context.fields.names, rows[len(rows) // 2 :]
        now = dict(zip(names, rows[-1].tolist(), strict=True))
        if now.get(IN_MENU) == 1 and now.get("player.position.x", ABSENT) == ABSENT:
            return True
        steered = self._steered(rows)
        return bool((steered != steered[0]).any()) or any(
            names[column].endswith(TEXT) or end_ahead(rows[:, column].tolist()) is not None
            for column in np.flatnonzero((late != late[0]).any(axis=0)).tolist()
        )

    def _has_used_up(self, glance: Trace) -> bool:
        """Whether it may just have spent all that there is, in a game with no player to move."""
        readings, changed = glance.outcome.readings, self._signature(glance).causes
        modes = (
            [
                *readings.flags,
                *(name.removesuffix(TEXT) for name in readings.names if name.endswith(TEXT)),
            ]
            if readings
            else []
        )
        return not self._context.position.axes and not set(changed) & set(modes)

    def _is_over(self, row: Rows) -> bool:
        fields = zip(self._context.fields.names, row.tolist(), strict=False)
        return self._evidence.is_dead(row) or any(at > 0 and _OVER.search(n) for n, at in fields)

    def _steered(self, rows: Rows) -> Rows:
        return self._context.fields.widened(rows)[:, list(self._explorer.archive.roles.steered)]

    def _offered_after(self, trace: Trace) -> Sequence[str]:
        space, legal = self._context.action_space, trace.outcome.legal
        closers = {CLOSE, *self._context.offers.closers}
        names = legal[-1] if legal else space.names
        return [
            n for n in names if n not in closers and (n in space.names or not space.is_narrowed)
        ]

    def _signature(self, trace: Trace) -> Signature:
        """Returns what the last move with an effect changed, or else where it left the player."""
        fields, position = self._context.fields, self._context.position
        depth = _last_change(self._steered(trace.table))
        before, after = fields.widened(trace.table[depth - 1 : depth + 1])
        changed = (c for c in self._explorer.archive.roles.steered if before[c] != after[c])
        names = {fields.names[c].removesuffix(TEXT) for c in changed} - set(position.axes)
        spot = [*filter(None, [position.room]), *(() if names else position.axes)]
        place: dict[str, Extent] = {
            fields.names[c]: (float(after[c]), float(after[c])) for c in fields.columns_of(spot)
        }
        return Signature(tuple(sorted(names)), length=depth, place=place)


def _last_change(rows: Rows) -> int:
    """Returns the first of the last rows that are all alike."""
    return int(np.flatnonzero((rows != rows[-1]).any(axis=1)).max(initial=-1)) + 1
