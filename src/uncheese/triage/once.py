"""A bug, a crash or a hang: one run is proof, so it is tried again and shrunk on its own seed."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal

from uncheese.hunt.context import HuntContext
from uncheese.hunt.plans import Plan
from uncheese.results import Finding
from uncheese.runs import Inputs, Outcome, Run
from uncheese.search.seeds import Seeds
from uncheese.search.task import Task
from uncheese.stats.rates import interval
from uncheese.triage.candidates import Candidate
from uncheese.triage.shrink import ShrinkPass, deletions, plainer_values, shrink
from uncheese.triage.signatures import Bucket


@dataclass(frozen=True)
class Effort:
    retries: int
    shrinking_runs: int
    recurrences: int  # the most while shrinking, where each is dear
    other_seeds: int


@dataclass
class Sighting:
    """Its finding is right at every moment, and gets better as the work goes on."""

    kind: Literal["bug", "crash", "hang"]
    plan: Plan
    seed: int
    outcome: Outcome
    inputs_of: Callable[[Plan], Inputs]
    is_same: Callable[[Outcome], bool]
    recurs: bool | None = None
    successes: int = 0
    trials: int = 0

    def finding(self) -> Finding:
        inputs, recording = self.inputs_of(self.plan), self.outcome.recording
        return Finding(
            kind=self.kind,
            setup=inputs.setup,
            parameters=inputs.parameters,
            seed=self.seed,
            actions=list(inputs.actions),
            successes=self.successes,
            trials=self.trials,
            interval=interval(self.successes, self.trials),
            recurs=self.recurs,
            fault=self.outcome.fault,
            recordings=[recording] if recording else [],
        )

    def minimise(self, passes: list[ShrinkPass], effort: Effort) -> Task[None]:
        """Unless it comes back in a new process, the first run stays as it was."""
        for tries in range(1, effort.retries + 1):
            if (yield from self._happens(self.plan, new_process=True)):
                self.recurs = True
                yield from self._shrink(passes, effort, attempts=min(2 * tries - 1, 6))
                return
        self.recurs = False

    def measure(self, seeds: Seeds, effort: Effort) -> Task[None]:
        """How often it happens on other seeds."""
        inputs = self.inputs_of(self.plan)
        outcomes = yield [Run(inputs, seeds.draw(), aside=True) for _ in range(effort.other_seeds)]
        self.successes = sum(map(self.is_same, outcomes))
        self.trials = sum(not outcome.invalid for outcome in outcomes)

    def _shrink(self, passes: list[ShrinkPass], effort: Effort, attempts: int) -> Task[None]:
        runs = recurrences = 0

        def works(plan: Plan) -> Task[Plan | None]:
            nonlocal runs, recurrences
            for _ in range(attempts):
                runs += 1
                if (yield from self._happens(plan, new_process=False)):
                    recurrences += 1
                    return self.plan
            return None

        def may_go_on() -> bool:
            return runs < effort.shrinking_runs and recurrences < effort.recurrences

        yield from shrink(self.plan, passes, works, may_go_on)

    def _happens(self, plan: Plan, *, new_process: bool) -> Task[bool]:
        inputs = self.inputs_of(plan)
        (outcome,) = yield [
            Run(inputs, self.seed, observe=True, record=True, new_process=new_process, aside=True)
        ]
        if not self.is_same(outcome):
            return False
        unreached = len(inputs.actions) - len(outcome.played) - len(outcome.skipped)
        self.plan = plan.with_moves(plan.moves[: max(len(plan.moves) - unreached, 0)])
        self.outcome = outcome
        return True


EFFORT = Effort(retries=12, shrinking_runs=400, recurrences=400, other_seeds=50)


def settle_bug(context: HuntContext, candidate: Candidate) -> Task[None]:
    candidate.is_retired = True
    win = candidate.win
    if not context.is_new(win):
        return
    inputs_of, is_same = context.action_space.inputs, attrgetter("success")
    sighting = Sighting("bug", win.played, win.seed, win.outcome, inputs_of, is_same)
    first = Bucket.of(sighting.finding(), [win], context.fields)
    context.buckets.all.append(first)  # so that it is reported even if the budget ends here
    yield from sighting.minimise(
        [*deletions(win.played), plainer_values(context.action_space)], EFFORT
    )

    context.buckets.all.remove(first)
    shrunk = context.as_trial(sighting.plan, win.seed, sighting.outcome) if sighting.recurs else win
    kind = Bucket.of(sighting.finding(), [shrunk], context.fields)
    kind.copies = first.copies
    if context.buckets.add(kind):
        yield from sighting.measure(context.seeds, EFFORT)
        kind.finding = sighting.finding()
