"""The search behind every map: a method looks for rules, and fresh runs confirm them."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from uncheese.map.allocation import Allocation
from uncheese.map.audits import ProofAudits
from uncheese.map.boxes import can_be_hit, from_rule, simplified, to_rule
from uncheese.map.confirm import Confirmation, WantedRun
from uncheese.map.holdout import FreshRun
from uncheese.map.hypothesis import Hypothesis, span_for
from uncheese.map.method import MethodFactory, Samples, Scoring
from uncheese.map.regions import RegionBuilder, importance
from uncheese.map.settings import SETTINGS
from uncheese.map.space import Space
from uncheese.results import Results, Rule
from uncheese.runs import GOAL, Purpose, Run
from uncheese.scenario import Scenario
from uncheese.search.audit import Auditor
from uncheese.search.budget import Budget
from uncheese.search.seeds import Seeds
from uncheese.search.task import Task
from uncheese.stats.alpha import ErrorBudget
from uncheese.stats.arrays import Floats

LARGEST_BATCH = 2000  # so that the search soon comes to rest for a checkpoint
RUNS_UNTIL_PACE_IS_KNOWN = 500  # what is planned for, under a time limit alone
PACE_ERROR, SECONDS_TO_FIND_RULES = 0.04, 3
PROOF_TASK_RUNS = 16  # when time runs out, the outcomes of an unfinished task are lost


class MapSearch:
    """Searches with a method until only the runs for confirmation are left, and then confirms."""

    def __init__(
        self,
        scenario: Scenario,
        budget: Budget,
        seed: int,
        method_factory: MethodFactory,
        auditor: Auditor,
        earlier: Results | None = None,
    ) -> None:
        self._scenario, self._budget, self._auditor = scenario, budget, auditor
        self._space, self._scoring = Space(scenario), Scoring(scenario)
        self._samples = Samples(self._space, self._scoring.threshold, self._scoring.numeric)
        self._builder = RegionBuilder(self._space, self._samples, self._scoring)
        self._rng, method_rng = np.random.default_rng([seed % 2**64, budget.runs]).spawn(2)
        self._method = method_factory(scenario, self._space, self._samples, method_rng)
        self._seeds = Seeds(seed)
        for _ in range(budget.runs):  # an earlier search of this study may have used these
            self._seeds.draw()

        self._earlier = earlier or Results()
        self._errors = ErrorBudget(
            self._earlier.error_spent.get(GOAL, 0.0), bool(self._earlier.regions)
        )
        self._allocation = Allocation()
        self._hypotheses: list[Hypothesis] = []
        self._too_small: list[Rule] = []
        self._confirmation: Confirmation | None = None
        self._audits = ProofAudits(auditor, budget, self._scoring)
        self._regions = self._earlier.regions  # as they stood at the last audit
        self._regions_before = self._regions  # this confirmation
        self._is_proving = False
        self._confirmation_room = 0  # what was left when the proof began
        self._round: deque[WantedRun] = deque()
        self._pending = 0  # runs asked for, with no outcome yet

    def next_task(self) -> Task[None] | None:
        left = self._budget.runs_left
        room = (RUNS_UNTIL_PACE_IS_KNOWN if math.isinf(left) else int(left)) - self._pending
        if self._round:
            return self._prove()
        if room < 1:
            return None
        return self._next_in_confirmation(room) if self._is_proving else self._next_in_search(room)

    def results(self) -> Results:
        confirmation = self._confirmation
        regions, leads = self._regions, self._earlier.region_leads
        if confirmation:
            leads = ([] if regions else confirmation.regions()) + confirmation.leads()
        if not self._is_proving and self._hypotheses:
            leads = [self._builder.searched(hypothesis.box) for hypothesis in self._hypotheses]
        boxes = [from_rule(self._space, rule) for region in regions for rule in region.rules]
        unseen = self._method.unseen_share()
        return Results(
            regions=regions,
            region_leads=leads,
            importance=importance(self._space, boxes),
            unseen_share=unseen,
            too_small=self._too_small,
            error_spent={GOAL: self._errors.spent},
        )

    def _next_in_search(self, room: int) -> Task[None] | None:
        planned = len(self._samples) + self._pending + room
        if self._allocation.is_due(len(self._samples), planned, room):
            if self._pending:
                return None
            self._hypotheses = self._current_hypotheses(room)
            self._allocation.size_for(
                self._hypotheses, self._errors, len(self._samples), room, self._slack(planned)
            )
            if self._allocation.is_reached(room):
                self._begin_confirmation(room)
                return self._next_in_confirmation(room)
        most = min(max(room - self._allocation.runs, 1), LARGEST_BATCH)
        table = self._method.propose(most, planned)
        return self._search(table)

    def _next_in_confirmation(self, room: int) -> Task[None] | None:
        if self._pending or self._confirmation is None:
            return None
        # More budget has been added, and enough of it to find better rules and prove those too.
        can_start_over = (
            self._confirmation.runs >= self._confirmation_room
            and room > 2 * self._confirmation_room
        )
        is_due = self._audits.is_due(self._confirmation.proved()) and self._confirmation.is_measured
        kept_back = self._audits.runs_needed(room)
        if not can_start_over and not is_due:
            most = min(room - kept_back, max(self._confirmation_room, 1))
            self._round.extend(self._confirmation.next_round(most) if most > 0 else ())
        if self._round:
            return self._prove()
        if self._audits.has_news and self._confirmation.regions():
            self._pending += 1
            return self._audit(self._confirmation)
        if room <= kept_back + SETTINGS.fewest_region_runs and not can_start_over:
            return self._search(self._method.propose(room, len(self._samples) + room))
        self._is_proving, self._hypotheses = False, []
        self._allocation.start_over(len(self._samples), room)
        return self._next_in_search(room)

    def _slack(self, planned: int) -> float:
        """Returns the further runs to keep back for audits, and under a time limit for fitting."""
        seconds, audits = (
            self._budget.limits.seconds,
            self._audits.runs_needed(self._allocation.runs),
        )
        if not seconds:
            return audits
        if (
            self._auditor.leaks and self._hypotheses
        ):  # the search's pace says nothing of a restart's
            return planned
        return audits + planned * (PACE_ERROR + SECONDS_TO_FIND_RULES / seconds)

    def _current_hypotheses(self, room: int) -> list[Hypothesis]:
        space, precision = self._space, self._scenario.map.precision
        found = {simplified(space, each.box): each for each in self._method.candidates()}
        small = [box for box in found if not can_be_hit(space, precision, box, list(found))]
        self._too_small = [to_rule(space, box) for box in small]
        if self._scoring.numeric and found:
            self._samples.span = self._scoring.span or span_for(list(found), self._samples)
        return [
            Hypothesis(replace(each, box=box), self._samples, room)
            for box, each in sorted(found.items(), key=lambda pair: -pair[1].worth)
            if box not in small
        ]

    def _begin_confirmation(self, room: int) -> None:
        self._regions_before = self._regions
        self._confirmation = Confirmation(
            self._hypotheses, self._regions, self._builder, self._errors, self._rng
        )
        self._audits = ProofAudits(self._auditor, self._budget, self._scoring)
        self._is_proving, self._confirmation_room = True, room

    def _search(self, table: Floats) -> Task[None]:
        points = self._space.all_values(table)
        self._pending += len(table)
        outcomes = yield [Run(self._scenario.scripted(each), self._seeds.draw()) for each in points]
        self._samples.add(table, np.array([self._scoring.score(each) for each in outcomes]))
        self._pending -= len(table)

    def _prove(self) -> Task[None]:
        assert self._confirmation is not None
        before = self._confirmation.runs + self._pending
        restarts = self._auditor.restarts_for(self._audits.claim)
        batch = [self._round.popleft() for _ in range(min(len(self._round), PROOF_TASK_RUNS))]
        self._pending += len(batch)
        runs = [
            Run(
                self._scenario.scripted(self._space.values(wanted.point)),
                self._seeds.draw(),
                Purpose.CONFIRM,
                record=wanted.record,
                new_process=number < restarts,
            )
            for number, wanted in enumerate(batch, before)
        ]
        for wanted, run, outcome in zip(batch, runs, (yield runs), strict=True):
            self._audits.add(wanted.point, run, outcome)
            score = self._scoring.score(outcome)
            self._confirmation.add(
                wanted.stratum, FreshRun(score, outcome.faulted, outcome.recording)
            )
        self._confirmation.settle()
        self._pending -= len(batch)

    def _audit(self, confirmation: Confirmation) -> Task[None]:
        """Lets the confirmation's regions stand, or after a leak, begins it again."""
        leaked, regions = self._auditor.leaks, confirmation.regions()
        boxes = [from_rule(self._space, rule) for region in regions for rule in region.rules]
        if (yield from self._audits.run(boxes, confirmation.proved())):
            self._regions = regions
        elif self._auditor.leaks and not leaked:
            self._regions = self._regions_before
            self._errors.claim_stands = bool(self._regions)
            self._begin_confirmation(self._confirmation_room)
        self._pending -= 1
