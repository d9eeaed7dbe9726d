"""Matches waiting runs with a cluster's idle seats. Any thread may call it."""

import math
import threading
from collections import deque
from concurrent.futures import Future
from typing import Any, NamedTuple

from uncheese.runs import Run

BATCH_SECONDS = 0.5  # long enough to hide what a task costs


class Seat(NamedTuple):
    address: str
    number: int


class Job(NamedTuple):
    run: Run | None  # None only starts the game
    era: int
    future: Future[Any]


class Seating:
    def __init__(self) -> None:
        self.present: set[Seat] = set()
        self.seconds_a_run = math.inf
        self._idle: list[Seat] = []  # the last one freed is the next one taken
        self._taken: set[Seat] = set()
        self._jobs: deque[Job] = deque()
        self._changed = threading.Condition()

    def add(self, job: Job) -> None:
        with self._changed:
            self._jobs.append(job)
            self._changed.notify()

    def set_present(self, seats: set[Seat]) -> None:
        with self._changed:
            newcomers = sorted(seats - self._taken - set(self._idle), reverse=True)
            self._idle = newcomers + [seat for seat in self._idle if seat in seats]
            self.present = seats
            self._changed.notify()

    def take(self, timeout: float) -> tuple[Seat, list[Job]] | None:
        """A seat and its fair share of what waits."""
        with self._changed:
            if not self._changed.wait_for(lambda: self._idle and self._jobs, timeout):
                return None
            share = math.ceil(len(self._jobs) / len(self.present))
            size = max(min(share, int(BATCH_SECONDS / self.seconds_a_run)), 1)
            self._taken.add(seat := self._idle.pop())
            return seat, [self._jobs.popleft() for _ in range(size)]

    def give_back(self, seat: Seat, unplayed: list[Job]) -> None:
        with self._changed:
            self._taken.remove(seat)
            if seat in self.present:
                self._idle.append(seat)
            self._jobs.extendleft(reversed(unplayed))
            self._changed.notify()

    def drop_jobs(self) -> list[Job]:
        with self._changed:
            jobs, self._jobs = list(self._jobs), deque()
            return jobs
