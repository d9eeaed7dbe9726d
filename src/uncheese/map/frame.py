"""The search behind every map: a method looks for rules, and then fresh runs prove them."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from uncheese.errors import UsageError
from uncheese.evidence.error_budget import ErrorBudget
from uncheese.map.arrays import Floats
from uncheese.map.boxes import from_rule, simplified, to_rule
from uncheese.map.claims import Claim
from uncheese.map.fresh import FreshRun
from uncheese.map.method import MethodFactory
from uncheese.map.precision import can_be_hit
from uncheese.map.proof import Proof, Wanted
from uncheese.map.regions import Surveyor, importance
from uncheese.map.reserve import Reserve
from uncheese.map.samples import Samples, Scoring
from uncheese.map.space import Space
from uncheese.results import Results, Rule
from uncheese.runs import Run
from uncheese.scenario import Scenario
from uncheese.search.budget import Budget
from uncheese.search.protocol import Task
from uncheese.search.seeds import Seeds

LARGEST_BATCH = 2000  # so that the search soon comes to rest for a checkpoint
RUNS_UNTIL_PACE_IS_KNOWN = 500  # what is planned for, under a time limit alone
PACE_ERROR, SECONDS_TO_FIND_RULES = 0.04, 3
PROOF_TASK_RUNS = 16  # when time runs out, the outcomes of an unfinished task are lost


class MapSearch:
    def __init__(
        self,
        scenario: Scenario,
        budget: Budget,
        seed: int,
        method_factory: MethodFactory,
        earlier: Results | None = None,
        leaks: bool = False,
    ) -> None:
        if not scenario.script_lines:
            raise UsageError(
                'A map has nothing to play. Add its actions, as in script = ["SHOOT"] under [map].'
            )
        self._scenario, self._budget, self._leaks = scenario, budget, leaks
        self._space, self._scoring = Space(scenario), Scoring(scenario)
        self._samples = Samples(self._space, self._scoring.threshold, self._scoring.numeric)
        self._surveyor = Surveyor(self._space, self._samples, self._scoring)
        self._rng, method_rng = np.random.default_rng([seed % 2**64, budget.runs]).spawn(2)
        self._method = method_factory(scenario, self._space, self._samples, method_rng)
        self._seeds = Seeds(seed)
        for _ in range(budget.runs):  # an earlier search of this study may have used these
            self._seeds.draw()

        self._earlier = earlier or Results()
        self._errors = ErrorBudget(self._earlier.error_spent, bool(self._earlier.regions))
        self._reserve = Reserve()
        self._claims: list[Claim] = []
        self._too_small: list[Rule] = []
        self._proof: Proof | None = None
        self._is_proving = False
        self._proof_room = 0  # what was left when the proof began
        self._round: deque[Wanted] = deque()
        self._pending = 0  # runs asked for, with no outcome yet

    def next_task(self) -> Task[None] | None:
        left = self._budget.runs_left
        room = (RUNS_UNTIL_PACE_IS_KNOWN if math.isinf(left) else int(left)) - self._pending
        if self._round:
            return self._prove()
        if room < 1:
            return None
        return self._next_in_proof(room) if self._is_proving else self._next_in_search(room)

    def results(self) -> Results:
        proof = self._proof
        regions = proof.regions() if proof else self._earlier.regions
        leads = proof.leads() if proof else self._earlier.region_leads
        if not self._is_proving and self._claims:
            leads = [self._surveyor.searched(claim.box) for claim in self._claims]
        boxes = [from_rule(self._space, rule) for region in regions for rule in region.rules]
        unseen = self._method.unseen_share()
        return Results(
            regions=regions,
            region_leads=leads,
            importance=importance(self._space, boxes),
            unseen_share=unseen,
            too_small=self._too_small,
            error_spent=self._errors.spent,
        )

    def _next_in_search(self, room: int) -> Task[None] | None:
        planned = len(self._samples) + self._pending + room
        if self._reserve.is_due(len(self._samples), planned, room):
            if self._pending:
                return None
            self._claims = self._current_claims(room)
            self._reserve.size_for(
                self._claims, self._errors, len(self._samples), room, self._slack(planned)
            )
            if self._reserve.is_reached(room):
                self._begin_proof(room)
                return self._next_in_proof(room)
        most = min(max(room - self._reserve.runs, 1), LARGEST_BATCH)
        table = self._method.propose(most, planned)
        self._pending += len(table)
        return self._search(table)

    def _next_in_proof(self, room: int) -> Task[None] | None:
        if self._pending or self._proof is None:
            return None
        # More budget has been added, and enough of it to find better rules and prove those too.
        can_start_over = self._proof.runs >= self._proof_room and room > 2 * self._proof_room
        if not can_start_over:
            self._round.extend(self._proof.next_round(min(room, max(self._proof_room, 1))))
        if self._round:
            return self._prove()
        self._is_proving, self._claims = False, []
        self._reserve.start_over(len(self._samples), room)
        return self._next_in_search(room)

    def _slack(self, planned: int) -> float:
        """Runs to add to the reserve, as a time limit also pays for finding the rules."""
        seconds = self._budget.limits.seconds
        if not seconds:
            return 0
        if self._leaks and self._claims:  # the search's pace says nothing of a restart's
            return planned
        return planned * (PACE_ERROR + SECONDS_TO_FIND_RULES / seconds)

    def _current_claims(self, room: int) -> list[Claim]:
        space, precision = self._space, self._scenario.map.precision
        found = {simplified(space, each.box): each for each in self._method.candidates()}
        small = [box for box in found if not can_be_hit(space, precision, box, list(found))]
        self._too_small = [to_rule(space, box) for box in small]
        return [
            Claim(replace(each, box=box), self._samples, room)
            for box, each in sorted(found.items(), key=lambda pair: -pair[1].worth)
            if box not in small
        ]

    def _begin_proof(self, room: int) -> None:
        standing = self._proof.regions() if self._proof else self._earlier.regions
        self._proof = Proof(self._claims, standing, self._surveyor, self._errors, self._rng)
        self._is_proving, self._proof_room = True, room

    def _search(self, table: Floats) -> Task[None]:
        points = self._space.all_values(table)
        outcomes = yield [Run(self._scenario.scripted(each), self._seeds.draw()) for each in points]
        self._samples.add(table, np.array([self._scoring.score(each) for each in outcomes]))
        self._pending -= len(table)

    def _prove(self) -> Task[None]:
        assert self._proof is not None
        is_first = not self._proof.runs and not self._pending
        batch = [self._round.popleft() for _ in range(min(len(self._round), PROOF_TASK_RUNS))]
        self._pending += len(batch)
        outcomes = yield [
            Run(
                self._scenario.scripted(self._space.values(wanted.point)),
                self._seeds.draw(),
                record=wanted.record,
                fresh=self._leaks or (is_first and wanted is batch[0]),
            )
            for wanted in batch
        ]
        for wanted, outcome in zip(batch, outcomes, strict=True):
            score = self._scoring.score(outcome)
            self._proof.add(wanted.cell, FreshRun(score, outcome.faulted, outcome.recording))
        self._proof.settle()
        self._pending -= len(batch)
