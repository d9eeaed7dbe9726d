"""One turn of the loop: the runs so far, and what is learned from them when someone asks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from uncheese.map.boxes import Box, simplified
from uncheese.map.paper.c45 import c45
from uncheese.map.paper.learning import Among, Conjunction, Examples, Learner, Model
from uncheese.map.paper.slipper import slipper
from uncheese.map.space import Space
from uncheese.scenario.paper_map_settings import LearnerName, PaperMap

LEARNERS: dict[LearnerName, Learner] = {"c45": c45, "slipper": slipper}


@dataclass(frozen=True)
class Iteration:
    space: Space
    examples: Examples
    settings: PaperMap
    rng: np.random.Generator

    def learn(self, examples: Examples) -> Model:
        return LEARNERS[self.settings.learner](examples, self.rng)

    @cached_property
    def model(self) -> Model:
        return self.learn(self.examples)

    @cached_property
    def boxes(self) -> list[Box]:
        return [_as_box(self.space, rule) for rule in self.model.rules()]


def _as_box(space: Space, rule: Conjunction) -> Box:
    box = Box.everything(space)
    for condition in rule:
        if isinstance(condition, Among):
            box = box.choosing(condition.column, condition.codes)
        elif condition.above:
            column = space.columns[condition.column]
            hair = 1e-6 * (column.step or column.width)  # a box includes its ends
            box = box.narrowed(condition.column, low=condition.cut + hair)
        else:
            box = box.narrowed(condition.column, high=condition.cut)
    return simplified(space, box)
