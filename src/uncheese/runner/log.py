"""The end of a game's output. It is kept by the supervisor, so it survives the game's death."""

import os
import queue
import secrets
import threading

KEPT_BYTES = 16_384
KEPT_LINES = 20
KEPT_LINE_LENGTH = 300


class LogTail:
    """A pipe for a game's output, of which only the end is kept."""

    def __init__(self) -> None:
        reader, self.writer = os.pipe()
        self._bookmark = secrets.token_hex(16).encode()
        self._tails: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._drain, args=(reader,), daemon=True).start()

    def take(self) -> tuple[str, ...]:
        """Returns the last lines written since the last call, none of them still on its way."""
        os.write(self.writer, self._bookmark)
        lines = self._tails.get().decode(errors="replace").splitlines()
        return tuple(line[:KEPT_LINE_LENGTH] for line in lines if line.strip())[-KEPT_LINES:]

    def close(self) -> None:
        os.close(self.writer)

    def _drain(self, reader: int) -> None:
        kept = b""
        while chunk := os.read(reader, 65_536):
            kept += chunk
            if self._bookmark in kept:
                tail, _, kept = kept.partition(self._bookmark)
                self._tails.put(tail)
            kept = kept[-KEPT_BYTES:]
        os.close(reader)
