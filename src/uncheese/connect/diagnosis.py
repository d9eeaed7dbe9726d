"""What the doctor says, and its look through recorded states for misleading values."""

import math
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from uncheese.runs import ERROR, Outcome, Recording
from uncheese.scenario import Scenario
from uncheese.scenario.fields import fields_of

MOST_ERRORS = 3


class Diagnosis(NamedTuple):
    """One line of the doctor's answer."""

    topic: str
    status: Literal["ok", "remark", "problem"]  # only a problem fails the doctor
    text: str
    remedy: str | None = None


def check_states(
    scenario: Scenario, recordings: list[Recording], *, has_screens: bool
) -> list[Diagnosis]:
    """Looks for NaN, and for fields that go missing, as those of a screen may."""
    checks = []
    not_numbers = list(_not_numbers(recordings))
    read = [(name, step) for name, step in not_numbers if _is_read(scenario, name)]
    for name, step in (read or not_numbers)[:1]:
        checks.append(
            Diagnosis(
                "state",
                "problem" if read else "remark",
                f"{name} is NaN at step {step}, and every comparison with NaN is false.",
                "Look for 0 / 0 or an unset value in the game, or send a number in its place.",
            )
        )
    if not has_screens and (dropped := next(_dropped(recordings), None)):
        checks.append(
            Diagnosis(
                "state",
                "remark",
                "{} goes missing from the state at step {}.".format(*dropped),
                "Send the same names in every state: an expression fails on a missing one.",
            )
        )
    all_is_well = "No field is NaN." if has_screens else "No field goes missing, and none is NaN."
    return checks or [Diagnosis("state", "ok", all_is_well)]


def check_log(outcomes: list[Outcome]) -> Iterator[Diagnosis]:
    """Mentions the errors that the game logged and survived."""
    hits = (hit for outcome in outcomes for hit in outcome.hits if hit.oracle == ERROR)
    errors = {hit.signature.code or hit.signature.causes: hit.fault for hit in hits}
    if shown := [f"\n  | {fault.message}" for fault in errors.values() if fault][:MOST_ERRORS]:
        runs = sum(outcome.hit_by(ERROR) is not None for outcome in outcomes)
        yield Diagnosis(
            "log",
            "remark",
            f"The game logged an error in {runs} of {len(outcomes)} runs:{''.join(shown)}",
            "`uncheese scan` finds the shortest inputs for each. To pass over one, list a part of "
            "its line as `ignore` under [scan].",
        )


def _not_numbers(recordings: list[Recording]) -> Iterator[tuple[str, int]]:
    for recording in recordings:
        for moment in recording.moments:
            for name, value in fields_of(moment.state).items():
                if isinstance(value, float) and math.isnan(value):
                    yield name, moment.step


def _dropped(recordings: list[Recording]) -> Iterator[tuple[str, int]]:
    """Yields the fields that go missing from a state, each with its step.

    Lists are expected to shrink, and empty tables to fill.
    """
    for recording in recordings:
        earlier: list[str] = []
        for moment in recording.moments:
            fields = fields_of(moment.state)
            yield from ((name, moment.step) for name in earlier if name not in fields)
            earlier = [
                name
                for name, value in fields.items()
                if value not in (None, [], {}) and not re.search(r"\[\d+\]", name)
            ]


def _is_read(scenario: Scenario, name: str) -> bool:
    """Whether the scenario reads a field.

    It goes by the last key, which also finds one behind `prev.` or in a list.
    """
    key = re.findall(r"[^\W\d]\w*", name)[-1]
    formulas = scenario.state_expressions().values()
    return any(key in re.findall(r"\w+", formula.text) for formula in formulas)
