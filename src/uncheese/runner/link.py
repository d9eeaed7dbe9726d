"""One worker process, seen from outside: every request gets a reply, or the reason for none."""

import pickle
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from uncheese.processes import kill_marked, marked_environment, start_python
from uncheese.runner.log import Log
from uncheese.runner.pulse import REPLIES, Pulse

WATCH_SECONDS = 0.05
QUIT_SECONDS = 0.7


@dataclass(frozen=True)
class Silence:
    """In place of a reply. The process is gone."""

    exit_status: int
    waited: float | None  # seconds, if it was ended for taking too long


class Link:
    def __init__(self, mark: str, folder: Path, pulse_file: Path, log: Log) -> None:
        self.pulse = Pulse.shared_through(pulse_file)
        self.slowest_reply = 0.0
        self._mark = mark
        self._process = start_python(
            "uncheese.runner.worker_process",
            str(pulse_file),
            cwd=folder,
            # A fixed hash seed makes a game that walks through a set repeatable.
            env={"PYTHONHASHSEED": "0", **marked_environment(mark)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log.writer,
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._patience: Callable[[], float] | None = None  # while a reply is awaited
        self._gave_up_after: float | None = None
        self._verdict = threading.Lock()  # a reply is either in time or too late, never both
        self._stopped = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def ask(
        self, request: object, patience: Callable[[], float], tell: Callable[[str], None]
    ) -> Any:
        """`patience` gives the seconds that the game may stay silent. Text is passed to `tell`."""
        self.pulse.counters[REPLIES] += 1
        self._patience = patience
        try:
            self._requests.write(pickle.dumps(request))
            self._requests.flush()
            while isinstance(reply := pickle.load(self._replies), str):
                tell(reply)
        except (OSError, EOFError, pickle.UnpicklingError):
            reply = None
        with self._verdict:
            self._patience = None
        if reply is None or self._gave_up_after is not None:
            return Silence(self.stop(), self._gave_up_after)
        return reply

    def kill(self) -> None:
        """From any thread. It wakes the one that waits for a reply."""
        if not self._stopped.is_set():
            kill_marked(self._mark, self._process.pid)

    def stop(self) -> int:
        """Asks the process to quit, then ends all that is left of it. Returns its exit status."""
        with suppress(OSError):
            self._requests.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(QUIT_SECONDS)
        self.kill()
        self._stopped.set()
        self._process.kill()
        self._replies.close()
        return self._process.wait()

    def _watch(self) -> None:
        replies, silence, then = -1, 0.0, time.monotonic()
        while not self._stopped.wait(WATCH_SECONDS):
            now = time.monotonic()
            # A long gap means that the machine slept, which is no fault of the game's.
            silence, then = silence + min(now - then, 5 * WATCH_SECONDS), now
            with self._verdict:
                if self._patience is None or self.pulse.counters[REPLIES] != replies:
                    self.slowest_reply = max(self.slowest_reply, silence)
                    replies, silence = self.pulse.counters[REPLIES], 0.0
                elif self._process.poll() is not None:  # an orphan holds its pipe open
                    self.kill()
                elif silence > (seconds := self._patience()):
                    self._gave_up_after, silence = seconds, 0.0
                    self.kill()
