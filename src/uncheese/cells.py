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
ACTION_BITS = 64
ALL_TRIED: int = 2**ACTION_BITS - 1
NEVER_SURVIVED = 2**32 - 1  # in place of a depth

_KEY = struct.Struct("<I")
_RECORD = struct.Struct("<IQ")  # the depth of a cell's route, and a bit for each action tried there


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
    return zlib.crc32(array("f", numbers), start)


def text_number(text: str) -> int:
    """Returns the number that stands for a string. It is exact in a float32."""
    return zlib.crc32(text.encode(errors="replace")) % 2**24


def action_bit(name: str, names: Sequence[str]) -> int:
    """Returns the bit that says that an action was tried. Past 64 actions, some share one."""
    index = names.index(name) if name in names else zlib.crc32(name.encode(errors="replace"))
    return 1 << index % ACTION_BITS


class KnownCells:
    """The cells that were touched last, packed so that sending them with each run is cheap."""

    def __init__(self, size: int) -> None:
        self._keys, self._records = bytearray(), bytearray()
        self._size, self._count = size, 0
        self._slots: dict[int, int] = {}

    def __contains__(self, key: int) -> bool:
        return key in self._slots

    def put(self, key: int, depth: int, tried: int) -> None:
        slot = self._slots.get(key)
        if slot is None:
            slot = self._slots[key] = self._count % self._size
            self._count += 1
            place = slice(slot * _KEY.size, (slot + 1) * _KEY.size)
            if self._count > self._size:
                del self._slots[_KEY.unpack(self._keys[place])[0]]
            self._keys[place] = _KEY.pack(key)
        self._records[slot * _RECORD.size : (slot + 1) * _RECORD.size] = _RECORD.pack(depth, tried)

    def packed(self) -> bytes:
        return b"".join((self._keys, self._records))


def look_up(packed: bytes, key: int) -> tuple[int, int]:
    """Returns the depth of a cell's route, and the actions tried there, from `KnownCells`."""
    end = len(packed) // (_KEY.size + _RECORD.size) * _KEY.size
    wanted, start = _KEY.pack(key), -1
    while (start := packed.find(wanted, start + 1, end)) >= 0:
        if start % _KEY.size == 0:
            return _RECORD.unpack_from(packed, end + start // _KEY.size * _RECORD.size)
    return NEVER_SURVIVED, 0
