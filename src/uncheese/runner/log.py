"""The end of a game's output. It is kept by the supervisor, so it survives the game's death."""

import os
import queue
import re
import secrets
import threading
from typing import NamedTuple

KEPT_BYTES = 16_384
KEPT_LINES = 20
KEPT_LINE_LENGTH = 300
IDLE_SECONDS = 0.01

# The worker writes these into the output: ASCII's group and record separators.
RUN_BEGINS, STEP_BEGINS = b"\x1d", b"\x1e"

_SILENT_STEPS = re.compile(STEP_BEGINS + b"+")


class Output(NamedTuple):
    """What a game wrote last."""

    log: tuple[str, ...] = ()  # the last lines of the latest run
    last_step: tuple[str, ...] = ()  # all that is kept of its last step


class LogTail:
    """A pipe for a game's output, of which only the end is kept."""

    def __init__(self) -> None:
        reader, self.writer = os.pipe()
        self._bookmark = secrets.token_hex(16).encode()
        self._tails: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._is_wanted = threading.Event()
        threading.Thread(target=self._drain, args=(reader,), daemon=True).start()

    def take(self) -> Output:
        """Returns the end of what was written since the last call, with none still on its way."""
        self._is_wanted.set()
        os.write(self.writer, self._bookmark)
        run = self._tails.get().rpartition(RUN_BEGINS)[2]
        self._is_wanted.clear()
        log = _lines(run.replace(STEP_BEGINS, b""))[-KEPT_LINES:]
        return Output(log, _lines(run.rpartition(STEP_BEGINS)[2]))

    def close(self) -> None:
        os.close(self.writer)

    def _drain(self, reader: int) -> None:
        kept = b""
        while chunk := os.read(reader, 65_536):
            kept += _SILENT_STEPS.sub(STEP_BEGINS, chunk)
            if self._bookmark in kept:
                tail, _, kept = kept.partition(self._bookmark)
                self._tails.put(tail)
            kept = kept[-KEPT_BYTES:]
            if not chunk.strip(RUN_BEGINS + STEP_BEGINS):  # or each step would wake this thread
                self._is_wanted.wait(IDLE_SECONDS)
        os.close(reader)


def _lines(output: bytes) -> tuple[str, ...]:
    lines = output.decode(errors="replace").splitlines()
    return tuple(line[:KEPT_LINE_LENGTH] for line in lines if line.strip())
