"""The answer for one finding file, and what all of them together mean for a CI job."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from uncheese.results import Finding, Region


class State(StrEnum):
    PRESENT = "present"
    MOVED = "moved"
    FIXED = "fixed"
    INCONCLUSIVE = "inconclusive"
    ERROR = "error"


@dataclass(frozen=True)
class Verdict:
    status: State
    reason: str
    now: Finding | Region | None = None  # the same inputs, as measured on today's build
    nearby: Finding | Region | None = None  # the best that a search near them found


@dataclass(frozen=True)
class Check:
    path: Path
    mark: str | None
    verdict: Verdict
    seconds: float = 0.0

    @property
    def status(self) -> State:
        return self.verdict.status

    @property
    def passes(self) -> bool:
        if self.mark == "required":
            return self.status in (State.PRESENT, State.MOVED)
        if self.mark == "accepted":
            return self.status is not State.ERROR
        return self.status is State.FIXED


def exit_status(checks: Sequence[Check]) -> int:
    if any(check.status is State.ERROR for check in checks):
        return 3
    return 0 if all(check.passes for check in checks) else 1
