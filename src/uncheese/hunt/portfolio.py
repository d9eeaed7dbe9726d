"""The default hunt: shares the steps among searches for sequences, for loops and for policies.

Go-Explore has most of them, unless a loop or a policy does better on new seeds than its runs do.
"""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, cast

from uncheese.hunt.context import HuntContext, Trace
from uncheese.hunt.emitters import EmitterMaker
from uncheese.hunt.go_explore import GoExplore
from uncheese.hunt.loops.search import LoopSearch
from uncheese.hunt.model import GameModel
from uncheese.hunt.nearness import Nearness, Result
from uncheese.hunt.policies.search import PolicySearch
from uncheese.hunt.race import Race
from uncheese.hunt.settings import SETTINGS, RaceShares
from uncheese.hunt.walk import Leg
from uncheese.results import Results
from uncheese.runs import Ending, Outcome
from uncheese.search.task import Task


@dataclass(eq=False)
class Account:
    """One search, and the steps that it is owed."""

    next_task: Callable[[], Task[object] | None]
    race: Race[Any] | None = None
    share: float = 0.0
    credit: float = 0.0
    tasks: int = 0  # in flight


class Portfolio:
    """Gives each task to the search that is furthest behind its share."""

    def __init__(
        self,
        context: HuntContext,
        see: Callable[[Leg], None] | None = None,
        emitters: Sequence[EmitterMaker] = (),
    ) -> None:
        """`see` is shown each run that the model learns from. `emitters` join the usual ones."""
        self._context, self._watcher = context, see
        self.model = model = GameModel(context, self._see)
        self._nearness = Nearness(context)
        self._scripts: list[Trace] = []  # that came nearest
        self._script_results: list[Result] = []
        self._recent: deque[Result] = deque(maxlen=SETTINGS.compared_runs)
        self._sequences = GoExplore(context, model, emitters)
        self._loops = LoopSearch(context, model, self._nearness)
        self._policies = PolicySearch(context, model, self._nearness, self._scripts)
        self._accounts = [
            Account(self._sequences.next_task, share=1),
            *(Account(search.next_task, search.race) for search in (self._loops, self._policies)),
        ]
        self._latest: deque[Trace] = deque(maxlen=SETTINGS.compared_starts)
        self._record, self._record_at, self._shared_at = 0.0, 0, 0

    def results(self) -> Results:
        tried = len(self._policies.race.tried)
        return Results(notes=self._sequences.notes, gains=self._loops.gains, policies_tried=tried)

    def start_from(self, traces: list[Trace]) -> None:
        self._sequences.start_from(traces)
        if plan := traces[0].policy_plan:
            self._policies.start_from(plan)

    def next_task(self) -> Task[None] | None:
        if self._loops.race.streaks or self._policies.race.streaks:
            return None
        self._share_out()
        for account in sorted(self._accounts, key=lambda each: -each.credit):
            race = account.race
            if race and (not account.share or account.credit < 0):
                continue
            if race and account.tasks >= race.width:
                return None
            if task := account.next_task():
                account.tasks += 1
                return self._charged(account, task)
            if race is None:
                return None
            self._pay(account, account.credit + SETTINGS.idle_steps)  # so that it rests a while
        return None

    def _charged(self, account: Account, task: Task[object]) -> Task[None]:
        """Charges a task's runs as they are asked for, and settles up when they are told."""
        outcomes = cast(list[Outcome], None)  # None starts a generator
        while True:
            try:
                runs = task.send(outcomes)
            except StopIteration:
                account.tasks -= 1
                return
            guess = len(runs) * self._context.budget.steps_a_run
            self._pay(account, guess)
            outcomes = yield runs
            self._pay(account, sum(map(_cost_of, outcomes)) - guess)

    def _pay(self, payer: Account, steps: float) -> None:
        payer.credit -= steps
        for account in self._accounts:
            account.credit += steps * account.share

    def _share_out(self) -> None:
        context, (sequences, loops, policies) = self._context, self._accounts
        if self.model.archive is None or context.budget.runs < self._shared_at:
            return
        self._shared_at = context.budget.runs + 1 + min(context.budget.runs // 20, 20)
        if context.action_space.length < SETTINGS.shortest_reactive_length:
            return
        if context.seeks_bug:
            loops.share = SETTINGS.loops_for_a_bug
        else:
            has_luck = self._has_luck()
            bar = self._bar(has_luck=has_luck)
            loops.share = _share_of(self._loops.race, bar, SETTINGS.loop_shares, 0)
            shares = SETTINGS.policy_shares[has_luck]
            bar = max(bar, self._loops.race.lead)
            # The shorter a run, the less luck a sequence has to withstand.
            need = min(context.action_space.length / SETTINGS.reactive_length, 1) ** 2
            need = max(need, SETTINGS.least_need)
            shares = shares._replace(most=need * shares.most, on_a_stall=need * shares.on_a_stall)
            policies.share = _share_of(self._policies.race, bar, shares, self._stall(bar))
        total = max(loops.share + policies.share + SETTINGS.least_sequence_share, 1)
        loops.share, policies.share = loops.share / total, policies.share / total
        sequences.share = 1 - loops.share - policies.share

    def _bar(self, *, has_luck: bool) -> float:
        """Returns the mean score that the best sequences seem to have on new seeds."""
        scores = sorted(map(self._nearness.score, self._recent)) or [0.0]
        misses = [score for score in scores if score < 1] or [0.0]
        usual = misses[int(SETTINGS.bar_quantile * len(misses))]
        if not has_luck:  # then the best route will play the same again
            usual = max([usual, *map(self._nearness.score, self._script_results)])
        return usual + self._sequences.best_rate * max(1 - usual, 0)

    def _stall(self, bar: float) -> float:
        """Returns the share of the hunt that has passed since the bar last rose."""
        steps = self._context.budget.steps
        if bar > self._record + SETTINGS.least_progress:
            self._record, self._record_at = bar, steps
        return 1 - self._record_at / steps if steps else 0

    def _see(self, leg: Leg, is_studied: bool, is_raced: bool) -> None:
        """Takes each run of the hunt."""
        trace = leg.trace
        if self._watcher:
            self._watcher(leg)
        self._loops.see(leg, is_studied=is_studied)
        if self._context.seeks_bug:
            return
        if not leg.base.depth:
            self._latest.append(trace)
        if is_studied or trace.outcome.labels:
            self._policies.log.add(trace)
        if leg.base.depth or trace.policy_plan or not trace.reached:
            return
        result = self._nearness.result(trace)
        if not is_raced and not (leg.elite and leg.elite.origin == leg.origin):
            self._recent.append(result)
        self._keep_if_near(trace, result)

    def _has_luck(self) -> bool:
        """Whether luck matters. That it decides where a run begins shows soonest."""
        model, fields = self.model, self._context.fields
        assert model.archive
        columns, starts = list(model.archive.fitted.columns), set()
        for run in self._latest:
            if run.plan.values == self._latest[0].plan.values:
                starts.add(fields.widened(run.table[:1])[:, columns].tobytes())
        return model.has_luck or len(starts) > 1

    def _keep_if_near(self, trace: Trace, result: Result) -> None:
        scripts, results, score = self._scripts, self._script_results, self._nearness.score
        if len(scripts) >= SETTINGS.kept_scripts:
            worst = min(range(len(results)), key=lambda place: score(results[place]))
            if score(result) < score(results[worst]):
                return
            del scripts[worst], results[worst]
        scripts.append(trace)
        results.append(result)


def _share_of(race: Race[Any], bar: float, shares: RaceShares, stall: float) -> float:
    """Returns a race's share: much at first, and after that by how it compares with a bar."""
    standing = max(race.lead, 0) / (bar + 1e-9) / (1 + race.idle / shares.stale_runs)
    earned = shares.most * min(standing, 1) ** shares.power
    first = shares.first / (1 + (race.runs / shares.first_runs) ** 2)
    return max(earned, first, shares.least + stall * shares.on_a_stall)


def _cost_of(outcome: Outcome) -> int:
    fault = SETTINGS.steps_a_hang if outcome.ending is Ending.HANG else SETTINGS.steps_a_crash
    return max(outcome.steps, 1) + fault * outcome.faulted
