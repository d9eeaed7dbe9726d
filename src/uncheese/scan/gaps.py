"""Joins two escapes if the way out is open between them too, as it is along a missing fence."""

import math

import numpy as np

from uncheese.explore.context import HuntContext
from uncheese.explore.emitters.edges import PUSHING_MOVES
from uncheese.explore.explorer import GROWTH, Explorer
from uncheese.results import Finding
from uncheese.runs import ESCAPE
from uncheese.search.plans import Plan
from uncheese.search.task import Task
from uncheese.signatures import Signature
from uncheese.triage.buckets import Bucket

# Of the way from one to the other. A third gap may lie at one of them, but hardly at both.
BETWEEN = (1 / 3, 2 / 3)
LEEWAY = 1 / 6  # of that way, within which a way out counts as being there

Point = dict[str, float]


class Gaps:
    """Tries to get out between each escape and the nearest other, ever more rarely."""

    def __init__(self, context: HuntContext, explorer: Explorer) -> None:
        self._context, self._explorer = context, explorer
        self._due: dict[frozenset[int], float] = {}  # in steps, by the hashes of two gaps' moves

    def next_task(self) -> Task[None] | None:
        steps, triage = self._context.budget.steps, self._context.triage
        known = [e for e in triage.buckets.settled if e.oracle == ESCAPE and not e.is_accepted]
        if not known or not len(self._explorer.archive):
            return None
        findings = [each.finding for each in known] + triage.unshrunk(ESCAPE)
        for other in findings:
            others = (each for each in known if each.finding is not other)
            one = min(others, key=lambda each: _distance(each.finding, other), default=None)
            if one and _distance(one.finding, other) < math.inf:
                key = frozenset(Plan({}, tuple(e.actions)).digest for e in (one.finding, other))
                if steps >= self._due.get(key, 0):
                    self._due[key] = GROWTH * steps
                    return self._try_between(one, other)
        return None

    def _try_between(self, one: Bucket, other: Finding) -> Task[None]:
        ways = [self._way_out(one.finding, other, share) for share in BETWEEN]
        traces = yield from self._context.play(*zip(*ways, strict=True))
        ends = _middle(one.signature), _middle(other.signature)
        for share, trace in zip(BETWEEN, traces, strict=True):
            hit = trace.outcome.hit_by(ESCAPE)
            reach = LEEWAY * _apart(*ends)
            wanted = {a: (at - reach, at + reach) for a, at in _between(*ends, share).items()}
            if not hit or not hit.signature.shares_place(Signature(place={**wanted})):
                return
        self._context.triage.buckets.spread(one, other.signature)

    def _way_out(self, one: Finding, other: Finding, share: float) -> tuple[Plan, int]:
        """Goes to the known state nearest a spot between their sites, and on as the first did."""
        assert one.site and other.site
        fields, bounds = self._context.fields, self._context.scenario.scan.bounds or ()
        spot = _between(one.site.position, other.site.position, share)
        elites = list(self._explorer.archive.cells.elites.values())
        points = np.array([fields.widened(e.row)[fields.columns_of(spot)] for e in elites])
        distances = np.linalg.norm(points - [*spot.values()], axis=1)
        for along, ends in zip(points.T, bounds, strict=False):
            distances[(along < min(ends)) | (along > max(ends))] = math.inf
        elite, last = elites[distances.argmin()], one.inputs.last_steps(one.site.steps_after)
        moves = elite.route.moves() + last[:1] * PUSHING_MOVES + last
        return Plan(elite.origin.values, moves), elite.origin.seed


def _middle(signature: Signature) -> Point:
    spans = ((name, span) for name, span in signature.place.items() if len(span) == 2)
    return {
        name: (float(low) + float(high)) / 2
        for name, (low, high) in spans
        if not isinstance(low, str)
    }


def _between(one: Point, other: Point, share: float) -> Point:
    return {axis: at + share * (other.get(axis, at) - at) for axis, at in one.items()}


def _apart(one: Point, other: Point) -> float:
    return math.hypot(*(at - other.get(axis, math.inf) for axis, at in one.items()))


def _distance(one: Finding, other: Finding) -> float:
    """Returns how far apart two gaps are, which is infinite if no way between them is known."""
    ends = _middle(one.signature), _middle(other.signature)
    rooms = [{k: v for k, v in e.signature.place.items() if k not in ends[0]} for e in (one, other)]
    return _apart(*ends) if rooms[0] == rooms[1] and one.site and other.site else math.inf
