"""The search behind every map: a method looks for rules, and fresh runs confirm them."""

import math
from abc import ABC, abstractmethod
from collections import deque

import numpy as np

from uncheese.map.audits import ProofAudits, RateAudits
from uncheese.map.confirm import Proof, WantedRun
from uncheese.map.holdout import FreshRun
from uncheese.map.method import MapMethod, Proposal, Samples, Scoring
from uncheese.map.models.ensemble import on_one_thread
from uncheese.map.picks import Picks
from uncheese.map.regions import RegionBuilder
from uncheese.map.settings import SETTINGS
from uncheese.map.space import Space
from uncheese.map.survey import Survey
from uncheese.results import Results
from uncheese.runs import GOAL, Purpose, Run
from uncheese.scenario import Scenario
from uncheese.search.audit import Auditor, Claim
from uncheese.search.budget import Budget
from uncheese.search.seeds import Seeds
from uncheese.search.task import Task
from uncheese.stats.alpha import STUDY_ERROR, ErrorBudget

LARGEST_BATCH = 2000  # so that the search soon comes to rest for a checkpoint
RUNS_UNTIL_PACE_IS_KNOWN = 500  # what is planned for, under a time limit alone
PACE_ERROR = 0.04  # of the runs that a time limit seems to allow
SECONDS_TO_FIND_RULES = 3  # in which no run is played
TASK_RUNS = 16  # when time runs out, the outcomes of an unfinished task are lost


class SurveySearch:
    """Plays even runs, and gives the overall rate. That is all of a map with nothing to vary."""

    def __init__(
        self,
        scenario: Scenario,
        budget: Budget,
        seed: int,
        auditor: Auditor,
        earlier: Results | None = None,
    ) -> None:
        self._scenario, self._budget, self._auditor = scenario, budget, auditor
        self._space, self._scoring = Space(scenario), Scoring(scenario)
        self._samples = Samples(self._space, self._scoring.threshold, self._scoring.numeric)
        self._survey = Survey(Picks(self._space), self._scoring)
        self._rate_audits = RateAudits(auditor, self._scoring, is_thorough=not scenario.space)
        self._rng, self._method_rng = np.random.default_rng([seed % 2**64, budget.runs]).spawn(2)
        self._seeds = Seeds(seed)
        for _ in range(budget.runs):  # an earlier search of this study may have used these
            self._seeds.draw()
        self._earlier = earlier or Results()
        self._pending = 0  # runs asked for, with no outcome yet

    def next_task(self) -> Task[None] | None:
        spare = self._room - self._rate_audits.runs_needed - self._runs_for_the_clock()
        if self._rate_audits.is_due(is_last_chance=spare < 1):
            return None if self._pending else self._audit_rates()
        if self._room < 1:
            return None
        count = min(spare if spare >= 1 else self._room, TASK_RUNS)
        return self._search(Proposal.of(self._space.draw(int(count), self._rng), is_even=True))

    def results(self) -> Results:
        tallies, earlier = self._survey.tallies(), self._earlier.overall
        if tallies is None or (earlier and earlier.trials > len(tallies.even)):
            return Results(overall=earlier)
        return Results(overall=tallies.overall())

    @property
    def _room(self) -> int:
        left = self._budget.runs_left
        return (RUNS_UNTIL_PACE_IS_KNOWN if math.isinf(left) else int(left)) - self._pending

    def _runs_for_the_clock(self) -> float:
        """Returns the runs to keep back under a time limit, whose pace is only a guess."""
        return PACE_ERROR * (self._budget.runs + self._room) if self._budget.limits.seconds else 0

    def _search(self, proposal: Proposal) -> Task[None]:
        points, fair_before = (
            self._space.all_values(proposal.table),
            self._survey.runs + self._pending,
        )
        self._pending += len(points)
        runs = [Run(self._scenario.scripted(each), self._seeds.draw()) for each in points]
        fair = np.flatnonzero(proposal.is_fair).tolist()
        for number, place in enumerate(fair, fair_before):
            runs[place] = self._rate_audits.prepared(runs[place], number)
        outcomes = yield runs
        scores = np.array([self._scoring.score(each) for each in outcomes])
        self._samples.add(proposal.table, scores)
        self._survey.add(proposal, scores)
        for place in fair:
            self._rate_audits.add(runs[place], outcomes[place])
        self._pending -= len(points)

    def _audit_rates(self) -> Task[None]:
        self._pending += 1
        if not (yield from self._rate_audits.run()):
            self._survey.clear()
        self._pending -= 1


class MapSearch(SurveySearch, ABC):
    """Searches with a method until only the runs for the proof are left, and then proves."""

    _method: MapMethod
    _claims: list[Claim]  # that the runs of a proof support

    def __init__(
        self,
        scenario: Scenario,
        budget: Budget,
        seed: int,
        auditor: Auditor,
        earlier: Results | None = None,
    ) -> None:
        super().__init__(scenario, budget, seed, auditor, earlier)
        self._builder = RegionBuilder(self._space, self._samples, self._scoring)
        self._regions = self._earlier.regions + self._earlier.recommended  # as at the last audit
        self._regions_before = self._regions  # this proof
        self._errors = ErrorBudget(self._earlier.error_spent.get(GOAL, 0.0), bool(self._regions))
        has_tables = bool(len(self._survey.picks))
        self._table_error = self._errors.set_aside(SETTINGS.table_error_share * has_tables)
        self._proof: Proof | None = None
        self._is_proving = False
        self._proof_room = 0  # what was left when the proof began
        self._round: deque[WantedRun] = deque()

    @abstractmethod
    def _is_time_to_prove(self, planned: int, room: int) -> bool | None:
        """Decides, or returns None if it must first see the runs that are in flight."""

    @abstractmethod
    def _runs_kept_for_proof(self) -> int: ...

    @abstractmethod
    def _new_proof(self, room: int) -> Proof: ...

    @abstractmethod
    def _start_over(self, room: int) -> None:
        """Prepares for another search, after a proof has left room or more budget has come."""

    def next_task(self) -> Task[None] | None:
        if self._round:
            return self._prove()
        if (room := self._room) < 1:
            return None
        with on_one_thread():
            return self._next_in_proof(room) if self._is_proving else self._next_in_search(room)

    def results(self) -> Results:
        results, proof = super().results(), self._proof
        results.regions = [region for region in self._regions if region.rules]
        results.recommended = [region for region in self._regions if not region.rules]
        results.region_leads = self._earlier.region_leads
        if proof:
            results.region_leads = ([] if self._regions else proof.regions()) + proof.leads()
        results.regions_share = self._builder.shared_by(results.regions)
        results.error_spent = {GOAL: self._errors.spent}
        results.rankings, results.pairs = self._earlier.rankings, self._earlier.pairs
        if results.overall is not self._earlier.overall and (tallies := self._survey.tallies()):
            level = STUDY_ERROR if self._regions else self._table_error / 2
            results.pairs = tallies.pairs(level)
            strong = [pick for pair in results.pairs for pick in pair.picks]
            results.rankings = tallies.rankings(level, strong + _picks_in(results))
        return results

    def _next_in_search(self, room: int) -> Task[None] | None:
        planned = len(self._samples) + self._pending + room
        is_time = self._is_time_to_prove(planned, room)
        if is_time is None:
            return None
        if is_time:
            self._begin_proof(room)
            return self._next_in_proof(room)
        most = min(max(room - self._runs_kept_for_proof(), 1), LARGEST_BATCH)
        return self._search(self._method.propose(most, planned))

    def _next_in_proof(self, room: int) -> Task[None] | None:
        proof = self._proof
        if self._pending or proof is None:
            return None
        # More budget has been added, and enough of it to find better rules and prove those too.
        can_start_over = proof.runs >= self._proof_room and room > 2 * self._proof_room
        is_due = self._audits.is_due(proof.proved()) and proof.is_measured
        kept_back = self._audits.runs_needed(room)
        if not can_start_over and not is_due:
            most = min(room - kept_back, max(self._proof_room, 1))
            self._round.extend(proof.next_round(most) if most > 0 else ())
        if self._round:
            return self._prove()
        if self._audits.has_news and proof.boxes():
            return self._audit(proof)
        is_unaudited = not proof.boxes() and room > 2 * SETTINGS.fewest_region_runs
        if is_unaudited and self._rate_audits.is_due(is_last_chance=True):
            return self._audit_rates()
        if room <= kept_back + SETTINGS.fewest_region_runs and not can_start_over:
            return self._search(self._method.propose(room, len(self._samples) + room))
        self._is_proving = False
        self._start_over(room)
        return self._next_in_search(room)

    def _slack(self, planned: int, proof_runs: int) -> float:
        """Returns the further runs to keep back for audits, and under a time limit for fitting."""
        audits = ProofAudits(self._auditor, self._budget, self._claims).runs_needed(proof_runs)
        if not (seconds := self._budget.limits.seconds):
            return audits
        return audits + planned * (PACE_ERROR + SECONDS_TO_FIND_RULES / seconds)

    def _begin_proof(self, room: int) -> None:
        self._regions_before = self._regions
        self._proof = self._new_proof(room)
        self._audits = ProofAudits(self._auditor, self._budget, self._claims)
        self._is_proving, self._proof_room = True, room

    def _prove(self) -> Task[None]:
        assert self._proof is not None
        before = self._proof.runs + self._pending
        restarts = self._auditor.restarts_for(self._audits.claim)
        batch = [self._round.popleft() for _ in range(min(len(self._round), TASK_RUNS))]
        self._pending += len(batch)
        points = self._space.all_values(np.array([wanted.point for wanted in batch]))
        runs = [
            Run(
                self._scenario.scripted(values),
                self._seeds.draw(),
                Purpose.CONFIRM,
                record=wanted.record,
                new_process=self._auditor.leaks or number < restarts,
            )
            for number, (wanted, values) in enumerate(zip(batch, points, strict=True), before)
        ]
        for wanted, run, outcome in zip(batch, runs, (yield runs), strict=True):
            self._audits.add(wanted.point, run, outcome)
            score = self._scoring.score(outcome)
            self._proof.add(wanted, FreshRun(score, outcome.faulted, outcome.recording))
        self._proof.settle()
        self._pending -= len(batch)

    def _audit(self, proof: Proof) -> Task[None]:
        """Lets the proof's regions stand, or after a leak, begins it again."""
        self._pending += 1
        leaked, regions = self._auditor.leaks, proof.regions()
        if (yield from self._audits.run(proof.boxes(), proof.proved())):
            self._regions = regions
        elif self._auditor.leaks and not leaked:
            self._regions = self._regions_before
            self._errors.claim_stands = bool(self._regions)
            self._survey.clear()
            self._begin_proof(self._proof_room)
        self._pending -= 1


def _picks_in(results: Results) -> list[tuple[str, object]]:
    """Returns each choice that a rule asks for by name, with its parameter's name."""
    picks: list[tuple[str, object]] = []
    for rule in (rule for region in results.regions for rule in region.rules):
        lists = [(name, own) for name, own in rule.choices.items() if name not in rule.any_but]
        lists += [(name, group) for name, groups in rule.has.items() for group in groups]
        picks += [(name, choice) for name, own in lists for choice in own]
    return picks
