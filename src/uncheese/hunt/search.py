"""The search behind every hunt: a method offers candidates, and triage confirms them."""

import math
from collections import deque
from collections.abc import Callable
from typing import Protocol

from uncheese.coverage import joined
from uncheese.explore.context import HuntConfig, HuntContext, Trace
from uncheese.hunt.leads import LEAD_RUNS, MOST_LEADS, Leads
from uncheese.hunt.means.search import MeanHunt
from uncheese.hunt.paper.evolution import Evolution
from uncheese.hunt.portfolio import Portfolio
from uncheese.hunt.random import RandomPlay
from uncheese.oracles import oracles_for
from uncheese.oracles.rules import ROUTE
from uncheese.results import Finding, Results
from uncheese.runs import GOAL, Inputs
from uncheese.search.budget import Budget
from uncheese.search.plans import ActionSpace
from uncheese.search.task import Task
from uncheese.triage.candidates import Candidate
from uncheese.triage.leeway import measure_leeway, runs_needed
from uncheese.triage.measurement import Measurement
from uncheese.triage.pipeline import Triage, TriageConfig
from uncheese.triage.rate import RateStandard
from uncheese.triage.watch import TriagedSearch

START_STEPS = 6000  # for the user's inputs in a hunt for a bug, which needs no rate
LOOK_EVERY = 16  # runs between looks at whether the end is near, since a look takes a while
MOST_LEFT_OVER = 0.15  # of the budget, for leeway and leads


class HuntMethod(Protocol):
    """A way to look for successes: the default, the paper's evolution or random play."""

    def results(self) -> Results:
        """Returns what it has to say of itself, such as notes for the summary."""

    def next_task(self) -> Task[None] | None: ...

    def start_from(self, traces: list[Trace]) -> None:
        """Takes runs of one plan that the user gave, or that an earlier search found."""


METHODS: dict[str, Callable[[HuntContext], HuntMethod]] = {
    "auto": Portfolio,
    "paper": Evolution,
    "random": RandomPlay,
}


def new_hunt(
    method: str, config: HuntConfig, budget: Budget, seed: int, earlier: Results | None = None
) -> TriagedSearch:
    """Makes a hunt. With `earlier`, its findings stand, and its error stays spent."""
    new_method = MeanHunt if config.scenario.goal.number else METHODS[method]
    return new_search(new_method, config, budget, seed, earlier, is_default=method == "auto")


def new_search(
    new_method: Callable[[HuntContext], HuntMethod],
    config: HuntConfig,
    budget: Budget,
    seed: int,
    earlier: Results | None,
    *,
    is_default: bool,
) -> TriagedSearch:
    """Puts triage and a hunt's own tasks around any method."""
    scenario, sought = config.scenario, config.sought
    is_sought = sought is not None and sought.kind == ROUTE
    oracles = [each for each in oracles_for(scenario) if each.kind != ROUTE or is_sought]
    space = ActionSpace(scenario, config.info, config.after)
    triage_config = TriageConfig(
        *(config.accepted, earlier, config.max_findings, config.sought),
        shrinks_rates=is_default,
        uses_papers_rule=scenario.hunt.evidence == "80-of-100",
        without=config.without,
    )
    triage = Triage(oracles, space, config.info, budget, seed, triage_config)
    context = HuntContext(config, space, triage, budget, seed)
    measures_leeway = is_default and not config.sought and not scenario.goal.number
    search = HuntSearch(context, new_method(context), earlier or Results(), measures_leeway)
    triage.ledger.check_names()
    return TriagedSearch(search, triage)


class HuntSearch:
    """Runs a method, and spends what is left at the end on leeway and leads."""

    def __init__(
        self, context: HuntContext, method: HuntMethod, earlier: Results, measures_leeway: bool
    ) -> None:
        self._context, self._method, self._measures_leeway = context, method, measures_leeway
        self._earlier, context.nearest = earlier, earlier.nearest
        self._to_start_from = deque([*context.config.starts, *(e.inputs for e in earlier.leads)])
        self._starts: list[Finding] = []
        self._notes: list[str] = []
        self._leads = context.exploits and Leads(context.exploits)
        self._is_busy = False
        self._looked_at = 0

    def next_task(self) -> Task[None] | None:
        if self._is_busy:
            return None
        if task := self._own_task():
            self._is_busy = True
            return self._alone(task)
        return None if self._context.triage.has_enough else self._method.next_task()

    def results(self) -> Results:
        leads = self._leads.best() if self._leads else []
        leads = [lead for lead in leads if all(lead.inputs != s.inputs for s in self._starts)]
        own, earlier = self._method.results(), self._earlier
        coverage = joined(earlier.coverage, self._context.coverage.coverage())
        if coverage and self._context.scenario.goal.number and not coverage.is_named:
            coverage = None  # a hunt for rules makes no attempt to go everywhere
        if coverage:  # one whose effect comes later may yet be needed
            found = [each.finding for each in self._context.triage.buckets.reported()] + own.routes
            needed = {name for each in found for name in each.inputs.action_names}
            coverage.idle_actions = [name for name in coverage.idle_actions if name not in needed]
        return Results(
            leads=own.leads + ([] if self._found() else leads + self._starts),
            routes=own.routes,
            reached=own.reached,
            scan_effort=own.scan_effort,
            coverage=coverage,
            ways=own.ways or earlier.ways,
            baseline=own.baseline,
            error_spent=own.error_spent,
            nearest=None if self._context.scenario.goal.number else self._context.nearest,
            policies_tried=earlier.policies_tried + own.policies_tried,
            gains=[] if self._found() else own.gains or earlier.gains,
            notes=self._notes + own.notes,
        )

    def _found(self) -> list[Finding]:
        buckets = self._context.triage.buckets.reported()
        return [bucket.finding for bucket in buckets if bucket.oracle == GOAL]

    def _own_task(self) -> Task[None] | None:
        context = self._context
        if self._to_start_from:
            return self._start_from(self._to_start_from.popleft())
        is_ending = self._measures_leeway and self._is_left_over(2 * LEAD_RUNS)
        if context.nearest_run and is_ending and not self._found():
            return self._record_nearest()
        is_due = context.budget.runs >= self._looked_at + LOOK_EVERY
        if (
            not context.exploits
            or context.triage.is_busy
            or not (is_due or context.triage.has_enough)
        ):
            return None
        self._looked_at = context.budget.runs
        return self._leeway_task(context.exploits) or self._lead_task()

    def _alone(self, task: Task[None]) -> Task[None]:
        yield from task
        self._is_busy = False

    def _record_nearest(self) -> Task[None]:
        """Plays the run that came nearest again, so that the report can show it."""
        context = self._context
        run, nearest, context.nearest_run = context.nearest_run, context.nearest, None
        if run and nearest and context.budget.runs_left_of(run.steps) >= 2:
            (outcome,) = yield [run]
            nearest.recordings = [outcome.recording] if outcome.recording else []

    def _is_left_over(self, runs: float) -> bool:
        """Whether the end is so near that these runs are all that is left."""
        budget = self._context.budget
        most = MOST_LEFT_OVER * (budget.runs + budget.runs_left)
        return budget.runs_left < min(runs, most)

    def _leeway_task(self, exploits: RateStandard) -> Task[None] | None:
        context, space, found = self._context, self._context.action_space, self._found()
        for finding in found:
            measured = (each.leeway for each in self._starts if each.inputs == finding.inputs)
            finding.leeway = finding.leeway or next(measured, None)
        lacking = [finding for finding in found if not finding.leeway]
        if not lacking or not self._measures_leeway:
            return None
        plans = [space.plan_of(finding.inputs, context.rng) for finding in lacking]
        steps = sum(runs_needed(space, plan) * space.inputs(plan).steps for plan in plans)
        is_asked_for = context.triage.has_enough or (
            context.config.from_finding and len(found) == 1
        )
        if not is_asked_for and not self._is_left_over(1.3 * steps / context.budget.steps_a_run):
            return None
        return context.ledger["leeway"].charged(measure_leeway(exploits, plans[0], lacking[0]))

    def _lead_task(self) -> Task[None] | None:
        is_due = not self._found() and self._is_left_over(2 * MOST_LEADS * LEAD_RUNS)
        return self._leads.next_task() if self._leads and is_due else None

    def _start_from(self, inputs: Inputs) -> Task[None]:
        """Measures given inputs, and hands them to the method and, if they work, to triage."""
        context = self._context
        plan = context.action_space.plan_of(inputs, context.rng)
        own = context.config.start_seed if inputs in context.config.starts else None
        if own is not None and context.config.info.has_offers:  # just as a person played it
            run = context.evaluator.run(plan, own, new_process=True)
            self._method.start_from((yield from context.play_runs([plan], [run])))
        elif not context.scenario.goal.when or own is not None:
            self._method.start_from((yield from context.play([plan], [] if own is None else [own])))
        if not context.scenario.goal.when:
            return
        goal = next(each for each in oracles_for(context.scenario) if each.name == GOAL)
        measurement = Measurement(goal, context.evaluator, plan)
        most = 1 + START_STEPS // (inputs.steps or 1) if context.seeks_bug else math.inf
        yield from measurement.extend(int(min(LEAD_RUNS, most)))
        if not measurement.trials:
            return
        start = measurement.finding(measurement.trials[0])
        self._starts.append(start)
        if inputs in context.config.starts:
            counts = f"{start.successes} of {start.trials}"
            self._notes.append(f"The inputs that it started from met the goal in {counts} runs.")
        self._method.start_from(list(map(context.trace_of, measurement.trials)))
        if context.exploits and measurement.wins and context.triage.is_new(measurement.wins[0]):
            # Now, as a proof near the threshold could take all the budget.
            if self._measures_leeway and context.config.from_finding:
                yield from measure_leeway(context.exploits, plan, start)
            candidate = Candidate(plan, measurement.wins[0])
            for trial in measurement.trials:
                candidate.note(trial)
            context.exploits.enter(candidate)
