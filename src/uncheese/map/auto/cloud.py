"""What the models believe, as weighted points to fit rules to."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from uncheese.map.arrays import Floats, Mask
from uncheese.map.auto.blend import Blend
from uncheese.map.auto.grid import Grid
from uncheese.map.auto.spot import Spot
from uncheese.map.boxes import Box
from uncheese.map.space import Space

EVEN_POINTS, MOST_EVEN_POINTS = 6000, 40_000
SWEET_POINTS = 2500  # of the even ones. With fewer, a rule's faces would be fitted to their gaps
POINTS_A_SPOT = 700
MARGIN = 0.06  # of a spot's width, drawn beyond each face
GAP_SPLITS = (0.15, 0.5, 0.85)


@dataclass
class Cloud:
    table: Floats
    volumes: Floats  # the share of the space that each point stands for
    expected: Floats
    sweet: Floats  # the chance that the point is above the threshold


def cloud_of(blend: Blend, precision: Mapping[str, float], rng: np.random.Generator) -> Cloud:
    """Points are dense around each spot, where an even sample would miss the small ones."""
    space, grid = blend.seen.space, blend.boxes.grid
    even_points = _even_points_for(blend)
    parts = [(grid.exists, even_points)]
    parts += [(_surroundings(spot, grid), POINTS_A_SPOT) for spot in blend.boxes.spots]
    cells = np.vstack([grid.draw(part.astype(float), count, rng) for part, count in parts])
    places = cells + grid.offsets
    density = sum(
        part.ravel()[places].all(1) * count / np.prod(part.sum(1) / grid.sizes)
        for part, count in parts
    )
    table = space.from_unit((cells + rng.random(cells.shape)) / grid.sizes)
    allowed = space.allowed(table)
    volumes = 1 / np.asarray(density)[allowed] / space.allowed_share
    cloud = Cloud(table[allowed], volumes, *blend.predict(table[allowed]))
    if even_points > EVEN_POINTS:
        cloud = _thinned(cloud, blend.seen.beyond(-0.8), EVEN_POINTS / even_points, rng)
    for index, column in enumerate(space.columns[: space.parameters]):
        if column.name in precision and not column.choices:
            _fill_holes(cloud, blend, index, precision[column.name])
    return cloud


def box_of(spot: Spot, space: Space, grid: Grid) -> Box:
    box = Box.everything(space)
    for index, column in enumerate(space.columns[: space.parameters]):
        cells = np.flatnonzero(spot.cover[index] > 0.5)
        if column.choices:
            box = box.choosing(index, cells)
        else:
            start, cell = column.low - (column.step or 0) / 2, column.width / grid.sizes[index]
            box = box.between(index, start + cells[0] * cell, start + (cells[-1] + 1) * cell)
    return box


def _even_points_for(blend: Blend) -> int:
    """The smooth model's sweet spots have no boxes to draw around, so a small one needs more."""
    if not blend.smoothness:
        return EVEN_POINTS
    sweet_share = blend.predict(blend.seen.space.reference)[1].mean()
    return int(np.clip(SWEET_POINTS / (sweet_share + 1e-9), EVEN_POINTS, MOST_EVEN_POINTS))


def _thinned(cloud: Cloud, dull: float, kept_share: float, rng: np.random.Generator) -> Cloud:
    """A few of the dull points stand for the rest."""
    chances = np.where(cloud.expected > dull, 1, kept_share)
    kept = rng.random(len(chances)) < chances
    volumes = cloud.volumes / chances
    return Cloud(cloud.table[kept], volumes[kept], cloud.expected[kept], cloud.sweet[kept])


def _surroundings(spot: Spot, grid: Grid) -> Mask:
    likely = spot.cover > 0.2
    first = likely.argmax(1)[:, None]
    last = grid.shape[1] - 1 - likely[:, ::-1].argmax(1)[:, None]
    margin = 1 + MARGIN * (last - first)
    near = (grid.places >= first - margin) & (grid.places <= last + margin)
    return np.asarray((near | grid.categorical[:, None]) & grid.exists)


def _fill_holes(cloud: Cloud, blend: Blend, index: int, precision: float) -> None:
    """A point is in a hole if two sweet points, less than the precision apart, lie either side."""
    space = blend.seen.space
    for split in GAP_SPLITS:
        rows = np.flatnonzero(cloud.sweet < 0.9)
        for shift in (-split * precision, (1 - split) * precision):
            moved = cloud.table[rows, : space.parameters]
            moved[:, index] += shift
            rows = rows[blend.predict(space.complete(moved))[1] > 0.7]
        cloud.sweet[rows] = 1
