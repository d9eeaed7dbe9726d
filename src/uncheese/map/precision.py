"""Sets aside the sweet spots that are too small for a player to hit."""

from collections.abc import Mapping, Sequence

import numpy as np

from uncheese.map.boxes import Box, draw_inside, ends_within, inside_any
from uncheese.map.space import Space

SWEET_SHARE = 0.9  # of a window as wide as the precision


def can_be_hit(space: Space, precision: Mapping[str, float], box: Box, rest: Sequence[Box]) -> bool:
    """Whether it is as wide as the precision, alone or with the rules that it lies against."""
    for lean in (0.0, 0.5, 1.0):
        window = box
        for index in box.bounded:
            column = space.columns[index]
            low, high = ends_within(column, box.low[index], box.high[index])
            lacking = precision.get(column.name, 0) - (high - low + (column.step or 0))
            if lacking > 1e-9 * column.width:
                start = max(low - lean * lacking, column.low)
                start = min(start, column.high - (high - low + lacking))
                window = window.between(index, start, start + high - low + lacking)
        if window == box:
            return True
        points = draw_inside(space, [window], 200, np.random.default_rng(0))
        if inside_any([box, *rest], points).sum() >= SWEET_SHARE * len(points):
            return True
    return False
