"""Writes the splits that conditions are made of, with numbers taken from logged states."""

import random
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from uncheese.explore.fields import Rows
from uncheese.explore.roles import FEW
from uncheese.explore.states import States
from uncheese.runs import Label
from uncheese.scenario.conditions import as_text, joined, roundest

MOST_TESTS, MOST_LEVELS = 1500, 20  # that are studied at once, in all and on one field


class Split(NamedTuple):
    """Two conditions that split the states: where a field is low, and where it is high."""

    low: str
    high: str
    column: int | None = None


class SplitWriter:
    """Writes splits on the fields that vary among some states."""

    def __init__(self, states: States, labels: Mapping[int, Label], rng: random.Random) -> None:
        self._states, self._labels, self._rng = states, labels, rng
        self._counts: dict[int, int] = {}
        self._lows = np.fmin.reduce(states.now, axis=0, initial=np.inf)
        self._highs = np.fmax.reduce(states.now, axis=0, initial=-np.inf)
        varying = np.flatnonzero(self._lows < self._highs).tolist()
        self.columns = [column for column in varying if column in labels]
        self.numeric = [c for c in self.columns if not (labels[c].is_flag or labels[c].texts)]

    def name_of(self, column: int) -> str:
        return self._labels[column].expression

    def is_signed(self, column: int) -> bool:
        return bool(self._lows[column] < 0 < self._highs[column])

    def has_many_values(self, column: int) -> bool:
        if column not in self._counts:
            self._counts[column] = len(np.unique(self._states.now[:, column]))
        return self._counts[column] > FEW

    def all_on(self, column: int) -> Iterator[Split]:
        """Yields a few splits that between them part a field's values in most ways."""
        if column not in self.numeric:
            yield from self._on_each_value(column)
            return
        yield self.on_change(column)
        values = _present(self._states.now[:, column])
        if len(distinct := np.unique(values)) <= FEW:
            yield from (self._at(column, value) for value in distinct.tolist())
        yield from (self._at(column, value) for value in (0, distinct[0]) if value in distinct)
        levels = min(1 + MOST_TESTS // len(self.columns) // 2, 2 * len(distinct), MOST_LEVELS)
        yield from (self.on_level(column) for _ in range(levels))

    def on_level(self, column: int, near: float | None = None) -> Split:
        """Compares a field with a constant. With `near`, that value is well on one side of it."""
        if column not in self.numeric:
            return self._rng.choice(list(self._on_each_value(column)))
        values = _present(self._states.now[:, column])
        number = self._cut(values, near)
        name, lowest = self._labels[column].expression, float(values.min())
        if not _is_whole(values):
            return self._split(f"{name} < {as_text(number)}", f"{name} > {as_text(number)}", column)
        if number <= values[values > lowest].min() and lowest == 0:
            return self._split(f"{name} == 0", f"{name} > 0", column)
        return self._split(f"{name} < {as_text(number)}", f"{name} >= {as_text(number)}", column)

    def on_change(self, column: int) -> Split:
        """Compares a field with its last value."""
        name, guards = self._labels[column].expression, self._labels[column].guards
        if (
            guards
            or not name.partition(".")[0].partition("[")[0].isidentifier()
            or name.startswith(("state", "len("))
        ):
            return self.on_level(column)  # `prev` may not have it
        return self._split(f"{name} < prev.{name}", f"{name} > prev.{name}", column)

    def on_pair(self, column: int, other: int) -> Split:
        """Compares a field with another, which may be negated, and shifted by a constant."""
        now, rng = self._states.now, self._rng
        name, other_name = self._labels[column].expression, self._labels[other].expression
        if self.is_signed(column) and self.is_signed(other) and rng.getrandbits(1):
            left, right = f"{name} + {other_name}", "0"
        else:
            gaps = _present(now[:, column] - now[:, other])
            if not len(gaps) or gaps.min() == gaps.max():
                return self.on_level(column)
            shift = self._cut(gaps, None)
            left, right = (
                name,
                other_name + (f" {'+-'[shift < 0]} {as_text(abs(shift))}" * (shift != 0)),
            )
        return self._split(f"{left} < {right}", f"{left} > {right}", column, other)

    def on_last(self, action: str) -> Split:
        return Split(f"last != {action!r}", f"last == {action!r}")

    def _on_each_value(self, column: int) -> Iterator[Split]:
        label = self._labels[column]
        name = label.expression
        if label.is_flag:
            yield self._split(f"not {name}", name, column)
        for _, text in label.texts:
            yield self._split(f"{name} != {text!r}", f"{name} == {text!r}", column)

    def _at(self, column: int, value: float) -> Split:
        name = self._labels[column].expression
        if value % 1:  # which a short decimal may not equal
            return self.on_level(column, value)
        return self._split(f"{name} != {as_text(value)}", f"{name} == {as_text(value)}", column)

    def _cut(self, values: Rows, near: float | None) -> float:
        """Draws a round number that has some of these values below it, and some not."""
        rng, values = self._rng, np.sort(values)
        if values[0] < 0 < values[-1] and near is None and rng.getrandbits(1):
            return 0
        if rng.getrandbits(1):  # or the commonest values would hide the rest
            values = np.unique(values)
        middle = rng.random() * len(values)
        if near is not None:
            middle = int(np.searchsorted(values, near)) + 0.5 + rng.gauss(0, len(values) / FEW)
        reach = (1 + len(values) / FEW) / 2
        low, high = (
            float(values[int(min(max(end, 0), len(values) - 1))])
            for end in (middle - reach, middle + reach)
        )
        if low == high:
            is_top = high == values[-1]
            low, high = (
                (float(values[values < high][-1]), high)
                if is_top
                else (low, float(values[values > low][0]))
            )
        number = roundest(low, high)
        return float(np.ceil(number)) if _is_whole(values) else number

    def _split(self, low: str, high: str, *columns: int) -> Split:
        guards = [text for column in columns for _, text in self._labels[column].guards]
        return Split(joined([*guards, low]) or low, joined([*guards, high]) or high, columns[0])


def _present(values: Rows) -> Rows:
    return values[~np.isnan(values)]


def _is_whole(values: Rows) -> bool:
    return bool((values == np.rint(values)).all())
