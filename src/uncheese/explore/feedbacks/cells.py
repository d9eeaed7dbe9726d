"""The feedbacks that put each state in one cell of a grid."""

from uncheese.explore.bins import Binner, Bins, Keys
from uncheese.explore.feedbacks.base import Feedback, Steps
from uncheese.explore.roles import Roles


class Cells(Feedback):
    """The stage, the place and the details together (Ecoffet et al., "Go-Explore", 2021)."""

    name = "cells"

    def __init__(self, roles: Roles) -> None:
        self.bins = self._bins_of(roles)
        self._binner = Binner(self.bins)

    def features(self, steps: Steps) -> Keys:
        return self._binner.keys(steps.rows)[:, None]

    def _bins_of(self, roles: Roles) -> Bins:
        return roles.cell


class QuestionCells(Cells):
    """Only the fields that the question reads, and those that lead to them."""

    name = "question"
    is_local = False

    def features(self, steps: Steps) -> Keys:
        return super().features(steps)[:, : bool(self.bins)]

    def _bins_of(self, roles: Roles) -> Bins:
        return roles.question
