"""The standard of evidence for a claim that a plan hits more often than a threshold.

A search is a machine for finding luck, so each claim is proved on new seeds, and all the proofs of
one oracle share an error budget.
"""

import math
import sys
from collections import deque

from uncheese.oracles.base import Oracle
from uncheese.search.audit import SETTINGS as AUDITS
from uncheese.search.audit import Auditor
from uncheese.search.budget import Budget
from uncheese.search.evaluator import Evaluator, Trial
from uncheese.search.plans import Plan
from uncheese.search.task import Task
from uncheese.stats.alpha import ErrorBudget
from uncheese.stats.rates import INTERVAL_TAIL, chance_above, clearly_above, is_above, runs_to_prove
from uncheese.stats.sequential import (
    Scores,
    Screening,
)
from uncheese.triage.buckets import Buckets
from uncheese.triage.candidates import Candidate, Proof
from uncheese.triage.measurement import Measurement, claim_of, score_of
from uncheese.triage.rate_evidence import RateEvidence, with_margin
from uncheese.triage.settings import SETTINGS


class RateStandard:
    """Keeps the best candidates, and decides when one is worth the runs of a proof."""

    def __init__(
        self,
        oracle: Oracle,
        evaluator: Evaluator,
        buckets: Buckets,
        budget: Budget,
        auditor: Auditor,
        errors: ErrorBudget,
        *,
        shrinks: bool,
        uses_papers_rule: bool,
    ) -> None:
        assert oracle.threshold is not None
        self.oracle, self.evaluator, self.threshold = oracle, evaluator, oracle.threshold
        self.budget, self.auditor, self.errors = budget, auditor, errors
        self.claim = claim_of(oracle, oracle.threshold)
        self.shrinks, self.uses_papers_rule = shrinks, uses_papers_rule
        self.is_search_exhausted = False  # so the runs that are left serve best in a proof
        self._buckets = buckets
        self._contenders: list[Candidate] = []  # the best, from which proofs and leads are taken
        self._changed: list[Candidate] = []  # since the last look, or worth a proof then
        self._to_screen: deque[Candidate] = deque()
        self._screened: set[int] = set()
        self._audited: list[frozenset[str]] = []  # the actions of each trick
        self._buckets_seen = self._last_call_at = self._proofs = 0

    def offer(self, hit: Trial, plan: Plan | None = None) -> None:
        """Takes a hit whose rate is unknown, to be screened. `plan` is its own by default."""
        plan = plan or hit.plan
        digest = plan.with_moves(plan.moves[: hit.reached]).digest
        if digest in self._screened:
            return
        self._screened.add(digest)
        if self.uses_papers_rule:
            self.enter(Candidate(plan, hit))
        else:
            self._to_screen.append(Candidate(plan, hit))

    def enter(self, candidate: Candidate) -> None:
        """Takes a candidate whose counts have changed."""
        self._changed.append(candidate)
        if candidate not in self._contenders:
            self._contenders.append(candidate)
        if len(self._contenders) > 2 * SETTINGS.most_contenders:
            self._contenders = self.best_contenders()[: SETTINGS.most_contenders]

    def best_contenders(self) -> list[Candidate]:
        live = (candidate for candidate in self._contenders if not candidate.is_retired)
        return sorted(live, key=lambda candidate: candidate.cautious_mean, reverse=True)

    def next_screening(self) -> Task[None] | None:
        return self._screen(self._to_screen.popleft()) if self._to_screen else None

    def next_evidence(self) -> RateEvidence | None:
        if self._buckets_seen != self._buckets.changes:
            self._buckets_seen = self._buckets.changes
            for each in self._contenders:
                each.is_retired = each.is_retired or not self._buckets.is_new(each.win)
        while candidate := self._best_worth_proving() or self._last_call():
            # A further finding that could not be shrunk may well be a copy of the first.
            if (
                self.errors.claim_stands
                and self.shrinks
                and not self._has_room_to_shrink(candidate)
            ):
                return None
            win = candidate.win
            if self._buckets.is_new(win) and not self.auditor.passes_over(win.trick):
                return RateEvidence(self, candidate)
            candidate.is_retired = True
        return None

    def measurement(self, plan: Plan, *, is_shown: bool = False) -> Measurement:
        """Returns a plan's measurement. Where the reset leaks, one that is shown restarts."""
        restarts = range(sys.maxsize if is_shown and self.auditor.leaks else 0)
        return Measurement(self.oracle, self.evaluator, plan, restarts, is_shown)

    def new_proof(self, plan: Plan, win: Trial) -> Proof:
        """Begins a proof. Once it looks like holding, some of its runs serve its audit too."""
        self._proofs += 1
        runs = self.measurement(plan, is_shown=True)
        if self.uses_papers_rule:  # most of whose tests fail, and late
            return Proof(runs, 1.0)
        if not runs.restarts and not self._is_audited(win):
            first = SETTINGS.runs_before_restarts
            runs.restarts = range(first, first + self.auditor.restarts_for(self.claim))
        return Proof(runs, _capped(self.errors.take()))

    def audit(self, proof: Measurement) -> Task[bool]:
        """Audits a proof that has held. A trick is audited in full once, however it is varied."""
        restarts = AUDITS.fewest_restarts * self._is_audited(proof.wins[0])
        is_sound = yield from self.auditor.is_free_of_leaks(proof.played, self.claim, restarts)
        if is_sound:
            self._audited.append(frozenset().union(*(win.trick[1] for win in proof.wins)))
        return is_sound

    def _is_audited(self, win: Trial) -> bool:
        return any(win.trick[1] <= actions for actions in self._audited)

    def cost_of(self, candidate: Candidate) -> float:
        """Estimates the runs that its proof would take, or would take to finish."""
        rate = (candidate.successes + 0.5) / (candidate.trials + 1)
        if proof := candidate.paused:
            return runs_to_prove(rate, self.threshold, proof.level, proof.runs.scores.counts)
        return runs_to_prove(rate, self.threshold, _capped(self.errors.peek()))

    def can_wait(self, candidate: Candidate) -> bool:
        """Whether a proof has grown so dear that the search may sooner find a better plan."""
        if not self.shrinks or self.uses_papers_rule or self.is_search_exhausted:
            return False
        if self._steps_of(candidate) < SETTINGS.dear_steps:
            return False
        budget, left = self.budget, self.runs_left_for(candidate.trimmed)
        cheap = min(SETTINGS.cheap_end_runs * self._proofs, SETTINGS.cheap_end_share * left)
        is_dear = self.cost_of(candidate) > max(cheap, SETTINGS.proof_share * budget.runs)
        is_late = budget.share_spent > SETTINGS.pausing_share and self._is_last_chance(candidate)
        return is_dear and not is_late

    def runs_left_for(self, plan: Plan) -> float:
        return self.budget.runs_left_of(self.evaluator.action_space.inputs(plan).steps)

    def _steps_of(self, candidate: Candidate) -> int:
        return self.evaluator.action_space.inputs(candidate.trimmed).steps

    def _has_room_to_shrink(self, candidate: Candidate) -> bool:
        cost = self.cost_of(candidate)
        return self.runs_left_for(candidate.trimmed) > cost + with_margin(cost)

    def _screen(self, candidate: Candidate) -> Task[None]:
        scores = Scores()

        def play(count: int) -> Task[None]:
            if not candidate.proofs and not candidate.is_retired:
                for trial in (yield from self.evaluator.play([candidate.plan] * count)):
                    candidate.note(trial)
                    scores.add([score_of(trial)])
                self.enter(candidate)

        yield from Screening(clearly_above(self.threshold)).run(scores, play)

    def _best_worth_proving(self) -> Candidate | None:
        self._changed = list(filter(self._is_worth_proving, dict.fromkeys(self._changed)))
        return max(self._changed, key=lambda each: (each.mean, -each.win.reached), default=None)

    def _is_worth_proving(self, candidate: Candidate) -> bool:
        """Whether to prove it now. Near the threshold, finding a better one is often cheaper."""
        if candidate.is_retired:
            return False
        if self.uses_papers_rule:
            return not candidate.proofs and (not self.shrinks or candidate.cautious_mean > 0.75)
        if candidate.paused:
            return self.cost_of(candidate) < math.inf and not self.can_wait(candidate)
        if self._has_early_streak(candidate):
            return True
        level = _capped(self.errors.peek()) * SETTINGS.screening_odds / 10**candidate.proofs
        if not is_above(candidate.successes, candidate.trials, self.threshold, level):
            return False
        affordable = max(SETTINGS.cheap_proof_runs, SETTINGS.proof_share * self.budget.runs)
        return not self.shrinks or self.cost_of(candidate) <= affordable

    def _has_early_streak(self, candidate: Candidate) -> bool:
        """Whether it has never lost, and is so long that screening would be a large cost."""
        if not self.shrinks or self.errors.claim_stands or candidate.proofs:
            return False
        steps = self._steps_of(candidate)
        streak = SETTINGS.early_streak * (1 + self._proofs)
        is_early = steps >= SETTINGS.dear_steps and self.budget.steps < SETTINGS.early_runs * steps
        return is_early and candidate.successes == candidate.trials >= streak

    def _last_call(self) -> Candidate | None:
        """Returns the best candidate, if there are only just enough runs left to prove it."""
        budget = self.budget
        if self.uses_papers_rule or budget.runs < self._last_call_at + SETTINGS.last_call_every:
            return None
        self._last_call_at = budget.runs
        for best in self.best_contenders()[:1]:
            if (
                self.is_search_exhausted
                and not self.errors.claim_stands
                and self._may_be_above(best)
            ):
                return best
            odds = chance_above(best.successes, best.trials, self.threshold)
            if odds > SETTINGS.last_call_odds and not best.proofs and self._is_last_chance(best):
                return best
        return None

    def _is_last_chance(self, candidate: Candidate) -> bool:
        cost, left = self.cost_of(candidate), self.runs_left_for(candidate.trimmed)
        is_late = self.budget.share_spent > SETTINGS.late_share
        is_late = is_late or left < 2 * SETTINGS.cheap_proof_runs
        return is_late and 0.5 * cost < left < SETTINGS.proof_margin * cost + 40

    def _may_be_above(self, candidate: Candidate) -> bool:
        """Whether a plan may top the threshold, by all the runs of every candidate that has it."""
        alike = [each for each in self._contenders if each.trimmed == candidate.trimmed]
        successes, trials = (
            sum(each.successes for each in alike),
            sum(each.trials for each in alike),
        )
        is_untried = sum(each.proofs for each in alike) < 2  # the first may have come too early
        return (
            is_untried and chance_above(successes, trials, self.threshold) > SETTINGS.last_call_odds
        )


def _capped(level: float) -> float:
    """Returns a level no looser than an interval's tail, so that the interval clears the bar."""
    return min(level, INTERVAL_TAIL)
