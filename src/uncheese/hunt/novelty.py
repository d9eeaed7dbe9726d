"""Ranks cells by how little effort has gone into their features, as in width-based planning.

A cell's features are its place, the wider area, its stage, each value of the stage, and their
pairings with the place (Lipovetzky and Geffner, "Best-First Width Search", 2017). So after a key is
picked up every place is worth a visit again, but a counter that merely ticks adds little.
"""

from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uncheese.cells import CellKeys, binned
from uncheese.hunt.grids import FittedGrid
from uncheese.hunt.settings import SETTINGS

Indexes = NDArray[np.intp]
Scores = NDArray[np.float32]


class Emphasis(NamedTuple):
    """How much each kind of feature counts in a cell's score."""

    place: float = 0.3
    area: float = 0.3
    stage: float = 0.3
    stage_at_place: float = 0.1
    stage_in_area: float = 0.0
    cell: float = 0.05
    value: float = 1.0  # this and the next two are for each field of the stage
    value_at_place: float = 0.3
    value_in_area: float = 0.0


_FIRST_VALUE = Emphasis._fields.index("value")
_STAGE = Emphasis._fields.index("stage")


class Novelty:
    """Counts the cells that have each feature, and the runs that have passed through it."""

    def __init__(self, fitted: FittedGrid) -> None:
        self._stage = fitted.stage
        self._area = tuple((c, width * SETTINGS.bins_an_area) for c, width in fitted.grid.place)
        weights = np.array([each.weight for each in self._stage])
        self._stage_weights = weights / max(weights.mean(), 0.2) if len(weights) else weights
        self._numbers: dict[int, int] = {}  # of the features, by their hashes
        self._features = np.zeros((64, _FIRST_VALUE + 3 * len(self._stage)), np.intp)  # by cell
        self._cells = array("i")  # by feature
        self._effort = np.ones(1024, np.float32)
        self._first_cells: dict[tuple[int, float], int] = {}  # by value
        self._weights: dict[Emphasis, Scores] = {}
        self._usual_weights: list[float] = self._weights_for(Emphasis()).tolist()

    def add(self, index: int, row: Sequence[float], keys: CellKeys) -> tuple[float, float]:
        """Takes a new cell, and returns its surprise and its lateness.

        The first says how unlike the earlier cells it is, from 0 to 1. The second is how many cells
        there were when the newest of its rare values was first seen.
        """
        # Halves are added because -1 has the hash of -2.
        values = [
            (c, (row[c] // width if width else row[c]) + 0.5) for c, width, _, _ in self._stage
        ]
        area = hash(tuple(each + 0.5 for each in binned(row, self._area)))
        stage, place, cell = keys
        wholes = (place,), (area,), (stage,), (stage, place), (stage, area), (cell,)  # as Emphasis
        features = [
            *((-3 - kind, *each) for kind, each in enumerate(wholes)),
            *values,
            *[(value, place) for value in values],
            *[(value, area) for value in values],
        ]
        numbers, cells, surprise = self._numbers, self._cells, 0.0
        own = [numbers.setdefault(each, len(numbers)) for each in map(hash, features)]
        cells.extend([0] * (len(numbers) - len(cells)))
        for number, weight in zip(own, self._usual_weights, strict=True):
            cells[number] += 1
            surprise += weight / cells[number] ** 2
        self._features = with_room(self._features, index)
        self._features[index] = own
        self._effort = with_room(self._effort, len(numbers), 1)
        firsts = [self._first_cells.setdefault(value, index) for value in values]
        lateness = (first * each.rarity for first, each in zip(firsts, self._stage, strict=True))
        return surprise, max(lateness, default=0.0)

    def spend(self, cells: Indexes, efforts: Scores | None = None) -> None:
        """Counts runs through these cells: one each, unless `efforts` says otherwise."""
        features = self._features.take(cells, axis=0)
        each = np.float32(1) if efforts is None else efforts.repeat(features.shape[1])
        np.add.at(self._effort, features.ravel(), each)

    def forget_stage(self, cell: int) -> None:
        """Discounts the effort in a cell's stage, which has been entered by a much shorter way."""
        stage = self._features[cell, _STAGE]
        self._effort[stage] = 1 + (self._effort[stage] - 1) * SETTINGS.effort_kept

    def log_efforts(self, cells: Indexes, emphasis: Emphasis, *, by_rarest: bool) -> Scores:
        """Returns the logarithm of the mean effort that each cell's features have had.

        The mean is geometric, which favours a cell with many rare features. With `by_rarest` it is
        harmonic, so that one is enough.
        """
        efforts = self._effort.take(self._features.take(cells, axis=0))
        weights = self._weights_for(emphasis)
        if by_rarest:
            return np.asarray(-np.log((weights / efforts).sum(axis=1)))
        return np.asarray((np.log(efforts) * weights).sum(axis=1))

    def _weights_for(self, emphasis: Emphasis) -> Scores:
        if emphasis not in self._weights:
            by_field = np.outer(emphasis[_FIRST_VALUE:], self._stage_weights)
            weights = np.concatenate([emphasis[:_FIRST_VALUE], *by_field])
            self._weights[emphasis] = (weights / weights.sum()).astype(np.float32)
        return self._weights[emphasis]


def with_room(table: NDArray[Any], index: int, fill: float = 0) -> NDArray[Any]:
    """Returns a table that has this row, which is a longer copy if need be."""
    if index < len(table):
        return table
    longer: NDArray[Any] = np.full((2 * index + 1, *table.shape[1:]), fill, table.dtype)
    longer[: len(table)] = table
    return longer
