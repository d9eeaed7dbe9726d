"""Boxes over a space's columns: the shape of every rule."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Self

import numpy as np

from uncheese.errors import UsageError, did_you_mean
from uncheese.map.space import MOST_TRIES, Column, Space
from uncheese.results import Rule
from uncheese.stats.arrays import Floats, Mask

ROUNDING = 0.02  # an edge's last digit is worth at most this share of the box's width
TOUCHING_GAP = 0.005  # of a real column's width
HITS_FOR_A_SHARE = 1000

SWEET_SHARE = 0.9  # of a window as wide as the precision


@dataclass(frozen=True)
class Box:
    """A range or a set of choices for each column.

    Its ends are closed, one for each column, and infinite where it is free.
    """

    low: tuple[float, ...]
    high: tuple[float, ...]
    choices: tuple[tuple[int, tuple[int, ...]], ...] = ()  # a column, and the indexes it keeps

    @classmethod
    def everything(cls, space: Space) -> Self:
        return cls((-math.inf,) * len(space.columns), (math.inf,) * len(space.columns))

    @property
    def bounded(self) -> list[int]:
        """The columns with an end."""
        ends = enumerate(zip(self.low, self.high, strict=True))
        return [column for column, pair in ends if pair != (-math.inf, math.inf)]

    def between(self, column: int, low: float, high: float) -> Self:
        lows, highs = list(self.low), list(self.high)
        lows[column], highs[column] = float(low), float(high)
        return replace(self, low=tuple(lows), high=tuple(highs))

    def narrowed(self, column: int, low: float = -math.inf, high: float = math.inf) -> Self:
        return self.between(column, max(low, self.low[column]), min(high, self.high[column]))

    def choosing(self, column: int, indexes: Iterable[int]) -> Self:
        """Keeps only these of the choices that it has."""
        choices, kept = dict(self.choices), {int(index) for index in indexes}
        choices[column] = tuple(sorted(kept.intersection(choices.get(column, kept))))
        return replace(self, choices=tuple(sorted(choices.items())))

    def contains(self, table: Floats) -> Mask:
        inside = np.ones(len(table), np.bool_)
        for column in self.bounded:
            # Three steps of 0.1 lie a hair past 0.3, and must count as inside.
            low, high = self.low[column], self.high[column]
            inside &= table[:, column] >= low - 1e-12 * abs(low)
            inside &= table[:, column] <= high + 1e-12 * abs(high)
        for column, indexes in self.choices:
            inside &= np.isin(table[:, column], indexes)
        return inside


def inside_any(boxes: Iterable[Box], table: Floats) -> Mask:
    inside = np.zeros(len(table), np.bool_)
    for box in boxes:
        inside |= box.contains(table)
    return inside


def draw_inside(space: Space, boxes: Sequence[Box], count: int, rng: np.random.Generator) -> Floats:
    """Draws points evenly in the boxes' union. There are fewer only if that is all but empty."""
    hulls = [_Hull(space, box) for box in boxes]
    found, tries = space.reference[:0], 0
    while len(found) < count and tries < MOST_TRIES + 20 * count:
        batch = max(count, tries)
        found = np.vstack([found, _try_hulls(space, hulls, batch, rng)])
        tries += batch
    return found[:count]


def share(space: Space, boxes: Sequence[Box]) -> float:
    """Returns the boxes' share of the space that is not excluded.

    It is exact for boxes over parameters that do not overlap.
    """
    hulls = [_Hull(space, box) for box in boxes]
    rng = np.random.default_rng(0)
    hits = tries = 0
    while hits < HITS_FOR_A_SHARE and tries < 20 * HITS_FOR_A_SHARE:
        hits += len(_try_hulls(space, hulls, 2 * HITS_FOR_A_SHARE, rng))
        tries += 2 * HITS_FOR_A_SHARE
    return min(sum(hull.volume for hull in hulls) * hits / tries / space.allowed_share, 1.0)


def rounded(space: Space, box: Box) -> Box:
    """Returns the box with edges that read well, and no condition that leaves nothing out."""
    for index in box.bounded:
        column = space.columns[index]
        low, high = ends_within(column, box.low[index], box.high[index])
        if column.step is None and high > low:
            digits = -math.floor(math.log10((high - low) * ROUNDING))
            low = low if low == column.low else round(low, digits)
            high = high if high == column.high else round(high, digits)
        box = box.between(index, low, high)
    return simplified(space, box)


def simplified(space: Space, box: Box) -> Box:
    """Returns the same points, with edges on steps and no condition that leaves nothing out."""
    for index in box.bounded:
        column = space.columns[index]
        low, high = ends_within(column, box.low[index], box.high[index])
        box = box.between(
            index,
            -math.inf if low <= column.low else low,
            math.inf if high >= column.high else high,
        )
    some = [pair for pair in box.choices if len(pair[1]) != space.columns[pair[0]].count]
    return replace(box, choices=tuple(some))


def ends_within(column: Column, low: float, high: float) -> tuple[float, float]:
    """Returns the first and last values of a column that lie between two numbers."""
    low, high = max(low, column.low), min(high, column.high)
    if column.step is None:
        return low, high
    first = math.ceil((low - column.low) / column.step - 1e-9)
    last = math.floor((high - column.low) / column.step + 1e-9)
    start, step = Decimal(repr(column.low)), Decimal(repr(column.step))
    return float(start + first * step), float(start + last * step)


def touching(space: Space, a: Box, b: Box) -> bool:
    shared = Box.everything(space)
    for index in {*a.bounded, *b.bounded}:
        column = space.columns[index]
        gap = 1.001 * column.step if column.step else TOUCHING_GAP * column.width
        low, high = max(a.low[index], b.low[index]), min(a.high[index], b.high[index])
        if low > high + gap:
            return False
        shared = shared.between(index, low - gap, high + gap)
    for index, indexes in a.choices + b.choices:
        shared = shared.choosing(index, indexes)
    if not all(indexes for _, indexes in shared.choices):
        return False
    # Ranges of features can overlap though no point lies in both.
    has_features = any(space.columns[index].derived for index in shared.bounded)
    return not has_features or len(_try_hull(space, shared)) > 0


def join(space: Space, boxes: Sequence[Box]) -> list[list[Box]]:
    """Returns groups of touching boxes, largest first, each in the order given."""
    groups: list[list[Box]] = []
    for box in boxes:
        met = [group for group in groups if any(touching(space, box, other) for other in group)]
        joined = [other for group in met for other in group] + [box]
        groups = [group for group in groups if group not in met] + [sorted(joined, key=boxes.index)]
    return sorted(groups, key=lambda group: -share(space, group))


def to_rule(space: Space, box: Box) -> Rule:
    rule = Rule()
    box = simplified(space, box)
    for index in box.bounded:
        column, low, high = space.columns[index], box.low[index], box.high[index]
        rule.bounds[column.name] = ends_within(column, low, high)
        if math.isinf(low) or math.isinf(high):
            rule.unbounded[column.name] = "below" if math.isinf(low) else "above"
    for index, indexes in box.choices:
        column = space.columns[index]
        rule.choices[column.name] = [(column.choices or ())[each] for each in indexes]
    return rule


def from_rule(space: Space, rule: Rule) -> Box:
    indexes = {column.name: index for index, column in enumerate(space.columns)}
    for name in sorted({*rule.bounds, *rule.choices} - indexes.keys()):
        raise UsageError(
            f"A rule names {name!r}, which the scenario lacks. {did_you_mean(name, indexes)}"
        )
    box = Box.everything(space)
    for name, (low, high) in rule.bounds.items():
        side = rule.unbounded.get(name)
        low, high = -math.inf if side == "below" else low, math.inf if side == "above" else high
        box = box.between(indexes[name], low, high)
    for name, choices in rule.choices.items():
        box = box.choosing(indexes[name], map(space.columns[indexes[name]].index, choices))
    return simplified(space, box)


class _Hull:
    """A box without its conditions on features, which makes it easy to draw from."""

    def __init__(self, space: Space, box: Box) -> None:
        self.box = box
        columns = space.columns[: space.parameters]
        ends = np.array([ends_within(c, box.low[i], box.high[i]) for i, c in enumerate(columns)])
        steps = np.array([column.step or 0 for column in columns])
        self._starts = ends[:, 0] - steps / 2
        self._widths = np.maximum(ends[:, 1] - ends[:, 0] + steps, 0)
        for column, indexes in box.choices:
            self._widths[column] = len(indexes)
        self.volume = float(np.prod(self._widths / [column.width for column in columns]))

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        rows: Floats = self._starts + rng.random((count, len(self._starts))) * self._widths
        for column, indexes in self.box.choices:
            rows[:, column] = rng.choice(indexes, count)
        return rows


def _try_hull(space: Space, box: Box) -> Floats:
    return _try_hulls(space, [_Hull(space, box)], HITS_FOR_A_SHARE, np.random.default_rng(0))


def _try_hulls(space: Space, hulls: list[_Hull], tries: int, rng: np.random.Generator) -> Floats:
    """Draws points in the hulls, and keeps those that lie in their boxes.

    A point counts only for the first box that holds it, so an overlap is not drawn twice.
    """
    hulls = [hull for hull in hulls if hull.volume > 0]
    if not hulls:
        return space.reference[:0]
    volumes = np.array([hull.volume for hull in hulls])
    counts = rng.multinomial(tries, volumes / volumes.sum())
    rows = [hull.draw(count, rng) for hull, count in zip(hulls, counts, strict=True)]
    table = space.complete(np.vstack(rows))
    inside = np.array([hull.box.contains(table) for hull in hulls])
    is_first = inside.any(0) & (inside.argmax(0) == np.repeat(np.arange(len(hulls)), counts))
    table = table[is_first]
    return rng.permutation(table[space.allowed(table)])


def can_be_hit(space: Space, precision: Mapping[str, float], box: Box, rest: Sequence[Box]) -> bool:
    """Whether a box is as wide as the precision, alone or with the rules that it lies against."""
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
