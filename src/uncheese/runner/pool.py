"""The interface for playing runs, and the pool of workers on this machine."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import NamedTuple, Protocol, TypeVar

import psutil

from uncheese.runner.process import BATCH_SECONDS
from uncheese.runner.worker import Worker, WorkerGroup
from uncheese.runs import GameInfo, Outcome, Run
from uncheese.scenario import Scenario

T = TypeVar("T")


class Runner(Protocol):
    """Plays runs somewhere. Runs submitted one after another's end share a process."""

    @property
    def workers(self) -> int: ...

    @property
    def starts(self) -> int:
        """The game processes that it has started."""

    def start(self) -> Future[GameInfo]: ...

    def submit(self, run: Run) -> Future[Outcome]:
        """Starts a run.

        The future fails only with an UncheeseError: a game's faults are outcomes.
        """

    def close(self) -> None:
        """Drops what is in flight, and leaves no process."""


class _Submission(NamedTuple):
    run: Run
    generation: int
    future: Future[Outcome]

    def end(self, result: Outcome | Exception) -> None:
        if not self.future.set_running_or_notify_cancel():
            return
        if isinstance(result, Outcome):
            self.future.set_result(result)
        else:
            self.future.set_exception(result)


class Pool:
    """A runner with its workers on this machine.

    Short runs go to a worker in batches, or its game would stand still between each two.
    """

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
        self._idle = self._group.workers[::-1]
        self._waiting: deque[_Submission] = deque()
        self._threads = ThreadPoolExecutor(workers)
        self._generation = 0
        self._batch_size = 1  # the runs that would have filled the last batch's time
        self._is_closed = False
        self._lock = threading.Lock()

    @property
    def starts(self) -> int:
        return self._group.starts

    def start(self) -> Future[GameInfo]:
        return self._threads.submit(self._group.workers[0].start)

    def submit(self, run: Run) -> Future[Outcome]:
        with self._lock:
            self._generation += run.new_process
            self._waiting.append(submission := _Submission(run, self._generation, Future()))
            self._hand_out()
        return submission.future

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._hand_out()
        self._group.close()
        self._threads.shutdown()

    def _hand_out(self) -> None:
        """Gives each idle worker a batch, of no more than its share of what waits.

        Once the pool is closed, it cancels what waits instead.
        """
        waiting = self._waiting
        while waiting and self._is_closed:
            waiting.pop().future.cancel()
        while waiting and self._idle:
            size = min(self._batch_size, len(waiting) // self.workers)
            batch = [waiting.popleft()]
            while len(batch) < size and waiting[0].generation == batch[0].generation:
                batch.append(waiting.popleft())
            if wanted := deque(each for each in batch if not each.future.cancelled()):
                self._threads.submit(self._play, self._idle.pop(), wanted)

    def _play(self, worker: Worker, batch: deque[_Submission]) -> None:
        runs, began = [each.run for each in batch], time.perf_counter()
        last: Outcome | Exception
        try:
            last = worker.play(runs, batch[0].generation, lambda early: batch.popleft().end(early))
        except Exception as error:
            last = error
        ended = batch.popleft()
        seconds_a_run = (time.perf_counter() - began) / (len(runs) - len(batch))
        with self._lock:  # first, so that a run that is submitted at this one's end gets this game
            self._batch_size = int(BATCH_SECONDS / seconds_a_run)
            self._waiting.extendleft(reversed(batch))
            self._idle.append(worker)
            self._hand_out()
        ended.end(last)


def result_of(future: Future[T]) -> T:
    """Waits for a future. On Windows, Ctrl-C cannot end a wait that has no timeout."""
    while not future.done():
        wait([future], timeout=0.2)
    return future.result()


def usable_cores() -> int:
    this = psutil.Process()
    allowed = this.cpu_affinity() if hasattr(this, "cpu_affinity") else None  # macOS has none
    return len(allowed) if allowed else psutil.cpu_count() or 1
