"""The interface of an oracle."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from uncheese.runs import Ending, Fault, Inputs, Move, Outcome
from uncheese.scenario import Scenario
from uncheese.scenario.formulas import FormulaReader
from uncheese.signatures import Signature


@dataclass(frozen=True)
class Effort:
    """The most runs that triage spends on a hit that needs no rate."""

    retries: int = 12  # to see it again
    shrinking_runs: int = 400
    recurrences: int = 400  # among those, which matters where each costs a restart
    other_seeds: int = 50
    at_real_speed: bool = True  # whether it must also happen at the pace of `step_seconds`


class Oracle:
    """Watches runs for one kind of hit, and says what evidence makes a finding of one.

    A subclass sets `name` and `kind`, and overrides one of the `after_` methods. Triage, the store,
    `check`, `diff` and the reports know it only through this interface.

    An oracle is made in every process of a study, so making one must run none of the user's code.
    """

    name: str  # as it is stored, so it never changes
    kind: str  # the word for its findings
    label: str | None = None  # the user's name for it, where the scenario has several of its class
    threshold: float | None = None  # the rate that a finding must top; with None, one run is proof
    ending: Ending | None = None  # if a hit stops the run
    effort = Effort()
    is_slow = False  # each hit costs a wait, so a search keeps away from those that it knows
    is_local = False  # its findings are told apart by their places alone

    @classmethod
    def for_scenario(cls, scenario: Scenario) -> Sequence[Self]:
        """Returns the oracles of this class that a scenario has: none, one or several."""
        return [cls()]

    def after_step(self, reader: FormulaReader, played: Sequence[Move]) -> Signature | None:
        """Returns a signature if this step is a hit. It is called in the game's worker."""
        return None

    def detail(self, reader: FormulaReader) -> str:
        """Says in words what it has just hit."""
        return ""

    def lasted(self, reader: FormulaReader) -> int:
        """Returns the steps since the state in which what it has just hit began."""
        return 1

    def follow_up(
        self, reader: FormulaReader, played: Sequence[Move], known: Sequence[Signature]
    ) -> Move | None:
        """Returns a move to add to a run whose inputs are over, while it cannot yet tell.

        It need not, for what could only be one of the `known` findings.
        """
        return None

    def after_output(self, inputs: Inputs, text: str) -> Iterable[tuple[Signature, Fault]]:
        """Returns the hits in what the game wrote in one step. It is called outside the worker."""
        return ()

    def after_run(
        self, inputs: Inputs, outcome: Outcome, output: Sequence[str]
    ) -> Signature | None:
        """Returns a signature if the run as a whole is a hit.

        It is called outside the worker, so also when that has died. After a fault, `output` is
        what the game wrote in its last step.
        """
        return None
