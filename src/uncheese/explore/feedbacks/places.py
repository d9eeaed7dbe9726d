"""The feedback of where the player is, whatever else the state holds."""

import numpy as np

from uncheese.explore.bins import Binner, Bins, Keys
from uncheese.explore.feedbacks.base import Feedback, Steps
from uncheese.explore.roles import Roles

BINS_AN_AREA = 4  # along each axis


class Places(Feedback):
    """The place, its wider area, and how the player stands there.

    None has the stage in it, so that each coin does not make a whole level new again.
    """

    name = "places"

    def __init__(self, roles: Roles) -> None:
        self._binners = [*map(Binner, (roles.place, area_of(roles), roles.place + roles.details))]
        self._columns = len(self._binners) * bool(roles.place)

    def features(self, steps: Steps) -> Keys:
        return np.array([each.keys(steps.rows) for each in self._binners]).T[:, : self._columns]


def area_of(roles: Roles) -> Bins:
    return tuple((column, BINS_AN_AREA * (width or 1)) for column, width in roles.place)
