"""Plays again from a plain reset what snapshots led to, since no claim may rest on one.

That turns a hit into one that triage sees, and shows how far the snapshots can be trusted.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from uncheese.explore.archive import Archive
from uncheese.explore.context import HuntContext, Trace
from uncheese.explore.fields import Rows
from uncheese.explore.legs import Elite, Leg
from uncheese.explore.returns import Returns
from uncheese.explore.roles import Roles
from uncheese.explore.routes import Route
from uncheese.oracles.positions import actions_in
from uncheese.runs import Hit
from uncheese.search.evaluator import Trial
from uncheese.search.plans import Plan
from uncheese.search.repeats import TOLERANCE
from uncheese.search.task import Task

FIRST_CHECK = 500  # steps, by which there are routes worth checking
CHECK_SHARE = 0.03  # of the steps, which is the price of trusting snapshots
HIT_SHARE = 0.15  # of the steps, for one kind of hit that may never come back
MOST_FALSE = 0.3  # of the replays, beyond which snapshots mislead more than they save


class Replays:
    """Replays new hits, and now and then a route, and gives snapshots up if too many go wrong."""

    def __init__(
        self, context: HuntContext, returns: Returns, on_false: Callable[[], None]
    ) -> None:
        """`on_false` is called once some routes are marked as false, or snapshots are given up."""
        self._context, self._returns, self._on_false = context, returns, on_false
        self._replays = self._failures = 0
        self._steps: Counter[str] = Counter()  # spent on each kind of hit
        self._next_check: float = FIRST_CHECK
        self._has_given_up = False
        self._lost_hits: dict[str, None] = {}

    @property
    def notes(self) -> list[str]:
        notes = [
            f"This came only in a run that used snapshots, so it is no finding: {what}"
            for what in list(self._lost_hits)[:3]
        ]
        if self._has_given_up:
            notes.append(
                "The game's snapshots did not always play as the original, so the hunt went on "
                "without them, which takes more steps."
            )
        return notes

    def due_check(self, archive: Archive) -> Task[None] | None:
        """Returns a task that checks a route, if that takes only a small share of the steps."""
        steps = self._context.budget.steps
        if not self._returns.uses_snapshots or not len(archive) or steps < self._next_check:
            return None
        elite = archive.choose(self)
        gap = max(
            (elite.route.depth + self._returns.reset_steps) / CHECK_SHARE,
            FIRST_CHECK,
            steps * CHECK_SHARE,
        )
        if self._context.action_space.takes_offers and gap > steps:  # whose routes are long
            self._next_check = gap
            return None
        self._next_check = steps + gap
        return self._context.ledger["replays"].charged(self._check(elite, archive.roles))

    def _check(self, elite: Elite, roles: Roles) -> Task[None]:
        context, plan = self._context, elite.plan
        run = context.evaluator.run(plan, elite.origin.seed)
        (trace,) = yield from context.play_runs(
            [plan], [replace(run, follows_up=False, follow_up=0)]
        )
        has_arrived = trace.reached == elite.route.depth and not trace.outcome.faulted
        self._count(elite.route, has_arrived and self._are_alike(trace.table[-1], elite.row, roles))

    def _are_alike(self, one: Rows, other: Rows, roles: Roles) -> bool:
        fields = self._context.fields
        one, other = fields.widened(one), fields.widened(other)
        if self._context.config.info.snapshots != "approximate":
            return np.array_equal(one, other)
        is_near = (np.abs(one - other) <= TOLERANCE * (fields.high - fields.low)) | (one == other)
        return bool(is_near[list(roles.axes or roles.steered)].all())

    def of_hits(self, leg: Leg) -> Task[Trace | None]:
        """Replays a run that used snapshots, if it hit anything new. Returns the replay."""
        context, outcome = self._context, leg.trace.outcome
        if not (hits := [hit for hit in outcome.hits if context.triage.watches(hit.oracle)]):
            return None
        trials = [as_whole(leg, hit) for hit in hits]
        new = [trial for trial in trials if not context.triage.count_if_known(trial)]
        kind = repr([(hit.oracle, hit.signature.cause) for hit in new])
        if not new or self._steps[kind] > HIT_SHARE * context.budget.steps:
            return None
        plan, seed = new[-1].plan, leg.origin.seed
        self._steps[kind] += len(plan.moves)
        (trace,) = yield from context.play([plan], [seed])
        # A process may log an error only the first time.
        if not _shows_any(trace, new) and new[-1].signature.is_logged:
            run = context.evaluator.run(plan, seed, new_process=True)
            (trace,) = yield from context.play_runs([plan], [run])
        if not (is_true := _shows_any(trace, new)):
            self._lost_hits[_in_words(hits[trials.index(new[-1])])] = None
        self._count(leg.base, is_true)
        return trace

    def _count(self, route: Route, is_true: bool) -> None:
        self._replays += 1
        if is_true or not self._returns.uses_snapshots:
            return
        self._failures += 1
        if self._failures > max(1, MOST_FALSE * self._replays):
            self._returns.uses_snapshots, self._has_given_up = False, True
        # The fault may lie anywhere on the way, so the later half goes, and more checks follow.
        for each in route.backwards():
            each.is_false |= each.depth > route.depth // 2
        self._on_false()
        self._next_check = 0


def as_whole(leg: Leg, hit: Hit) -> Trial:
    """Returns a hit as it would be if its run had played the whole route, and taken none back."""
    signature, outcome = hit.signature, leg.trace.outcome
    played = outcome.played if hit.moves is None else hit.moves
    moves = leg.base.moves() + played[len(outcome.played) - leg.trace.reached :]
    length = max(len(moves) - (len(played) - signature.length), 0)
    has_own = signature.causes or not signature.actions
    actions = signature.actions if has_own else actions_in(moves[:length])
    signature = replace(signature, actions=actions, length=length)
    plan = Plan(leg.origin.values, moves)
    return Trial(plan, len(moves), leg.origin.seed, outcome, hit.oracle, signature, True)


def _shows_any(trace: Trace, hits: list[Trial]) -> bool:
    found = ((hit, trace.outcome.hit_by(hit.oracle, hit.signature)) for hit in hits)
    return any(
        own and (not hit.signature.is_logged or hit.signature.shares_cause(own.signature))
        for hit, own in found
    )


def _in_words(hit: Hit) -> str:
    return hit.fault.message if hit.fault else hit.detail or "the goal was met."
