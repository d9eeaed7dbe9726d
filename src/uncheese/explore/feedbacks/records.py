"""The feedback of a field's highest and lowest values, which may have no cell of their own."""

import numpy as np

from uncheese.cells import TEXT
from uncheese.explore.bins import Keys, hashed
from uncheese.explore.feedbacks.base import Feedback, Steps
from uncheese.explore.roles import SMALL_STATE, Roles


class Records(Feedback):
    """Has a feature for each state that breaks or equals a record."""

    name = "records"
    is_local = False

    def __init__(self, roles: Roles) -> None:
        self._columns = slopes_of(roles)
        self._records = np.full(2 * len(self._columns), -np.inf)

    def features(self, steps: Steps) -> Keys:
        values = steps.rows.take(self._columns, axis=1)
        heights = np.hstack([values, -values])
        self._records = np.maximum(self._records, heights.max(axis=0, initial=-np.inf))
        features: Keys = (hashed(heights) | np.uint64(1)) * (heights == self._records)
        return features


def slopes_of(roles: Roles) -> list[int]:
    """Returns the numbers that are worth driving up or down: the question's, or all of a few."""
    columns = roles.steered if len(roles.steered) <= SMALL_STATE else roles.read
    return [column for column in columns if not roles.fields[column].endswith(TEXT)]
