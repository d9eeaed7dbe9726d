"""The search behind every map: a method looks for rules, and fresh runs confirm them."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from uncheese.map.allocation import Allocation
from uncheese.map.boxes import can_be_hit, from_rule, simplified, to_rule
from uncheese.map.confirm import Confirmation, WantedRun
from uncheese.map.holdout import FreshRun
from uncheese.map.hypothesis import Hypothesis
from uncheese.map.method import MethodFactory, Samples, Scoring
from uncheese.map.regions import RegionBuilder, importance
from uncheese.map.space import Space
from uncheese.results import Results, Rule
from uncheese.runs import GOAL, Purpose, Run
from uncheese.scenario import Scenario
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
        earlier: Results | None = None,
        leaks: bool = False,
    ) -> None:
        self._scenario, self._budget, self._leaks = scenario, budget, leaks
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
        regions = confirmation.regions() if confirmation else self._earlier.regions
        leads = confirmation.leads() if confirmation else self._earlier.region_leads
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
        self._pending += len(table)
        return self._search(table)

    def _next_in_confirmation(self, room: int) -> Task[None] | None:
        if self._pending or self._confirmation is None:
            return None
        # More budget has been added, and enough of it to find better rules and prove those too.
        can_start_over = (
            self._confirmation.runs >= self._confirmation_room
            and room > 2 * self._confirmation_room
        )
        if not can_start_over:
            self._round.extend(
                self._confirmation.next_round(min(room, max(self._confirmation_room, 1)))
            )
        if self._round:
            return self._prove()
        self._is_proving, self._hypotheses = False, []
        self._allocation.start_over(len(self._samples), room)
        return self._next_in_search(room)

    def _slack(self, planned: int) -> float:
        """Returns the further runs to keep back, as a time limit also pays for fitting rules."""
        seconds = self._budget.limits.seconds
        if not seconds:
            return 0
        if self._leaks and self._hypotheses:  # the search's pace says nothing of a restart's
            return planned
        return planned * (PACE_ERROR + SECONDS_TO_FIND_RULES / seconds)

    def _current_hypotheses(self, room: int) -> list[Hypothesis]:
        space, precision = self._space, self._scenario.map.precision
        found = {simplified(space, each.box): each for each in self._method.candidates()}
        small = [box for box in found if not can_be_hit(space, precision, box, list(found))]
        self._too_small = [to_rule(space, box) for box in small]
        return [
            Hypothesis(replace(each, box=box), self._samples, room)
            for box, each in sorted(found.items(), key=lambda pair: -pair[1].worth)
            if box not in small
        ]

    def _begin_confirmation(self, room: int) -> None:
        standing = self._confirmation.regions() if self._confirmation else self._earlier.regions
        self._confirmation = Confirmation(
            self._hypotheses, standing, self._builder, self._errors, self._rng
        )
        self._is_proving, self._confirmation_room = True, room

    def _search(self, table: Floats) -> Task[None]:
        points = self._space.all_values(table)
        outcomes = yield [Run(self._scenario.scripted(each), self._seeds.draw()) for each in points]
        self._samples.add(table, np.array([self._scoring.score(each) for each in outcomes]))
        self._pending -= len(table)

    def _prove(self) -> Task[None]:
        assert self._confirmation is not None
        is_first = not self._confirmation.runs and not self._pending
        batch = [self._round.popleft() for _ in range(min(len(self._round), PROOF_TASK_RUNS))]
        self._pending += len(batch)
        outcomes = yield [
            Run(
                self._scenario.scripted(self._space.values(wanted.point)),
                self._seeds.draw(),
                Purpose.CONFIRM,
                record=wanted.record,
                new_process=self._leaks or (is_first and wanted is batch[0]),
            )
            for wanted in batch
        ]
        for wanted, outcome in zip(batch, outcomes, strict=True):
            score = self._scoring.score(outcome)
            self._confirmation.add(
                wanted.stratum, FreshRun(score, outcome.faulted, outcome.recording)
            )
        self._confirmation.settle()
        self._pending -= len(batch)
