"""What a search and its players share: how a state becomes a cell, and which cells are known.

A cell is a set of states that count as alike, as in Go-Explore.
"""

import struct
import sys
import zlib
from array import array
from collections.abc import Mapping
from typing import NamedTuple

HINT = "goal.near"  # the field under which the hint joins the state's numbers
GIVEN = "hunt.cells"  # and under which the scenario's own cells do
TEXT = ":text"  # ends the name of a field whose number is the hash of a string

MOST_COLUMNS = 1024

_NUMBER = struct.Struct("<I")  # a key or a depth


class Grid(NamedTuple):
    """Puts a state in a cell, by the bins that some of its fields are in."""

    fields: tuple[str, ...] = ()
    defaults: tuple[float, ...] = ()  # for a state that lacks one
    widths: tuple[tuple[int, float], ...] = ()  # by place in `fields`; the others are kept exact

    def key(self, row: Mapping[str, float]) -> int:
        numbers = floats(list(map(row.get, self.fields, self.defaults)))
        for place, width in self.widths:
            numbers[place] = (numbers[place] + width / 2) // width
        return zlib.crc32(numbers)


def floats(numbers: list[float]) -> "array[float]":
    try:
        return array("d", numbers)
    except OverflowError:  # an integer beyond any float
        largest = sys.float_info.max
        return array("d", (min(max(each, -largest), largest) for each in numbers))


def text_number(text: str) -> int:
    """Returns the number that stands for a string."""
    return zlib.crc32(text.encode(errors="replace"))


class KnownCells:
    """The latest cells with the depths of their routes, packed so that sending them is cheap."""

    def __init__(self, size: int) -> None:
        self._keys, self._depths = bytearray(), bytearray()
        self._size, self._count = size, 0
        self._places: dict[int, slice] = {}

    def put(self, key: int, depth: int) -> None:
        place = self._places.get(key)
        if place is None:
            start = self._count % self._size * _NUMBER.size
            place = self._places[key] = slice(start, start + _NUMBER.size)
            self._count += 1
            if self._count > self._size:
                del self._places[_NUMBER.unpack(self._keys[place])[0]]
            self._keys[place] = _NUMBER.pack(key)
        self._depths[place] = _NUMBER.pack(depth)

    def packed(self) -> bytes:
        return bytes(self._keys + self._depths)


def depth_of(packed: bytes, key: int) -> int | None:
    """Returns the depth of a cell's route from `KnownCells`, or None if it is not among them."""
    wanted, half, start = _NUMBER.pack(key), len(packed) // 2, -1
    while (start := packed.find(wanted, start + 1, half)) >= 0:
        if start % _NUMBER.size == 0:
            return int(_NUMBER.unpack_from(packed, half + start)[0])
    return None
