"""Says what a stretch of play does to the scenario's wealth, and whether it takes time."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from uncheese.cells import TEXT
from uncheese.hunt.context import HuntContext, Trace
from uncheese.hunt.fields import ABSENT, Rows
from uncheese.runs import Ending
from uncheese.scan.settings import SETTINGS
from uncheese.scenario.scan import Scan

# Where games cap a counter
CAPS = frozenset(
    {*(10**n - 1 for n in range(2, 8)), *(10**n for n in range(3, 8)), 255, 32767, 65535}
)


def wealth_in(scan: Scan, names: Sequence[str]) -> list[int]:
    return [column for column in _under(scan.wealth, names) if not names[column].endswith(TEXT)]


def time_in(scan: Scan, names: Sequence[str]) -> list[int]:
    return _under([scan.field_of("scan.time")] if scan.time else [], names)


def _under(owners: Iterable[str], names: Sequence[str]) -> list[int]:
    starts = tuple(owner + mark for owner in owners for mark in ".[:")
    return [column for column, name in enumerate(names) if f"{name}.".startswith(starts)]


def stocks(context: HuntContext, table: Rows) -> Rows:
    """Returns the wealth in a search's rows. An item that a bag does not list counts as none."""
    wealth = context.fields.widened(table)[
        ..., wealth_in(context.scenario.scan, context.fields.names)
    ]
    return np.where(wealth == ABSENT, np.float64(0), wealth)


class Rounds(NamedTuple):
    """What came of repeating a loop."""

    gainful: int  # in a row from the first
    is_endless: bool  # as far as the run shows
    gain: dict[str, float]  # in one of them on average
    to_empty: float  # further rounds, until a stock that each of them draws on is used up


def rounds_in(scan: Scan, trace: Trace, lead_in: int, size: int, asked: int) -> Rounds:
    """Counts the rounds that raised some wealth, lowered none and took no time."""
    outcome, readings = trace.outcome, trace.outcome.readings
    opening = len(outcome.played) - trace.reached
    if not readings or not readings.names or outcome.faulted:
        return Rounds(0, False, {}, math.inf)
    skipped = [place - opening - lead_in for place in outcome.skipped]
    first = opening + lead_in - sum(place < 0 for place in skipped)
    whole = min((place // size for place in skipped if place >= 0), default=asked)
    table = np.frombuffer(readings.numbers, np.float64).reshape(-1, len(readings.names))
    rows = np.nan_to_num(table[first::size][: whole + 1]).astype(float)
    wealth, changes = wealth_in(scan, readings.names), np.diff(rows, axis=0)
    is_free = (changes[:, wealth] >= 0).all(axis=1) & ~changes[
        :, time_in(scan, readings.names)
    ].any(axis=1)
    is_gain = is_free & changes[:, wealth].any(axis=1)
    gainful = int(np.append(is_gain, False).argmin())
    if not gainful:
        return Rounds(0, False, {}, math.inf)
    means = changes[:gainful].mean(axis=0)
    gained = [column for column in wealth if means[column]]
    has_ended = gainful == len(changes) and outcome.ending in (Ending.TERMINATED, Ending.GOAL)
    is_capped = any(rows[gainful:, column].max() in CAPS for column in gained)
    is_cut_short = gainful >= SETTINGS.rounds_to_the_end and (has_ended or is_capped)
    is_drawn_on = (changes[:gainful] < 0).all(axis=0) & (rows[gainful] > 0)
    return Rounds(
        gainful,
        gainful == asked or is_cut_short,
        {readings.names[column]: float(f"{means[column]:.4g}") for column in gained},
        float(np.min(rows[gainful, is_drawn_on] / -means[is_drawn_on], initial=math.inf)),
    )
