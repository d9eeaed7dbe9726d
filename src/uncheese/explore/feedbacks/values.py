"""The feedbacks of single fields, as in Iterated Width (Lipovetzky and Geffner, 2012)."""

import numpy as np

from uncheese.explore.bins import Binner, Keys, hashed
from uncheese.explore.feedbacks.base import Feedback, Steps
from uncheese.explore.feedbacks.places import area_of
from uncheese.explore.roles import Roles


class Values(Feedback):
    """Each value of each telling field, so that a new room or a new key stands out."""

    name = "values"
    is_local = False

    def __init__(self, roles: Roles) -> None:
        self._binner = Binner(roles.marks)

    def features(self, steps: Steps) -> Keys:
        return hashed(self._binner(steps.rows)) | np.uint64(1)


class ValuesByArea(Values):
    """Each such value in each area, so that with a new key every door is worth a visit again."""

    name = "values-by-area"
    is_local = True

    def __init__(self, roles: Roles) -> None:
        self._binner = Binner(roles.marks if roles.place else ())
        self._area = Binner(area_of(roles))

    def features(self, steps: Steps) -> Keys:
        return super().features(steps) + self._area.keys(steps.rows)[:, None]
