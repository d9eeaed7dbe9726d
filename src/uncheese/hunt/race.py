"""Races plans against each other on new seeds (Birattari et al., "F-Race", 2002).

A plan plays on only while it may be better than the one that it was made from. The best few stay,
to be changed in their turn, and triage hears of each that wins.
"""

import math
from collections import Counter, deque
from dataclasses import dataclass, field, replace
from functools import cached_property
from random import Random
from typing import Generic, TypeVar

from uncheese.explore.context import HuntContext, Trace
from uncheese.explore.explorer import Explorer
from uncheese.hunt.nearness import Nearness, Result
from uncheese.runs import Patience
from uncheese.scenario import Choices
from uncheese.scenario.conditions import tests_in
from uncheese.search.plans import Plan
from uncheese.search.task import Task
from uncheese.stats.rates import chance_above, clearly_above
from uncheese.triage.candidates import Candidate

RACED_RUNS = 40  # the latest of a plan, which place its rate within a tenth or so
FEW = 4  # runs that are kept or played in a row, and plans of a sort that stay
MOST_ENTRANTS = 20
SURE_TESTS = 15  # wins in a row, by which triage has taken a plan up
COST_OF_PARTS = 0.1  # as a power of their number: a rule that is added must gain some 5%
MOVES_A_PART = 8  # or a script that only comes near would beat a longer one that often wins
RANK_POWER = 1.5  # so that the best plan has nearly half of the children
LEAST_PROGRESS = 1.03  # as a factor on the lead, since nearer misses shift all scores a little

Form = TypeVar("Form")
Ranked = TypeVar("Ranked")


@dataclass(eq=False)
class Entrant(Generic[Form]):
    """A plan in a race, with the form that it was made from."""

    form: Form
    plan: Plan
    results: deque[Result] = field(default_factory=lambda: deque(maxlen=RACED_RUNS))
    traces: deque[Trace] = field(default_factory=lambda: deque(maxlen=FEW))
    losses: deque[Trace] = field(default_factory=lambda: deque(maxlen=FEW))
    candidate: Candidate | None = None  # from its first win on
    mean: float = 0.0  # of its scores
    merit: float = 0.0  # the same without their luckiest, and less for a plan with many parts
    scatter: float = 0.0  # the sum of their squared distances from it
    asked: int = 0  # runs, with those still in flight
    told: int = 0
    counted: int = 0  # of its candidate's trials, to which a proof may add
    counted_wins: int = 0
    children: int = 0

    @cached_property
    def plainness(self) -> float:
        """A factor on its score, which is the lower the more there is to learn."""
        tests = [test for rule in self.plan.policy for test in tests_in(rule.condition)]
        parts = len(self.plan.policy) + len(tests) + sum(" + " in t or " - " in t for t in tests)
        return float((1 + parts + self.plan.terms / MOVES_A_PART) ** -COST_OF_PARTS)

    @property
    def is_steady(self) -> bool:
        return self.told >= 2 and not self.scatter


def draw_by_rank(rng: Random, children: dict[Ranked, int]) -> Ranked:
    """Draws a parent: mostly an early one, unless that has had many children."""
    weights = [
        1 / rank**RANK_POWER / (1 + count / RACED_RUNS)
        for rank, count in enumerate(children.values(), 1)
    ]
    return rng.choices(list(children), weights)[0]


class Race(Generic[Form]):
    """Keeps the best plans of one kind."""

    def __init__(self, context: HuntContext, explorer: Explorer, nearness: Nearness) -> None:
        self._context, self._explorer, self._nearness = context, explorer, nearness
        self.entrants: list[
            Entrant[Form]
        ] = []  # the best first, and any that has won before the rest
        self.tried: set[int] = set()  # a digest of each plan
        self.runs = self.idle = 0  # in all, and since the lead last rose
        self.steps = 0
        self._record = 0.0
        self._children: Counter[object] = Counter()  # by setup
        self._spread = 1 / MOST_ENTRANTS  # of one plan's scores

    @property
    def lead(self) -> float:
        """A cautious guess at the mean score of its best plan."""
        return max((each.merit for each in self.entrants), default=0.0)

    @property
    def rate(self) -> float:
        """A cautious guess at how often its best plan wins, which is 0 until one has."""
        return max((e.candidate.cautious_mean for e in self.entrants if e.candidate), default=0.0)

    def next_test(self) -> Task[None] | None:
        """Returns a run of a plan that may be reliable or whose rank is in doubt, if any."""
        rng, bar = self._context.rng, clearly_above(self._context.threshold)
        for entrant in list(self.entrants):
            if (own := entrant.candidate) and not own.is_retired:
                self._catch_up(entrant, own)
                waiting = entrant.asked - entrant.told
                wins, runs = own.successes + 1 + bar * waiting, own.trials + 1 + waiting
                if rng.random() * (1 + own.trials / SURE_TESTS) < chance_above(wins, runs, bar):
                    return self.test(entrant)
        for entrant in self.entrants[:FEW]:
            # The more that is built on a plan, the better it must be known.
            wanted = min(1 + entrant.children / FEW, RACED_RUNS)
            if entrant.asked < wanted and not entrant.is_steady and rng.getrandbits(1):
                return self.test(entrant)
        return None

    def draw_parent(self) -> Entrant[Form]:
        """Draws a setup and then one of its plans: a good one that has not had many children."""
        sorts: dict[object, list[Entrant[Form]]] = {}
        for entrant in self.entrants:
            sorts.setdefault(self.sort_of(entrant.plan), []).append(entrant)
        sort = draw_by_rank(self._context.rng, {sort: self._children[sort] for sort in sorts})
        parent = draw_by_rank(self._context.rng, {each: each.children for each in sorts[sort]})
        parent.children, self._children[sort] = parent.children + 1, self._children[sort] + 1
        return parent

    def sort_of(self, plan: Plan) -> object:
        """Returns a plan's choices of setup, each of which may need another way."""
        space = self._context.action_space.space
        return repr([plan.values[name] for name in space if isinstance(space[name], Choices)])

    def enter(
        self,
        entrant: Entrant[Form],
        parent: Entrant[Form] | None = None,
        loss: Trace | None = None,
        patience: Patience | None = None,
    ) -> Task[None]:
        """Races a new plan. Given a loss of its parent, it must first do better on that seed."""
        self.tried.add(entrant.plan.digest)
        trace = yield from self._play(entrant, loss.seed if loss else None, patience)
        if loss and parent and not self._does_better(entrant, parent, loss):
            return
        most = min(1 + self.runs // MOST_ENTRANTS, FEW - 1)
        while trace.reached and entrant.told < most and self._may_lead(entrant, parent):
            trace = yield from self._play(entrant, None, patience)
        self.entrants.append(entrant)
        self._rank()
        yield from self._play_streak(entrant)

    def test(self, entrant: Entrant[Form]) -> Task[None]:
        yield from self._play(entrant, None, None)
        self._rank()

    def _play(
        self, entrant: Entrant[Form], seed: int | None, patience: Patience | None
    ) -> Task[Trace]:
        context, plan = self._context, entrant.plan
        entrant.asked += 1
        run = context.evaluator.run(plan, context.another_seed() if seed is None else seed)
        (trace,) = yield from context.play_runs([plan], [replace(run, patience=patience)])
        self.runs, self.idle, entrant.told = self.runs + 1, self.idle + 1, entrant.told + 1
        self.steps += trace.outcome.steps
        self._explorer.learn_from_reset(trace)
        entrant.results.append(self._nearness.result(trace))
        entrant.traces.append(trace)
        if not trace.success:
            entrant.losses.append(trace)
        if entrant.candidate and context.exploits:
            entrant.candidate.note(trace)
            entrant.counted += not trace.outcome.invalid
            entrant.counted_wins += trace.success
            context.exploits.enter(entrant.candidate)
            self._explorer.returns.has_luck |= not trace.success  # as it has won on another seed
        elif trace.success:
            entrant.candidate = Candidate(plan, trace)
            entrant.candidate.is_retired = not context.triage.is_new(trace)
        self._measure(entrant)
        return trace

    def _does_better(self, child: Entrant[Form], parent: Entrant[Form], loss: Trace) -> bool:
        """Compares a child's first run with its parent's loss. Only a win beats a winner."""
        first, wins = child.results[0], sum(each.success for each in parent.results)
        if first.success or FEW * wins >= len(parent.results):
            return first.success
        own, theirs = map(self._nearness.score, (first, self._nearness.result(loss)))
        is_as_good = own == theirs and child.plan.plays_on  # and may be better on other seeds
        return is_as_good or own * child.plainness > theirs * parent.plainness

    def _play_streak(self, entrant: Entrant[Form]) -> Task[None]:
        """Plays a plan on while it has never lost, until triage takes it up."""
        own, triage = entrant.candidate, self._context.triage
        while own and not (entrant.losses or triage.is_busy or self._is_settled(entrant)):
            if own.trials >= SURE_TESTS:
                break
            yield from self.test(entrant)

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
        if self._is_settled(entrant) or entrant.is_steady:
            return False
        rival = parent or (self.entrants[0] if self.entrants else None)
        hope = entrant.mean + self._spread * (1 / math.sqrt(entrant.told) - 1 / 2)
        return rival is not None and hope > rival.mean

    def _is_settled(self, entrant: Entrant[Form]) -> bool:
        """Whether it has been reported, or copies a finding."""
        own = entrant.candidate
        return own is not None and (own.is_retired or not self._context.triage.is_new(own.win))

    def _measure(self, entrant: Entrant[Form]) -> None:
        scores = list(map(self._nearness.score, entrant.results))
        entrant.mean = math.fsum(scores) / len(scores)
        luck = max(scores) - min(scores) if scores[1:] else scores[0] / FEW
        entrant.merit = (entrant.mean - luck / len(scores)) * entrant.plainness
        is_even = len({*scores}) == 1  # which rounding would hide
        entrant.scatter = 0 if is_even else sum((score - entrant.mean) ** 2 for score in scores)

    def _rank(self) -> None:
        """Sorts the entrants, and keeps the best few with each setup and set of actions."""
        entrants = [each for each in self.entrants if not self._is_settled(each)]
        for entrant in entrants:
            self._measure(entrant)
        best = sorted(entrants, key=lambda each: -each.mean)[: 2 * FEW]
        scatter = sum(each.scatter for each in best) + self._spread**2 / 2
        self._spread = math.sqrt(scatter / (sum(len(each.results) - 1 for each in best) + 1))
        entrants.sort(key=lambda each: (not each.candidate, -each.merit))
        alike, places = Counter[object](), dict[Entrant[Form], int]()
        for entrant in entrants:
            plan, sort = entrant.plan, self.sort_of(entrant.plan)
            kind = (
                sort,
                frozenset([r.name for r in plan.policy] or [m.action or "" for m in plan.moves]),
            )
            alike[kind] += 1
            if alike[kind] <= FEW:
                alike[sort] += 1
                places[entrant] = alike[sort]
        kept = set(sorted(places, key=places.__getitem__)[:MOST_ENTRANTS])
        self.entrants = [each for each in entrants if each in kept]
        if self.lead > LEAST_PROGRESS * self._record:
            self._record, self.idle = self.lead, 0
        elif self.idle % RACED_RUNS == 0:  # a lead that was luck must not stand for good
            self._record = max(self.lead, self._record / LEAST_PROGRESS)
