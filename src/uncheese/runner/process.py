"""A worker's process as its supervisor sees it: each request gets a reply, or a reason."""

import pickle
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from uncheese.processes import (
    APART,
    PYTHON_VARIABLES,
    SCRATCH_VARIABLE,
    ProcessTree,
    python_command,
)
from uncheese.runner.log import LogPipe
from uncheese.runner.watchdog import REPLIES, SharedHeartbeat
from uncheese.runs import Outcome

WATCH_SECONDS = 0.05
QUIT_SECONDS = 0.7
BATCH_SECONDS = 0.25  # after which a worker begins no further run of a batch


class Command(Enum):
    """What a supervisor asks of its worker, besides batches of runs."""

    OPEN = auto()  # answered with the GameInfo
    REOPEN = auto()  # the same, but with no list of the game's code, which is slow to make
    CLOSE = auto()  # answered with an exit status


class NotLast(NamedTuple):
    """The outcome of a run in a batch, after which the worker has gone on to the next."""

    outcome: Outcome


@dataclass(frozen=True)
class NoReply:
    """Stands in for a reply when the process is gone."""

    exit_status: int
    waited: float | None  # seconds, if it was ended for taking too long


class WorkerProcess:
    """A worker's process, with a watchdog that ends it when its game falls silent."""

    def __init__(self, tag: str, folder: Path, heartbeat: SharedHeartbeat, log: LogPipe) -> None:
        self.heartbeat = heartbeat
        self.slowest_reply = 0.0
        self._tree = ProcessTree(
            python_command("uncheese.runner.worker_main", str(heartbeat.file)),
            tag,
            # A fixed hash seed makes a game that walks through a set repeatable.
            {
                SCRATCH_VARIABLE: str(heartbeat.file.parent),
                "PYTHONHASHSEED": "0",
                **PYTHON_VARIABLES,
            },
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log.writer,
            **APART,
        )
        self._process = self._tree.process
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._timeout: Callable[[], float] | None = None  # while a reply is awaited
        self._gave_up_after: float | None = None
        self._verdict = threading.Lock()  # a reply is either in time or too late, never both
        self._stopped = threading.Event()
        self._watchdog = threading.Thread(target=self._watch, daemon=True)
        self._watchdog.start()

    def ask(
        self, request: object, timeout: Callable[[], float], tell: Callable[[str], None]
    ) -> Any:
        """Sends a request, unless it is None, and returns the next reply.

        `timeout` gives the seconds that the game may stay silent. Text is passed to `tell`.
        """
        self.heartbeat.counters[REPLIES] += 1
        self._timeout = timeout
        try:
            if request is not None:
                self._requests.write(pickle.dumps(request))
                self._requests.flush()
            while isinstance(reply := pickle.load(self._replies), str):
                tell(reply)
        except (OSError, EOFError, pickle.UnpicklingError):
            reply = None
        with self._verdict:
            self._timeout = None
        if reply is None or self._gave_up_after is not None:
            return NoReply(self.stop(), self._gave_up_after)
        return reply

    def kill(self) -> None:
        """Ends the process, which wakes whoever waits for a reply. Any thread may call it."""
        if not self._stopped.is_set():
            self._tree.kill()

    def stop(self) -> int:
        """Asks the process to quit, then ends all that is left of it. Returns its exit status."""
        with suppress(OSError):
            self._requests.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(QUIT_SECONDS)
        self.kill()
        self._stopped.set()
        self._watchdog.join()
        self._replies.close()
        return self._process.wait()

    def _watch(self) -> None:
        replies, silence, then = -1, 0.0, time.monotonic()
        while not self._stopped.wait(WATCH_SECONDS):
            now = time.monotonic()
            # A long gap means that the machine slept, which is no fault of the game's.
            silence, then = silence + min(now - then, 5 * WATCH_SECONDS), now
            with self._verdict:
                if self._timeout is None or self.heartbeat.counters[REPLIES] != replies:
                    self.slowest_reply = max(self.slowest_reply, silence)
                    replies, silence = self.heartbeat.counters[REPLIES], 0.0
                elif self._process.poll() is not None:  # an orphan holds its pipe open
                    self.kill()
                elif silence > (seconds := self._timeout()):
                    self._gave_up_after, silence = seconds, 0.0
                    self.kill()
