"""Keeps a fixed number of runs in flight, and tells outcomes in the order asked.

What is asked next then depends on the outcomes alone, never on which worker was quicker.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import cast

from uncheese.results import Results
from uncheese.runs import Outcome, Run
from uncheese.search.budget import Budget
from uncheese.search.task import Search, Task

DEFAULT_IN_FLIGHT = 16  # on every machine, since the number changes what a search does


@dataclass
class _Batch:
    task: Task[None]
    size: int
    outcomes: list[Outcome] = field(default_factory=list)


class Scheduler:
    """Turns a search's tasks into a stream of runs within a budget."""

    def __init__(self, search: Search, budget: Budget, in_flight: int = DEFAULT_IN_FLIGHT) -> None:
        self.search = search
        self.budget = budget
        self.draining = False  # start no task, so that the search comes to rest for a checkpoint
        self._width = in_flight
        self._waiting: deque[tuple[Run, _Batch]] = deque()
        self._flying: deque[tuple[Run, _Batch]] = deque()
        self._reserved_steps = 0

    @property
    def in_flight(self) -> list[Run]:
        return [run for run, _ in self._flying]

    @property
    def oldest(self) -> Run | None:
        """The run whose outcome comes next. None after `ask` means that the study is over."""
        return self._flying[0][0] if self._flying else None

    @property
    def at_rest(self) -> bool:
        return not self._waiting and not self._flying

    @property
    def is_held_up(self) -> bool:
        """Whether a run waits that the budget has no room for."""
        return bool(self._waiting) and not self._flying

    def ask(self) -> list[Run]:
        """Returns the runs to start now. Each has its longest possible length set aside for it."""
        started = []
        while len(self._flying) < self._width and self._fill():
            run = self._waiting[0][0]
            steps = self._reserved_steps + run.steps
            if not self.budget.allows(len(self._flying) + 1, steps):
                break
            self._reserved_steps = steps
            self._flying.append(self._waiting.popleft())
            started.append(run)
        return started

    def tell(self, outcome: Outcome) -> None:
        """Takes the outcome of the oldest run in flight."""
        run, batch = self._flying.popleft()
        self._reserved_steps -= run.steps
        self.budget.runs += 1
        self.budget.steps += outcome.steps
        self.budget.timed_steps += outcome.steps
        self.budget.play_seconds += outcome.play_seconds
        self.budget.start_seconds += outcome.start_seconds
        batch.outcomes.append(outcome)
        if len(batch.outcomes) == batch.size:
            self._advance(batch.task, batch.outcomes)

    def _fill(self) -> bool:
        while not self._waiting:
            task = None if self.draining else self.search.next_task()
            if task is None:
                return False
            self._advance(task, None)
        return True

    def _advance(self, task: Task[None], outcomes: list[Outcome] | None) -> None:
        try:
            runs = task.send(cast(list[Outcome], outcomes))  # None starts a generator
            while not runs:
                runs = task.send([])
        except StopIteration:
            return
        batch = _Batch(task, len(runs))
        self._waiting.extend((run, batch) for run in runs)


def run_search(search: Search, budget: Budget, play: Callable[[Run], Outcome]) -> Results:
    """Drives a search against a plain function, just as a study does against a game."""
    scheduler = Scheduler(search, budget)
    scheduler.ask()
    while (run := scheduler.oldest) is not None:
        scheduler.tell(play(run))
        scheduler.ask()
    return search.results()


def as_task(scheduler: Scheduler, see: Callable[[Run, Outcome], None]) -> Task[Results]:
    """Runs a search as one task of another, until it or its own budget ends."""
    while runs := scheduler.ask():
        for run, outcome in zip(runs, (yield runs), strict=True):
            see(run, outcome)
            scheduler.tell(outcome)
    return scheduler.search.results()
