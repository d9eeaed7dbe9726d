"""What a way of mapping owes the frame that drives it and proves its rules."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from uncheese.map.arrays import Floats
from uncheese.map.boxes import Box
from uncheese.map.samples import Samples
from uncheese.map.space import Space
from uncheese.scenario import Scenario


@dataclass(frozen=True)
class Candidate:
    """A rule that is not yet proved. Its numbers only guide where the proof's runs go."""

    box: Box
    mean: float  # the score expected inside
    worth: float  # the share of the space that it adds to those before it


class Method(Protocol):
    """It reads outcomes from the samples, which grow in the order that it proposed them."""

    def propose(self, most: int, planned: int) -> Floats:
        """The next 1 to `most` points, in a study of about `planned` runs.

        The last few dozen points may have no outcome yet.
        """

    def candidates(self) -> list[Candidate]:
        """Asked a few times during the search, to size the proof, and when that starts."""

    def unseen_share(self) -> float | None:
        """A clear sweet spot larger than this would have been found. None if it cannot say."""


MethodFactory = Callable[[Scenario, Space, Samples, np.random.Generator], Method]
