"""Ends a study whose game cannot be tested, where "nothing found" would mislead."""

from uncheese.errors import GameUnusable
from uncheese.results import Results
from uncheese.runs import Outcome
from uncheese.scenario.absences import never_read
from uncheese.search.budget import Budget
from uncheese.study.preflight import unusable
from uncheese.study.records import RunCounts

LEAST_RUNS = 60  # since it started or resumed, before the share of faults is judged
MOST_FAULTS = 0.9
MOST_FAULTS_IN_A_ROW = 300  # a search may well dwell on a fault for a while
MOST_INVALID_FIRST = 5000


class Health:
    """Raises an error when too many of a search's runs fault or have no valid start."""

    def __init__(self, tally: RunCounts) -> None:
        self._tally = tally
        self._runs = self._faults_in_a_row = 0

    def check(self, outcome: Outcome) -> None:
        """Takes each of the search's outcomes before the tally does."""
        tally = self._tally
        self._runs += 1
        if outcome.invalid:
            if tally.invalid == tally.runs >= MOST_INVALID_FIRST:
                self.check_at_end()
            return
        self._faults_in_a_row = self._faults_in_a_row + 1 if outcome.faulted else 0
        if self._faults_in_a_row >= MOST_FAULTS_IN_A_ROW:
            raise unusable(outcome, f"{MOST_FAULTS_IN_A_ROW} runs in a row")
        if outcome.faulted and self._runs >= LEAST_RUNS and tally.faults > MOST_FAULTS * tally.runs:
            raise unusable(outcome, "Nearly every run")

    def check_at_end(self) -> None:
        tally = self._tally
        if tally.runs and tally.invalid == tally.runs:
            raise GameUnusable(f"The game called all {tally.runs:,} setups invalid. Check [setup].")
        if tally.runs and tally.invalid + tally.faults == tally.runs:
            raise GameUnusable("Every run faulted. `uncheese doctor` may say why.")


def require_played(results: Results, budget: Budget) -> None:
    """Refuses a scan that found nothing only because it never really played."""
    if results.findings or results.silenced:
        return
    if budget.runs and not budget.steps:
        raise GameUnusable("The scan never played: the game offers no action at the reset.")
    if results.scan_effort and results.scan_effort.is_deaf:
        raise GameUnusable(
            "The scan never really played: whatever it pressed, the game showed the same states. "
            "Check that the game reads the actions by these names, and that its state shows "
            "something that they change."
        )


def require_read(results: Results) -> None:
    """Refuses a study with a formula that was false only because no state had its fields."""
    if problem := never_read(results.absences):
        raise GameUnusable(problem)
