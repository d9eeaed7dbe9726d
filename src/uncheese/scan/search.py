"""The method of a scan: a hunt's exploring, in turn with searches that start from what it found."""

from collections.abc import Callable, Sequence
from functools import partial

from uncheese.hunt.context import HuntConfig, HuntContext, Trace
from uncheese.hunt.emitters import EmitterMaker
from uncheese.hunt.loops.loop import Loop
from uncheese.hunt.portfolio import Portfolio
from uncheese.hunt.search import new_search
from uncheese.hunt.walk import Leg
from uncheese.results import Finding, Results, ScanEffort
from uncheese.runs import Inputs, Move
from uncheese.scan.edges import EdgeEmitter
from uncheese.scan.findings import LOOP, SOFTLOCK
from uncheese.scan.gaps import Gaps
from uncheese.scan.graph import MoveLog
from uncheese.scan.lock_evidence import LockEvidence
from uncheese.scan.loops import WealthLoops
from uncheese.scan.responsive import Responsiveness
from uncheese.scan.routes import Routes
from uncheese.scan.settings import SETTINGS
from uncheese.scan.softlocks import SoftLocks
from uncheese.search.budget import Budget
from uncheese.search.task import Task
from uncheese.triage.watch import TriagedSearch


def new_scan(
    config: HuntConfig, budget: Budget, seed: int, earlier: Results | None = None
) -> TriagedSearch:
    """Makes a scan. With `earlier`, its findings and routes stand."""
    method = partial(Scan, routes=earlier.routes if earlier else [])
    return new_search(method, config, budget, seed, earlier, is_default=True)


class Scan:
    """Exploring waits while one of the other searches has a task, since each builds run on run."""

    def __init__(
        self,
        context: HuntContext,
        routes: list[Finding],
        see: Callable[[Leg], None] | None = None,
        emitters: Sequence[EmitterMaker] = (),
    ) -> None:
        """`see` and `emitters` are as for a `Portfolio`."""
        self._context, self._log, self._watcher = context, MoveLog(context), see
        self._explorer = Portfolio(context, self._see, [EdgeEmitter, *emitters])
        model, sought = self._explorer.model, context.config.sought
        self._routes = Routes(context, model, self._log, routes)
        self._evidence = LockEvidence(context, model, self._log, self._routes.finishing)
        self._locks = SoftLocks(model, self._evidence)
        self._loops = WealthLoops(context, model, self._log)
        kinds = {sought.kind} if sought else {SOFTLOCK, LOOP}
        self._seeks_loops = LOOP in kinds and bool(context.scenario.scan.wealth)
        self._searches: list[Gaps | Routes | SoftLocks | WealthLoops] = []
        self._searches += [] if sought else [Gaps(context.unlimited(), model)]
        self._searches += [self._locks] * (SOFTLOCK in kinds) + [self._loops] * self._seeks_loops
        self._searches += [] if sought else [self._routes]
        self._responsiveness = Responsiveness(context, model)
        self._is_busy = False

    def next_task(self) -> Task[None] | None:
        if self._is_busy:
            return None
        task = self._routes.urgent_task() or self._responsiveness.next_task()
        if self._context.budget.steps >= SETTINGS.first_steps:
            for search in self._searches:
                task = task or search.next_task()
        self._is_busy = task is not None
        return self._alone(task) if task else self._explorer.next_task()

    def start_from(self, traces: list[Trace]) -> None:
        self._explorer.start_from(traces)

    def results(self) -> Results:
        locks, loops, routes = self._locks, self._loops, self._routes
        return Results(
            leads=locks.leads + loops.leads,
            routes=routes.routes,
            reached=routes.reached,
            scan_effort=ScanEffort(
                examined_states=locks.examined,
                way_out_steps=self._evidence.share.steps,
                loops_tried=len(loops.tried),
                is_deaf=self._responsiveness.is_deaf,
            ),
            notes=self._explorer.results().notes,
        )

    def is_still_there(self, finding: Finding, inputs: Inputs) -> Task[bool | None]:
        """Tests a soft-lock or a loop again. None means that it cannot tell."""
        context = self._context
        plan = context.action_space.plan_of(inputs.first(len(finding.actions)), context.rng)
        if finding.kind == LOOP:
            return (
                yield from self._loops.is_still_there(Loop(plan, tuple(finding.loop)), finding.seed)
            )
        return (yield from self._evidence.is_still_there(plan, finding.seed, finding.search))

    def examine(self, inputs: Inputs, seed: int, loop: tuple[Move, ...] = ()) -> Task[None]:
        """Holds inputs to a scan's own standard for a soft-lock, or with a `loop`, for that."""
        plan = self._context.action_space.plan_of(inputs, self._context.rng)
        if loop:
            yield from self._loops.examine(Loop(plan, loop), seed)
        else:
            yield from self._locks.examine_route(plan, seed)

    def _alone(self, task: Task[None]) -> Task[None]:
        yield from task
        self._is_busy = False

    def _see(self, leg: Leg) -> None:
        self._log.add(leg.trace)
        self._routes.see(leg)
        self._responsiveness.see(leg)
        if self._watcher:
            self._watcher(leg)
        if self._seeks_loops:
            self._loops.see(leg)
