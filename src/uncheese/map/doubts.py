"""Finds the parts of a rule that may fall short, though its average is past the threshold."""

from collections.abc import Callable, Sequence

import numpy as np

from uncheese.map.boxes import HITS_FOR_A_SHARE, Box, draw_inside
from uncheese.map.slices import Slices
from uncheese.map.space import Space
from uncheese.stats.arrays import Floats

MOST_DOUBTS = 2  # in a rule: a spot often has a weak corner on either side
DOUBTFUL = 0.75  # of a rule's mean chance, so that a faint spot is not all in doubt
CHARGE = 0.001  # of a rule, for each condition: half a percent that is surely dull is worth naming


def doubts_in(
    space: Space, box: Box, rules: Sequence[Box], chance_sweet: Callable[[Floats], Floats]
) -> list[Box]:
    """Returns the conditions under which a rule's points are less likely to be sweet, worst first.

    They come from the model, with no proof, since they only take back a part of a claim.
    """
    table = draw_inside(space, [box], HITS_FOR_A_SHARE, np.random.default_rng(0))
    if not len(table):
        return []
    chances, doubts = chance_sweet(table), []
    dullness = (DOUBTFUL * chances.mean() - chances) / len(table)
    slices = Slices(space, rules, table)
    for _ in range(MOST_DOUBTS):
        gains = (slices.totals(dullness) - CHARGE * slices.conditions) * (slices.conditions > 0)
        if gains[worst := int(gains.argmax())] <= 0:
            break
        doubts.append(slices.box(worst))
        dullness *= 1 - slices.rows(worst)
    return doubts
