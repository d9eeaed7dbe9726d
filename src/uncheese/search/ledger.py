"""Counts what each part of a study costs and finds, and shares the steps among parts."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar, cast

from uncheese.errors import UsageError, did_you_mean
from uncheese.results import PartCost
from uncheese.runs import Ending, Outcome, Run
from uncheese.search.budget import Budget
from uncheese.search.task import Task

T = TypeVar("T")

# What a fault is taken to cost in steps, even where the clock has no say: a start, and a timeout.
FAULT_STEPS = {Ending.CRASH: 50, Ending.HANG: 2000}
MEMORY = 1 / 4  # of a rota's steps so far, after which a yield counts for 1 / e of what it did


class Account:
    """What one part has spent and found."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self.runs = self.steps = 0
        self.cost = 0.0  # in steps, with resets, loads and starts
        self.news = 0.0

    def charged(self, task: Task[T]) -> Task[T]:
        """Returns a task whose runs count towards this account."""
        outcomes = cast(list[Outcome], None)  # None starts a generator
        while True:
            try:
                runs: list[Run] = task.send(outcomes)
            except StopIteration as end:
                return cast(T, end.value)
            outcomes = yield runs
            for outcome in outcomes:
                self.runs += 1
                self.steps += outcome.steps
                self.cost += cost_of(outcome, self._budget)

    def is_under(self, share: float, more: float = 0) -> bool:
        """Whether it has taken less than a share of all steps so far, even with some more."""
        budget = self._budget
        has_runs = budget.limits.runs is None or self.runs < share * budget.runs
        return has_runs and max(self.steps, self.runs) + more < share * budget.steps

    def steps_left_of(self, share: float) -> float:
        """Returns the steps that it may yet take, within a share of the whole budget."""
        budget, runs = self._budget, self._budget.limits.runs
        whole = budget.steps + budget.runs_left * budget.steps_a_run
        left = share * whole - max(self.steps, self.runs)
        return min(left, (share * (runs or math.inf) - self.runs) * budget.steps_a_run)


def cost_of(outcome: Outcome, budget: Budget) -> float:
    """Returns a run's cost in steps. Under a time limit, that takes in getting to its start."""
    waited = budget.steps_in(outcome.start_seconds)
    return max(outcome.steps, 1) + FAULT_STEPS.get(outcome.ending, 0) + waited


class Ledger:
    """The accounts of a study's parts by name, each of which takes in the parts that it calls."""

    def __init__(self, budget: Budget, without: Iterable[str] = ()) -> None:
        self.budget, self._without = budget, frozenset(without)
        self._accounts: dict[str, Account] = {}
        self._optional: dict[str, None] = {}

    def __getitem__(self, name: str) -> Account:
        if name not in self._accounts:
            self._accounts[name] = Account(self.budget)
        return self._accounts[name]

    def has(self, name: str) -> bool:
        """Whether a part that may be left out is in use."""
        self._optional[name] = None
        return name not in self._without

    def check_names(self) -> None:
        """Refuses to leave out a part that nothing has asked about."""
        for name in sorted(self._without - self._optional.keys()):
            remedy = did_you_mean(name, self._optional)
            raise UsageError(f"--without: this study has no part {name!r} to leave out. {remedy}")

    def costs(self) -> list[PartCost]:
        return [
            PartCost(name=name, runs=each.runs, steps=each.steps, news=round(each.news, 2))
            for name, each in self._accounts.items()
            if each.runs
        ]


class Part(Protocol):
    """Something that takes turns with others."""

    @property
    def name(self) -> str: ...

    @property
    def share(self) -> float:
        """Its share of the steps beside the others', before what it finds is counted."""

    def next_task(self) -> Task[float | None] | None:
        """Returns a task, or None to pass.

        A task that returns the news that it brought has its part judged by that.
        """


@dataclass(frozen=True)
class Turns:
    """A part whose share and tasks are worked out by its owner."""

    name: str
    current_share: Callable[[], float]
    next_task: Callable[[], Task[float | None] | None]

    @property
    def share(self) -> float:
        return self.current_share()


@dataclass(eq=False)
class _Seat:
    part: Part
    must_wait: bool  # for its first task, as if it had just had one
    clock: float = 0.0  # its costs, each divided by its share at the time
    task_cost: float = 1.0  # of its latest, or while it must wait, of any part's
    news: float = 0.0  # this and the next fade
    cost: float = 0.0


class Rota:
    """Gives each task to the part that is furthest behind its share (stride scheduling).

    Shares follow what parts have lately found for their steps, and none falls to nothing. That is
    probability matching (Thierens, "An Adaptive Pursuit Strategy", 2005).
    """

    def __init__(self, ledger: Ledger, parts: Sequence[Part], *, are_dear: bool = False) -> None:
        """With `are_dear`, a study may have room for only some dozens of tasks."""
        self._ledger = ledger
        self.tasks = 0  # in flight
        self._seats = [_Seat(each, are_dear) for each in parts if ledger.has(each.name)]
        self.cost = 0.0  # of all its tasks

    def next_task(self) -> Task[None] | None:
        seats = sorted(self._seats, key=self._due_at)
        for place, seat in enumerate(seats):
            if (share := seat.part.share) and (task := seat.part.next_task()):
                for idle in seats[:place]:  # which saves up nothing
                    idle.clock = seat.clock
                share, self.tasks = share * self._merit_of(seat), self.tasks + 1
                seat.clock += seat.task_cost / share  # so that tasks in flight count too
                return self._played(seat, share, seat.task_cost, task)
        return None

    def _due_at(self, seat: _Seat) -> float:
        """Returns a part's clock. Where tasks are dear, not even its first one is free."""
        share = seat.part.share if seat.must_wait else 0
        return max(seat.clock, seat.task_cost / share) if share else seat.clock

    def _merit_of(self, seat: _Seat) -> float:
        """Returns how a part's yield compares with the best, drawn towards it while in doubt."""
        best = max(each.news / (each.cost + each.task_cost) for each in self._seats)
        if not best or not seat.cost:
            return 1.0
        own = (seat.news + best * seat.task_cost) / (seat.cost + seat.task_cost)
        return 1 / len(self._seats) + min(own / best, 1) ** 2

    def _played(
        self, seat: _Seat, share: float, guess: float, task: Task[float | None]
    ) -> Task[None]:
        account = self._ledger[seat.part.name]
        own = Account(self._ledger.budget)
        news = yield from account.charged(own.charged(task))
        seat.task_cost = cost = max(own.cost, 1)
        seat.clock += (cost - guess) / share
        self.cost, self.tasks = self.cost + cost, self.tasks - 1
        kept = math.exp(-cost / (MEMORY * self.cost))
        seat.must_wait = False
        for each in self._seats:
            each.task_cost = cost if each.must_wait else each.task_cost
            each.news, each.cost = kept * each.news, kept * each.cost
        if news is not None:
            account.news += news
            seat.news, seat.cost = seat.news + news, seat.cost + cost
