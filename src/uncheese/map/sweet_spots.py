"""The map of a threshold: where is the goal too easy?"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from uncheese.map.allocation import Allocation
from uncheese.map.boxes import simplified, to_rule
from uncheese.map.choices import ChoicesMethod
from uncheese.map.confirm import Confirmation, Proof
from uncheese.map.hypothesis import Hypothesis, span_for
from uncheese.map.level_set import LevelSetMethod
from uncheese.map.method import MapMethod, Samples
from uncheese.map.search import MapSearch
from uncheese.map.space import Space
from uncheese.map.touching import can_be_hit
from uncheese.results import Results, Rule
from uncheese.scenario import Scenario
from uncheese.search.audit import Auditor, Claim
from uncheese.search.budget import Budget

MethodFactory = Callable[[Scenario, Space, Samples, np.random.Generator], MapMethod]


class SweetSpotSearch(MapSearch):
    """Keeps as many runs for the proof as its present rules seem to need."""

    def __init__(
        self,
        scenario: Scenario,
        budget: Budget,
        seed: int,
        auditor: Auditor,
        earlier: Results | None = None,
        method_factory: MethodFactory | None = None,
    ) -> None:
        """With no `method_factory`, it takes the default method that suits the parameters."""
        super().__init__(scenario, budget, seed, auditor, earlier)
        scoring, rng = self._scoring, self._method_rng
        if method_factory:
            self._method = method_factory(scenario, self._space, self._samples, rng)
        elif self._space.has_many_choices:
            self._method = ChoicesMethod(self._space, self._samples, self._survey, rng)
        else:
            self._method = LevelSetMethod(scenario, self._space, self._samples, rng)
        self._claims = [Claim(scoring.score, scoring.threshold, is_rate=not scoring.numeric)]
        self._allocation = Allocation()
        self._hypotheses: list[Hypothesis] = []
        self._too_small: list[Rule] = []

    def results(self) -> Results:
        results = super().results()
        if not self._is_proving and self._hypotheses:
            results.region_leads = [
                self._builder.searched(each.box) for each in self._hypotheses if not each.is_summary
            ]
        results.importance = self._builder.importance_in(results.regions)
        results.unseen_share = self._method.unseen_share()
        results.estimated_share = self._method.estimated_share()
        results.too_small = self._too_small
        return results

    def _is_time_to_prove(self, planned: int, room: int) -> bool | None:
        allocation = self._allocation
        if not allocation.is_due(len(self._samples), planned, room):
            return False
        if self._pending:
            return None
        self._hypotheses = self._current_hypotheses(room)
        slack = self._slack(planned, allocation.runs)
        if self._budget.limits.seconds and self._auditor.leaks and self._hypotheses:
            slack = planned  # the search's pace says nothing of a restart's
        allocation.size_for(self._hypotheses, self._errors, len(self._samples), room, slack)
        return allocation.is_reached(room)

    def _runs_kept_for_proof(self) -> int:
        return self._allocation.runs

    def _new_proof(self, room: int) -> Proof:
        boxes = [hypothesis.box for hypothesis in self._hypotheses]
        self._builder.find_doubts(boxes, self._method.chance_sweet)
        return Confirmation(self._hypotheses, self._regions, self._builder, self._errors, self._rng)

    def _start_over(self, room: int) -> None:
        self._hypotheses = []
        self._allocation.start_over(len(self._samples), room)

    def _current_hypotheses(self, room: int) -> list[Hypothesis]:
        space, precision = self._space, self._scenario.map.precision
        found = {simplified(space, each.box): each for each in self._method.candidates()}
        rules = [box for box, each in found.items() if not each.is_summary]
        small = [box for box in found if not can_be_hit(space, precision, box, rules)]
        self._too_small = [to_rule(space, box) for box in small if box in rules]
        if self._scoring.numeric and found:
            self._samples.span = self._scoring.span or span_for(list(found), self._samples)
        return [
            Hypothesis(replace(each, box=box), self._samples, room)
            for box, each in sorted(found.items(), key=lambda pair: -pair[1].worth)
            if box not in small
        ]
