"""A scenario's parameters and features as the columns of a numpy table.

A table has a row for each point, in the game's units: the parameters first, then the features.
A categorical column holds the index of the choice.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from uncheese.errors import UsageError, did_you_mean
from uncheese.runs import Values
from uncheese.scenario import Choices, Parameter, Scenario
from uncheese.scenario.expressions import ExpressionError, expression
from uncheese.stats.arrays import Floats, Mask

REFERENCE_ROWS = 4096
MOST_TRIES = 200_000  # before concluding that a part of the space is empty


@dataclass(frozen=True)
class Column:
    """One parameter or feature."""

    name: str
    low: float
    high: float
    step: float | None = None  # 1 for a categorical column
    choices: tuple[Any, ...] | None = None
    derived: bool = False  # a feature, whose ends are only those seen in an even sample

    @property
    def count(self) -> int | None:
        return None if self.step is None else round((self.high - self.low) / self.step) + 1

    @property
    def width(self) -> float:
        """The length of its range, in which each step is as wide as the gap to the next."""
        return self.high - self.low + (self.step or 0)

    def index(self, choice: Any) -> int:
        """Returns a choice's index. It tells 1 from true, as Python's own comparison does not."""
        kinds = [(each, isinstance(each, bool)) for each in self.choices or ()]
        if (choice, isinstance(choice, bool)) not in kinds:
            known = did_you_mean(str(choice), map(str, self.choices or ()))
            raise UsageError(f"{self.name} has no choice {choice!r}. {known}")
        return kinds.index((choice, isinstance(choice, bool)))


class Space:
    """The points that a map may play."""

    def __init__(self, scenario: Scenario) -> None:
        if not scenario.space:
            raise UsageError(
                "A map has nothing to vary. Leave a value open, as in x = { min = 0, max = 10 } "
                "under [setup] or [parameters]."
            )
        self._scenario = scenario
        self._features = {name: expression(text) for name, text in scenario.map.features.items()}
        self._exclude = expression(scenario.map.exclude) if scenario.map.exclude else None
        self.columns = [_column(name, parameter) for name, parameter in scenario.space.items()]
        self.parameters = len(self.columns)
        self._lows = np.array([column.low for column in self.columns])
        self._highs = np.array([column.high for column in self.columns])
        self._steps = np.array([column.step or 0 for column in self.columns])
        self._widths = np.array([column.width for column in self.columns])

        even = self.from_unit(np.random.default_rng(0).random((REFERENCE_ROWS, self.parameters)))
        self.reference = even[self.allowed(even)]  # the same even sample in every study
        self.allowed_share = len(self.reference) / REFERENCE_ROWS
        if not len(self.reference):
            raise UsageError(
                f"map.exclude held at all of {REFERENCE_ROWS:,} points tried, so nothing is left "
                "to map. It names the setups to leave out: reverse it, or narrow the parameters."
            )
        for name, seen in zip(self._features, self.reference.T[self.parameters :], strict=True):
            self.columns.append(Column(name, *_ends(seen), derived=True))

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        """Draws even points that are not excluded."""
        found = self.reference[:0]
        while len(found) < count:
            tries = math.ceil((count - len(found)) / self.allowed_share)
            table = self.from_unit(rng.random((tries, self.parameters)))
            found = np.vstack([found, table[self.allowed(table)]])
        return found[:count]

    def from_unit(self, unit: Floats) -> Floats:
        """Maps points from the unit cube, where each step or choice has an equal share."""
        return self.complete(self._lows - self._steps / 2 + unit * self._widths)

    def to_unit(self, table: Floats) -> Floats:
        unit: Floats = (table[:, : self.parameters] - self._lows + self._steps / 2) / self._widths
        return unit

    def complete(self, parameter_rows: Floats) -> Floats:
        """Moves each parameter to its nearest allowed value, and appends the features."""
        rows = np.clip(parameter_rows, self._lows, self._highs)
        stepped = self._steps > 0
        lows, steps = self._lows[stepped], self._steps[stepped]
        rows[:, stepped] = lows + np.round((rows[:, stepped] - lows) / steps) * steps
        if not self._features:
            return rows
        features = [self._features_at(values) for values in self.all_values(rows)]
        return np.hstack([rows, np.reshape(features, (len(rows), len(self._features)))])

    def allowed(self, table: Floats) -> Mask:
        if self._exclude is None:
            return np.ones(len(table), np.bool_)
        rows = zip(self.all_values(table), table[:, self.parameters :].tolist(), strict=True)
        return np.array([not self._is_excluded(*row) for row in rows], np.bool_)

    def values(self, row: Floats) -> Values:
        return self.all_values(row[None])[0]

    def all_values(self, table: Floats) -> list[Values]:
        """Returns the parameters of each row, as the game is given them."""
        space = self._scenario.space
        columns = [_values(each, table[:, index]) for index, each in enumerate(space.values())]
        return [dict(zip(space, row, strict=True)) for row in zip(*columns, strict=True)]

    def table(self, points: Sequence[Values]) -> Floats:
        parameters = self.columns[: self.parameters]
        rows = [[_number(column, values) for column in parameters] for values in points]
        return self.complete(np.reshape(np.array(rows, np.float64), (-1, self.parameters)))

    def _features_at(self, values: Values) -> list[float]:
        names = self._scenario.names(values)
        features: list[float] = []
        for name, feature in self._features.items():
            try:
                names[name] = feature(names)
                if not math.isfinite(names[name]):
                    raise ExpressionError(f"it gave {names[name]}.")
            except (ExpressionError, TypeError, OverflowError) as error:
                unused = [0.0] * len(self._features)
                if self._exclude and self._is_excluded(values, unused):
                    return unused
                raise UsageError(
                    f"map.features.{name} must give a finite number, and at {values}: {error} "
                    "Mend it, or leave such points out with map.exclude."
                ) from None
            features.append(float(names[name]))
        return features

    def _is_excluded(self, values: Values, features: list[float]) -> bool:
        names = self._scenario.names(values) | dict(zip(self._features, features, strict=True))
        try:
            return bool(self._exclude and self._exclude(names))
        except ExpressionError as error:
            raise UsageError(f"map.exclude: {error} The parameters were {values}.") from None


def _column(name: str, parameter: Parameter) -> Column:
    if isinstance(parameter, Choices):
        return Column(name, 0, parameter.count - 1, 1, tuple(parameter.choices))
    return Column(name, parameter.min, parameter.nearest(parameter.max), parameter.step)


def _values(parameter: Parameter, numbers: Floats) -> list[Any]:
    if isinstance(parameter, Choices):
        return [parameter.choices[int(index)] for index in numbers.tolist()]
    if parameter.step is None:
        return list(numbers.tolist())
    exact = {number: parameter.nearest(number) for number in np.unique(numbers).tolist()}
    return [exact[number] for number in numbers.tolist()]


def _number(column: Column, values: Values) -> float:
    if column.name not in values:
        raise UsageError(f"The point {values} has no value for {column.name!r}. Give it one.")
    value = values[column.name]
    return column.index(value) if column.choices else float(value)


def _ends(seen: Floats) -> tuple[float, float]:
    """Returns round numbers just outside those seen."""
    low, high = float(seen.min()), float(seen.max())
    digits = 1 - math.floor(math.log10(high - low or 1))
    unit = 10.0**-digits
    low, high = math.floor(low / unit) * unit, (math.floor(high / unit) + 1) * unit
    return round(low, digits), round(high, digits)
