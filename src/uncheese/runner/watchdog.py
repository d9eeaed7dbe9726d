"""What tells a slow game from a hung one: its heartbeat, and the time that it is given."""

import io
import mmap
import pickle
from dataclasses import dataclass
from pathlib import Path

from uncheese.runs import Move, Run

REPLIES, STEPS, ACTIONS_BEGUN, IS_STARTING, _NOTES_END = range(5)

_COUNTER_BYTES = 5 * 8
_SHARED_BYTES = 256 * 1024

LEAST_SECONDS = 0.5
SLOWNESS = 10  # times the slowest reply so far
# After these many hangs the next gets the whole timeout, so a game that is only slow can show it.
HANGS_GIVEN_FULL_TIME = frozenset({0, 1, 16, 64, 256, 1024})


class Heartbeat:
    """How far a run has come, in memory that can be read after the worker's death."""

    def __init__(self, memory: mmap.mmap | None = None) -> None:
        """Counts in this memory, or with none, where nobody reads it."""
        whole = memoryview(memory or bytearray(_COUNTER_BYTES))
        self.counters = whole[:_COUNTER_BYTES].cast("q")
        self._notes = whole[_COUNTER_BYTES:]

    def clear(self) -> None:
        for counter in (STEPS, ACTIONS_BEGUN, IS_STARTING, _NOTES_END):
            self.counters[counter] = 0

    def note(self, position: int, move: Move | None) -> None:
        """Notes a move that the run's request does not spell out, or None for a skip."""
        start = self.counters[_NOTES_END]
        note = pickle.dumps((position, move and (move.action, move.args, move.hold)))
        if start + len(note) <= len(self._notes):
            self._notes[start : start + len(note)] = note
            self.counters[_NOTES_END] += len(note)

    def progress_of(self, run: Run) -> tuple[int, tuple[Move, ...], tuple[int, ...]]:
        """Returns the steps, the moves played and the places skipped, as an outcome has them."""
        end = self.counters[_NOTES_END]
        moves: dict[int, Move | None] = dict(enumerate(run.inputs.actions))
        notes = io.BytesIO(self._notes[:end])
        while notes.tell() < end:
            position, parts = pickle.load(notes)
            moves[position] = parts and Move(*parts)
        begun = [moves.get(position) for position in range(self.counters[ACTIONS_BEGUN])]
        skipped = tuple(position for position, move in enumerate(begun) if move is None)
        return self.counters[STEPS], tuple(filter(None, begun)), skipped


class SharedHeartbeat(Heartbeat):
    """A heartbeat that a worker and its supervisor share through a file."""

    def __init__(self, file: Path) -> None:
        self.file = file
        with file.open("a+b") as stream:
            if not stream.tell():
                stream.write(bytes(_SHARED_BYTES))  # no holes: a full disk must fail here
                stream.flush()
            self._memory = mmap.mmap(stream.fileno(), _SHARED_BYTES)
        super().__init__(self._memory)

    def close(self) -> None:
        """Lets go of the file, which Windows cannot delete until then."""
        self.counters.release()
        self._notes.release()
        self._memory.close()


@dataclass
class AdaptiveTimeout:
    """How long a reply may take. A study must not pay the whole timeout for each copy of a hang."""

    timeout: float
    adapts_timeout: bool
    hangs: int = 0
    slowest_reply: float = 0.0

    def seconds_for(self, run: Run) -> float:
        """Returns the time for each reply.

        A run in a new process confirms a hang, so it gets all of it.
        """
        if not self.adapts_timeout or run.new_process or self.hangs in HANGS_GIVEN_FULL_TIME:
            return self.timeout + run.pace
        return min(self.timeout, LEAST_SECONDS + SLOWNESS * self.slowest_reply) + run.pace
