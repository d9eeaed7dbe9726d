"""Does a seed decide a run? Tells a reset that leaks from a game that is merely unrepeatable."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice

from uncheese.connecting.checks import Check
from uncheese.runs import Outcome, Run, State
from uncheese.scenario.fields import fields_of
from uncheese.search.seeds import Seeds

Play = Callable[[Run], Outcome]

OTHER_SEEDS_PER_RUN = 3


def check_repeats(runs: list[Run], play: Play, seeds: Seeds, attached: bool) -> Iterator[Check]:
    """Plays the runs forwards and then backwards, and all of that again in a second process.

    A leak makes a run depend on those before it, but in the same way in both processes.
    """
    session = [replace(runs[0], fresh=True), *runs[1:], *reversed(runs)]
    outcomes = [play(run) for run in session]
    forwards, backwards = outcomes[: len(runs)], outcomes[len(runs) :]
    within = _first_difference(forwards, backwards[::-1])
    between = None if attached else _first_difference(outcomes, [play(run) for run in session])

    if between or (within and attached):
        yield _unrepeatable(within, between)
        yield Check("reset", "remark", "A leak cannot be told apart while runs do not repeat.")
    elif within:
        yield Check("repeats", "ok", "A new process plays the same runs the same.")
        yield Check(
            "reset",
            "problem",
            f"The reset leaks. After other runs, the same seed and inputs differ {within}.",
            "Make reset clear that value, or what it depends on: statics, singletons, timers, "
            "held inputs, and any random generator that it does not seed.",
        )
    else:
        where = "in this process" if attached else "in the same process and in a new one"
        yield Check("repeats", "ok", f"A seed repeats a run, {where}.")
        yield Check("reset", "ok", "Earlier runs leave no trace in the state.")
        yield _check_seeds(list(zip(runs, forwards, strict=True)), play, seeds)


def _unrepeatable(within: str | None, between: str | None) -> Check:
    text = "The game is unrepeatable. In the same process, "
    text += f"the same seed and inputs differ {within}." if within else "a seed repeats a run."
    text += f" In a new process, they differ {between}." if between else ""
    return Check(
        "repeats",
        "remark",
        text,
        "It is usable, but a replay may not show what was found. For exact replays, seed every "
        "generator in reset, and keep clocks, threads and saved files out of the state.",
    )


def _check_seeds(played: list[tuple[Run, Outcome]], play: Play, seeds: Seeds) -> Check:
    tries = OTHER_SEEDS_PER_RUN * len(played)
    for run, outcome in islice(cycle(played), tries):
        if where := _first_difference([outcome], [play(replace(run, seed=seeds.draw()))]):
            return Check("seeds", "ok", f"Seeds matter: two of them differ {where}.")
    return Check(
        "seeds",
        "remark",
        f"The game looks deterministic: {tries} other seeds changed nothing.",
        "That is fine if it has no chance in it. If it has, seed it from the seed that reset gets.",
    )


def _first_difference(ones: Sequence[Outcome], others: Sequence[Outcome]) -> str | None:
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
