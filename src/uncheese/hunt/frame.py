"""What all hunting methods share: a method offers candidates, and this makes findings of them."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Protocol

from uncheese.evidence.error_budget import ErrorBudget
from uncheese.hunt.bugs import settle_bug
from uncheese.hunt.candidate import Candidate, Trial
from uncheese.hunt.exploits import Exploits
from uncheese.hunt.kinds import Kind
from uncheese.hunt.lab import Lab
from uncheese.hunt.leads import LEAD_RUNS, LEADS, Leads
from uncheese.hunt.leeway import measure_leeway, runs_needed
from uncheese.hunt.proof import Measurement
from uncheese.hunt.repertoire import Plan
from uncheese.results import Finding, Leeway, Results
from uncheese.runs import Inputs
from uncheese.search.protocol import Task

START_RUNS = 30
RECOGNITION_RUNS = 8
AMPLE_RUNS = 4000  # with more than this left, the search goes on beside a proof
MOST_LEFT_OVER = 0.15  # of the budget, for leeway and leads
LOOK_EVERY = 16  # runs


class Method(Protocol):
    polishes: bool  # whether its findings are shrunk, and their leeway measured

    def next_task(self) -> Task[None] | None: ...

    def start_from(self, trials: list[Trial]) -> None:
        """Takes runs of one plan that the user gave, or that an earlier search found."""


class HuntSearch:
    def __init__(self, lab: Lab, method: Method, earlier: Results) -> None:
        self._lab, self._method = lab, method
        found = [finding for finding in earlier.findings if not finding.fault]
        errors = ErrorBudget(earlier.error_spent, claim_stands=bool(found))
        self._exploits = Exploits(lab, errors, shrinks=method.polishes)
        lab.nearest = earlier.nearest
        self._carried = found  # reported as they are, until they have been played again
        self._starts: list[Finding] = []
        self._notes: list[str] = []
        self._leads = Leads(lab)
        self._chores: deque[Callable[[], Task[None]]] = deque(
            [
                *(partial(self._recognise, each, None) for each in lab.quest.accepted),
                *(partial(self._recognise, each, each) for each in found),
                *(partial(self._start_from, inputs) for inputs in lab.quest.starts),
                *(partial(self._start_from, lead.inputs) for lead in earlier.leads),
            ]
        )
        self._ready: list[Candidate] = []
        self._measures_leeway = method.polishes and not lab.seeks_bug and not lab.quest.near
        self._is_busy = self._is_settling = False
        self._looked_at = 0

    def next_task(self) -> Task[None] | None:
        lab = self._lab
        if not self._is_busy and (task := self._own_task()):
            self._is_busy = True
            return self._alone(task)
        is_ample = self._is_settling and lab.budget.runs_left > AMPLE_RUNS
        if self._has_enough() or (self._is_busy and not is_ample):
            return None
        return self._method.next_task()

    def results(self) -> Results:
        findings = self._lab.kinds.findings() + self._carried
        leads = [] if self._lab.seeks_bug else self._leads.best()
        leads = [lead for lead in leads if all(lead.inputs != s.inputs for s in self._starts)]
        return Results(
            findings=findings,
            leads=[] if findings else leads + self._starts,
            nearest=self._lab.nearest,
            error_spent=self._exploits.errors.spent,
            notes=self._notes + self._exploits.notes,
        )

    def _own_task(self) -> Task[None] | None:
        lab = self._lab
        if self._chores:
            return self._chores.popleft()()
        if not self._has_enough() and (candidate := self._next_to_settle()):
            self._is_settling = True
            return settle_bug(lab, candidate) if lab.seeks_bug else self._exploits.settle(candidate)
        if lab.seeks_bug or (
            lab.budget.runs < self._looked_at + LOOK_EVERY and not self._has_enough()
        ):
            return None
        self._looked_at = lab.budget.runs
        if not self._has_enough() and (candidate := self._exploits.last_call()):
            return self._exploits.settle(candidate)
        return self._leeway_task() or self._lead_task()

    def _alone(self, task: Task[None]) -> Task[None]:
        yield from task
        self._is_busy = self._is_settling = False

    def _has_enough(self) -> bool:
        most = self._lab.quest.max_findings
        return most is not None and sum(bool(kind.finding) for kind in self._lab.kinds.all) >= most

    def _next_to_settle(self) -> Candidate | None:
        lab = self._lab
        if not lab.changed and not self._ready:
            return None
        self._ready = [
            candidate
            for candidate in dict.fromkeys(self._ready + lab.changed)
            if (
                not candidate.is_retired
                if lab.seeks_bug
                else self._exploits.is_worth_proving(candidate)
            )
        ]
        lab.changed.clear()
        return max(self._ready, key=lambda each: (each.mean, -each.win.reached), default=None)

    def _is_left_over(self, runs: float) -> bool:
        """Whether the end is so near that these runs are all that is left."""
        budget = self._lab.budget
        return budget.runs_left < min(runs, MOST_LEFT_OVER * (budget.runs + budget.runs_left))

    def _leeway_task(self) -> Task[None] | None:
        lab = self._lab
        lacking = [
            kind.finding for kind in lab.kinds.all if kind.finding and not kind.finding.leeway
        ]
        if not lacking or not self._measures_leeway:
            return None
        for start in self._starts:
            if start.leeway and start.inputs == lacking[0].inputs:
                lacking[0].leeway = start.leeway
                return None
        plans = [lab.repertoire.plan_of(finding.inputs, lab.rng) for finding in lacking]
        needed = sum(runs_needed(lab, plan) * _steps(lab, plan) for plan in plans)
        is_asked_for = lab.quest.from_finding and len(lab.kinds.findings()) == 1
        if not (is_asked_for or self._has_enough()) and not self._is_left_over(
            1.3 * needed / lab.budget.steps_a_run
        ):
            return None
        lacking[0].leeway = Leeway()
        return measure_leeway(lab, plans[0], lacking[0].leeway)

    def _lead_task(self) -> Task[None] | None:
        is_due = not self._lab.kinds.findings() and self._is_left_over(2 * LEADS * LEAD_RUNS)
        return self._leads.next_task() if is_due else None

    def _recognise(self, finding: Finding, reported: Finding | None) -> Task[None]:
        """Plays a known finding to see how it ends, so that its copies are known too."""
        lab = self._lab
        plan = lab.repertoire.plan_of(finding.inputs, lab.rng)
        seeds = [finding.seed] + [lab.seeds.draw() for _ in range(RECOGNITION_RUNS - 1)]
        trials = yield from lab.play([plan] * len(seeds), seeds)
        if wins := [trial for trial in trials if trial.success]:
            lab.kinds.all.append(Kind.of(reported, wins, lab.features))
            self._carried = [each for each in self._carried if each is not reported]

    def _start_from(self, inputs: Inputs) -> Task[None]:
        lab = self._lab
        measurement = Measurement(lab, lab.repertoire.plan_of(inputs, lab.rng))
        yield from measurement.extend(START_RUNS, anew=False)
        if not measurement.trials:
            return
        start = measurement.finding(measurement.trials[0])
        self._starts.append(start)
        if inputs in lab.quest.starts:
            counts = f"{start.successes} of {start.trials}"
            self._notes.append(f"The inputs that it started from met the goal in {counts} runs.")
        self._method.start_from(measurement.trials)
        if measurement.wins:
            candidate = Candidate(measurement.plan, measurement.wins[0])
            for trial in measurement.trials:
                candidate.note(trial)
            lab.enter(candidate)
            # Now, as a proof near the threshold could take all the budget.
            if self._measures_leeway and lab.quest.from_finding:
                start.leeway = Leeway()
                yield from measure_leeway(lab, measurement.plan, start.leeway)


def _steps(lab: Lab, plan: Plan) -> int:
    return lab.repertoire.inputs(plan).steps
