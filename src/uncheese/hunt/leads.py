"""What a hunt shows when nothing could be confirmed: its best candidates, with measured rates."""

from uncheese.hunt.context import HuntContext
from uncheese.hunt.plans import Plan
from uncheese.results import Finding
from uncheese.search.task import Task
from uncheese.stats.rates import interval
from uncheese.triage.candidates import Candidate
from uncheese.triage.confirm import Measurement

LEADS = 3
LEAD_RUNS = 30


class Leads:
    """Measures the best unconfirmed candidates."""

    def __init__(self, context: HuntContext) -> None:
        self._context = context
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
        leads = [lead for lead in leads if lead.successes]  # or it was one stroke of luck
        return sorted(leads, key=lambda lead: lead.interval[0], reverse=True)[:LEADS]

    def _measure(self, candidate: Candidate) -> Task[None]:
        measurement = Measurement(self._context, candidate.trimmed)
        while measurement.asked < LEAD_RUNS:
            yield from measurement.extend(LEAD_RUNS // 3)
            self._measured[candidate] = measurement.finding(candidate.win)

    def _contenders(self) -> list[Candidate]:
        distinct: dict[Plan, Candidate] = {}
        for candidate in self._context.best_contenders():
            distinct.setdefault(candidate.win.played, candidate)
        return list(distinct.values())[:LEADS]

    def _as_lead(self, candidate: Candidate) -> Finding:
        lead = Measurement(self._context, candidate.trimmed).finding(candidate.win)
        lead.successes, lead.trials = candidate.successes, candidate.trials
        lead.interval = interval(lead.successes, lead.trials)
        return lead
