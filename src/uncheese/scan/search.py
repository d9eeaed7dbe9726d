"""The method of a scan: a hunt's exploring, in turn with searches that start from what it found."""

from collections.abc import Sequence
from functools import partial

from uncheese.explore.context import HuntConfig, HuntContext, Trace
from uncheese.explore.emitters.base import Emitter
from uncheese.hunt.explorers import length_notes, new_explorer
from uncheese.hunt.loops.loop import Loop
from uncheese.hunt.search import new_search
from uncheese.results import Finding, Results, ScanEffort
from uncheese.runs import Inputs, Move
from uncheese.scan.findings import LOOP, SOFTLOCK
from uncheese.scan.gaps import Gaps
from uncheese.scan.lock_evidence import LockEvidence
from uncheese.scan.loops import WealthLoops
from uncheese.scan.responsive import Responsiveness
from uncheese.scan.routes import Routes
from uncheese.scan.softlocks import SoftLocks
from uncheese.search.budget import Budget
from uncheese.search.task import Task
from uncheese.triage.watch import TriagedSearch

FIRST_STEPS = 600  # of exploring, before the other searches have anything to start from


def new_scan(
    config: HuntConfig, budget: Budget, seed: int, earlier: Results | None = None
) -> TriagedSearch:
    """Makes a scan. With `earlier`, its findings and routes stand."""
    method = partial(Scan, routes=earlier.routes if earlier else [])
    return new_search(method, config, budget, seed, earlier, is_default=True)


class Scan:
    """Exploring waits while one of the other searches has a task, since each builds run on run."""

    def __init__(
        self, context: HuntContext, routes: list[Finding], more: Sequence[Emitter] = ()
    ) -> None:
        """`more` are emitters that take turns with the general ones."""
        self._context, sought = context, context.config.sought
        self.explorer = explorer = new_explorer(context, more)
        self._routes = Routes(context, explorer, routes)
        self._evidence = LockEvidence(context, explorer, self._routes.finishing)
        self._locks = SoftLocks(explorer, self._evidence)
        self._loops = WealthLoops(context, explorer)
        kinds = {sought.kind} if sought else {SOFTLOCK, LOOP}
        seeks_loops = LOOP in kinds and bool(context.scenario.scan.wealth)
        self._searches: list[Gaps | Routes | SoftLocks | WealthLoops] = []
        self._searches += [] if sought else [Gaps(context.unlimited(), explorer)]
        self._searches += [self._locks] * (SOFTLOCK in kinds) + [self._loops] * seeks_loops
        self._searches += [] if sought else [self._routes]
        self._responsiveness = Responsiveness(context, explorer)
        explorer.watchers += [self._routes.see, self._responsiveness.see]
        explorer.watchers += [self._loops.see] * seeks_loops
        self._exploring = context.ledger[explorer.name]
        self._is_busy = False

    def next_task(self) -> Task[None] | None:
        if self._is_busy:
            return None
        task = self._routes.urgent_task() or self._responsiveness.next_task()
        if self._context.budget.steps >= FIRST_STEPS:
            for search in self._searches:
                task = task or search.next_task()
        self._is_busy = task is not None
        if task:
            return self._alone(task)
        return (task := self.explorer.next_task()) and self._exploring.charged(task)

    def start_from(self, traces: list[Trace]) -> None:
        self.explorer.start_from(traces)

    def results(self) -> Results:
        locks, loops, routes = self._locks, self._loops, self._routes
        return Results(
            leads=locks.leads + loops.leads,
            routes=routes.routes,
            reached=routes.reached,
            scan_effort=ScanEffort(
                examined_states=locks.examined,
                way_out_steps=self._evidence.account.steps,
                loops_tried=len(loops.tried),
                is_deaf=self._responsiveness.is_deaf,
            ),
            notes=self.explorer.notes + length_notes(self._context, self.explorer),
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
