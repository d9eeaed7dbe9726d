"""Does a seed decide a run? Tells a reset that leaks from a game that is merely unrepeatable."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from uncheese.runs import Outcome, Run, State
from uncheese.scenario.fields import fields_of
from uncheese.search.task import Task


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
