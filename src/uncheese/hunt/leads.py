"""What a hunt shows when nothing could be confirmed: its best candidates, with measured rates."""

from uncheese.results import Finding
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

    def next_task(self) -> Task[None] | None:
        """Measures a lead that has had only a few runs, which flatter it."""
        for candidate in self._contenders():
            if candidate not in self._measured and candidate.trials < LEAD_RUNS:
                return self._measure(candidate)
        return None

    def best(self) -> list[Finding]:
        leads = [lead for candidate, lead in self._measured.items() if not candidate.is_retired]
        leads += [self._as_lead(each) for each in self._contenders() if each not in self._measured]
        distinct: dict[str, Finding] = {}
        for lead in sorted(leads, key=lambda lead: -lead.trials):
            distinct.setdefault(repr(lead.inputs), lead)
        leads = [lead for lead in distinct.values() if lead.successes]  # or it was a stroke of luck
        return sorted(leads, key=lambda lead: lead.interval[0], reverse=True)[:MOST_LEADS]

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
