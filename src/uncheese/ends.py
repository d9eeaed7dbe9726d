"""Tells whether a number is steadily on its way to an end, as a countdown or a stock is.

While one is, a test for something endless is not over.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import fmean

TREND_PARTS = 6  # whose means are in order by chance once in 360 times


def end_ahead(values: Sequence[float], limits: Iterable[float] = ()) -> float | None:
    """Returns zero, or the nearest of the limits, if the values move steadily towards it.

    They do if they never turn back, and have not slowed to under half their pace. What only
    fades away, as a speed does under friction, never arrives.
    """
    if len(values) < 3 or not is_one_way(values):
        return None
    first, middle, last = values[0], values[len(values) // 2], values[-1]
    if last == middle or 2 * abs(last - middle) < abs(middle - first):
        return None
    ahead = [end for end in (0, *limits) if (end - last) * (last - first) > 0]
    return min(ahead, key=lambda end: abs(end - last), default=None)


def samples_to_the_end(values: Sequence[float], limits: Iterable[float] = ()) -> float:
    """Returns how many more values it takes to reach `end_ahead`, or 0 if there is none."""
    end = end_ahead(values, limits)
    return 0 if end is None else (end - values[-1]) / (values[-1] - values[0]) * (len(values) - 1)


def has_a_trend(values: Sequence[float]) -> bool:
    """Whether the values go one way, but for noise."""
    size = max(len(values) // TREND_PARTS, 1)
    return is_one_way(
        [fmean(values[at : at + size]) for at in range(0, len(values) - size + 1, size)]
    )


def is_one_way(values: Sequence[float]) -> bool:
    """Whether the values change, and only ever in one direction."""
    way = values[-1] - values[0]
    return way != 0 and all((after - before) * way >= 0 for before, after in pairwise(values))
