"""The oracles for a game that crashes or hangs."""

from collections.abc import Sequence

from uncheese.oracles.base import Effort, Oracle
from uncheese.oracles.logs import last_words, place_in_code, without_details
from uncheese.oracles.positions import actions_in
from uncheese.runs import Ending, Inputs, Outcome
from uncheese.signatures import Signature

MOST_LINES_BEFORE_A_HANG = 20  # more were written by the endless loop, and end anywhere


class CrashOracle(Oracle):
    """Hits when the game dies, raises an exception, reports an error or breaks the protocol."""

    name = kind = "crash"
    effort = Effort(retries=4, shrinking_runs=200, recurrences=30, other_seeds=20)

    def after_run(
        self, inputs: Inputs, outcome: Outcome, output: Sequence[str]
    ) -> Signature | None:
        if outcome.ending is not Ending.CRASH or outcome.fault is None:
            return None
        if outcome.fault.exit_status is None:
            cause = without_details(outcome.fault.message, inputs)
        else:  # all deaths by one signal look alike, but for what the game said last
            cause = f"{outcome.fault.message} {without_details(last_words(output), inputs)}"
        return _signature(cause, place_in_code(output), outcome)


class HangOracle(Oracle):
    """Hits when a reply takes longer than the timeout."""

    name = kind = "hang"
    effort = Effort(retries=2, shrinking_runs=60, recurrences=6, other_seeds=3)
    is_slow = True

    def after_run(
        self, inputs: Inputs, outcome: Outcome, output: Sequence[str]
    ) -> Signature | None:
        if outcome.ending is not Ending.HANG:
            return None
        words = last_words(output) if len(output) <= MOST_LINES_BEFORE_A_HANG else ""
        stage = "a step" if outcome.played else "the reset"
        return _signature(f"no reply to {stage}. {without_details(words, inputs)}", "", outcome)


def _signature(cause: str, code: str, outcome: Outcome) -> Signature:
    """Returns a fault's signature, in which only the last action counts."""
    return Signature((cause.strip(),), code, actions_in(outcome.played[-1:]), len(outcome.played))
