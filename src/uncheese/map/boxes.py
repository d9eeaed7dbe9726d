"""Boxes over a space's columns: the shape of every rule."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from uncheese.errors import UsageError, did_you_mean
from uncheese.map.space import MOST_TRIES, Column, Space, filled
from uncheese.map.sums import Slant, Sum
from uncheese.results import Rule
from uncheese.stats.arrays import Floats, Mask

PLAIN_CONDITIONS = 3  # the most in a rule that can be taken in at a glance
PLAIN_INSIDE = 0.75  # of such a rule, that must lie in a region for it to sum that up
ROUNDING = 0.02  # an edge's last digit is worth at most this share of the box's width
HITS_FOR_A_SHARE = 1000  # which measure it to within a few percent
TRIES_A_HIT = 20  # at most, in a box that features or exclusions leave nearly empty
LAST_DIGITS = 1e-12  # of a number, that adding steps may get wrong
SLIVER = 1e-9  # of a step or a range: more than rounding error, and less than anyone means


class Group(NamedTuple):
    """Choices of a loadout, of which at least one must be picked."""

    first: int  # the column of its first slot
    slots: int
    indexes: tuple[int, ...]

    def is_met(self, table: Floats) -> Mask:
        return np.asarray(_is_among(table[:, self.first :][:, : self.slots], self.indexes).any(1))


@dataclass(frozen=True)
class Box:
    """A range or a set of choices for each column, groups for loadouts, and ranges of sums.

    Its ends are closed, one for each column, and infinite where it is free.
    """

    low: tuple[float, ...]
    high: tuple[float, ...]
    choices: tuple[tuple[int, tuple[int, ...]], ...] = ()  # a column, and the indexes it keeps
    groups: tuple[Group, ...] = ()
    slants: tuple[Slant, ...] = ()

    @classmethod
    def everything(cls, space: Space) -> Self:
        return cls((-math.inf,) * len(space.columns), (math.inf,) * len(space.columns))

    @classmethod
    def at(cls, space: Space, point: Floats) -> Self:
        """Returns the box that holds just this point."""
        box = cls.everything(space)
        for index, column in enumerate(space.columns[: space.parameters]):
            number = point[index]
            is_number = column.choices is None
            box = (
                box.between(index, number, number)
                if is_number
                else box.picking(space, index, [number])
            )
        return box

    @cached_property
    def bounded(self) -> list[int]:
        """The columns with an end."""
        ends = enumerate(zip(self.low, self.high, strict=True))
        return [column for column, pair in ends if pair != (-math.inf, math.inf)]

    @property
    def named(self) -> list[int]:
        """The column of each condition, and of each term of a sum."""
        summed = (column for slant in self.slants for column in slant.sum.columns)
        return [*self.bounded, *dict(self.choices), *(each.first for each in self.groups), *summed]

    @property
    def conditions(self) -> int:
        return len(self.bounded) + len(self.choices) + len(self.groups) + len(self.slants)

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

    def picking(self, space: Space, column: int, indexes: Iterable[float]) -> Self:
        """Requires one of these choices of a column's parameter, be that a loadout or not."""
        slots, wanted = space.places[space.columns[column].name], sorted(map(int, indexes))
        if not space.columns[column].pick:
            return self.choosing(column, wanted)
        groups = {*self.groups, Group(slots.start, len(slots), tuple(wanted))}
        in_order = sorted(groups, key=lambda each: (each.first, len(each.indexes), each.indexes))
        return replace(self, groups=tuple(in_order))

    def within(self, other: "Box") -> Self:
        """Adds another box's ranges and choices to its own."""
        box = self
        for column in other.bounded:
            box = box.narrowed(column, other.low[column], other.high[column])
        for column, indexes in other.choices:
            box = box.choosing(column, indexes)
        return box

    def slanted(self, slant: Slant) -> Self:
        return replace(self, slants=tuple(sorted({*self.slants, slant})))

    def contains(self, table: Floats) -> Mask:
        inside = np.ones(len(table), np.bool_)
        for column in self.bounded:
            inside &= _is_between(table[:, column], self.low[column], self.high[column])
        for slant in self.slants:
            inside &= _is_between(slant.sum.at(table), slant.low, slant.high)
        for column, indexes in self.choices:
            inside &= _is_among(table[:, column], indexes)
        for group in self.groups:
            inside &= group.is_met(table)
        return inside


def _is_between(numbers: Floats, low: float, high: float) -> Mask:
    # Three steps of 0.1 lie a hair past 0.3, and must count as inside.
    return (numbers >= low - LAST_DIGITS * abs(low)) & (numbers <= high + LAST_DIGITS * abs(high))


def _is_among(numbers: Floats, indexes: tuple[int, ...]) -> Mask:
    return numbers == indexes[0] if len(indexes) == 1 else np.isin(numbers, indexes)


def grown(box: Box, margins: Sequence[float] | Floats) -> Box:
    """Returns a box with its faces moved outwards, by a margin for each column."""
    for index in box.bounded:
        box = box.between(index, box.low[index] - margins[index], box.high[index] + margins[index])
    return box


def inside_any(boxes: Iterable[Box], table: Floats) -> Mask:
    inside = np.zeros(len(table), np.bool_)
    for box in boxes:
        inside |= box.contains(table)
    return inside


def draw_inside(space: Space, boxes: Sequence[Box], count: int, rng: np.random.Generator) -> Floats:
    """Draws points evenly in the boxes' union. There are fewer only if that is all but empty."""
    hulls = [_Hull(space, box) for box in boxes]
    found, tries = space.reference[:0], 0
    while len(found) < count and tries < MOST_TRIES + TRIES_A_HIT * count:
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
    if space.allowed_share == 1 and len(boxes) == 1 and hulls[0].is_exact:
        return hulls[0].volume
    while hits < HITS_FOR_A_SHARE and tries < TRIES_A_HIT * HITS_FOR_A_SHARE:
        hits += len(_try_hulls(space, hulls, 2 * HITS_FOR_A_SHARE, rng))
        tries += 2 * HITS_FOR_A_SHARE
    return min(sum(hull.volume for hull in hulls) * hits / tries / space.allowed_share, 1.0)


def covered(space: Space, box: Box, others: Iterable[Box]) -> float:
    """Returns how much of a box lies in some others. They cover all of an empty one."""
    points = draw_inside(space, [box], HITS_FOR_A_SHARE, np.random.default_rng(0))
    return float(inside_any(others, points).mean()) if len(points) else 1.0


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
    groups = [
        group
        for group in box.groups
        if len(group.indexes) + group.slots <= space.widths[group.first]
        and not any(_is_stricter(other, group) for other in box.groups)
    ]
    return replace(box, choices=tuple(some), groups=tuple(groups))


def _is_stricter(one: Group, other: Group) -> bool:
    return one.first == other.first and set(one.indexes) < set(other.indexes)


def ends_within(column: Column, low: float, high: float) -> tuple[float, float]:
    """Returns the first and last values of a column that lie between two numbers."""
    low, high = max(low, column.low), min(high, column.high)
    if column.step is None:
        return low, high
    first = math.ceil((low - column.low) / column.step - SLIVER)
    last = math.floor((high - column.low) / column.step + SLIVER)
    start, step = Decimal(repr(column.low)), Decimal(repr(column.step))
    return float(start + first * step), float(start + last * step)


def to_rule(space: Space, box: Box) -> Rule:
    rule = Rule()
    box = simplified(space, box)
    ranges = [(slant.sum.as_column(space), slant.low, slant.high) for slant in box.slants]
    ranges += [(space.columns[index], box.low[index], box.high[index]) for index in box.bounded]
    for column, low, high in ranges:
        rule.bounds[column.name] = ends_within(column, low, high)
        if math.isinf(low) or math.isinf(high):
            rule.unbounded[column.name] = "below" if math.isinf(low) else "above"
    for index, indexes in box.choices:
        name, choices = space.columns[index].name, space.columns[index].choices or ()
        rule.choices[name] = [choices[each] for each in indexes]
        if 2 * len(indexes) > len(choices):
            rule.any_but[name] = [choices[i] for i in sorted(set(range(len(choices))) - {*indexes})]
    for group in box.groups:
        name, choices = space.columns[group.first].name, space.columns[group.first].choices or ()
        rule.has.setdefault(name, []).append([choices[each] for each in group.indexes])
    return rule


def from_rule(space: Space, rule: Rule) -> Box:
    indexes = {column.name: index for index, column in enumerate(space.columns)}
    sums = {name: Sum.read(space, name) for name in rule.bounds if name not in indexes}
    names = [*(name for name in rule.bounds if not sums.get(name)), *rule.choices, *rule.has]
    for name in sorted(set(names) - indexes.keys()):
        raise UsageError(
            f"A rule names {name!r}, which the scenario lacks. {did_you_mean(name, indexes)}"
        )
    for name in names:
        if (name in rule.has) != bool(space.columns[indexes[name]].pick):
            raise UsageError(f"{name} is a loadout in only one of a rule and its scenario.")
    box = Box.everything(space)
    for name, (low, high) in rule.bounds.items():
        side = rule.unbounded.get(name)
        low, high = -math.inf if side == "below" else low, math.inf if side == "above" else high
        own = sums.get(name)
        box = box.slanted(Slant(own, low, high)) if own else box.between(indexes[name], low, high)
    for name, choices in rule.choices.items():
        box = box.choosing(indexes[name], map(space.columns[indexes[name]].index, choices))
    for name, groups in rule.has.items():
        for group in groups:
            box = box.picking(space, indexes[name], map(space.columns[indexes[name]].index, group))
    return simplified(space, box)


class _Hull:
    """A box without its conditions on features and sums, which makes it easy to draw from.

    A loadout is drawn as one pick from each of its groups that do not overlap, and then the rest.
    That reaches a loadout in as many ways as it has picks from those groups, so it is kept only
    once in so many times, and the volume counts each way.
    """

    def __init__(self, space: Space, box: Box) -> None:
        self.box, self._space = box, space
        self._starts, self._widths = space.lows - space.steps / 2, space.widths.copy()
        for index in filter(lambda index: index < space.parameters, box.bounded):
            low, high = ends_within(space.columns[index], box.low[index], box.high[index])
            self._starts[index] = low - space.steps[index] / 2
            self._widths[index] = max(high - low + space.steps[index], 0)
        for column, indexes in box.choices:
            self._widths[column] = len(indexes)
        self.volume = float(np.prod(self._widths / space.widths))
        self._groups: dict[range, list[tuple[int, ...]]] = {slots: [] for slots in space.loadouts}
        for slots, apart in self._groups.items():
            for first, _, indexes in box.groups:
                if first == slots.start and set(indexes).isdisjoint(sum(apart, ())):
                    slots_left, choices_left = (
                        len(slots) - len(apart),
                        space.widths[first] - len(apart),
                    )
                    self.volume *= len(indexes) * max(slots_left, 0) / max(choices_left, 1)
                    apart.append(indexes)

    @property
    def is_exact(self) -> bool:
        """Whether it is just its box."""
        is_single = all(len(group.indexes) == 1 for group in self.box.groups)
        is_plain = all(index < self._space.parameters for index in self.box.bounded)
        return is_single and is_plain and not self.box.slants

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        """Draws this many times, and returns the points that are kept."""
        unit = rng.random((count, len(self._starts)))
        rows: Floats = self._starts + unit * self._widths
        for column, indexes in self.box.choices:
            rows[:, column] = rng.choice(indexes, count)
        for slots, groups in self._groups.items():
            taken = np.reshape(
                [rng.choice(each, len(rows)) for each in groups], (len(groups), len(rows))
            )
            rest = rng.random((len(rows), len(slots) - len(groups)))
            rows[:, slots] = picks = filled(taken.T, rest, int(self._space.widths[slots.start]))
            ways = np.prod([_is_among(picks, each).sum(1) for each in groups], axis=0)
            rows = rows[rng.random(len(rows)) * ways < 1]
        return rows


def some_inside(space: Space, box: Box) -> Floats:
    """Returns the points of a box that one fixed batch of draws finds."""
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
    owners = np.repeat(np.arange(len(hulls)), list(map(len, rows)))
    is_first = inside.any(0) & (inside.argmax(0) == owners)
    table = table[is_first]
    return rng.permutation(table[space.allowed(table)])
