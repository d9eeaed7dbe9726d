"""Workers on the machines of a Dask cluster, one for each of Dask's threads.

Each run is a task that is pinned to one seat, so a game lives on from run to run. A run whose
machine is lost is played again on another, and the search never hears of it.
"""

import pickle
import queue
import secrets
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import closing, suppress
from typing import Any, NamedTuple

import distributed
from distributed.client import ClosedClientError

from uncheese.errors import GameUnusable, UncheeseError, UsageError
from uncheese.runner.machine import Machine, Usher, on_machine
from uncheese.runner.tls import Tls
from uncheese.runner.worker import Closed
from uncheese.runs import GameInfo, Outcome, Run
from uncheese.scenario import Scenario

LOOK_SECONDS = 0.25
FETCH_SECONDS = 30
MOST_SEATS = 1024


class Seat(NamedTuple):
    address: str
    number: int


class Cluster:
    def __init__(
        self, scenario: Scenario, address: str, tls: Tls | None, notice: Callable[[str], None]
    ) -> None:
        self._scenario, self._address, self._notice = scenario, address, notice
        self._client = _connect(address, tls)
        self._name = f"uncheese-{secrets.token_hex(8)}"
        try:
            self._enlist()
        except Exception as error:
            self._client.close()
            raise UsageError(
                f"--cluster: {address} could not load uncheese: {error!r:.300}. Install this "
                "version, with the cluster extra, for the scheduler and every worker."
            ) from None
        self._seats: set[Seat] = set()  # all that are idle or in use
        self._machines: dict[str, int] = {}  # their numbers of threads
        self._proven: set[str] = set()  # machines that have played
        self._unfit: set[str] = set()
        self._judging = threading.Lock()
        self._idle: queue.LifoQueue[Seat] = queue.LifoQueue()
        self._is_waiting = False
        self._era = 0
        self._closed = threading.Event()
        self._threads = ThreadPoolExecutor(MOST_SEATS)
        self._call_roll()
        threading.Thread(target=self._watch_machines, daemon=True).start()

    @property
    def workers(self) -> int:
        return max(sum(self._machines.values()), 1)

    def start(self) -> Future[GameInfo]:
        return self._threads.submit(self._play, None, self._era)

    def submit(self, run: Run) -> Future[Outcome]:
        self._era += run.fresh
        return self._threads.submit(self._play, run, self._era)

    def close(self) -> None:
        """The usher ends the games, just as it does when a study is killed."""
        self._closed.set()
        self._threads.shutdown(wait=False, cancel_futures=True)
        with suppress(OSError):
            self._client.close(timeout=1)

    def _enlist(self) -> None:
        """It does nothing where the study is known already."""
        self._client.register_plugin(Usher(self._name, self._client.id), self._name)
        self._client.register_plugin(Machine(self._scenario), self._name)

    def _play(self, run: Run | None, era: int) -> Any:
        while True:
            seat = self._take_seat()
            try:
                reply = pickle.loads(self._ask(seat, pickle.dumps((run, era))))
            except (Closed, distributed.KilledWorker, CancelledError, ClosedClientError, OSError):
                if not self._closed.wait(LOOK_SECONDS):
                    with suppress(Exception):  # a client that lost touch was taken for gone
                        self._enlist()
            except UncheeseError as error:
                self._turn_away(seat.address, error)
            except Exception as error:
                self._turn_away(seat.address, GameUnusable(f"A task failed there: {error!r:.300}"))
            else:
                self._proven.add(seat.address)
                return reply
            finally:
                self._idle.put(seat)

    def _take_seat(self) -> Seat:
        while not self._closed.is_set():
            with suppress(queue.Empty):
                seat = self._idle.get(timeout=LOOK_SECONDS)
                if self._is_present(seat):
                    return seat
                self._seats.discard(seat)
        raise GameUnusable(
            f"The scheduler at {self._address} is lost. To go on, use `uncheese resume`."
        )

    def _ask(self, seat: Seat, request: bytes) -> Any:
        task = self._client.submit(
            on_machine, self._name, seat.number, request, workers=[seat.address], pure=False
        )
        try:
            while self._is_present(seat) and not self._closed.is_set():
                with suppress(TimeoutError):
                    return task.result(FETCH_SECONDS if task.done() else LOOK_SECONDS)
        finally:
            task.release()
        raise ConnectionError

    def _is_present(self, seat: Seat) -> bool:
        return seat.number < self._machines.get(seat.address, 0) and seat.address not in self._unfit

    def _turn_away(self, address: str, error: UncheeseError) -> None:
        """One machine that cannot play must not end a study that others can carry.

        Nor must a newcomer end one that is waiting for its machines to come back.
        """
        with self._judging:
            if address in self._unfit or self._closed.is_set():
                return
            is_last = not self._machines.keys() - self._unfit - {address}
            if is_last and (address in self._proven or not self._proven):
                raise type(error)(f"On {address}: {error}")
            self._unfit.add(address)
        self._notice(f"The study goes on without {address}. {error}")

    def _watch_machines(self) -> None:
        while not self._closed.wait(LOOK_SECONDS):
            try:
                self._call_roll()
            except Exception:
                if self._client.status not in ("running", "connecting"):  # it has given up
                    self._closed.set()

    def _call_roll(self) -> None:
        before, self._machines = self._machines, self._client.nthreads()
        for name in before.keys() - self._machines.keys():
            self._notice(f"{name} has left the cluster. Its runs are played again elsewhere.")
        fit = {name: count for name, count in self._machines.items() if name not in self._unfit}
        if not fit and not self._is_waiting:
            self._notice("Waiting for a worker to join the cluster.")
        self._is_waiting = not fit
        present = {Seat(name, number) for name, count in fit.items() for number in range(count)}
        for seat in sorted(present - self._seats, reverse=True):
            self._seats.add(seat)
            self._idle.put(seat)


def count_seats(address: str, tls: Tls | None) -> int:
    with closing(_connect(address, tls)) as client:
        return sum(client.nthreads().values())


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
