"""What a study keeps besides its results: what was asked, and how far it has come."""

from pathlib import Path
from typing import Any, Literal, Self

from uncheese.results import Finding, Record, Way
from uncheese.runs import Inputs, Outcome, Run
from uncheese.scenario import Scenario
from uncheese.scenario.file import scenario_from
from uncheese.scenario.model import Verb
from uncheese.search.budget import Limits


class StudySpec(Record):
    """What a study was asked. With the outcomes, it decides all that the search does."""

    verb: Verb
    method: str
    seed: int
    in_flight: int
    scenario: dict[str, Any]
    folder: Path  # the scenario's
    file: str | None  # its name there, unless it was built in Python
    attached: bool = False
    max_findings: int | None = None
    starts: list[Inputs] = []
    from_finding: bool = False
    after: Inputs | None = None
    start_seed: int | None = None  # on which a person played those
    accepted: list[Finding] = []
    without: list[str] = []  # parts of the search that are left out
    ways: list[Way] = []  # of an earlier study, to start from
    changed: dict[str, list[tuple[int, int]]] | None = None  # by file, ranges of lines to aim at

    def load_scenario(self) -> Scenario:
        file = self.folder / self.file if self.file else None
        return scenario_from(self.scenario, "the study's scenario").located(self.folder, file)


class RunCounts(Record):
    """Counts over the search's own runs."""

    runs: int = 0
    successes: int = 0
    invalid: int = 0
    faults: int = 0
    skipped: int = 0

    def add(self, outcome: Outcome) -> None:
        self.runs += 1
        if outcome.success:
            self.successes += 1
        elif outcome.invalid:
            self.invalid += 1
        elif outcome.faulted:
            self.faults += 1
        if outcome.skipped:
            self.skipped += len(outcome.skipped)


class Status(Record):
    """How far a study has come."""

    # A study that was killed is still "running" here, but nobody holds its lock.
    state: Literal["running", "finished", "interrupted", "failed"] = "running"
    stop_reason: Literal["runs", "steps", "time", "max_findings"] | None = None  # once finished
    limits: Limits
    runs: int = 0
    steps: int = 0
    starts: int = 0  # of the game's process
    seconds: float = 0.0
    tally: RunCounts = RunCounts()
    remarks: list[str] = []  # from the preflight


class ProgressPoint(Record):
    """A point on the curve of progress against budget."""

    runs: int
    steps: int
    seconds: float
    successes: int
    claims: int  # findings and regions
    share: float  # of the space, in regions
    nearest: float | None  # the lowest hint
    gain: float | None = None  # of the best strategy over normal play


class ReferenceRun(Record):
    """A run that can show later whether the game still plays the same."""

    inputs: Inputs
    seed: int
    digest: int

    @classmethod
    def of(cls, run: Run, outcome: Outcome) -> Self:
        """Makes one from a run.

        With the moves as they were played, since an index says nothing of arguments or holds.
        """
        return cls(
            inputs=run.inputs.as_script(outcome.played), seed=run.seed, digest=outcome.digest
        )
