"""Matches waiting runs with a cluster's idle slots."""

import math
import threading
from collections import deque
from concurrent.futures import Future
from typing import Any, NamedTuple

from uncheese.runs import Run

BATCH_SECONDS = 0.5  # long enough to hide what a task costs


class Slot(NamedTuple):
    """One thread of a Dask worker, which holds one game."""

    address: str
    number: int


class Job(NamedTuple):
    """A run that waits for a slot."""

    run: Run | None  # None only starts the game
    generation: int
    future: Future[Any]


class Dispatcher:
    """A queue of jobs, and the slots that are idle. Any thread may call it."""

    def __init__(self) -> None:
        self.present: set[Slot] = set()
        self.seconds_a_run = math.inf
        self._idle: list[Slot] = []  # the last one freed is the next one taken
        self._taken: set[Slot] = set()
        self._jobs: deque[Job] = deque()
        self._changed = threading.Condition()

    def add(self, job: Job) -> None:
        with self._changed:
            self._jobs.append(job)
            self._changed.notify()

    def set_present(self, slots: set[Slot]) -> None:
        with self._changed:
            newcomers = sorted(slots - self._taken - set(self._idle), reverse=True)
            self._idle = newcomers + [slot for slot in self._idle if slot in slots]
            self.present = slots
            self._changed.notify()

    def take(self, timeout: float) -> tuple[Slot, list[Job]] | None:
        """Returns an idle slot and its fair share of the waiting jobs."""
        with self._changed:
            if not self._changed.wait_for(lambda: self._idle and self._jobs, timeout):
                return None
            share = math.ceil(len(self._jobs) / len(self.present))
            size = max(min(share, int(BATCH_SECONDS / self.seconds_a_run)), 1)
            self._taken.add(slot := self._idle.pop())
            return slot, [self._jobs.popleft() for _ in range(size)]

    def give_back(self, slot: Slot, unplayed: list[Job]) -> None:
        with self._changed:
            self._taken.remove(slot)
            if slot in self.present:
                self._idle.append(slot)
            self._jobs.extendleft(reversed(unplayed))
            self._changed.notify()

    def drop_jobs(self) -> list[Job]:
        with self._changed:
            jobs, self._jobs = list(self._jobs), deque()
            return jobs
