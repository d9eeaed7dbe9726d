"""What a hunt shows when nothing could be confirmed: its best candidates, with measured rates."""

from dataclasses import replace

from uncheese.results import Finding
from uncheese.runs import Ending, Recording
from uncheese.search.plans import Plan
from uncheese.search.task import Task
from uncheese.stats.rates import interval
from uncheese.triage.candidates import Candidate
from uncheese.triage.rate import RateStandard

MOST_LEADS = 3  # that a reader will look at
LEAD_RUNS = 30  # which place a rate within a fifth or so


class Leads:
    """Measures the best unconfirmed candidates."""

    def __init__(self, exploits: RateStandard) -> None:
        self._exploits = exploits
        self._measured: dict[Candidate, Finding] = {}
        self._wins: dict[Candidate, Recording | None] = {}

    def next_task(self) -> Task[None] | None:
        """Records each lead's win, and measures one whose few runs flatter it."""
        contenders = self._contenders()
        unseen = [each for each in contenders if each not in self._wins]
        flattered = [e for e in contenders if e not in self._measured and e.trials < LEAD_RUNS]

        def work() -> Task[None]:
            for candidate in unseen:
                yield from self._record(candidate)
            for candidate in flattered[:1]:
                yield from self._measure(candidate)

        return work() if unseen or flattered else None

    def best(self) -> list[Finding]:
        own = {each: self._as_lead(each) for each in self._contenders()} | self._measured
        leads = [self._with_its_win(own[each], each) for each in own if not each.is_retired]
        distinct: dict[str, Finding] = {}
        for lead in sorted(leads, key=lambda lead: -lead.trials):
            distinct.setdefault(repr(lead.inputs), lead)
        leads = [lead for lead in distinct.values() if lead.successes]  # or it was a stroke of luck
        return sorted(leads, key=lambda lead: lead.interval[0], reverse=True)[:MOST_LEADS]

    def _record(self, candidate: Candidate) -> Task[None]:
        evaluator, seed = self._exploits.evaluator, candidate.win.seed
        trial = yield from evaluator.play_once(candidate.trimmed, seed, record=True)
        self._wins[candidate] = trial.outcome.recording if trial.success else None

    def _with_its_win(self, lead: Finding, candidate: Candidate) -> Finding:
        """Puts first a run that met the goal, since a lead's measured runs mostly do not."""
        win = self._wins.get(candidate)
        if win is None or any(each.ending is Ending.GOAL for each in lead.recordings):
            return lead
        recordings = [replace(win, inputs=lead.inputs), *lead.recordings]
        return lead.model_copy(update={"recordings": recordings})

    def _measure(self, candidate: Candidate) -> Task[None]:
        measurement = self._exploits.measurement(candidate.trimmed, is_shown=True)
        while measurement.scores.asked < LEAD_RUNS:
            yield from measurement.extend(LEAD_RUNS // 3)
            self._measured[candidate] = measurement.finding(candidate.win)

    def _contenders(self) -> list[Candidate]:
        distinct: dict[Plan, Candidate] = {}
        for candidate in self._exploits.best_contenders():
            if not self._exploits.auditor.is_like_a_too_fast(candidate.win.trick):
                distinct.setdefault(candidate.win.policy_plan or candidate.win.played, candidate)
        return list(distinct.values())[:MOST_LEADS]

    def _as_lead(self, candidate: Candidate) -> Finding:
        lead = self._exploits.measurement(candidate.trimmed).finding(candidate.win)
        lead.successes, lead.trials = candidate.successes, candidate.trials
        lead.interval = interval(lead.successes, lead.trials)
        return lead
