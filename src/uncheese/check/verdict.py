"""The answers of `check` and `diff`, and what they mean for a CI job."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from uncheese.results import Finding, Region, Rule

LEVEL = 0.01  # the chance that two studies of one build differ in any finding, or in any region


class CheckStatus(StrEnum):
    """What became of a finding."""

    PRESENT = "present"
    MOVED = "moved"
    FIXED = "fixed"
    INCONCLUSIVE = "inconclusive"
    ERROR = "error"


@dataclass(frozen=True)
class Verdict:
    """A status with its reason, and the measurements behind it."""

    status: CheckStatus
    reason: str
    now: Finding | Region | None = None  # the same inputs, as measured on today's build
    nearby: Finding | Region | None = None  # the best that a search near them found
    other_ways: tuple[Finding, ...] = ()  # to the same end, that no file given to the check has
    new_errors: tuple[Finding, ...] = ()  # and crashes, that the game did not have before


@dataclass(frozen=True)
class Check:
    """The verdict on one file."""

    path: Path
    mark: str | None
    verdict: Verdict
    seconds: float = 0.0
    steps: int = 0

    @property
    def status(self) -> CheckStatus:
        return self.verdict.status

    @property
    def passes(self) -> bool:
        if self.mark == "required":
            return self.status in (CheckStatus.PRESENT, CheckStatus.MOVED)
        if self.mark == "accepted":
            return self.status is not CheckStatus.ERROR
        return self.status is CheckStatus.FIXED


def exit_status(checks: Sequence[Check]) -> int:
    if any(check.status is CheckStatus.ERROR for check in checks):
        return 3
    return 0 if all(check.passes for check in checks) else 1


class Trend(StrEnum):
    """How a finding or a region differs between two builds."""

    NEW = "new"
    GONE = "gone"
    GROWN = "grown"
    SHRUNK = "shrunk"
    SHIFTED = "shifted"  # a target band, or a region whose rate has changed but not its size
    SAME = "same"  # no change that noise could not explain
    UNSURE = "unsure"  # one study has it, and the other may just have missed it


@dataclass(frozen=True)
class Shift:
    """How the rate, or the metric, differs between runs at matching points."""

    mean: float
    interval: tuple[float, float]
    pairs: int


@dataclass(frozen=True)
class ChangedPart:
    """A part of some regions whose rate, or mean, is shown to differ between two builds."""

    where: Rule  # within those regions
    before: float
    after: float
    pairs: int  # of runs, that show it


@dataclass(frozen=True)
class Change:
    """One row of a diff: a finding or a region, as it stands in each build."""

    trend: Trend
    before: list[Finding] | list[Region] = field(default_factory=list)
    after: list[Finding] | list[Region] = field(default_factory=list)
    shift: Shift | None = None
    parts: list[ChangedPart] = field(default_factory=list)

    @property
    def is_change(self) -> bool:
        return self.trend not in (Trend.SAME, Trend.UNSURE)
