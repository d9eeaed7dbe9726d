"""A weighted sample of a model's posterior, for rules to be fitted to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from uncheese.map.boxes import Box, draw_inside, grown, share
from uncheese.map.models.observations import Model
from uncheese.stats.arrays import Floats

EVEN_POINTS = 16_000  # a spot of 1% then has enough that faces are not fitted to their gaps
POINTS_A_BOX = 700  # some tens beside each face, even with ten parameters
MARGIN = 0.06  # of a box's width, drawn beyond each face so that the fit sees it from both sides


@dataclass
class PosteriorSample:
    """Weighted points, with what the model believes of each."""

    table: Floats
    volumes: Floats  # the share of the space that each point stands for
    expected: Floats
    sweet: Floats  # the chance that the point is above the threshold


def sample_around(model: Model, boxes: Sequence[Box], rng: np.random.Generator) -> PosteriorSample:
    """Draws a posterior sample that is dense in and around these boxes, however small they are."""
    space = model.seen.space
    ends = [(column.low, column.high) for column in space.columns]
    widths = [np.ptp(np.clip([box.low, box.high], *np.transpose(ends)), axis=0) for box in boxes]
    boxes = [grown(box, MARGIN * width) for box, width in zip(boxes, widths, strict=True)]
    tables = [draw_inside(space, [box], POINTS_A_BOX, rng) for box in boxes]
    table = np.asfortranarray(np.vstack([space.draw(EVEN_POINTS, rng), *tables]))
    density = np.full(len(table), float(EVEN_POINTS))
    for box, own in zip(boxes, tables, strict=True):
        density += box.contains(table) * len(own) / (share(space, [box]) or 1)
    return PosteriorSample(table, 1 / density, *model.predict(table))


def fill_holes(sample: PosteriorSample, model: Model, precision: Mapping[str, float]) -> None:
    """Counts a point as sweet if two sweet ones, the precision apart, lie either side of it."""
    space = model.seen.space
    for index, column in enumerate(space.columns[: space.parameters]):
        if column.name not in precision or column.choices:
            continue
        for split in np.linspace(0, 1, 7)[1:-1]:  # where in the gap the point lies
            rows = np.flatnonzero(sample.sweet < 1)
            for shift in (-split, 1 - split):
                moved = sample.table[rows, : space.parameters]
                moved[:, index] += shift * precision[column.name]
                rows = rows[model.predict(space.complete(moved))[1] > 0.5]
            sample.sweet[rows] = 1
