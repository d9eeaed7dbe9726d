"""The paper's own sampler: decision boundary refinement, with default-rule sampling."""

import math

import numpy as np

from uncheese.map.arrays import Floats, Mask
from uncheese.map.boxes import TOUCHING_GAP, Box, draw_inside, inside_any
from uncheese.map.paper.iteration import Iteration
from uncheese.map.space import Space


def boundary_refinement(iteration: Iteration, count: int) -> Floats:
    """Half on both sides of the regions' boundaries, and half where no rule applies."""
    space, boxes, rng = iteration.space, iteration.boxes, iteration.rng
    # At least a step, or nothing could be played across a face.
    margins = [max(iteration.settings.margin * c.width, c.step or 0) for c in space.columns]
    grown = [_grown(box, margins) for box in boxes]

    # A batch at a time and not the whole pool, because a point's features are dear to compute.
    near = uncovered = space.reference[:0]
    for _ in range(iteration.settings.pool):
        if len(near) < count // 2:
            drawn = draw_inside(space, grown, count, rng) if boxes else near
            near = np.vstack([near, drawn[_by_an_outer_face(space, boxes, margins, drawn)]])
        if len(uncovered) < count:
            drawn = space.draw(count, rng)
            uncovered = np.vstack([uncovered, drawn[~inside_any(boxes, drawn)]])
    in_order_of_need = np.vstack([near[: count // 2], uncovered, space.draw(count, rng)])
    return rng.permutation(in_order_of_need[:count])


def _grown(box: Box, margins: list[float]) -> Box:
    for index in box.bounded:
        box = box.between(index, box.low[index] - margins[index], box.high[index] + margins[index])
    return box


def _by_an_outer_face(space: Space, boxes: list[Box], margins: list[float], table: Floats) -> Mask:
    """A face is outer where no other rule lies right behind it. The walls of the space are none."""
    rows, behind = [np.empty(0, dtype=np.intp)], [table[:0]]
    for box in boxes:
        nearby = np.flatnonzero(_grown(box, margins).contains(table))
        for index in box.bounded:
            column = space.columns[index]
            gap = column.step or TOUCHING_GAP * column.width
            for face, outwards in ((box.low[index], -gap), (box.high[index], gap)):
                if math.isinf(face):
                    continue
                distance = np.abs(table[nearby, index] - (face + outwards / 2))
                close = nearby[distance <= margins[index]]
                moved = table[close]
                moved[:, index] = face
                facing = box.contains(moved)
                moved[:, index] += outwards
                rows.append(close[facing])
                behind.append(moved[facing])
    outer = np.zeros(len(table), dtype=np.bool_)
    outer[np.concatenate(rows)[~inside_any(boxes, np.vstack(behind))]] = True
    return outer
