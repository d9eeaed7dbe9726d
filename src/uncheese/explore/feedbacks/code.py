"""The feedback of the game's own code, as in coverage-guided fuzzing (Zalewski's AFL, 2013)."""

import numpy as np

from uncheese.cells import TEXT
from uncheese.explore.bins import Binner, Keys, mixed
from uncheese.explore.feedbacks.base import Feedback, Steps
from uncheese.explore.roles import Roles
from uncheese.runs import ROOM, SCENE

_ROOMS = (ROOM + TEXT, SCENE + TEXT)


class CodeBlocks(Feedback):
    """Each block of code, and each block in each room or else at each stage of the game."""

    name = "code"
    is_local = False
    has_a_say = False  # since that slowed searches whose code had all run; it has its own emitter

    def __init__(self, roles: Roles) -> None:
        rooms = tuple((column, 0.0) for column, name in enumerate(roles.fields) if name in _ROOMS)
        self._situation = Binner(rooms or roles.marks[:1])

    def features(self, steps: Steps) -> Keys:
        if not steps.code.shape[1]:
            return steps.code
        situated = mixed(steps.code) + self._situation.keys(steps.rows)[:, None]
        return np.hstack([steps.code, situated * (steps.code > 0)])
