"""Races short plans against each other on new seeds (Birattari et al., "F-Race", 2002).

A plan plays on only while it may be better than the one that it was made from. The best few stay,
to be changed in their turn, and triage hears of each that wins.
"""

import math
from collections import Counter, deque
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Generic, TypeVar

from uncheese.hunt.context import HuntContext, Trace
from uncheese.hunt.model import GameModel
from uncheese.hunt.nearness import Nearness, Result
from uncheese.hunt.settings import SETTINGS
from uncheese.runs import Patience
from uncheese.scenario.conditions import tests_in
from uncheese.search.plans import Plan
from uncheese.search.task import Task
from uncheese.stats.rates import chance_above
from uncheese.triage.candidates import Candidate

Form = TypeVar("Form")


@dataclass(eq=False)
class Entrant(Generic[Form]):
    """A plan in a race, with the form that it was made from."""

    form: Form
    plan: Plan
    results: deque[Result] = field(default_factory=lambda: deque(maxlen=SETTINGS.raced_runs))
    traces: deque[Trace] = field(default_factory=lambda: deque(maxlen=SETTINGS.kept_traces))
    losses: deque[Trace] = field(default_factory=lambda: deque(maxlen=SETTINGS.kept_traces))
    candidate: Candidate | None = None  # from its first win on
    mean: float = 0.0  # of its scores
    merit: float = 0.0  # the same without their luckiest, and less for a plan with many parts
    peak: float = 0.0  # the best of them, and less for a plan with many parts
    scatter: float = 0.0  # the sum of their squared distances from it
    asked: int = 0  # runs, with those still in flight
    told: int = 0
    counted: int = 0  # of its candidate's trials, to which a proof may add
    counted_wins: int = 0
    children: int = 0

    @cached_property
    def plainness(self) -> float:
        return plainness(self.plan)


def plainness(plan: Plan) -> float:
    """Returns a factor on a plan's score, which is the lower the more there is to learn."""
    tests = [test for rule in plan.policy for test in tests_in(rule.condition)]
    parts = plan.terms + len(tests) + sum(" + " in test or " - " in test for test in tests)
    return 1 / (1 + SETTINGS.cost_of_a_part * parts)


class Race(Generic[Form]):
    """Keeps the best plans of one kind."""

    def __init__(self, context: HuntContext, model: GameModel, nearness: Nearness) -> None:
        self._context, self._model, self._nearness = context, model, nearness
        self.entrants: list[Entrant[Form]] = []  # the best first
        self.tried: set[int] = set()  # a digest of each plan
        self.runs = self.idle = 0  # in all, and since the lead last rose
        self.streaks = 0  # plans in play that have never lost, which other searches should wait for
        self.steps = 0
        self._record = 0.0
        self._spread = SETTINGS.first_spread  # of one plan's scores

    @property
    def lead(self) -> float:
        """A cautious guess at the mean score of its best plan."""
        return self.entrants[0].merit if self.entrants else 0.0

    @property
    def width(self) -> int:
        """How many of its plans may be in play at once. Each builds on those before."""
        return min(self._context.width, 1 + self.runs // SETTINGS.runs_a_width)

    def next_test(self) -> Task[Trace] | None:
        """Returns a run of a plan that may be reliable or whose rank is in doubt, if any."""
        rng, bar = self._context.rng, (1 + self._context.threshold) / 2
        for entrant in list(self.entrants):
            if (own := entrant.candidate) and not own.is_retired:
                self._catch_up(entrant, own)
                waiting = entrant.asked - entrant.told
                odds = chance_above(
                    own.successes + 1 + bar * waiting, own.trials + 1 + waiting, bar
                )
                if rng.random() * (1 + own.trials / SETTINGS.sure_tests) < odds:
                    return self.test(entrant)
        for entrant in self.entrants[: SETTINGS.leaders]:
            wanted = min(1 + entrant.children / SETTINGS.children_a_test, SETTINGS.raced_runs)
            is_steady = entrant.told >= 2 and not entrant.scatter
            if entrant.asked < wanted and not is_steady and rng.random() < SETTINGS.test_odds:
                return self.test(entrant)
        return None

    def draw_parent(self) -> Entrant[Form]:
        """Draws a good plan, and at times one that only came nearest when it was lucky."""
        rng, entrants = self._context.rng, self.entrants
        if rng.random() < SETTINGS.bold_odds:
            entrants = sorted(entrants, key=lambda each: -each.peak)
        weights = [
            1 / (rank + 1) ** SETTINGS.rank_power / (1 + each.children / SETTINGS.stale_children)
            for rank, each in enumerate(entrants)
        ]
        (parent,) = rng.choices(entrants, weights)
        parent.children += 1
        return parent

    def enter(
        self,
        entrant: Entrant[Form],
        parent: Entrant[Form] | None = None,
        loss: Trace | None = None,
        patience: Patience | None = None,
    ) -> Task[None]:
        """Races a new plan. Given a loss of its parent, it must first do as well on that seed."""
        self.tried.add(entrant.plan.digest)
        score, result = self._nearness.score, self._nearness.result
        trace = yield from self._play(entrant, loss.seed if loss else None, patience)
        if loss and score(entrant.results[0]) < score(result(loss)):
            return
        most = min(1 + self.runs // SETTINGS.runs_a_first_run, SETTINGS.first_runs)
        while trace.reached and entrant.told < most and self._may_lead(entrant, parent):
            trace = yield from self._play(entrant, None, patience)
        self.entrants.append(entrant)
        self._rank()
        yield from self._play_streak(entrant)

    def test(self, entrant: Entrant[Form]) -> Task[Trace]:
        trace = yield from self._play(entrant, None, None)
        self._rank()
        return trace

    def _play(
        self, entrant: Entrant[Form], seed: int | None, patience: Patience | None
    ) -> Task[Trace]:
        context, plan = self._context, entrant.plan
        entrant.asked += 1
        run = context.evaluator.run(plan, context.evaluator.seeds.draw() if seed is None else seed)
        (trace,) = yield from context.play_runs([plan], [replace(run, patience=patience)])
        self.runs, self.idle, entrant.told = self.runs + 1, self.idle + 1, entrant.told + 1
        self.steps += trace.outcome.steps
        self._model.learn_from_race(trace)
        entrant.results.append(self._nearness.result(trace))
        entrant.traces.append(trace)
        if not trace.success:
            entrant.losses.append(trace)
        if entrant.candidate and context.exploits:
            entrant.candidate.note(trace)
            entrant.counted += not trace.outcome.invalid
            entrant.counted_wins += trace.success
            context.exploits.enter(entrant.candidate)
        elif trace.success:
            entrant.candidate = Candidate(plan, trace)
            entrant.candidate.is_retired = not context.triage.is_new(trace)
        self._measure(entrant)
        return trace

    def _play_streak(self, entrant: Entrant[Form]) -> Task[None]:
        """Plays a plan on while it has never lost, until triage takes it up."""
        own, triage = entrant.candidate, self._context.triage
        self.streaks += 1
        while own and not (entrant.losses or triage.is_busy or self._is_settled(entrant)):
            if own.trials >= SETTINGS.sure_tests:
                break
            yield from self.test(entrant)
        self.streaks -= 1

    def _catch_up(self, entrant: Entrant[Form], own: Candidate) -> None:
        """Takes in the runs of a proof, whose losses show what is left to mend."""
        runs, wins = own.trials - entrant.counted, own.successes - entrant.counted_wins
        if runs <= 0 or self._context.triage.is_busy:
            return
        entrant.counted, entrant.counted_wins = own.trials, own.successes
        losses = [self._context.trace_of(each) for each in own.losses[::-1][: runs - wins]]
        won = [self._context.trace_of(each) for each in own.wins or [own.win]]
        results = list(map(self._nearness.result, [*(won * wins)[:wins], *losses]))
        entrant.results.extend(self._context.rng.sample(results, len(results)))
        entrant.losses.extend(losses)
        self._rank()

    def _may_lead(self, entrant: Entrant[Form], parent: Entrant[Form] | None) -> bool:
        if self._is_settled(entrant) or (entrant.told >= 2 and not entrant.scatter):
            return False
        rival = parent or (self.entrants[0] if self.entrants else None)
        hope = entrant.mean + SETTINGS.optimism * self._spread / math.sqrt(entrant.told)
        return rival is not None and hope > rival.mean + SETTINGS.least_lead * self._spread

    def _is_settled(self, entrant: Entrant[Form]) -> bool:
        """Whether it has been reported, or copies a finding."""
        own = entrant.candidate
        return own is not None and (own.is_retired or not self._context.triage.is_new(own.win))

    def _measure(self, entrant: Entrant[Form]) -> None:
        scores = list(map(self._nearness.score, entrant.results))
        entrant.mean = math.fsum(scores) / len(scores)
        luck = max(scores) - min(scores) if scores[1:] else SETTINGS.first_doubt * scores[0]
        entrant.merit = (entrant.mean - luck / len(scores)) * entrant.plainness
        entrant.peak = max(scores) * entrant.plainness**SETTINGS.bold_plainness
        entrant.scatter = sum((score - entrant.mean) ** 2 for score in scores) * (
            len({*scores}) > 1
        )

    def _rank(self) -> None:
        """Sorts the entrants, and keeps the best few that use each set of actions."""
        entrants = [each for each in self.entrants if not self._is_settled(each)]
        for entrant in entrants:
            self._measure(entrant)
        best = sorted(entrants, key=lambda each: -each.mean)[: 2 * SETTINGS.leaders]
        scatter = sum(each.scatter for each in best) + self._spread**2 / 2
        self._spread = math.sqrt(scatter / (sum(len(each.results) - 1 for each in best) + 1))
        alike: Counter[frozenset[str | None]] = Counter()
        self.entrants = []
        for entrant in sorted(entrants, key=lambda each: -each.merit):
            actions = frozenset(each.action for each in entrant.plan.policy or entrant.plan.moves)
            alike[actions] += 1
            if alike[actions] <= SETTINGS.alike_entrants:
                self.entrants.append(entrant)
        del self.entrants[SETTINGS.most_entrants :]
        boldest = sorted(entrants, key=lambda each: -each.peak)[: SETTINGS.leaders]
        self.entrants += [each for each in boldest if each not in self.entrants]
        self._record *= 1 - SETTINGS.record_decay  # since nearer misses lower all scores
        if self.lead > self._record * (1 + SETTINGS.least_progress):
            self._record, self.idle = self.lead, 0
