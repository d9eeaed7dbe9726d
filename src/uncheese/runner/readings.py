"""Reduces states to their numbers, from which a search tells situations apart."""

import math
import zlib
from array import array
from functools import lru_cache
from typing import Any

from uncheese.runs import Readings

MAX_NUMBERS = 512  # of one state; a picture is sampled

_NUMBERS = frozenset({bool, int, float})
_FLOAT32_MAX = 3e38


def numbers_in(state: dict[str, Any]) -> dict[str, float]:
    numbers: dict[str, float] = {}
    for name, value in state.items():
        _collect(name, value, numbers)
    return numbers


def as_readings(rows: list[dict[str, float]]) -> Readings:
    names: dict[str, float] = {}
    for row in rows:
        names |= row
    kept = tuple(names)[:MAX_NUMBERS]
    flat = [row.get(name, math.nan) for row in rows for name in kept]
    try:
        return Readings(kept, array("f", flat))
    except OverflowError:  # an integer beyond any float
        return Readings(kept, array("f", (min(max(n, -_FLOAT32_MAX), _FLOAT32_MAX) for n in flat)))


def _collect(name: str, value: Any, numbers: dict[str, float]) -> None:
    if type(value) in _NUMBERS:
        numbers[name] = value
    elif isinstance(value, str):
        numbers[name] = zlib.crc32(value.encode(errors="replace")) % 2**24  # exact in a float32
    elif len(numbers) >= MAX_NUMBERS:
        return
    elif isinstance(value, dict):
        for key, item in value.items():
            _collect(f"{name}.{key}", item, numbers)
    elif isinstance(value, list | tuple):
        stride = 1 + len(value) // MAX_NUMBERS
        items = zip(_item_names(name, len(value), stride), value[::stride], strict=True)
        if _NUMBERS.issuperset(map(type, value)):
            numbers.update(items)
        else:
            for item_name, item in items:
                _collect(item_name, item, numbers)


@lru_cache(maxsize=4096)
def _item_names(name: str, length: int, stride: int) -> tuple[str, ...]:
    return tuple(f"{name}[{index}]" for index in range(0, length, stride))
