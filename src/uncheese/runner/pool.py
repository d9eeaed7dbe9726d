"""Workers on this machine."""

import queue
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol

import psutil

from uncheese.runner.reaper import Reaper
from uncheese.runner.worker import Worker
from uncheese.runs import GameInfo, Outcome, Run
from uncheese.scenario import Scenario


class Runner(Protocol):
    """Plays runs somewhere. Runs submitted one after another's end share a process."""

    workers: int

    def start(self) -> Future[GameInfo]: ...

    def submit(self, run: Run) -> Future[Outcome]:
        """The future fails only with an UncheeseError: a game's faults are outcomes."""

    def close(self) -> None:
        """Drops what is in flight, and leaves no process."""


class Pool:
    def __init__(
        self, scenario: Scenario, workers: int, invite: Callable[[str], None] | None = None
    ) -> None:
        self.workers = workers
        self._reaper = Reaper()
        self._all = [Worker(scenario, self._reaper, invite) for _ in range(workers)]
        # Last in, first out: a game starts only once there is more work than the others can take.
        self._idle: queue.LifoQueue[Worker] = queue.LifoQueue()
        for worker in reversed(self._all):
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(workers)
        self._era = 0

    def start(self) -> Future[GameInfo]:
        return self._threads.submit(self._all[0].start)

    def submit(self, run: Run) -> Future[Outcome]:
        self._era += run.fresh
        return self._threads.submit(self._play, run, self._era)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        with ThreadPoolExecutor(self.workers) as closers:
            list(closers.map(Worker.close, self._all))
        self._threads.shutdown()
        self._reaper.close()

    def _play(self, run: Run, era: int) -> Outcome:
        worker = self._idle.get()
        try:
            return worker.play(run, era)
        finally:
            self._idle.put(worker)


def usable_cores() -> int:
    this = psutil.Process()
    allowed = this.cpu_affinity() if hasattr(this, "cpu_affinity") else None  # macOS has none
    return len(allowed) if allowed else psutil.cpu_count() or 1
