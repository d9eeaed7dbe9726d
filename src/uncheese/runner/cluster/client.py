"""Workers on the machines of a Dask cluster, one for each of Dask's threads.

A batch of runs is a task that is pinned to one slot, whose game lives on between batches. Runs
whose machine is lost are played again on another, and the search never hears of it.
"""

import pickle
import secrets
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from contextlib import suppress
from typing import Any

import distributed
from distributed.client import ClosedClientError

from uncheese.errors import GameUnusable, UncheeseError, UsageError
from uncheese.runner.cluster.dispatcher import Dispatcher, Job, Slot
from uncheese.runner.cluster.plugins import CleanupPlugin, GamesPlugin, play_batch
from uncheese.runner.cluster.tls import Tls
from uncheese.runner.worker import Closed
from uncheese.runs import GameInfo, Outcome, Run
from uncheese.scenario import Scenario

LOOK_SECONDS = 0.25
MOST_ODD_ERRORS = 3  # in a row, of one machine

_LOSSES = (Closed, distributed.KilledWorker, CancelledError, ClosedClientError, OSError)


class Cluster:
    """A runner that sends batches of runs to a Dask cluster."""

    def __init__(
        self, scenario: Scenario, address: str, tls: Tls | None, notice: Callable[[str], None]
    ) -> None:
        self._scenario, self._address, self._notice = scenario, address, notice
        self._client = _connect(address, tls)
        self._name = f"uncheese-{secrets.token_hex(8)}"
        try:
            self._register_plugins()
        except Exception as error:
            self._client.close()
            raise UsageError(
                f"--cluster: {address} could not load uncheese: {error!r:.300}. Install this "
                "version, with the cluster extra, for the scheduler and every worker."
            ) from None
        self._dispatcher = Dispatcher()
        self._machines: dict[str, int] = {}  # their numbers of threads
        self._proven: set[str] = set()  # machines that have played
        self._unfit: set[str] = set()
        self._odd_errors: Counter[str] = Counter()
        self._starts: Counter[Slot] = Counter()  # by slot, so that no two threads share a count
        self._is_waiting = False
        self._generation = 0
        self._judging = threading.Lock()
        self._failure: UncheeseError | None = None
        self._closed = threading.Event()
        self._list_machines()
        _in_background(self._watch_machines)
        _in_background(self._dispatch)

    @property
    def workers(self) -> int:
        return max(len(self._dispatcher.present), 1)

    @property
    def starts(self) -> int:
        return self._starts.copy().total()

    def start(self) -> Future[GameInfo]:
        return self._queue(None)

    def submit(self, run: Run) -> Future[Outcome]:
        self._generation += run.new_process
        return self._queue(run)

    def close(self) -> None:
        """Leaves the cluster, whose cleanup plugin then ends the games."""
        self._closed.set()
        with suppress(OSError):
            self._client.close(timeout=1)

    def _register_plugins(self) -> None:
        """Tells the scheduler and its workers of this study, unless they know it."""
        self._client.register_plugin(CleanupPlugin(self._name, self._client.id), self._name)
        self._client.register_plugin(GamesPlugin(self._scenario), self._name)

    def _queue(self, run: Run | None) -> Future[Any]:
        job = Job(run, self._generation, Future())
        job.future.set_running_or_notify_cancel()  # once queued, it will be played
        self._dispatcher.add(job)
        return job.future

    def _dispatch(self) -> None:
        while not self._closed.is_set():
            if self._failure:
                for job in self._dispatcher.drop_jobs():
                    job.future.set_exception(self._failure)
                self._closed.wait(LOOK_SECONDS)
            elif batch := self._dispatcher.take(LOOK_SECONDS):
                _in_background(self._play, *batch)

    def _play(self, slot: Slot, jobs: list[Job]) -> None:
        began = time.perf_counter()
        try:
            batch = pickle.dumps([job[:2] for job in jobs])
            replies, starts = pickle.loads(self._ask(slot, batch))
        except Exception as error:
            self._recover(slot.address, error)
            self._dispatcher.give_back(slot, jobs)
            return
        self._starts[slot] += starts
        self._proven.add(slot.address)
        self._odd_errors[slot.address] = 0
        self._dispatcher.seconds_a_run = (time.perf_counter() - began) / len(jobs)
        self._dispatcher.give_back(slot, [])
        for job, reply in zip(jobs, replies, strict=True):
            job.future.set_result(reply)

    def _ask(self, slot: Slot, batch: bytes) -> Any:
        task = self._client.submit(
            play_batch, self._name, slot.number, batch, workers=[slot.address], pure=False
        )
        # Dask fetches the results of several tasks as one, so a timeout there would upset them all.
        fetched: Future[Any] = Future()
        _in_background(_fetch, task, fetched)
        while slot in self._dispatcher.present and not self._closed.is_set():
            if wait([fetched], LOOK_SECONDS).done:
                return fetched.result()
        task.cancel()
        raise ConnectionError

    def _recover(self, address: str, error: Exception) -> None:
        if self._closed.wait(LOOK_SECONDS):  # time for the list of machines to notice a loss
            return
        if isinstance(error, _LOSSES):
            with suppress(Exception):  # a client that lost touch was taken for gone
                self._register_plugins()
        elif isinstance(error, UncheeseError):
            self._exclude(address, error)
        else:
            self._odd_errors[address] += 1
            if self._odd_errors[address] >= MOST_ODD_ERRORS:
                self._exclude(address, GameUnusable(f"Tasks fail there: {error!r:.300}"))

    def _exclude(self, address: str, error: UncheeseError) -> None:
        """Goes on without a machine, or fails if it was the last.

        One machine that cannot play must not end a study that others can carry.

        Nor must a newcomer end one that is waiting for its machines to come back.
        """
        with self._judging:
            if address in self._unfit:
                return
            is_last = not self._machines.keys() - self._unfit - {address}
            if is_last and (address in self._proven or not self._proven):
                self._failure = type(error)(f"On {address}: {error}")
            else:
                self._unfit.add(address)
                self._notice(f"The study goes on without {address}. {error}")

    def _watch_machines(self) -> None:
        while not self._closed.wait(LOOK_SECONDS):
            try:
                self._list_machines()
            except Exception:
                if self._client.status not in ("running", "connecting"):  # it has given up
                    lost = f"The scheduler at {self._address} is lost."
                    self._failure = GameUnusable(f"{lost} To go on, use `uncheese resume`.")
                    self._dispatcher.set_present(set())
                    return

    def _list_machines(self) -> None:
        before, self._machines = self._machines, self._client.nthreads()
        for name in before.keys() - self._machines.keys():
            self._notice(f"{name} has left the cluster. Its runs are played again elsewhere.")
        fit = {name: count for name, count in self._machines.items() if name not in self._unfit}
        if not fit and not self._is_waiting:
            self._notice("Waiting for a worker to join the cluster.")
        self._is_waiting = not fit
        slots = {Slot(name, number) for name, count in fit.items() for number in range(count)}
        self._dispatcher.set_present(slots)


def _fetch(task: Any, fetched: Future[Any]) -> None:
    try:
        fetched.set_result(task.result())
    except Exception as error:
        fetched.set_exception(error)


def _in_background(work: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()


def _connect(address: str, tls: Tls | None) -> Any:
    if not address.strip():  # Dask would start a cluster of its own, open to the network
        raise UsageError("--cluster needs a scheduler's address, such as tls://10.0.0.5:8786.")
    if tls and not address.startswith("tls://"):
        raise UsageError(
            f"--cluster: with TLS files, the address starts with tls://, not {address}"
        )
    dask: Any = distributed  # its constructors have no annotations
    try:
        settings = {"require_encryption": True, **tls.settings()} if tls else {}
        return dask.Client(address, security=dask.Security(**settings), set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        cause = f" ({error.__cause__})" if error.__cause__ else ""
        raise UsageError(
            f"--cluster: cannot connect to {address}: {error}{cause}. Check the address and the "
            "TLS files, and that `dask scheduler` runs there."
        ) from None
