"""The search behind every hunt: a method offers candidates, and triage confirms them."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Protocol

from uncheese.hunt.context import HuntConfig, HuntContext
from uncheese.hunt.go_explore import GoExplore
from uncheese.hunt.leads import LEAD_RUNS, LEADS, Leads
from uncheese.hunt.paper.evolution import Evolution
from uncheese.hunt.plans import Plan
from uncheese.hunt.random import RandomPlay
from uncheese.results import Finding, Leeway, Results
from uncheese.runs import Inputs
from uncheese.search.budget import Budget
from uncheese.search.task import Task
from uncheese.stats.alpha import ErrorBudget
from uncheese.triage.candidates import Candidate, Trial
from uncheese.triage.confirm import Measurement
from uncheese.triage.exploits import Exploits
from uncheese.triage.leeway import measure_leeway, runs_needed
from uncheese.triage.once import settle_bug
from uncheese.triage.signatures import Bucket

START_RUNS = 30
RECOGNITION_RUNS = 8
AMPLE_RUNS = 4000  # with more than this left, the search goes on beside a proof
MOST_LEFT_OVER = 0.15  # of the budget, for leeway and leads
LOOK_EVERY = 16  # runs


class HuntMethod(Protocol):
    """A way to look for successes: Go-Explore, the paper's evolution or random play."""

    shrinks: bool  # whether its findings are shrunk, and their leeway measured

    def next_task(self) -> Task[None] | None: ...

    def start_from(self, trials: list[Trial]) -> None:
        """Takes runs of one plan that the user gave, or that an earlier search found."""


class HuntSearch:
    """Runs a method, and spends what is left at the end on leeway and leads."""

    def __init__(self, context: HuntContext, method: HuntMethod, earlier: Results) -> None:
        self._context, self._method = context, method
        found = [finding for finding in earlier.findings if not finding.fault]
        errors = ErrorBudget(earlier.error_spent, claim_stands=bool(found))
        self._exploits = Exploits(context, errors, shrinks=method.shrinks)
        context.nearest = earlier.nearest
        self._carried = found  # reported as they are, until they have been played again
        self._starts: list[Finding] = []
        self._notes: list[str] = []
        self._leads = Leads(context)
        self._chores: deque[Callable[[], Task[None]]] = deque(
            [
                *(partial(self._recognise, each, None) for each in context.config.accepted),
                *(partial(self._recognise, each, each) for each in found),
                *(partial(self._start_from, inputs) for inputs in context.config.starts),
                *(partial(self._start_from, lead.inputs) for lead in earlier.leads),
            ]
        )
        self._ready: list[Candidate] = []
        self._measures_leeway = method.shrinks and not context.seeks_bug and not context.config.near
        self._is_busy = self._is_settling = False
        self._looked_at = 0

    def next_task(self) -> Task[None] | None:
        context = self._context
        if not self._is_busy and (task := self._own_task()):
            self._is_busy = True
            return self._alone(task)
        is_ample = self._is_settling and context.budget.runs_left > AMPLE_RUNS
        if self._has_enough() or (self._is_busy and not is_ample):
            return None
        return self._method.next_task()

    def results(self) -> Results:
        findings = self._context.buckets.findings() + self._carried
        leads = [] if self._context.seeks_bug else self._leads.best()
        leads = [lead for lead in leads if all(lead.inputs != s.inputs for s in self._starts)]
        return Results(
            findings=findings,
            leads=[] if findings else leads + self._starts,
            nearest=self._context.nearest,
            error_spent=self._exploits.errors.spent,
            notes=self._notes + self._exploits.notes,
        )

    def _own_task(self) -> Task[None] | None:
        context = self._context
        if self._chores:
            return self._chores.popleft()()
        if not self._has_enough() and (candidate := self._next_to_settle()):
            self._is_settling = True
            return (
                settle_bug(context, candidate)
                if context.seeks_bug
                else self._exploits.settle(candidate)
            )
        if context.seeks_bug or (
            context.budget.runs < self._looked_at + LOOK_EVERY and not self._has_enough()
        ):
            return None
        self._looked_at = context.budget.runs
        if not self._has_enough() and (candidate := self._exploits.last_call()):
            return self._exploits.settle(candidate)
        return self._leeway_task() or self._lead_task()

    def _alone(self, task: Task[None]) -> Task[None]:
        yield from task
        self._is_busy = self._is_settling = False

    def _has_enough(self) -> bool:
        most = self._context.config.max_findings
        return (
            most is not None
            and sum(bool(kind.finding) for kind in self._context.buckets.all) >= most
        )

    def _next_to_settle(self) -> Candidate | None:
        context = self._context
        if not context.changed and not self._ready:
            return None
        self._ready = [
            candidate
            for candidate in dict.fromkeys(self._ready + context.changed)
            if (
                not candidate.is_retired
                if context.seeks_bug
                else self._exploits.is_worth_proving(candidate)
            )
        ]
        context.changed.clear()
        return max(self._ready, key=lambda each: (each.mean, -each.win.reached), default=None)

    def _is_left_over(self, runs: float) -> bool:
        """Whether the end is so near that these runs are all that is left."""
        budget = self._context.budget
        return budget.runs_left < min(runs, MOST_LEFT_OVER * (budget.runs + budget.runs_left))

    def _leeway_task(self) -> Task[None] | None:
        context = self._context
        lacking = [
            kind.finding for kind in context.buckets.all if kind.finding and not kind.finding.leeway
        ]
        if not lacking or not self._measures_leeway:
            return None
        for start in self._starts:
            if start.leeway and start.inputs == lacking[0].inputs:
                lacking[0].leeway = start.leeway
                return None
        plans = [context.action_space.plan_of(finding.inputs, context.rng) for finding in lacking]
        needed = sum(runs_needed(context, plan) * _steps(context, plan) for plan in plans)
        is_asked_for = context.config.from_finding and len(context.buckets.findings()) == 1
        if not (is_asked_for or self._has_enough()) and not self._is_left_over(
            1.3 * needed / context.budget.steps_a_run
        ):
            return None
        lacking[0].leeway = Leeway()
        return measure_leeway(context, plans[0], lacking[0].leeway)

    def _lead_task(self) -> Task[None] | None:
        is_due = not self._context.buckets.findings() and self._is_left_over(2 * LEADS * LEAD_RUNS)
        return self._leads.next_task() if is_due else None

    def _recognise(self, finding: Finding, reported: Finding | None) -> Task[None]:
        """Plays a known finding to see how it ends, so that its copies are known too."""
        context = self._context
        plan = context.action_space.plan_of(finding.inputs, context.rng)
        seeds = [finding.seed] + [context.seeds.draw() for _ in range(RECOGNITION_RUNS - 1)]
        trials = yield from context.play([plan] * len(seeds), seeds)
        if wins := [trial for trial in trials if trial.success]:
            context.buckets.all.append(Bucket.of(reported, wins, context.fields))
            self._carried = [each for each in self._carried if each is not reported]

    def _start_from(self, inputs: Inputs) -> Task[None]:
        context = self._context
        measurement = Measurement(context, context.action_space.plan_of(inputs, context.rng))
        yield from measurement.extend(START_RUNS, anew=False)
        if not measurement.trials:
            return
        start = measurement.finding(measurement.trials[0])
        self._starts.append(start)
        if inputs in context.config.starts:
            counts = f"{start.successes} of {start.trials}"
            self._notes.append(f"The inputs that it started from met the goal in {counts} runs.")
        self._method.start_from(measurement.trials)
        if measurement.wins:
            candidate = Candidate(measurement.plan, measurement.wins[0])
            for trial in measurement.trials:
                candidate.note(trial)
            context.enter(candidate)
            # Now, as a proof near the threshold could take all the budget.
            if self._measures_leeway and context.config.from_finding:
                start.leeway = Leeway()
                yield from measure_leeway(context, measurement.plan, start.leeway)


def _steps(context: HuntContext, plan: Plan) -> int:
    return context.action_space.inputs(plan).steps


METHODS: dict[str, Callable[[HuntContext], HuntMethod]] = {
    "auto": GoExplore,
    "paper": Evolution,
    "random": RandomPlay,
}


def new_hunt(
    method: str, config: HuntConfig, budget: Budget, seed: int, earlier: Results | None = None
) -> HuntSearch:
    context = HuntContext(config, budget, seed)
    return HuntSearch(context, METHODS[method](context), earlier or Results())
