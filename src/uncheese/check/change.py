"""One row of a diff: a finding or a region, as it stands in each of two builds."""

from dataclasses import dataclass, field
from enum import StrEnum

from uncheese.results import Finding, Region

LEVEL = 0.01  # for a whole diff: the chance that two studies of one build show any change


class Trend(StrEnum):
    NEW = "new"
    GONE = "gone"
    GROWN = "grown"
    SHRUNK = "shrunk"
    SAME = "same"  # no change that noise could not explain
    UNSURE = "unsure"  # one study has it, and the other may just have missed it


@dataclass(frozen=True)
class Shift:
    """How the rate, or the metric, differs between runs at matching points."""

    mean: float
    interval: tuple[float, float]
    pairs: int


@dataclass(frozen=True)
class Change:
    trend: Trend
    before: list[Finding] | list[Region] = field(default_factory=list)
    after: list[Finding] | list[Region] = field(default_factory=list)
    shift: Shift | None = None

    @property
    def is_change(self) -> bool:
        return self.trend not in (Trend.SAME, Trend.UNSURE)
