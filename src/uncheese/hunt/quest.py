"""All that a hunt is told before it begins."""

from collections.abc import Sequence
from dataclasses import dataclass

from uncheese.results import Finding
from uncheese.runs import GameInfo, Inputs
from uncheese.scenario import Scenario


@dataclass(frozen=True)
class Quest:
    scenario: Scenario
    info: GameInfo
    max_findings: int | None = None
    starts: Sequence[Inputs] = ()  # to measure, shrink and improve
    after: Inputs | None = None  # played at the start of every run
    accepted: Sequence[Finding] = ()  # kinds that are not to be reported
    near: Inputs | None = None  # only successes like these count
    from_finding: bool = False  # the start is one, so its leeway comes first
