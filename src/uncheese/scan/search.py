"""The method of a scan: a hunt's exploring, in turn with searches that start from what it found."""

from collections.abc import Sequence
from functools import partial
from typing import Protocol

from uncheese.explore.context import HuntConfig, HuntContext, Trace
from uncheese.explore.emitters.base import Emitter
from uncheese.explore.emitters.habits import habit_emitters
from uncheese.hunt.explorers import length_notes, new_explorer
from uncheese.hunt.loops.loop import Loop
from uncheese.hunt.search import new_search
from uncheese.results import Finding, Results, ScanEffort
from uncheese.runs import Inputs, Move
from uncheese.scan.findings import LOOP, SOFTLOCK, STUCK, TWICE
from uncheese.scan.gaps import Gaps
from uncheese.scan.lock_evidence import LockEvidence
from uncheese.scan.loops import WealthLoops
from uncheese.scan.responsive import Responsiveness
from uncheese.scan.routes import Routes
from uncheese.scan.shortcuts import Shortcuts
from uncheese.scan.softlocks import SoftLocks
from uncheese.scan.stuck import Stuck
from uncheese.scan.twice import SecondPresses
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


class _Search(Protocol):
    def next_task(self) -> Task[None] | None: ...


class Scan:
    """Exploring waits while one of the other searches has a task, since each builds run on run."""

    def __init__(
        self, context: HuntContext, routes: list[Finding], more: Sequence[Emitter] = ()
    ) -> None:
        """`more` are emitters that take turns with the general ones."""
        self._context, sought = context, context.config.sought
        habits = [] if sought else habit_emitters(context)
        self.explorer = explorer = new_explorer(context, [*more, *habits])
        self._shortcuts = Shortcuts(context, explorer)
        self._routes = Routes(context, explorer, routes)
        self._evidence = LockEvidence(context, explorer, self._routes.finishing)
        self._locks = SoftLocks(explorer, self._evidence)
        self._loops = WealthLoops(context, explorer)
        self._stuck = Stuck(context, explorer, self._evidence)
        self._twice = SecondPresses(context, explorer)
        scan = context.scenario.scan
        kinds = {sought.kind} if sought else {SOFTLOCK, LOOP, TWICE, *[STUCK] * (not scan.finish)}
        kinds -= set() if scan.wealth else {LOOP}
        watching: dict[str, Stuck | SecondPresses | WealthLoops]
        watching = {STUCK: self._stuck, LOOP: self._loops, TWICE: self._twice}
        watching = {kind: each for kind, each in watching.items() if kind in kinds}
        self._searches: list[_Search] = [] if sought else [Gaps(context.unlimited(), explorer)]
        self._searches += [*[self._locks] * (SOFTLOCK in kinds), *watching.values()]
        self._searches += [] if sought else [self._routes, self._shortcuts]
        self._responsiveness = Responsiveness(context, explorer)
        explorer.watchers += [self._routes.see, self._responsiveness.see]
        explorer.watchers += [each.see for each in watching.values()]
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
        with_leads = (locks, self._stuck, loops, self._twice, self._shortcuts)
        return Results(
            leads=[lead for each in with_leads for lead in each.leads],
            ways=self.explorer.ways.stored(),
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
        """Tests a soft-lock, a stuck player or a loop again. None means that it cannot tell."""
        context = self._context
        plan = context.action_space.plan_of(inputs.first(len(finding.actions)), context.rng)
        if finding.kind == LOOP:
            return (
                yield from self._loops.is_still_there(Loop(plan, tuple(finding.loop)), finding.seed)
            )
        if finding.kind == STUCK:
            return (yield from self._stuck.is_still_there(plan, finding.seed))
        return (yield from self._evidence.is_still_there(plan, finding.seed, finding.search))

    def examine(self, inputs: Inputs, seed: int, loop: tuple[Move, ...] = ()) -> Task[None]:
        """Holds inputs to a scan's own standard for a soft-lock, or with a `loop`, for that."""
        plan = self._context.action_space.plan_of(inputs, self._context.rng)
        if loop:
            yield from self._loops.examine(Loop(plan, loop), seed)
        elif self._context.scenario.scan.finish:
            yield from self._locks.examine_route(plan, seed)
        else:
            yield from self._stuck.examine(plan, seed)

    def _alone(self, task: Task[None]) -> Task[None]:
        yield from task
        self._is_busy = False
