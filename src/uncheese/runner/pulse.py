"""How far a run has come, in memory that the supervisor can read after the worker's death."""

import ast
import mmap
from pathlib import Path
from typing import Self

from uncheese.runs import Move, Run

REPLIES, STEPS, ACTIONS_BEGUN, _NOTES_END = range(4)

_COUNTER_BYTES = 4 * 8
_SHARED_BYTES = 256 * 1024


class Pulse:
    def __init__(self, memory: mmap.mmap | None = None) -> None:
        """Without memory to share, nobody reads it."""
        whole = memoryview(memory or bytearray(_COUNTER_BYTES))
        self.counters = whole[:_COUNTER_BYTES].cast("q")
        self._notes = whole[_COUNTER_BYTES:]

    @classmethod
    def shared_through(cls, file: Path) -> Self:
        with file.open("a+b") as stream:
            if not stream.tell():
                stream.write(bytes(_SHARED_BYTES))  # no holes: a full disk must fail here
                stream.flush()
            return cls(mmap.mmap(stream.fileno(), _SHARED_BYTES))

    def clear(self) -> None:
        self.counters[STEPS] = self.counters[ACTIONS_BEGUN] = self.counters[_NOTES_END] = 0

    def note(self, position: int, action: str | None) -> None:
        """What the run cannot tell: the action that an index landed on, or None for a skip."""
        note, start = f"{position}:{action!a},".encode(), self.counters[_NOTES_END]
        if start + len(note) <= len(self._notes):
            self._notes[start : start + len(note)] = note
            self.counters[_NOTES_END] += len(note)

    def progress_of(self, run: Run) -> tuple[int, tuple[Move, ...], tuple[int, ...]]:
        """The steps, the moves played and the places skipped, as an outcome has them."""
        text = bytes(self._notes[: self.counters[_NOTES_END]]).decode()
        notes: dict[int, str | None] = ast.literal_eval(f"{{{text}}}")
        skipped = tuple(position for position, action in notes.items() if action is None)
        played = tuple(
            move if (action := notes.get(position)) is None else styled(run, position, action)
            for position, move in enumerate(run.inputs.actions[: self.counters[ACTIONS_BEGUN]])
            if position not in skipped
        )
        return self.counters[STEPS], played, skipped


def styled(run: Run, position: int, action: str) -> Move:
    """How the run plays the action that an index landed on."""
    styles = run.styles[position] if run.styles else {}
    return styles.get(action) or Move(action)
