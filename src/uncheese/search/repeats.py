"""Does a seed decide a run? Finds leaking resets, unrepeatable games and false snapshots."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from uncheese.cells import TEXT
from uncheese.runs import IN_MENU, Outcome, Run, SnapshotKind, State
from uncheese.scenario.fields import fields_of, position_among
from uncheese.search.task import Task

TOLERANCE = 0.05  # of a field's range, after an approximate snapshot
APPROXIMATE_MOVES = 5  # after which small differences may have grown


@dataclass(frozen=True)
class Repeats:
    """Where the same seed and inputs were first seen to differ, in words."""

    within: str | None  # one process
    between: str | None  # two processes that played the same runs in the same order
    leaks: bool

    @property
    def is_repeatable(self) -> bool:
        return self.leaks or not (self.within or self.between)


def compare_repeats(runs: Sequence[Run], attached: bool) -> Task[Repeats]:
    """Plays the runs forwards and then backwards, and all of that again in a second process.

    A leak makes a run depend on those before it, but in the same way in both processes. An
    attached game cannot be restarted, so nothing shows whether it leaks.
    """
    series = [replace(runs[0], new_process=True), *runs[1:], *reversed(runs)]
    outcomes = yield from in_one_process(series)
    within = first_difference(outcomes[: len(runs)], outcomes[len(runs) :][::-1])
    if attached:
        return Repeats(within, None, leaks=False)
    between = first_difference(outcomes, (yield from in_one_process(series)))
    return Repeats(within, between, leaks=bool(within and not between))


def compare_with_a_new_process(run: Run, first: Outcome, later: Outcome) -> Task[Repeats]:
    """Tells with one more run why a process's first run and a later copy of it differ."""
    (other,) = yield [replace(run, new_process=True, record=True)]
    within, between = (first_difference([first], [each]) for each in (later, other))
    return Repeats(within, between, leaks=bool(within and not between))


def in_one_process(runs: Sequence[Run]) -> Task[list[Outcome]]:
    """Records the runs one after another, which keeps them on one worker."""
    outcomes: list[Outcome] = []
    for run in runs:
        outcomes += yield [replace(run, record=True)]
    return outcomes


def first_difference(ones: Sequence[Outcome], others: Sequence[Outcome]) -> str | None:
    """Says where two lists of recorded runs first differ, if they do."""
    for one, other in zip(ones, others, strict=True):
        moments = [each.recording.moments if each.recording else () for each in (one, other)]
        for first, second in zip(*moments, strict=False):
            if field := _differing_field(first.state, second.state):
                return f"{f'at step {first.step}' if first.step else 'at the reset'}, in {field}"
        if (one.ending, one.steps) != (other.ending, other.steps):
            return f"in how they end, at steps {one.steps} and {other.steps}"
    return None


def _differing_field(one: State, other: State) -> str | None:
    if one == other:
        return None
    tables = fields_of(one), fields_of(other)
    for name in tables[0] | tables[1]:
        # As text, so that NaN equals itself.
        first, second = (json.dumps(each[name]) if name in each else "missing" for each in tables)
        if first != second:
            return f"{name} ({first:.40}, then {second:.40})"
    return None


def snapshot_problem(run: Run, kind: SnapshotKind | None) -> Task[str | None]:
    """Says in words how a game's snapshots go wrong on a run, if they do.

    Saving must change nothing, and a snapshot must play on as the original did, also after the game
    has been elsewhere.
    """
    run = replace(run, observe=True, record=False, new_process=False, follows_up=False)
    (plain,) = yield [run]
    run = replace(run, inputs=run.inputs.as_script(plain.played))
    half = len(plain.played) // 2
    if plain.faulted or not half:
        return None
    is_approximate = kind == "approximate"  # and such a game may often refuse a save
    (saving,) = yield [replace(run, save_every=1 if is_approximate else half)]
    if saving.fault:
        return f"a save failed: {saving.fault.message}"
    if where := _parting(plain, saving, 0):
        return f"a save changes the game: afterwards it differs {where}"
    if not saving.snapshots:
        if IN_MENU in (plain.readings.names if plain.readings else ()):
            return None  # it saves only in play, to which this run may not have got
        return "the game could not be saved at any step of a run"
    half = min(saving.snapshots, key=lambda moves: abs(moves - half))
    rest = run.inputs.last(len(plain.played) - half)
    rest = rest.first(APPROXIMATE_MOVES) if is_approximate else rest
    (loaded,) = yield [replace(run, inputs=rest, snapshot=saving.snapshots[half])]
    if loaded.fault:
        return f"the game failed after a load: {loaded.fault.message}"
    where = (_drifting if is_approximate else _parting)(plain, loaded, half)
    return where and f"after a load, the game differs {where}"


def _parting(whole: Outcome, rest: Outcome, skipped: int) -> str | None:
    """Says where a run that began after some moves of another first differs from it."""
    rows = zip(_rows(whole)[skipped:], _rows(rest), strict=False)
    for one, other in rows:
        for name in one if one != other else ():
            # As text, so that NaN equals itself.
            if str(one[name]) != str(other.get(name, one[name])):
                return f"in {name.removesuffix(TEXT)}"
    return None if (whole.ending, whole.digest) == (rest.ending, rest.digest) else "in how it ends"


def _drifting(whole: Outcome, rest: Outcome, skipped: int) -> str | None:
    """As `_parting`, but it allows a small share of the range that each field has in the run.

    If the state has a position, only that counts. Much else is mere show, such as a sound.
    """
    rows = _rows(whole)
    names = position_among(rows[0]).axes or list(rows[0]) if rows else ()
    for one, other in zip(rows[skipped:], _rows(rest), strict=False):
        for name in (name for name in names if math.isfinite(one[name]) and name in other):
            values = [row[name] for row in rows if math.isfinite(row[name])] or [0]
            if abs(one[name] - other[name]) > TOLERANCE * (max(values) - min(values)):
                return f"in {name.removesuffix(TEXT)}"
    return None


def _rows(outcome: Outcome) -> list[dict[str, float]]:
    return outcome.readings.rows() if outcome.readings else []
