"""Compares where two scans of one game went."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from uncheese.coverage import Place, shared_widths, visits_in
from uncheese.results import Coverage, Interval
from uncheese.study.study import Study

MOST_AREAS = 8
LEAST_VISITS = 10  # in an area; another scan may well miss one that had fewer

_AROUND = list(product((-1, 0, 1), repeat=2))


@dataclass(frozen=True)
class Area:
    """Places that touch each other."""

    room: str
    extent: dict[str, Interval]
    places: int


@dataclass(frozen=True)
class Reach:
    """What one scan reached and the other did not."""

    areas: list[Area] = field(default_factory=list)  # the largest first
    places: list[Place] = field(default_factory=list)
    values: dict[str, list[Any]] = field(default_factory=dict)  # by field
    actions: list[str] = field(default_factory=list)  # that did something only here
    functions: list[str] = field(default_factory=list)  # that both builds have
    is_sure: bool = False  # the other scan had long stopped finding new places

    def __bool__(self) -> bool:
        return bool(self.areas or self.values or self.actions or self.functions)


def only_in(one: Study, other: Study) -> Reach:
    """Returns what one study reached, and the other did not."""
    reach = _places_only_in(one.results.coverage, other.results.coverage)
    own, theirs = one.info.code, other.info.code
    if not own or not theirs:
        return reach
    ran = {each.name for each in own.functions_with(one.results.code.plain)}
    missed = set(theirs.functions) - theirs.functions_with(other.results.code.plain)
    return replace(reach, functions=sorted(ran.intersection(each.name for each in missed)))


def _places_only_in(one: Coverage | None, other: Coverage | None) -> Reach:
    if one is None or other is None:
        return Reach()
    groups: list[list[Place]] = []
    if widths := shared_widths(one, other):
        own, others = visits_in(one, widths), set(visits_in(other, widths))
        if not _has_tiles(one, widths):  # where an edge falls within a bin is chance
            others = {(room, x + dx, y + dy) for room, x, y in others for dx, dy in _AROUND}
        touching = _groups(own.keys() - others)
        groups = [each for each in touching if sum(map(own.__getitem__, each)) >= LEAST_VISITS]
        groups.sort(key=len, reverse=True)
    theirs = {each.name: each.values for each in other.fields if each.values}
    values = {
        each.name: [value for value in each.values or () if value not in theirs[each.name]]
        for each in one.fields
        if each.name in theirs and each.name not in one.axes
    }
    return Reach(
        [_area(group, one.axes, widths or []) for group in groups[:MOST_AREAS]],
        [place for group in groups for place in group],
        {name: own for name, own in values.items() if own},
        sorted(
            {*other.idle_actions, *other.unplayed_actions}
            - {*one.idle_actions, *one.unplayed_actions}
        ),
        is_sure=not other.is_growing,
    )


def _has_tiles(coverage: Coverage, widths: list[float]) -> bool:
    ends = [
        end for each in coverage.fields if each.name in coverage.axes for end in each.range or ()
    ]
    return set(widths) == {1} and not any(end % 1 for end in ends)


def _groups(places: set[Place]) -> Iterator[list[Place]]:
    left = set(places)
    for first in sorted(places):
        group = [first] if first in left else []
        left.discard(first)
        for room, x, y in group:
            near = sorted(left.intersection((room, x + dx, y + dy) for dx, dy in _AROUND))
            left.difference_update(near)
            group += near
        if group:
            yield group


def _area(group: list[Place], axes: list[str], widths: list[float]) -> Area:
    _, *bins = zip(*group, strict=True)
    extent = {
        axis: (min(own) * width, (max(own) + (width != 1)) * width)
        for axis, width, own in zip(axes, widths, bins, strict=False)
    }
    return Area(group[0][0], extent, len(group))
