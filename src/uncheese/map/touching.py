"""Which rules touch, and so form one region or are together wide enough to hit."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from uncheese.map.boxes import SLIVER, Box, covered, ends_within, share, some_inside
from uncheese.map.space import Space
from uncheese.map.sums import Slant

TOUCHING_GAP = 0.005  # of a real column's width, which runs cannot tell from no gap
SHARED_LOADOUTS = 0.04  # of either rule's, for two rules to be of one region
SWEET_SHARE = 0.9  # of a window as wide as the precision, since rules never tile exactly


def touching(space: Space, a: Box, b: Box) -> bool:
    shared = replace(Box.everything(space), slants=a.slants + b.slants)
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
    if a.groups and b.groups and not _share_loadouts(space, a, b):
        return False
    # Ranges of features and of sums can overlap though no point lies in both.
    is_derived = shared.slants or any(space.columns[index].derived for index in shared.bounded)
    return not is_derived or len(some_inside(space, shared)) > 0


def _share_loadouts(space: Space, a: Box, b: Box) -> bool:
    """Whether two rules share more than the few loadouts that happen to hold both combinations."""
    one, other = (replace(Box.everything(space), groups=box.groups) for box in (a, b))
    return any(
        second.contains(points).sum() > SHARED_LOADOUTS * len(points)
        for first, second in ((one, other), (other, one))
        for points in [some_inside(space, first)]
    )


def join(space: Space, boxes: Sequence[Box]) -> list[list[Box]]:
    """Returns groups of touching boxes, largest first, each in the order given."""
    groups: list[list[Box]] = []
    for box in boxes:
        met = [group for group in groups if any(touching(space, box, other) for other in group)]
        joined = [other for group in met for other in group] + [box]
        groups = [group for group in groups if group not in met] + [sorted(joined, key=boxes.index)]
    return sorted(groups, key=lambda group: -share(space, group))


def can_be_hit(space: Space, precision: Mapping[str, float], box: Box, rest: Sequence[Box]) -> bool:
    """Whether a box is as wide as the precision, alone or with the rules that it lies against."""
    for lean in (0.0, 0.5, 1.0):
        window = box
        for index in box.bounded:
            column = space.columns[index]
            low, high = ends_within(column, box.low[index], box.high[index])
            lacking = precision.get(column.name, 0) - (high - low + (column.step or 0))
            if lacking > SLIVER * column.width:
                start = max(low - lean * lacking, column.low)
                start = min(start, column.high - (high - low + lacking))
                window = window.between(index, start, start + high - low + lacking)
        slants = (_widened(space, precision, slant, lean) for slant in box.slants)
        window = replace(window, slants=tuple(slants))
        if window == box:
            return True
        if covered(space, window, [box, *rest]) >= SWEET_SHARE:
            return True
    return False


def _widened(space: Space, precision: Mapping[str, float], slant: Slant, lean: float) -> Slant:
    """Returns a slant that is as wide as the precision along each of its parameters."""
    terms = zip(*slant.sum, strict=True)
    least = max(abs(weight) * precision.get(space.columns[at].name, 0) for at, weight in terms)
    lacking = max(least - (slant.high - slant.low), 0)
    return Slant(slant.sum, slant.low - lean * lacking, slant.high + (1 - lean) * lacking)
