"""What a search and its explorers share: how a state becomes a cell, and which cells are known.

A cell is a set of states that count as alike, as in Go-Explore.
"""

import struct
import zlib
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

Bins = tuple[tuple[int, float], ...]
"""Columns, each with the width of its bins."""

HINT = "goal.near"  # the field under which the hint joins the state's numbers
GIVEN = "hunt.cells"  # and under which the scenario's own cells do
TEXT = ":text"  # ends the name of a field whose number is the hash of a string

MOST_COLUMNS = 1024
ALL_TRIED = -1  # a bit for every action, however many there are
NEVER_SURVIVED = 2**32 - 1  # in place of a depth

_NUMBER = struct.Struct("<I")  # a key, a depth or a size


class CellKeys(NamedTuple):
    """A state's hash at three levels."""

    stage: int  # of the fields that seldom change, such as the room and the inventory
    place: int  # of the position that the player steers
    cell: int  # of both, and of details such as the way that the player faces


@dataclass(frozen=True)
class CellGrid:
    """Puts a row of the state's numbers in a cell. Columns that it does not name are ignored."""

    exact: tuple[int, ...] = ()  # of the stage
    gauges: Bins = ()  # of the stage too
    place: Bins = ()
    details: Bins = ()
    motion: tuple[int, ...] = ()  # which show whether a move within a cell did anything

    def keys(self, row: Sequence[float]) -> CellKeys:
        stage = _hash([*map(row.__getitem__, self.exact)], 0)
        stage = _hash(binned(row, self.gauges), stage) if self.gauges else stage
        place = _hash(binned(row, self.place), 1)
        cell = hash((stage, place)) % 2**32
        return CellKeys(
            stage, place, _hash(binned(row, self.details), cell) if self.details else cell
        )


def binned(row: Sequence[float], bins: Bins) -> list[float]:
    return [(row[column] + width / 2) // width for column, width in bins]


def _hash(numbers: list[float], start: int) -> int:
    return zlib.crc32(array("d", numbers), start)


def text_number(text: str) -> int:
    """Returns the number that stands for a string."""
    return zlib.crc32(text.encode(errors="replace"))


class KnownCells:
    """The cells that were touched last, packed so that sending them with each run is cheap.

    A cell's record is the depth of its route, and a bit for each action that was tried there.
    """

    def __init__(self, size: int) -> None:
        self._keys, self._records = bytearray(), bytearray()
        self._size, self._count = size, 0
        self._slots: dict[int, int] = {}
        self._width = 2 * _NUMBER.size  # of a record, which grows with the number of actions

    def __contains__(self, key: int) -> bool:
        return key in self._slots

    def put(self, key: int, depth: int, tried: int) -> None:
        slot = self._slots.get(key)
        if slot is None:
            slot = self._slots[key] = self._count % self._size
            self._count += 1
            place = slice(slot * _NUMBER.size, (slot + 1) * _NUMBER.size)
            if self._count > self._size:
                del self._slots[_NUMBER.unpack(self._keys[place])[0]]
            self._keys[place] = _NUMBER.pack(key)
        record = tried << 32 | depth
        while record.bit_length() >= 8 * self._width:
            self._widen()
        width = self._width
        self._records[slot * width : (slot + 1) * width] = _as_bytes(record, width)

    def packed(self) -> bytes:
        return b"".join((self._keys, self._records, _NUMBER.pack(self._width)))

    def _widen(self) -> None:
        old, width = self._records, self._width
        records = (_as_record(old[at : at + width]) for at in range(0, len(old), width))
        self._width *= 2
        self._records = bytearray().join(_as_bytes(each, self._width) for each in records)


def look_up(packed: bytes, key: int) -> tuple[int, int]:
    """Returns the depth of a cell's route, and the actions tried there, from `KnownCells`."""
    size = _NUMBER.size
    (width,) = _NUMBER.unpack(packed[-size:])
    end = len(packed) // (size + width) * size
    wanted, start = _NUMBER.pack(key), -1
    while (start := packed.find(wanted, start + 1, end)) >= 0:
        if start % size == 0:
            at = end + start // size * width
            tried, depth = divmod(_as_record(packed[at : at + width]), 2**32)
            return depth, tried
    return NEVER_SURVIVED, 0


def _as_bytes(record: int, width: int) -> bytes:
    return record.to_bytes(width, "little", signed=True)


def _as_record(data: bytes | bytearray) -> int:
    return int.from_bytes(data, "little", signed=True)
