"""Decides when a map's proof and its rates are audited, and on which of their runs."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from uncheese.map.boxes import Box, inside_any
from uncheese.map.method import Scoring
from uncheese.map.settings import SETTINGS
from uncheese.runs import Outcome, Run
from uncheese.search.audit import SETTINGS as AUDITS
from uncheese.search.audit import Auditor, Claim, Played
from uncheese.search.budget import Budget
from uncheese.search.task import Task
from uncheese.stats.arrays import Floats

_Kept = tuple[Floats, Run, Outcome]


class ProofAudits:
    """Keeps the first and the latest runs of one confirmation, and audits it as it grows."""

    def __init__(self, auditor: Auditor, budget: Budget, claims: Sequence[Claim]) -> None:
        self._auditor, self._budget, self._claims = auditor, budget, claims
        self.claim = claims[0]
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
        kept = self._first if len(self._first) < SETTINGS.first_audited_runs else self._latest
        kept.append((point, run, replace(outcome, recording=None)))

    def is_due(self, proved: list[Box]) -> bool:
        """Whether an early stop would lose too much. The runs double between audits."""
        growth = 2 ** (2 if self._auditor.starts_slowly else 1)
        least = 1 if self._budget.limits.seconds else SETTINGS.fewest_runs_between_audits
        return bool(proved) and self._runs >= max(
            growth * self._audited_runs, self._audited_runs + least
        )

    def runs_needed(self, more: float) -> int:
        """Estimates the budget that the last audit takes, after this many more runs."""
        late, new_runs = self._late_replays, self._runs - self._audited_runs + more
        steps = 0 if self._is_paced else self._budget.steps_a_run
        waiting = self._budget.runs_in(self._auditor.seconds_for(late, steps))
        return len(self._claims) * (
            self._auditor.runs_for(new_runs, late, steps) + math.ceil(waiting)
        )

    def run(self, boxes: Sequence[Box], proved: list[Box]) -> Task[bool]:
        """Audits the runs in these regions, and says whether they may stand."""
        auditor, new = self._auditor, [box for box in proved if box not in self._audited_rules]
        played = self._played_in(boxes, last=new)
        fresh, self._audited_runs = self._runs - self._audited_runs, self._runs
        late = self._late_replays if new else 1
        for claim in self._claims:
            if not (yield from auditor.is_free_of_leaks(played, claim, late, fresh)):
                return False
        if not self._is_paced or (new and auditor.follows_wall_clock):
            for claim in self._claims:
                self._is_paced = yield from auditor.holds_at_real_speed(played, claim)
                if not self._is_paced:
                    break
        self._audited_rules = proved
        return self._is_paced

    @property
    def _late_replays(self) -> int:
        return min(self.claim.runs_to_doubt, SETTINGS.most_late_replays)

    def _played_in(self, boxes: Sequence[Box], last: Sequence[Box]) -> Played:
        """Returns the runs in these boxes in order, but with the late ones in `last` at the end."""
        kept = [*self._first, *self._latest]
        points = np.array([point for point, _, _ in kept])
        is_last = inside_any(last, points) & (np.arange(len(kept)) >= len(kept) // 2)
        order = np.argsort(is_last, kind="stable")
        return [kept[index][1:] for index in order[inside_any(boxes, points)[order]]]


class RateAudits:
    """Audits a map's fair runs, since a leak or the wall clock would bend its rates as well.

    Where the rate is the whole answer, the audit is that of a proof. Elsewhere it is a few replays,
    for a map whose proof has nothing to audit.
    """

    def __init__(self, auditor: Auditor, scoring: Scoring, *, is_thorough: bool) -> None:
        self._auditor, self._scoring, self._is_thorough = auditor, scoring, is_thorough
        self._first: list[tuple[Run, Outcome]] = []
        self._latest: deque[tuple[Run, Outcome]] = deque(maxlen=SETTINGS.first_audited_runs)
        self._runs = self._audited_runs = 0
        self._has_paced = not is_thorough

    @property
    def runs_needed(self) -> int:
        """Estimates the runs that the next audit takes."""
        if not self._is_thorough:
            return 0
        return 2 * self._auditor.runs_for(1, AUDITS.fewest_restarts, not self._has_paced)

    def prepared(self, run: Run, number: int) -> Run:
        """Returns a fair run as a player would have it, as far as that is known to matter."""
        auditor = self._auditor
        restarts = auditor.restarts_for(Claim(self._scoring.score, 0.5)) if self._is_thorough else 0
        pace = auditor.pace_if_it_matters(run.inputs.steps) if self._is_thorough else 0
        return replace(run, new_process=auditor.leaks or number < restarts, pace=pace)

    def add(self, run: Run, outcome: Outcome) -> None:
        self._runs += 1
        kept = self._first if len(self._first) < SETTINGS.first_audited_runs else self._latest
        kept.append((run, replace(outcome, recording=None)))

    def is_due(self, *, is_last_chance: bool) -> bool:
        auditor, runs = self._auditor, self._runs
        if not self._is_thorough and (auditor.starts_slowly or not auditor.is_repeatable):
            return False
        if is_last_chance and self._is_thorough:
            return runs > self._audited_runs + self.runs_needed
        growth = 1 if is_last_chance else SETTINGS.growth_between_audits_of_rates
        return runs >= growth * self._audited_runs + SETTINGS.first_audit_of_rates

    def run(self) -> Task[bool]:
        """Says whether the runs so far may stand. If not, it begins again."""
        auditor, played = self._auditor, [*self._first, *self._latest]
        self._audited_runs, stand = self._runs, True
        for claim in self._claims(played):
            audit = auditor.is_free_of_leaks(played, claim, AUDITS.fewest_restarts, new_runs=1)
            stand = stand and (yield from audit)
            if stand and not self._has_paced:
                stand = yield from auditor.holds_at_real_speed(played, claim)
        self._has_paced = self._has_paced or stand or auditor.follows_wall_clock
        if not stand:
            self._first, self._runs, self._audited_runs = [], 0, 0
            self._latest.clear()
        return stand

    def _claims(self, played: Played) -> list[Claim]:
        """Returns the claims that the mean is about what it seems, neither lower nor higher."""
        scores = np.array([self._scoring.score(outcome) for _, outcome in played])
        if not len(scores := scores[~np.isnan(scores)]):
            return []
        if self._scoring.numeric:
            reach = scores.std() / 2 + 1e-9 * (1 + abs(scores.mean()))
            return self._scoring.claims_between(scores.mean() - reach, scores.mean() + reach)
        # A few replays can show only a gross change, and no claim may lie at 0 or 1.
        low, high = np.clip(scores.mean() + 0.25 * np.array([-1, 1]), 0.01, 0.99)
        return self._scoring.claims_between(low, high)
