"""Cuts each parameter into cells, so that a belief about a box's edges is a small array."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from uncheese.map.arrays import Floats, Indexes
from uncheese.map.space import Space

CHOICE_PRIOR = 0.4  # that a box which does not take every choice takes a given one
SURE = 1 - 1e-6


@dataclass
class Shapes:
    """What boxes are expected to look like, for each parameter."""

    reach: Floats  # from a point inside to a face, as a share of the range
    free: Floats  # the chance that the parameter does not matter


class Grid:
    """Its arrays have a row for each parameter and a place for each cell, padded to one length."""

    def __init__(self, space: Space) -> None:
        columns = space.columns[: space.parameters]
        most = min(max(2048 // len(columns), 320), 1024)
        self.sizes: Indexes = np.array(
            [len(c.choices) if c.choices else min(c.count or most, most) for c in columns]
        )
        self.shape = (len(columns), int(self.sizes.max()))
        self.rows = np.arange(len(columns))
        self.places = np.arange(self.shape[1])
        self.offsets = self.rows * self.shape[1]  # of each row, in a flattened array
        self.categorical = np.array([column.choices is not None for column in columns])
        self.exists = self.places < self.sizes[:, None]

    def cells(self, unit: Floats) -> Indexes:
        return np.asarray(np.clip(unit * self.sizes, 0, self.sizes - 1), np.intp)

    def draw(self, weights: Floats, count: int, rng: np.random.Generator) -> Indexes:
        """Cells for each parameter, in proportion to its row of weights."""
        weights = weights * self.exists
        running = np.cumsum(weights / weights.sum(1, keepdims=True))
        found = np.searchsorted(running, rng.random((count, len(self.rows))) + self.rows)
        return np.asarray(np.clip(found - self.offsets, 0, self.sizes - 1))

    def cover(self, evidence: Floats, anchor: Indexes, shapes: Shapes) -> Floats:
        """The chance that a box which holds the anchor reaches each cell.

        `evidence` is the log likelihood ratio, from the runs in a cell, that it does.
        """
        cover = self._cover_of_ranges(evidence, anchor, shapes)
        if self.categorical.any():
            cover[self.categorical] = self._cover_of_choices(evidence, anchor, shapes)
        return np.clip(cover * self.exists, 1 - SURE, SURE)

    def _cover_of_ranges(self, evidence: Floats, anchor: Indexes, shapes: Shapes) -> Floats:
        away = self.places - anchor[:, None]
        below, above = away <= 0, (away >= 0) & self.exists
        # A face at a cell takes in all the evidence between that cell and the anchor.
        running = np.cumsum(evidence, 1)
        gathered = np.stack(
            [np.where(below, evidence - running, -np.inf), np.where(above, running, -np.inf)]
        )
        faces = np.exp((gathered - gathered.max(2, keepdims=True)).astype(np.float32)).astype(float)

        reach, free = shapes.reach[:, None], shapes.free[:, None]
        tail = reach / (np.abs(away) / self.sizes[:, None] + reach)  # that a face lies further out
        inside = (1 - free) * tail**2 / (reach * self.sizes[:, None] + tail)
        prior = np.stack([inside, inside])
        at_wall = free + (1 - free) * tail
        prior[0, :, 0] = at_wall[:, 0]
        prior[1, self.rows, self.sizes - 1] = at_wall[self.rows, self.sizes - 1]

        faces *= prior
        faces /= faces.sum(2, keepdims=True)
        return np.asarray(np.cumsum(faces[0], 1) * np.cumsum(faces[1, :, ::-1], 1)[:, ::-1])

    def _cover_of_choices(self, evidence: Floats, anchor: Indexes, shapes: Shapes) -> Floats:
        rows = self.categorical
        is_anchor = self.places == anchor[rows, None]
        evidence = np.where(is_anchor, 0, evidence[rows])
        if_each = np.logaddexp(np.log(CHOICE_PRIOR) + evidence, np.log(1 - CHOICE_PRIOR))
        takes_all = expit(logit(shapes.free[rows]) + (evidence - if_each).sum(1))[:, None]
        takes_this = expit(logit(CHOICE_PRIOR) + evidence)
        return np.where(is_anchor, 1, takes_all + (1 - takes_all) * takes_this)
