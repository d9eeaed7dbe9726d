"""Reduces a run's states to the table of numbers that a search learns from."""

import math
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from uncheese.cells import TEXT, floats
from uncheese.runner.changes import Changes
from uncheese.runner.numbers import MOST_FIELDS, SMALL, TextNumber, collect_all
from uncheese.runs import Readings, Row, State

MOST_UNCHANGED = 128  # fields, of a large state


class _Seen(NamedTuple):
    state: State
    extras: Row
    row: Row  # all its numbers with the extras, or those that changed
    is_whole: bool


class Observer:
    """Collects a run's readings: every number of small states, and the main ones of large ones."""

    def __init__(self, start: State) -> None:
        self._start, self._changes = start, Changes(start)
        self._starts_small = collect_all(start, {})
        self._seen: list[_Seen] = []
        self._dropped: list[_Seen] = []

    def see(self, state: State, extras: Row) -> Row:
        """Takes the next state, and returns its numbers, or of a large one those that changed."""
        row = dict(extras)
        is_whole = self._starts_small and collect_all(state, row)
        if not is_whole:
            row = self._changes.of(state)
        self._seen.append(_Seen(state, extras, row, is_whole))
        return row if is_whole else _present(row) | extras

    @property
    def states(self) -> list[State]:
        return [each.state for each in self._seen]

    def keep(self, states: int) -> None:
        """Sets all but the first states aside."""
        self._dropped += self._seen[states:]
        del self._seen[states:]

    def readings(self) -> Readings | None:
        return self._readings_of(self._seen)

    def dropped_readings(self) -> Readings | None:
        return self._readings_of(self._dropped)

    def _readings_of(self, seen: list[_Seen]) -> Readings | None:
        if all(each.is_whole for each in seen):
            return _of_rows([each.row for each in seen]) if seen else None
        changes = [self._changes.of(each.state) if each.is_whole else each.row for each in seen]
        extras = tuple(dict.fromkeys(chain.from_iterable(each.extras for each in seen)))
        start = self._main_fields(changes, MOST_FIELDS - len(extras))
        flat: list[float] = []
        for each, changed in zip(seen, changes, strict=True):
            flat += (each.extras.get(name, math.nan) for name in extras)
            flat += map(changed.get, start, start.values())
        return _of_numbers((*extras, *start), flat, is_partial=True)

    def _main_fields(self, changes: list[Row], most: int) -> Row:
        """Picks what is not one of a crowd, and what changed, the least crowded first.

        Returns each with its number at the start.
        """
        origins = self._changes.origins
        start = dict(islice(Changes({}, SMALL).of(self._start).items(), MOST_UNCHANGED))
        changed: Row = {}
        for row in changes:
            changed |= row
        names = sorted((n for n in changed if n not in start), key=lambda n: origins[n].crowd)
        start |= {name: origins[name].number for name in names}
        return dict(islice(start.items(), max(most, 0)))


def _present(row: Row) -> Row:
    """Leaves out the NaNs. There seldom are any, and a sum shows that quickly."""
    try:
        if not math.isnan(sum(row.values())):
            return row
    except OverflowError:  # an integer beyond any float
        pass
    return {name: number for name, number in row.items() if number == number}


def numbers_in(table: State) -> Row:
    """Returns a table's numbers by their full names, as far as they fit."""
    row: Row = {}
    collect_all(table, row)
    return row


def _of_rows(rows: list[Row]) -> Readings:
    names = tuple(rows[0])
    if len(names) <= MOST_FIELDS and all(tuple(row) == names for row in rows):
        flat = list(chain.from_iterable(map(dict.values, rows)))
    else:
        names = tuple(dict.fromkeys(chain.from_iterable(rows)))[:MOST_FIELDS]
        missing = [math.nan] * len(names)
        flat = list(chain.from_iterable(map(row.get, names, missing) for row in rows))
    return _of_numbers(names, flat)


def _of_numbers(names: tuple[str, ...], flat: list[float], *, is_partial: bool = False) -> Readings:
    texts: dict[float, str] = {
        number: number.text
        for column in _text_columns(names)
        for number in flat[column :: len(names)]
        if isinstance(number, TextNumber)
    }
    ends = zip(names, flat, flat[-len(names) :], strict=False)  # a field may turn up late
    flags = tuple(name for name, first, last in ends if bool in (type(first), type(last)))
    return Readings(names, floats(flat), is_partial, texts, flags)


@lru_cache(maxsize=64)
def _text_columns(names: tuple[str, ...]) -> list[int]:
    return [column for column, name in enumerate(names) if name.endswith(TEXT)]
