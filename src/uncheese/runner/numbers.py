"""Turns the values of a state into numbers, each under its full name."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

from uncheese.cells import TEXT, text_number
from uncheese.runs import Row

MOST_FIELDS = 512  # of one run
LONGEST_TEXT = 1024  # as long as a path can be, since a scene goes by its file
SMALL = 16  # items; what lies in a longer list or table is one of a crowd
LEAST_ALIKE = 8  # items; fewer are read more quickly one by one

_NUMBERS = frozenset({bool, int, float})


class TextNumber(int):
    """The number that stands for a string, with the beginning of that string."""

    text: str


@lru_cache(maxsize=4096)
def _text_number(text: str) -> TextNumber:
    number = TextNumber(text_number(text))
    number.text = text[:LONGEST_TEXT]
    return number


def number_of(value: Any) -> float:
    if isinstance(value, str):
        return _text_number(value)
    return value if type(value) in _NUMBERS else math.nan


def collect_all(table: dict[str, Any], row: Row, prefix: str = "") -> bool:
    """Adds a table's numbers to the row, and says whether they fit."""
    for key, value in table.items():
        if type(value) in _NUMBERS:
            row[prefix + key] = value
        elif not _collect(prefix + key, value, row):
            return False
    return len(row) <= MOST_FIELDS


def _collect(name: str, value: Any, row: Row) -> bool:
    if type(value) in _NUMBERS:
        row[name] = value
    elif isinstance(value, str):
        row[name + TEXT] = _text_number(value)
    elif isinstance(value, dict):
        return collect_all(value, row, f"{name}.")
    elif isinstance(value, list | tuple):
        if len(value) > MOST_FIELDS:
            return False
        items = zip(item_names(name, range(len(value))), value, strict=True)
        if not _NUMBERS.issuperset(map(type, value)):
            row[f"{name}.length"] = len(value)  # entities shift, but their number says a lot
            if len(value) < LEAST_ALIKE or not (alike := read_alike(value)):
                return all(_collect(item_name, item, row) for item_name, item in items)
            items = zip(
                item_names(name, range(len(value)), alike.parts), alike.numbers, strict=True
            )
        row.update(items)
    return len(row) <= MOST_FIELDS


class Alike(NamedTuple):
    """The numbers of a list whose items all have one shape."""

    parts: tuple[str, ...]  # of an item, such as `.x` and `.pos[0]`
    numbers: list[float]  # item by item


def read_alike(items: Sequence[Any]) -> Alike | None:
    """Reads items a column at a time, which is several times quicker. None if they differ."""
    columns: dict[str, Sequence[float]] = {}
    if not _add_columns("", items, columns):
        return None
    return Alike(tuple(columns), list(chain.from_iterable(zip(*columns.values(), strict=True))))


def _add_columns(part: str, items: Sequence[Any], columns: dict[str, Sequence[float]]) -> bool:
    kinds = set(map(type, items))
    if kinds <= _NUMBERS:
        columns[part] = items
    elif kinds == {str}:
        columns[part + TEXT] = list(map(_text_number, items))
    elif kinds == {dict} and len(set(map(len, items))) == 1:
        try:
            inner = {key: list(map(itemgetter(key), items)) for key in items[0]}
        except KeyError:
            return False
        return all(_add_columns(f"{part}.{key}", each, columns) for key, each in inner.items())
    elif kinds == {list} and len(set(map(len, items))) == 1:
        flat, width = list(chain.from_iterable(items)), len(items[0])
        if not _NUMBERS.issuperset(map(type, flat)):
            return False
        columns.update((f"{part}[{index}]", flat[index::width]) for index in range(width))
    else:
        return kinds == {type(None)}
    return True


@lru_cache(maxsize=1024)
def item_names(name: str, indexes: range, parts: tuple[str, ...] = ("",)) -> tuple[str, ...]:
    return tuple(f"{name}[{index}]{part}" for index in indexes for part in parts)
