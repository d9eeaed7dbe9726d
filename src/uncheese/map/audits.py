"""Decides when a map's proof is audited, and on which of its runs."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from uncheese.map.boxes import Box, inside_any
from uncheese.map.method import Scoring
from uncheese.map.settings import SETTINGS
from uncheese.runs import Outcome, Run
from uncheese.search.audit import Auditor, Claim, Played
from uncheese.search.budget import Budget
from uncheese.search.task import Task
from uncheese.stats.arrays import Floats

_Kept = tuple[Floats, Run, Outcome]


class ProofAudits:
    """Keeps the first and the latest runs of one confirmation, and audits it as it grows."""

    def __init__(self, auditor: Auditor, budget: Budget, scoring: Scoring) -> None:
        self._auditor, self._budget = auditor, budget
        self.claim = Claim(scoring.score, scoring.threshold, is_rate=not scoring.numeric)
        self._first: list[_Kept] = []
        self._latest: deque[_Kept] = deque(maxlen=SETTINGS.audited_runs)
        self._runs = self._audited_runs = 0
        self._audited_rules: list[Box] = []
        self._is_paced = False

    @property
    def has_news(self) -> bool:
        return self._runs > self._audited_runs

    def add(self, point: Floats, run: Run, outcome: Outcome) -> None:
        self._runs += 1
        kept = self._first if len(self._first) < SETTINGS.audited_runs // 4 else self._latest
        kept.append((point, run, replace(outcome, recording=None)))

    def is_due(self, proved: list[Box]) -> bool:
        """Whether an early stop would lose too much. Audits thin out, so they are few."""
        growth = SETTINGS.growth_between_audits ** (2 if self._auditor.starts_slowly else 1)
        least = 1 if self._budget.limits.seconds else SETTINGS.fewest_runs_between_audits
        return bool(proved) and self._runs >= max(
            growth * self._audited_runs, self._audited_runs + least
        )

    def runs_needed(self, more: float) -> int:
        """Estimates the budget that the last audit takes, after this many more runs."""
        late, new_runs = self._late_replays, self._runs - self._audited_runs + more
        steps = 0 if self._is_paced else self._budget.steps_a_run
        waiting = self._budget.runs_in(self._auditor.seconds_for(late, steps))
        return self._auditor.runs_for(new_runs, late, steps) + math.ceil(waiting)

    def run(self, boxes: Sequence[Box], proved: list[Box]) -> Task[bool]:
        """Audits the runs in these regions, and says whether they may stand."""
        auditor, new = self._auditor, [box for box in proved if box not in self._audited_rules]
        played = self._played_in(boxes, last=new)
        fresh, self._audited_runs = self._runs - self._audited_runs, self._runs
        late = self._late_replays if new else 1
        if not (yield from auditor.is_free_of_leaks(played, self.claim, late, fresh)):
            return False
        if not self._is_paced or (new and auditor.follows_wall_clock):
            self._is_paced = yield from auditor.holds_at_real_speed(played, self.claim)
        self._audited_rules = proved
        return self._is_paced

    @property
    def _late_replays(self) -> int:
        return self._auditor.late_replays(min(self.claim.runs_to_doubt, SETTINGS.most_late_replays))

    def _played_in(self, boxes: Sequence[Box], last: Sequence[Box]) -> Played:
        """Returns the runs in these boxes in order, but with the late ones in `last` at the end."""
        kept = [*self._first, *self._latest]
        points = np.array([point for point, _, _ in kept])
        is_last = inside_any(last, points) & (np.arange(len(kept)) >= len(kept) // 2)
        order = np.argsort(is_last, kind="stable")
        return [kept[index][1:] for index in order[inside_any(boxes, points)[order]]]
