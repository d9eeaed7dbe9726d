"""Workers on this machine."""

import queue
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Protocol, TypeVar

import psutil

from uncheese.runner.worker import Crew, Worker
from uncheese.runs import GameInfo, Outcome, Run
from uncheese.scenario import Scenario

T = TypeVar("T")


class Runner(Protocol):
    """Plays runs somewhere. Runs submitted one after another's end share a process."""

    @property
    def workers(self) -> int: ...

    def start(self) -> Future[GameInfo]: ...

    def submit(self, run: Run) -> Future[Outcome]:
        """The future fails only with an UncheeseError: a game's faults are outcomes."""

    def close(self) -> None:
        """Drops what is in flight, and leaves no process."""


class Pool:
    def __init__(
        self,
        scenario: Scenario,
        workers: int,
        invite: Callable[[str], None] | None = None,
        *,
        hurries: bool = False,
    ) -> None:
        """With `hurries`, a game that is known to hang gets less than its timeout."""
        self.workers = workers
        self._crew = Crew(scenario, workers, invite, hurries=hurries and not invite)
        # Last in, first out: a game starts only once there is more work than the others can take.
        self._idle: queue.LifoQueue[Worker] = queue.LifoQueue()
        for worker in reversed(self._crew.workers):
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(workers)
        self._era = 0

    def start(self) -> Future[GameInfo]:
        return self._threads.submit(self._crew.workers[0].start)

    def submit(self, run: Run) -> Future[Outcome]:
        self._era += run.fresh
        return self._threads.submit(self._play, run, self._era)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._crew.close()
        self._threads.shutdown()

    def _play(self, run: Run, era: int) -> Outcome:
        worker = self._idle.get()
        try:
            return worker.play(run, era)
        finally:
            self._idle.put(worker)


def result_of(future: Future[T]) -> T:
    """On Windows, Ctrl-C cannot end a wait that has no timeout."""
    while not future.done():
        wait([future], timeout=0.2)
    return future.result()


def usable_cores() -> int:
    this = psutil.Process()
    allowed = this.cpu_affinity() if hasattr(this, "cpu_affinity") else None  # macOS has none
    return len(allowed) if allowed else psutil.cpu_count() or 1
