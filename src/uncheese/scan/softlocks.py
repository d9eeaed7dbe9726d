"""Finds the move after which the game goes on, but can no longer be finished."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np

from uncheese.cells import TEXT
from uncheese.explore.bins import columns_in, keys_of
from uncheese.explore.context import HuntContext, Trace
from uncheese.explore.explorer import JUDGED_NUMBERS, Explorer
from uncheese.explore.fields import Rows
from uncheese.explore.graph import Graph
from uncheese.explore.legs import Elite
from uncheese.explore.roles import FEW
from uncheese.explore.routes import HoldsRoutes, Origin, Route
from uncheese.explore.straighten import detours
from uncheese.hunt.leads import MOST_LEADS
from uncheese.results import Finding
from uncheese.runs import Ending
from uncheese.scan.findings import SOFTLOCK, is_so_in_a_new_process, recorded_finding
from uncheese.scan.lock_evidence import THOROUGH_STEPS, LockEvidence
from uncheese.scan.suspects import Examined, Suspects
from uncheese.scan.underway import COUNTER_VALUES
from uncheese.scan.way_out import FINISH_ORACLE, WayOut
from uncheese.search.plans import Plan
from uncheese.search.task import Task
from uncheese.signatures import Extent, Signature
from uncheese.triage.shrink import PATIENCE, ShrinkPass, cuts_for, shrink

SHARES = (0.05, 0.24)  # of the steps so far, to begin on a suspect; the second with a way to finish
GROWTH, REST = 1.12, 200  # of the steps, before the graph is worth working out again
SHRINKING_STEPS = 1500


class SoftLocks(HoldsRoutes):
    """Examines one suspect at a time. With no way to finish known, it looks for small places."""

    def __init__(self, explorer: Explorer, evidence: LockEvidence) -> None:
        self._context, self._explorer, self._evidence = evidence.context, explorer, evidence
        self.leads: list[Finding] = []
        self.examined = 0
        self._suspects: Suspects | None = None
        self._ranked: list[tuple[int, Elite]] = []
        self._ranked_at = 0
        self._timed: list[Signature] = []  # of locks that opened when something had run its course
        self._postponed: list[tuple[int, Plan, int]] = []  # with the steps that each test needs
        self._trusts_graph = True
        self._is_cut_short = False  # the last suspect is to be examined again, given more budget
        self._states = Examined()

    def held_routes(self) -> list[Route]:
        return [elite.route for _, elite in self._ranked]

    def next_task(self) -> Task[None] | None:
        context, account = self._context, self._evidence.account
        has_finish = bool(self._evidence.guides)
        if not has_finish and (len(self.leads) >= MOST_LEADS or not context.position.axes):
            return None
        is_dear = context.action_space.takes_offers and not has_finish  # for a mere lead
        if is_dear and not account.is_under(SHARES[0], THOROUGH_STEPS):
            return None
        if not account.is_under(SHARES[has_finish]) or self._evidence.steps_left <= 0:
            return None
        if self._postponed and 2 * self._postponed[0][0] < self._evidence.steps_left:
            return account.charged(self.examine_route(*self._postponed.pop(0)[1:]))
        if self._is_cut_short and not self._evidence.can_make_a_claim:
            return None
        if context.budget.steps >= GROWTH * self._ranked_at + REST:
            self._rank()
        while self._ranked and self._suspects and self._suspects.has_finished == has_finish:
            feature, elite = self._ranked.pop()
            is_free = feature in self._suspects.features_of(self._states.free)
            if not is_free and not any(elite.row is row for row in self._states.doomed):
                return account.charged(self._examine(feature, elite))
        return None

    def examine_route(self, plan: Plan, seed: int) -> Task[None]:
        """Makes a finding or a lead of a plan if it ends in a soft-lock."""
        evidence = self._evidence
        if self._suspects is None:
            self._rank()
        (trace,) = yield from self._context.play([plan], [seed])
        if self._suspects and evidence.guides and trace.outcome.ending is Ending.TRUNCATED:
            deep = evidence.search_from(trace.played.moves, Origin(plan.values, seed))
            is_stuck = not evidence.is_dead(trace.table[-1]) and not (
                yield from evidence.look(deep)
            )
            if is_stuck and (yield from evidence.goes_on(deep, is_for_a_claim=False)):
                yield from self._explain(deep)

    def _rank(self) -> None:
        self._ranked_at, self._ranked = self._context.budget.steps, []
        evidence, archive, seen = self._evidence, self._explorer.archive, self._evidence.refit()
        if not seen:
            return
        if self._suspects and self._suspects.has_finished != (FINISH_ORACLE in seen.hits):
            self._states = Examined()  # a way on now means a way to finish
        self._suspects = suspects = Suspects(self._context, archive, seen, evidence.roles)
        for self._trusts_graph in (True, False)[: 1 + suspects.has_finished]:
            self._ranked = suspects.ranked(self._states, trusts_graph=self._trusts_graph)
            if self._ranked:
                return

    def _examine(self, feature: int, elite: Elite) -> Task[None]:
        evidence, states, locked = self._evidence, self._states, None
        self.examined += 1
        deep = evidence.search_from(elite.route, elite.origin)
        is_stuck = not evidence.is_dead(elite.row) and not (yield from self._glance(deep))
        if is_stuck and (yield from evidence.goes_on(deep, is_for_a_claim=False)):
            self._ranked, self._ranked_at = [], 0
            locked = yield from self._explain(deep)
            is_known = locked and self._is_known((yield from self._signature(locked)))
            self._is_cut_short = not is_known and not evidence.can_make_a_claim
            if self._is_cut_short:
                return
        if deep.is_out:
            states.free.append(elite.row)
        elif locked:
            states.locked += [*deep.rows[:50], *locked.rows[:200]]
        else:
            states.doomed += [elite.row, *deep.rows[:20]]
            states.tries[feature] += 1

    def _glance(self, search: WayOut) -> Task[bool]:
        """Looks for a way out, for which the graph's word may be enough."""
        suspects = self._suspects
        assert suspects
        if self._trusts_graph:
            search.leads_out = lambda rows: suspects.is_way_on(rows, search.places)
        return self._evidence.look(search)

    def _explain(self, deep: WayOut) -> Task[WayOut | None]:
        """Finds where a route locked, and returns the search from there if that is now known."""
        assert self._suspects
        trace, routes = (yield from self._replay(deep)), [*deep.route.backwards()][::-1]
        if trace.reached < deep.route.depth or not trace.table.size:
            return None
        are_safe = self._suspects.are_safe(
            self._context.fields.widened(trace.table[: deep.route.depth])
        )
        free = max((depth for depth, is_safe in enumerate(are_safe) if is_safe), default=0)
        locked = yield from self._bisect(free * self._trusts_graph, deep, self._glance)
        if self._is_known(signature_of(self._context, locked, trace)):
            yield from self._report(locked, None, is_sure=False)
            return locked
        shorter = yield from self._shrunk(locked, trace)
        if shorter and (last := (yield from self._settle(shorter))) and not last.is_out:
            return last
        # The first states of a trap may have a narrow way out that only a long search finds.
        last = yield from self._settle(locked)
        while last and last.is_out and last.route.depth < deep.route.depth:
            locked = self._evidence.search_from(routes[last.route.depth + 1], deep.origin)
            yield from self._glance(locked)
            last = yield from self._settle(locked, last)
        return None if last and last.is_out else last

    def _bisect(
        self, free: int, locked: WayOut, look: Callable[[WayOut], Task[bool]]
    ) -> Task[WayOut]:
        """Takes the depth of a state with a way out. Mostly the very next has none."""
        routes, depth = [*locked.route.backwards()][::-1], free + 1
        while free < depth < locked.route.depth and self._evidence.steps_left > 0:
            search = self._evidence.search_from(routes[depth], locked.origin)
            if (yield from look(search)):
                free = depth
            else:
                locked = search
            depth = (free + locked.route.depth) // 2
        return locked

    def _shrunk(self, locked: WayOut, whole: Trace) -> Task[WayOut | None]:
        """Cuts moves out of the way to a soft-lock, while its last move does the same there."""
        context, account, moves = self._context, self._evidence.account, locked.route.moves()
        (values, seed), roles = locked.origin, locked.archive.roles
        columns, axes = columns_in(roles.cell), context.fields.columns_of(context.position.axes)
        place = tuple(each for each in roles.place if each[0] in axes) or roles.place
        traces, most = [whole], account.steps + min(SHRINKING_STEPS, self._evidence.steps_left / 6)

        def last_effect(trace: Trace, depth: int) -> tuple[list[int], list[bool]]:
            rows = context.fields.widened(trace.table[depth - 1 : depth + 1])
            return keys_of(rows[1:], place).tolist(), (rows[0] != rows[1])[columns].tolist()

        def works(plan: Plan) -> Task[Plan | None]:
            (trace,) = yield from context.play([plan.with_moves(plan.moves, moves[-1:])], [seed])
            depth = len(plan.moves) + 1
            is_whole = trace.reached >= depth and trace.outcome.ending is Ending.TRUNCATED
            if not is_whole or last_effect(trace, depth) != last_effect(whole, len(moves)):
                return None
            traces.append(trace)
            return plan

        def without_detours(plan: Plan) -> list[Plan]:
            rows = context.fields.widened(traces[-1].table[: len(plan.moves) + 1])
            cuts = sorted(detours(keys_of(rows, place).tolist()), key=lambda e: e.start - e.end)
            return [plan.with_moves(plan.moves[: e.start], plan.moves[e.end :]) for e in cuts]

        plan = Plan(values, moves[:-1])
        passes: list[ShrinkPass] = [
            partial(self._ways_to, whole.table[[0, len(moves) - 1]]),
            without_detours,
            *cuts_for(plan),
        ]
        shorter = yield from shrink(plan, passes, works, lambda: account.steps < most, PATIENCE / 2)
        if shorter is plan:
            return None
        search = self._evidence.search_from(shorter.moves + moves[-1:], locked.origin)
        return None if (yield from self._glance(search)) else search

    def _ways_to(self, ends: Rows, plan: Plan) -> list[Plan]:
        """Returns the shortest known ways between two states, each of which ignores one field."""
        seen, roles = self._explorer.experience.transitions(JUDGED_NUMBERS), self._evidence.roles
        ends, ways = self._context.fields.widened(ends), []
        for ignored in [None, *roles.place, *roles.marks[:FEW]]:
            graph = Graph(seen, tuple(each for each in roles.cell if each != ignored))
            start, end = graph.nodes_at(ends).tolist()
            if min(start, end) >= 0 and (way := graph.way(start, [end])):
                ways.append(way[1])
        ways = sorted(dict.fromkeys(ways), key=len)
        return [plan.with_moves(each) for each in ways if len(each) < len(plan.moves)]

    def _settle(self, locked: WayOut, before: WayOut | None = None) -> Task[WayOut | None]:
        """Makes a finding or a lead of a state that seems locked, or of one before it.

        It returns the search from there, which may have got out after all.
        """
        evidence, before = self._evidence, before if before and before.way else None
        if self._timed and any(map((yield from self._signature(locked)).matches, self._timed)):
            return None
        if evidence.guides and not locked.is_out:
            if not before and (found := (yield from self._with_way_before(locked))):
                locked, before = found
            if not before or not (yield from evidence.finishes_from_a_reset(before)):
                return None
        can_claim = evidence.can_make_a_claim
        if locked.is_out or not (yield from evidence.goes_on(locked, is_for_a_claim=can_claim)):
            return locked if locked.is_out else None
        is_dry = can_claim and (yield from self._runs_dry(locked, before))
        is_sure = (
            is_dry and before is not None and (yield from evidence.outlasts_all_timers(locked))
        )
        if locked.underway.unfinished:
            plan, needed = (
                Plan(locked.origin.values, locked.route.moves()),
                locked.underway.steps_needed,
            )
            self._postponed.append((locked.steps + needed, plan, locked.origin.seed))
        if is_dry and locked.is_out:
            self._timed.append((yield from self._signature(locked)))
            self.leads = [e for e in self.leads if not e.signature.matches(self._timed[-1])]
        if not locked.is_out and locked.route.depth and (is_dry or before):
            yield from self._report(locked, before, is_sure=is_sure)
        return locked

    def _runs_dry(self, locked: WayOut, before: WayOut | None) -> Task[bool]:
        """Asks for far more of a search that meets a cell from which a way on is known."""
        assert self._suspects
        is_dry = yield from self._evidence.has_run_dry(locked, before)
        locked.is_doubted = is_dry and any(self._suspects.are_safe(locked.rows))
        return (
            (yield from self._evidence.has_run_dry(locked, before)) if locked.is_doubted else is_dry
        )

    def _with_way_before(self, locked: WayOut) -> Task[tuple[WayOut, WayOut] | None]:
        """Finishes from one move earlier. If that fails too, it looks further back."""
        evidence, routes, back = self._evidence, [*locked.route.backwards()][::-1], 1
        while locked.route.depth and evidence.steps_left > 0:
            depth = max(locked.route.depth - back, 0)
            before = evidence.search_from(routes[depth], locked.origin)
            if not (yield from evidence.look(before)):
                locked, back = before, 2 * back
            elif depth + 1 < locked.route.depth:
                locked, back = (yield from self._bisect(depth, locked, evidence.look)), 1
            else:
                return locked, before
        return None

    def _report(self, locked: WayOut, before: WayOut | None, *, is_sure: bool) -> Task[None]:
        context, (values, seed) = self._context, locked.origin
        signature = yield from self._signature(locked)
        plan = Plan(values, locked.route.moves())
        finding = yield from recorded_finding(context, SOFTLOCK, plan, seed, signature)
        if is_sure and not self._is_known(signature):
            is_sure = yield from is_so_in_a_new_process(context, plan, seed)
        finding.search = locked.summary()
        if before and before.way:
            finding.search.steps_before = before.unguided_steps or before.steps
            finding.search.way_before = list(context.action_space.in_holds(before.way))
        self.leads = [lead for lead in self.leads if not lead.signature.matches(signature)]
        if is_sure or self._is_known(signature):
            context.triage.buckets.add(finding)
        elif len(self.leads) < MOST_LEADS:
            self.leads.append(finding)

    def _replay(self, search: WayOut) -> Task[Trace]:
        values, seed = search.origin
        return (yield from self._context.play([Plan(values, search.route.moves())], [seed]))[0]

    def _signature(self, locked: WayOut) -> Task[Signature]:
        return signature_of(self._context, locked, (yield from self._replay(locked)))

    def _is_known(self, signature: Signature) -> bool:
        found = (each for each in self._context.triage.buckets.settled if each.oracle == SOFTLOCK)
        return any(each.signature.matches(signature) for each in found)


def signature_of(context: HuntContext, locked: WayOut, trace: Trace) -> Signature:
    """Returns what a route's last move changed for good, or else where the player is kept."""
    depth, roles, position = locked.route.depth, locked.archive.roles, context.position
    if not depth or not len(locked.archive) or len(trace.table) <= depth:
        return Signature(length=depth)
    rows, (before, after) = locked.rows, context.fields.widened(trace.table[depth - 1 : depth + 1])
    axes = context.fields.columns_of(position.axes) or list(roles.axes)
    changed = (c for c, _ in roles.cell if c not in axes and before[c] != after[c])
    lost = (c for c in changed if before[c] not in rows[:, c])
    # A counter never goes back either, but that locks nothing.
    steady = (c for c in lost if len(np.unique(rows[:, c])) <= COUNTER_VALUES)
    names = sorted({re.sub(r"\d+", "#", roles.fields[c].removesuffix(TEXT)) for c in steady})
    place: dict[str, Extent] = {
        context.fields.names[c]: (float(rows[:, c].min()), float(rows[:, c].max()))
        for c in axes + context.fields.columns_of(filter(None, [position.room]))
    }
    return Signature(tuple(names), length=depth, place={} if names else place)
