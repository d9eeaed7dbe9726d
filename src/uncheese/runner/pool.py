"""The interface for playing runs, and the pool of workers on this machine."""

import queue
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Protocol, TypeVar

import psutil

from uncheese.runner.worker import Worker, WorkerGroup
from uncheese.runs import GameInfo, Outcome, Run
from uncheese.scenario import Scenario

T = TypeVar("T")


class Runner(Protocol):
    """Plays runs somewhere. Runs submitted one after another's end share a process."""

    @property
    def workers(self) -> int: ...

    def start(self) -> Future[GameInfo]: ...

    def submit(self, run: Run) -> Future[Outcome]:
        """Starts a run.

        The future fails only with an UncheeseError: a game's faults are outcomes.
        """

    def close(self) -> None:
        """Drops what is in flight, and leaves no process."""


class Pool:
    """A runner with its workers on this machine."""

    def __init__(
        self,
        scenario: Scenario,
        workers: int,
        invite: Callable[[str], None] | None = None,
        *,
        adapts_timeout: bool = False,
    ) -> None:
        """Makes workers that start their games when first used.

        With `adapts_timeout`, a game that is known to hang gets less than its timeout.
        """
        self.workers = workers
        self._group = WorkerGroup(
            scenario, workers, invite, adapts_timeout=adapts_timeout and not invite
        )
        # Last in, first out: a game starts only once there is more work than the others can take.
        self._idle: queue.LifoQueue[Worker] = queue.LifoQueue()
        for worker in reversed(self._group.workers):
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(workers)
        self._generation = 0

    def start(self) -> Future[GameInfo]:
        return self._threads.submit(self._group.workers[0].start)

    def submit(self, run: Run) -> Future[Outcome]:
        self._generation += run.new_process
        return self._threads.submit(self._play, run, self._generation)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._group.close()
        self._threads.shutdown()

    def _play(self, run: Run, generation: int) -> Outcome:
        worker = self._idle.get()
        try:
            return worker.play(run, generation)
        finally:
            self._idle.put(worker)


def result_of(future: Future[T]) -> T:
    """Waits for a future. On Windows, Ctrl-C cannot end a wait that has no timeout."""
    while not future.done():
        wait([future], timeout=0.2)
    return future.result()


def usable_cores() -> int:
    this = psutil.Process()
    allowed = this.cpu_affinity() if hasattr(this, "cpu_affinity") else None  # macOS has none
    return len(allowed) if allowed else psutil.cpu_count() or 1
