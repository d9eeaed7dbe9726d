"""A game's output. It is kept by the supervisor, so it survives the game's death."""

import os
import queue
import re
import secrets
import threading
from collections.abc import Iterator
from typing import NamedTuple

from uncheese.oracles.logs import lines_of

KEPT_BYTES = 1_000_000  # of each end of one run's output
TAIL_BYTES = 16_384
KEPT_LINES = 20
IDLE_SECONDS = 0.01

# The worker writes these into the output: ASCII's group, unit and record separators. The second
# stands before the first step of a move, and the third before each further step.
RUN_BEGINS, MOVE_BEGINS, STEP_BEGINS = b"\x1d", b"\x1f", b"\x1e"
ASIDE = b"\x1c"  # the file separator: before and after a picture is drawn, which is no part of play

_MARKS = RUN_BEGINS + MOVE_BEGINS + STEP_BEGINS
_ASIDES = re.compile(b"%s[^%s]*%s" % (ASIDE, ASIDE + _MARKS, ASIDE))
_OUR_FRAME = re.compile(
    r'  File "(?:.*[\\/]uncheese[\\/](?:runner|players|games)[\\/].*|<frozen runpy>)", line \d+ in '
)
_NOT_MARKS = bytes(range(256)).translate(None, _MARKS)
_STEPS = re.compile(b"([%s]+)" % (MOVE_BEGINS + STEP_BEGINS))


class Passage(NamedTuple):
    """What a game wrote in one step, or with none, up to the end of its reset."""

    steps: int
    moves: int
    text: str


class Output(NamedTuple):
    """What a game wrote, with the worker's marks."""

    data: bytes = b""

    @property
    def log(self) -> tuple[str, ...]:
        """The last lines of the latest run, less our own frames in the trace of a fatal signal."""
        lines = _last_lines(self.data.rpartition(RUN_BEGINS)[2])
        return tuple(line for line in lines if not _OUR_FRAME.match(line))[-KEPT_LINES:]

    @property
    def last_step(self) -> tuple[str, ...]:
        return _last_lines(self.data[1 + max(map(self.data.rfind, _MARKS)) :])

    def passages(self) -> Iterator[Passage]:
        steps = moves = 0
        parts = _STEPS.split(_ASIDES.sub(b"", self.data).replace(RUN_BEGINS, b""))
        for marks, text in zip([b"", *parts[1::2]], parts[::2], strict=True):
            steps, moves = steps + len(marks), moves + marks.count(MOVE_BEGINS)
            if text:
                yield Passage(steps, moves, text.decode(errors="replace"))


class LogPipe:
    """A pipe for a game's output. Of a flood, only both ends are kept."""

    def __init__(self) -> None:
        reader, self.writer = os.pipe()
        self._bookmark = secrets.token_hex(16).encode()
        # A worker writes this between the runs of a batch, and we write the other.
        self.run_ends, self._now = self._bookmark + b"R", self._bookmark + b"N"
        self._outputs: queue.SimpleQueue[tuple[bytes, bytes]] = queue.SimpleQueue()
        self._is_wanted = threading.Event()
        threading.Thread(target=self._drain, args=(reader,), daemon=True).start()

    def take(self) -> Output:
        """Returns what was written since the last call, with none still on its way."""
        self._is_wanted.set()
        os.write(self.writer, self._now)
        return self._take_up_to(self._now)

    def take_run(self) -> Output:
        """Returns what was written up to the next `run_ends`."""
        self._is_wanted.set()
        return self._take_up_to(self.run_ends)

    def close(self) -> None:
        os.close(self.writer)

    def _take_up_to(self, wanted: bytes) -> Output:
        data, mark = b"", None
        while mark != wanted:
            more, mark = self._outputs.get()
            data += more
        self._is_wanted.clear()
        return Output(data)

    def _drain(self, reader: int) -> None:
        kept, limit, size = bytearray(), 3 * KEPT_BYTES, len(self._now)
        while chunk := os.read(reader, 65_536):
            kept += chunk
            while (end := kept.find(self._bookmark, -len(chunk) - size, -1)) >= 0:
                self._outputs.put((bytes(kept[:end]), bytes(kept[end : end + size])))
                kept, limit = kept[end + size :], 3 * KEPT_BYTES
            if len(kept) > limit:  # the marks stay, since they count the steps
                middle = slice(KEPT_BYTES, -KEPT_BYTES)
                kept[middle] = b"\n" + kept[middle].translate(None, _NOT_MARKS)[:KEPT_BYTES]
                limit = len(kept) + KEPT_BYTES
            if not chunk.strip(_MARKS + ASIDE):  # or each step would wake this thread
                self._is_wanted.wait(IDLE_SECONDS)
        os.close(reader)


def _last_lines(data: bytes) -> tuple[str, ...]:
    return lines_of(data.translate(None, _MARKS + ASIDE)[-TAIL_BYTES:].decode(errors="replace"))
