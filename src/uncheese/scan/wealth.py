"""Says what a stretch of play does to the scenario's wealth, and whether it takes time."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from uncheese.cells import TEXT
from uncheese.ends import is_one_way, samples_to_the_end
from uncheese.explore.context import HuntContext, Trace
from uncheese.explore.fields import ABSENT, Rows
from uncheese.hunt.loops.aims import Aim
from uncheese.runs import Ending, State
from uncheese.scenario.fields import fields_of
from uncheese.scenario.scan import Scan

# Where games cap a counter. A total that is merely round is likelier all that there was to get.
CAPS = frozenset({*(10**n - 1 for n in range(2, 8)), 255, 32767, 65535})
ROUND_CAPS = frozenset(10**n for n in range(3, 8))  # which count if they cut a round's gain short
DIGITS = 12  # of a fraction; what differs beyond them is only the rounding of floats
ROUNDS_TO_THE_END = 8  # that are enough if the game then ends, or the gain is capped
LEAST_ROUNDS, MOST_ROUNDS = 60, 300  # of a proof, to outlast a chest, a shop or a daily limit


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
    return _without_rounding_errors(np.where(wealth == ABSENT, 0, wealth))


def aim_in(context: HuntContext, table: Rows) -> Aim:
    """Returns the aim of gaining any wealth in no time."""
    scan, names = context.scenario.scan, context.fields.names
    wealth, time = wealth_in(scan, names), time_in(scan, names)
    times = context.fields.widened(table)[:, time]
    return Aim(stocks(context, table), np.ones(len(wealth)), times, wealth + time)


def _without_rounding_errors(rows: Rows) -> Rows:
    scales = 10 ** (DIGITS - np.ceil(np.log10(np.abs(rows).clip(1, None))))
    rounded: Rows = np.where(rows % 1 == 0, rows, (rows * scales).round() / scales)
    return rounded


class Rounds(NamedTuple):
    """What came of repeating a loop."""

    gainful: int  # in a row from the first
    is_endless: bool  # as far as the run shows
    gain: dict[str, float]  # in one of them on average
    to_go: float = 0  # further rounds, until the last stock or clock in the state has run down
    stock_to_go: float = 0  # and without the clocks


def rounds_in(
    scan: Scan, trace: Trace, lead_in: int, size: int, asked: int, clocks: Collection[str] = ()
) -> Rounds:
    """Counts the rounds that raised some wealth, lowered none and took no time.

    The `clocks` are the fields that go on whatever is played, and so are no stock.
    """
    outcome, readings = trace.outcome, trace.outcome.readings
    opening = len(outcome.played) - trace.reached
    if not readings or not readings.names or outcome.faulted:
        return Rounds(0, False, {})
    skipped = [place - opening - lead_in for place in outcome.skipped]
    first = opening + lead_in - sum(place < 0 for place in skipped)
    whole = min((place // size for place in skipped if place >= 0), default=asked)
    names = readings.names
    table = np.frombuffer(readings.numbers, np.float64).reshape(-1, len(names))
    rows = _without_rounding_errors(np.nan_to_num(table[first::size][: whole + 1]))
    wealth, changes = wealth_in(scan, names), np.diff(rows, axis=0)
    is_free = (changes[:, wealth] >= 0).all(axis=1) & ~changes[:, time_in(scan, names)].any(axis=1)
    is_gain = is_free & changes[:, wealth].any(axis=1)
    gainful = int(np.append(is_gain, False).argmin())
    if not gainful:
        return Rounds(0, False, {})
    rows, gains = rows[: gainful + 1], changes[:gainful]
    gained = [column for column in wealth if gains[:, column].any()]
    others = [c for c, name in enumerate(names) if c not in wealth and not name.endswith(TEXT)]
    limits = [rows[0, column] for column in others if not gains[:, column].any()]
    drawn_on = [rows[:, c].tolist() for c in others if names[c] not in clocks]
    has_run_out = any(is_one_way(each) and each[-1] in (0, *limits) for each in drawn_on)
    has_ended = gainful == len(changes) and outcome.ending in (Ending.TERMINATED, Ending.GOAL)
    # What comes in whatever is played, until the game ends, is only its score.
    has_ended = has_ended and any(names[column] not in clocks for column in gained)
    is_cut_short = has_ended or any(_is_capped(rows[:, column]) for column in gained)
    is_cut_short = is_cut_short and gainful >= ROUNDS_TO_THE_END and not has_run_out
    gain = {names[column]: float(f"{gains[:, column].mean():.4g}") for column in gained}
    if is_cut_short:
        return Rounds(gainful, True, gain)
    # A count that has got past its nearest limit is just a count.
    ahead = limits if asked <= MOST_ROUNDS else ()
    stocks_to_go = [samples_to_the_end(each, ahead) for each in drawn_on]
    stocks_to_go += map(samples_to_the_end, gains.T[gained].tolist())  # a gain may dwindle too
    to_go = max(*stocks_to_go, *map(samples_to_the_end, rows.T[others].tolist()), 0)
    return Rounds(gainful, gainful == asked, gain, to_go, max(stocks_to_go))


def _is_capped(amounts: Rows) -> bool:
    *earlier, last = np.diff(amounts).tolist()
    is_clipped = last < min(earlier, default=last)
    return amounts[-1] in CAPS or (amounts[-1] in ROUND_CAPS and is_clipped)


def lowers_wealth(scan: Scan, before: State, after: State) -> bool:
    """Whether any wealth has fallen, by the game's own whole numbers, which may have any size."""
    then, now = fields_of(before), fields_of(after)
    names = [name for name, value in then.items() if type(value) is int]
    return any(
        type(value := now.get(names[column])) is int and value < then[names[column]]
        for column in _under(scan.wealth, names)
    )
