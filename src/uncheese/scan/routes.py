"""Finds up to three different routes to each state that the scenario says should be possible."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.spatial import KDTree

from uncheese.explore.context import HuntContext, Trace
from uncheese.explore.explorer import Explorer
from uncheese.explore.fields import Mask, Rows
from uncheese.explore.graph import Graph
from uncheese.explore.legs import Leg
from uncheese.explore.replays import as_whole
from uncheese.oracles import oracles_for
from uncheese.oracles.base import Oracle
from uncheese.oracles.rules import ROUTE
from uncheese.results import Finding
from uncheese.runs import Purpose
from uncheese.scan.way_out import FINISH_ORACLE
from uncheese.search.evaluator import Trial
from uncheese.search.plans import Plan
from uncheese.search.task import Task
from uncheese.triage.once_evidence import OnceEvidence
from uncheese.triage.shrink import needed_actions

SHARE = 0.15  # of the steps, since routes only show that nothing is wrong
MOST_ROUTES, MOST_TRIES = 3, 8  # to one destination, that are shown and that are shrunk
DETOUR = 8  # moves that are worth playing to shun one of another route
FAR_BINS, FAR_SHARE = 1.5, 0.3  # a route is another if this much of it is no neighbour of the rest


@dataclass
class _Route:
    finding: Finding
    trace: Trace
    hit: Trial | None  # until it has been shrunk


@dataclass
class _Destination:
    oracle: Oracle
    routes: list[_Route] = field(default_factory=list)
    shortest: Trial | None = None  # of the hits that have not been tried
    any_hit: Trial | None = None
    hits: int = 0
    tries: int = 0
    tried_at: int = 0


class Routes:
    """A route is another if it passes through other places, or does without an action."""

    def __init__(self, context: HuntContext, explorer: Explorer, earlier: list[Finding]) -> None:
        self._context, self._explorer = context, explorer
        oracles = (each for each in oracles_for(context.scenario) if each.kind == ROUTE)
        self._destinations = {oracle.name: _Destination(oracle) for oracle in oracles}
        self._earlier = list(earlier)
        self._account = context.ledger["routes"]
        self.finishing: list[Trace] = []  # runs from a plain reset

    @property
    def routes(self) -> list[Finding]:
        own = [route.finding for each in self._destinations.values() for route in each.routes]
        return own + self._earlier

    @property
    def reached(self) -> dict[str, bool]:
        names = {route.name for route in self.routes}
        return {name: name in names for name in self._context.scenario.scan.destinations}

    def see(self, leg: Leg) -> None:
        for hit in leg.trace.outcome.hits:
            if destination := self._destinations.get(hit.oracle):
                destination.hits += 1
                shortest = destination.shortest
                if (
                    not shortest
                    or leg.base.depth + hit.signature.length < shortest.signature.length
                ):
                    destination.shortest = as_whole(leg, hit)
                if self._context.rng.random() * destination.hits < 1:
                    destination.any_hit = as_whole(leg, hit)

    def urgent_task(self) -> Task[None] | None:
        """Returns the replay that shows a destination to be reached, which costs little."""
        if self._earlier:
            return self._take_over(self._earlier[0])
        for each in self._destinations.values():
            if not each.routes and each.shortest and self._is_due(each):
                hit, each.shortest, each.tried_at = each.shortest, None, self._context.budget.steps
                return self._try(each, hit.plan, hit.seed)
        return None

    def next_task(self) -> Task[None] | None:
        if not self._account.is_under(SHARE):
            return None
        destinations = self._destinations.values()
        for each in destinations:
            for route in each.routes:
                if route.hit:
                    return self._account.charged(self._shrink(each, route))
        for each in sorted(destinations, key=lambda each: each.tried_at):
            has_room = 0 < len(each.routes) < MOST_ROUTES
            if has_room and each.tries < MOST_TRIES and self._is_due(each):
                each.tried_at = self._context.budget.steps
                return self._account.charged(self._try_others(each))
        return None

    def _is_due(self, destination: _Destination) -> bool:
        return self._context.budget.steps >= (1 + SHARE) * destination.tried_at

    def _take_over(self, route: Finding) -> Task[None]:
        if destination := self._destinations.get(route.oracle):
            plan = self._context.action_space.plan_of(route.inputs, self._context.rng)
            if played := (yield from self._played(destination, plan, route.seed)):
                self._keep(destination, _Route(route, played[0], None))
        self._earlier.remove(route)

    def _try_others(self, destination: _Destination) -> Task[None]:
        count, first = len(destination.routes), destination.routes[0].trace
        hits = filter(None, (destination.shortest, destination.any_hit))
        options = [(plan, first.seed) for plan in self._detours(destination)]
        options += [(hit.plan, hit.seed) for hit in hits]
        destination.shortest, destination.any_hit, destination.hits = None, None, 0
        for plan, seed in options:
            if len(destination.routes) == count:
                yield from self._try(destination, plan, seed)

    def _try(self, destination: _Destination, plan: Plan, seed: int) -> Task[None]:
        if played := (yield from self._played(destination, plan, seed)):
            trace, hit = played
            finding = self._evidence(destination, hit).sighting()
            if finding and self._is_different(destination, route := _Route(finding, trace, hit)):
                finding.recurs = True
                self._keep(destination, route)

    def _shrink(self, destination: _Destination, route: _Route) -> Task[None]:
        """Shrinks a route, and drops it if that shows it to be another's copy."""
        assert route.hit
        context, evidence = self._context, self._evidence(destination, route.hit)
        route.hit, destination.tries = None, destination.tries + 1

        def report() -> None:
            if (finding := evidence.finding()) and finding.recurs:
                route.finding = finding

        if not (yield from context.triage.simplifier.run(destination.oracle, evidence, report)):
            return
        signature, plan = route.finding.signature, evidence.plan
        needed, _ = yield from needed_actions(
            plan, signature.actions, context.action_space, evidence.works, context.rng
        )
        route.finding.signature = replace(signature, actions=needed)
        destination.routes.remove(route)
        stepwise = plan.with_moves(context.action_space.in_steps(plan.moves))
        if played := (yield from self._played(destination, stepwise, route.finding.seed)):
            route.trace = played[0]
        if self._is_different(destination, route):
            self._keep(destination, route)

    def _keep(self, destination: _Destination, route: _Route) -> None:
        destination.routes.append(route)
        if destination.oracle.name == FINISH_ORACLE:
            self.finishing[:] = [each.trace for each in destination.routes]

    def _played(
        self, destination: _Destination, plan: Plan, seed: int
    ) -> Task[tuple[Trace, Trial] | None]:
        """Plays a plan from a plain reset. If it arrives, returns the run so far and its hit."""
        context = self._context
        (trace,) = yield from context.play([plan], [seed])
        self._explorer.experience.add(trace)
        evaluator = replace(context.evaluator, oracle=destination.oracle.name)
        hit = evaluator.as_trial(plan, seed, trace.outcome)
        length = hit.signature.length
        return (
            (replace(trace, reached=length, table=trace.table[: length + 1]), hit)
            if hit.success
            else None
        )

    def _evidence(self, destination: _Destination, hit: Trial) -> OnceEvidence:
        context, oracle = self._context, destination.oracle
        evaluator = replace(context.evaluator, oracle=oracle.name, purpose=Purpose.TRIAGE)
        return OnceEvidence(oracle, evaluator, context.triage.auditor, context.budget, hit)

    def _detours(self, destination: _Destination) -> list[Plan]:
        """Returns ways through the graph that shun the known routes' places, or one action."""
        context, archive = self._context, self._explorer.archive
        seen = self._explorer.experience.transitions()
        if not len(archive) or destination.oracle.name not in seen.hits:
            return []
        graph, first = Graph(seen, archive.roles.cell), destination.routes[0].trace
        (start,) = graph.nodes_at(context.fields.widened(first.table[:1])).tolist()
        ends = np.unique(graph.node_of[seen.hits[destination.oracle.name]]).tolist()
        shunned = {
            context.rng.choice(each.finding.signature.actions or ("",))
            for each in destination.routes
        }
        marks = [np.array([move.action in shunned for move in seen.moves])]
        if context.position.axes:
            known = np.concatenate([self._points(each.trace.table) for each in destination.routes])
            marks.insert(0, _is_near(self._points(graph.rows), known)[graph.heads])
        costs = ((1 + DETOUR * each).astype(np.float64) for each in marks)
        ways = (graph.way(start, ends, each) for each in costs if start >= 0)
        return [first.plan.with_moves(way[1]) for way in ways if way and way[1]]

    def _is_different(self, destination: _Destination, route: _Route) -> bool:
        points, actions = self._points(route.trace.table), set(route.finding.signature.actions)
        for other in destination.routes:
            is_apart = np.mean(~_is_near(points, self._points(other.trace.table))) >= FAR_SHARE
            if not is_apart and actions >= set(other.finding.signature.actions):
                return False
        return True

    def _points(self, table: Rows) -> Rows:
        """Returns the position in each row, in bins. Other rooms lie far off."""
        context, archive, position = self._context, self._explorer.archive, self._context.position
        table = context.fields.widened(table)
        widths = {column: width or 1 for column, width in archive.roles.place}
        axes = [column for column in context.fields.columns_of(position.axes) if column in widths]
        rooms = table[:, context.fields.columns_of(filter(None, [position.room]))]
        scaled = table[:, axes] / np.array([widths[column] for column in axes], np.float64)
        return np.hstack([scaled, rooms * 100, np.zeros((len(table), 1), np.float64)])


def _is_near(points: Rows, others: Rows) -> Mask:
    return np.asarray(KDTree(others).query(points)[0] <= FAR_BINS)
