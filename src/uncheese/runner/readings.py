"""Reduces a run's states to the table of numbers that a search learns from."""

import math
import zlib
from array import array
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from uncheese.runs import Readings, State

MOST_FIELDS = 512  # of one run
MOST_UNCHANGED = 128  # of those, in a larger state
SMALL = 16  # items; what lies in a longer list or table is one of a crowd

_NUMBERS = frozenset({bool, int, float})
_FLOAT32_MAX = 3e38

Row = dict[str, float]


def readings_of(states: Sequence[State]) -> Readings:
    """Returns every number of small states, and of large ones those that matter most."""
    rows: list[Row] = []
    for state in states:
        rows.append({})
        if not _collect_all(state, rows[-1]):
            return _readings_of_large(states)
    return _as_readings(rows)


def _readings_of_large(states: Sequence[State]) -> Readings:
    """Keeps what is not one of a crowd, and what changed in the run, the least crowded first."""
    start: Row = {}
    for name, _, value, _ in _changes({}, states[0], most_crowded=SMALL):
        if len(start) < MOST_UNCHANGED:
            start[name] = value
    crowds, changes = dict.fromkeys(start, 0), list[Row]()
    for state in states:
        changes.append({})
        for name, old, new, crowd in _changes(states[0], state):
            changes[-1][name], start[name] = new, old
            crowds.setdefault(name, crowd)
    names = sorted(crowds, key=crowds.__getitem__)[:MOST_FIELDS]
    rows = [{name: row.get(name, start[name]) for name in names} for row in changes]
    return _as_readings(rows, is_partial=True)


def _changes(
    old: Any, new: Any, name: str = "", crowd: int = 1, most_crowded: float = math.inf
) -> Iterator[tuple[str, float, float, int]]:
    """Yields the name, both numbers and the crowd's size for each field that differs."""
    olds, news = _items(old), _items(new)
    if not olds and not news:
        yield name, _number(old), _number(new), crowd
        return
    crowd *= max(len(olds), len(news)) if name else 1
    if crowd > most_crowded:
        return
    keys = [key for key in olds | news if olds.get(key) != news.get(key)]
    is_list = isinstance(new if news else old, list | tuple)
    for key in keys[:: 1 + len(keys) // MOST_FIELDS] if name else keys:  # a picture is sampled
        inner = f"{name}[{key}]" if is_list else f"{name}.{key}" if name else key
        yield from _changes(olds.get(key), news.get(key), inner, crowd, most_crowded)


def _items(value: Any) -> dict[Any, Any]:
    if isinstance(value, list | tuple):
        return dict(enumerate(value))
    return value if isinstance(value, dict) else {}


def _number(value: Any) -> float:
    if isinstance(value, str):
        return zlib.crc32(value.encode(errors="replace")) % 2**24  # exact in a float32
    return value if type(value) in _NUMBERS else math.nan


def _collect_all(table: dict[str, Any], row: Row, prefix: str = "") -> bool:
    return all(_collect(f"{prefix}{key}", value, row) for key, value in table.items())


def _collect(name: str, value: Any, row: Row) -> bool:
    """Adds a value's numbers to the row, and says whether they fit."""
    if type(value) in _NUMBERS:
        row[name] = value
    elif isinstance(value, str):
        row[name] = _number(value)
    elif isinstance(value, dict):
        return _collect_all(value, row, f"{name}.")
    elif isinstance(value, list | tuple):
        if len(value) > MOST_FIELDS:
            return False
        items = zip(_item_names(name, len(value)), value, strict=True)
        if not _NUMBERS.issuperset(map(type, value)):
            return all(_collect(item_name, item, row) for item_name, item in items)
        row.update(items)
    return len(row) <= MOST_FIELDS


@lru_cache(maxsize=4096)
def _item_names(name: str, length: int) -> tuple[str, ...]:
    return tuple(f"{name}[{index}]" for index in range(length))


def _as_readings(rows: list[Row], *, is_partial: bool = False) -> Readings:
    names: Row = {}
    for row in rows:
        names |= row
    kept = tuple(names)[:MOST_FIELDS]
    flat = [row.get(name, math.nan) for row in rows for name in kept]
    try:
        numbers = array("f", flat)
    except OverflowError:  # an integer beyond any float
        numbers = array("f", (min(max(each, -_FLOAT32_MAX), _FLOAT32_MAX) for each in flat))
    return Readings(kept, numbers, is_partial)
