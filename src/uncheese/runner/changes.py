"""Finds the numbers of a large state that differ from those at the start of the run."""

import math
from itertools import compress, repeat
from operator import ne
from typing import Any, NamedTuple

from uncheese.cells import TEXT
from uncheese.runner.numbers import (
    MOST_FIELDS,
    SMALL,
    Alike,
    item_names,
    number_of,
    read_alike,
)
from uncheese.runs import Row, State


class Origin(NamedTuple):
    """A field at the start."""

    number: float
    crowd: int  # how many fields its lists and tables hold


class Changes:
    """Compares states with one start. A field that is gone has the number NaN."""

    def __init__(self, start: State, most_crowded: float = math.inf) -> None:
        self.origins: dict[str, Origin] = {}  # of at least each field that has changed
        self._start, self._most_crowded = start, most_crowded
        self._old_lists: dict[tuple[str, int], Alike | None] = {}
        self._noted_lists: set[tuple[str, range, tuple[str, ...]]] = set()

    def of(self, state: State) -> Row:
        row: Row = {}
        self._compare(self._start, state, "", 1, row)
        return row

    def _compare(self, old: Any, new: Any, name: str, crowd: int, row: Row) -> None:
        if self._compare_alike(old, new, name, crowd, row):
            return
        olds, news = _items(old), _items(new)
        if not olds and not news:
            name += TEXT * (isinstance(old, str) or isinstance(new, str))
            row[name] = number_of(new)
            if name not in self.origins:
                self.origins[name] = Origin(number_of(old), crowd)
            return
        crowd *= max(len(olds), len(news)) if name else 1
        if crowd > self._most_crowded:
            return
        keys = [key for key in olds | news if olds.get(key) != news.get(key)]
        is_list = isinstance(new if news else old, list | tuple)
        for key in keys[:: 1 + len(keys) // MOST_FIELDS] if name else keys:  # a picture is sampled
            inner = f"{name}[{key}]" if is_list else f"{name}.{key}" if name else key
            self._compare(olds.get(key), news.get(key), inner, crowd, row)

    def _compare_alike(self, old: Any, new: Any, name: str, crowd: int, row: Row) -> bool:
        """Compares long lists of like items at once, if many changed. Says whether it did."""
        if not (type(old) is type(new) is list and SMALL < len(new) <= self._most_crowded):
            return False
        length = max(len(old), len(new))
        if 4 * (sum(map(ne, old, new)) + abs(len(old) - len(new))) < length:
            return False
        stride = 1 + length // MOST_FIELDS
        if (name, stride) not in self._old_lists:
            self._old_lists[name, stride] = read_alike(old[::stride])
        before, after = self._old_lists[name, stride], read_alike(new[::stride])
        if not (before and after) or (old and before.parts != after.parts):
            return False
        indexes = range(0, length, stride)
        names = item_names(name, indexes, after.parts)
        olds, news = (_padded(each.numbers, len(names)) for each in (before, after))
        row.update(compress(zip(names, news, strict=True), map(ne, olds, news)))
        if (name, indexes, after.parts) not in self._noted_lists:
            self._noted_lists.add((name, indexes, after.parts))
            origins = map(Origin, olds, repeat(crowd * length * len(after.parts)))
            self.origins = dict(zip(names, origins, strict=True)) | self.origins
        return True


def _padded(numbers: list[float], length: int) -> list[float]:
    return numbers + [math.nan] * (length - len(numbers))


def _items(value: Any) -> dict[Any, Any]:
    if isinstance(value, list | tuple):
        return dict(enumerate(value))
    return value if isinstance(value, dict) else {}
