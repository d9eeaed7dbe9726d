"""The one pipeline from a hit to a finding: reproduce, shrink, measure, report."""

import random
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

from uncheese.offers import family_of
from uncheese.oracles.base import Oracle
from uncheese.results import Finding, Region, Results
from uncheese.runs import ERROR, ESCAPE, GOAL, GameInfo, Outcome, Purpose, Run
from uncheese.scenario.absences import joined
from uncheese.search.audit import Auditor
from uncheese.search.budget import Budget
from uncheese.search.evaluator import Evaluator, Trial
from uncheese.search.ledger import Ledger
from uncheese.search.plans import ActionSpace
from uncheese.search.seeds import Lane, Seeds
from uncheese.search.task import Task
from uncheese.signatures import Signature, could_be, is_same
from uncheese.stats.alpha import ErrorBudget
from uncheese.triage.buckets import Bucket, Buckets
from uncheese.triage.causes import Causes
from uncheese.triage.evidence import Evidence, Standard
from uncheese.triage.hangs import HangAvoidance
from uncheese.triage.once import OnceStandard
from uncheese.triage.once_evidence import OnceEvidence
from uncheese.triage.rate import RateStandard
from uncheese.triage.settings import SETTINGS
from uncheese.triage.shrink import (
    needed_actions,
)
from uncheese.triage.simplify import Asked, Simplifier
from uncheese.triage.sites import with_level


@dataclass(frozen=True)
class TriageConfig:
    """What triage is told before it begins."""

    accepted: Sequence[Finding] = ()  # not to be reported, nor their copies
    earlier: Results | None = None  # of a search that this one takes over from
    max_findings: int | None = None  # of the goal if there is one, or with `sought`, of that
    sought: Finding | None = None  # only hits that could be this finding are of interest
    shrinks_rates: bool = True  # the paper's method and random play report what they found as it is
    uses_papers_rule: bool = False
    without: Sequence[str] = ()  # parts of the search to leave out


class Triage:
    """Sees every outcome of a search, and works on one hit at a time.

    It knows an oracle only by its threshold, its effort and the signatures of its hits.
    """

    def __init__(
        self,
        oracles: Sequence[Oracle],
        space: ActionSpace,
        info: GameInfo,
        budget: Budget,
        seed: int,
        config: TriageConfig,
    ) -> None:
        self._space, self._budget, self._config = space, budget, config
        self._rng, seeds = random.Random(f"triage {seed}"), Seeds(seed, Lane.TRIAGE)
        self.earlier = earlier = config.earlier or Results()
        self.buckets, self.hangs = Buckets(), HangAvoidance()
        self.auditor = Auditor(replace(info, leaks=info.leaks or earlier.leaks), budget)
        self._info, self.ledger = info, Ledger(budget, config.without)
        self._has_goal = not space.scenario.is_scan
        asked = Asked(self._has_goal, bool(config.max_findings), bool(config.sought))
        self.simplifier = Simplifier(space, self.ledger, asked)
        self.rates: dict[str, RateStandard] = {}
        self._once: dict[str, OnceStandard] = {}
        for oracle in oracles:
            name, is_once = oracle.name, oracle.threshold is None
            purpose = Purpose.TRIAGE if is_once else Purpose.CONFIRM
            evaluator = Evaluator(space, name, purpose, seeds, self._rng)
            if is_once:
                self._once[name] = OnceStandard(
                    oracle, evaluator, self.buckets, self.auditor, budget
                )
                continue
            has_claim = any(finding.oracle == name for finding in earlier.findings)
            errors = ErrorBudget(earlier.error_spent.get(name, 0.0), has_claim)
            self.rates[name] = RateStandard(
                *(oracle, evaluator, self.buckets, budget, self.auditor, errors),
                shrinks=config.shrinks_rates,
                uses_papers_rule=config.uses_papers_rule,
            )
        self._standards: dict[str, Standard] = {**self._once, **self.rates}
        self.buckets.settled += [Bucket(each, is_accepted=True) for each in config.accepted]
        self.buckets.settled += [Bucket(each.model_copy()) for each in earlier.findings]
        self._to_recognise = deque(b for b in self.buckets.settled if b.oracle in self._standards)
        self._working_on: Oracle | None = None
        self._is_confirming = False
        self._own_runs = self._search_runs = self._last_news_at = 0
        self._last_states: set[int] = set()
        self._offered = set(info.actions or ())
        self._absences, self._causes = dict(earlier.absences), Causes()
        self.logged: dict[str, Signature] = {}  # each error that any run has logged

    @property
    def is_busy(self) -> bool:
        return self._working_on is not None

    @property
    def has_enough(self) -> bool:
        """Whether it has as many findings as were asked for."""
        most, sought = self._config.max_findings, self._config.sought
        found = self.buckets.reported() if most else ()
        count = sum(
            sought.could_become(each) if sought else each.oracle == GOAL or not self._has_goal
            for each in found
        )
        return most is not None and count >= most

    @property
    def lets_search_go_on(self) -> bool:
        """Whether the search may start tasks, which would take runs from the hit at hand."""
        oracle, limits = self._working_on, self._budget.limits
        if self._to_recognise:
            return False
        if oracle is None:
            return not (self._is_confirming and self._info.has_offers)
        if self._info.has_offers:  # each of its tries would wait for a whole tour
            return False
        if self._config.max_findings == 1:  # which this hit may well be
            return False
        if oracle.is_slow:  # until it is known, the search would only pay for it again
            return False
        if self._config.uses_papers_rule:  # which tests every success, and would fall behind
            return False
        keeps_workers_busy = oracle.name != GOAL and limits.runs is None and limits.steps is None
        return keeps_workers_busy or self._budget.runs_left > SETTINGS.ample_runs

    @property
    def doubts_resets(self) -> bool:
        """Whether a run has gone otherwise after a reset than in a new process."""
        return self.auditor.leaks or any(each.has_misled for each in self._once.values())

    def watches(self, oracle: str) -> bool:
        return oracle in self._standards

    def signatures_of(self, oracle: str) -> tuple[Signature, ...]:
        """Returns those of an oracle's findings, the accepted ones too."""
        found = (each for each in self.buckets.settled if each.oracle == oracle)
        return tuple(each.signature for each in found if each.finding.recurs)

    def unshrunk(self, oracle: str) -> list[Finding]:
        """Returns an oracle's confirmed hits that are not yet shrunk."""
        return self._once[oracle].unshrunk([each.finding for each in self.buckets.settled])

    def is_new(self, hit: Trial) -> bool:
        """Whether a hit is worth any more runs."""
        sought = self._config.sought
        is_sought = sought is None or sought.could_become(hit)
        must_be_avoided = self._standards[hit.oracle].oracle.is_slow
        if hit.oracle in self._once and self._once[hit.oracle].has_as_short(hit):
            return False
        return (is_sought or must_be_avoided) and self.buckets.is_new(hit)

    def count_if_known(self, hit: Trial) -> bool:
        """Counts a hit that copies a finding, and says whether it is worth no more runs."""
        if bucket := self.buckets.bucket_of(hit):
            bucket.count(hit)
            if self._standards[hit.oracle].oracle.is_local:
                self.buckets.spread(bucket, hit.signature)
        return not self.is_new(hit)

    def see(self, run: Run, outcome: Outcome) -> None:
        """Counts each of a run's hits as a copy, or queues it, or both if it is a better one."""
        for hit in outcome.hits:
            if hit.signature.is_logged and len(self.logged) < SETTINGS.most_beside:
                self.logged.setdefault(hit.signature.code or hit.signature.cause, hit.signature)
        self._causes.see(outcome)
        if outcome.absences:
            self._absences = joined(self._absences, outcome.absences)
        if run.purpose is Purpose.TRIAGE:
            self._own_runs += 1
            if run.new_process and self._info.has_offers:
                self._see_replay(run, outcome)
            return
        if run.purpose is Purpose.SEARCH:
            self._note_search_run(outcome)
        if len(self._offered) < SETTINGS.most_offered:
            has_offers = self._info.has_offers  # which are too many to keep one by one
            self._offered.update(map(family_of, outcome.offered) if has_offers else outcome.offered)
        for hit in outcome.hits:
            standard = self._standards.get(hit.oracle)
            is_rate = hit.oracle in self.rates
            if standard is None or (is_rate and run.purpose in (Purpose.CONFIRM, Purpose.AUDIT)):
                continue
            plan = self._space.plan_of(run.inputs, self._rng)
            trial = standard.evaluator.as_trial(plan, run.seed, outcome, hit=hit)
            trial = replace(trial, is_first_run=True) if run.new_process else trial
            # A hunt's method picks its own candidates for an exploit.
            if not self.count_if_known(trial) and not (is_rate and hit.oracle == GOAL):
                standard.offer(trial)

    def _see_replay(self, run: Run, outcome: Outcome) -> None:
        """Saves a start for each further error that one cause logs."""
        errors = self._once.get(ERROR)
        for hit in outcome.hits:
            is_racy = self.auditor.may_race and hit.signature.is_logged_at_start
            if errors and hit.oracle == ERROR and not is_racy:
                plan = self._space.plan_of(run.inputs, self._rng)
                errors.see_replayed(errors.evaluator.as_trial(plan, run.seed, outcome, hit=hit))

    def next_task(self) -> Task[None] | None:
        if self._is_confirming and self._info.has_offers:
            return None
        # Shrinking a whole game's run may take all the time that is left, so no new hit waits.
        if self.is_busy and self._info.has_offers and (task := self._next_confirmation()):
            return task
        if not self.is_busy and (task := self._next_hit()):
            return task
        if not self.lets_search_go_on or self.has_enough:
            return None
        return next(filter(None, (each.next_screening() for each in self.rates.values())), None)

    def added_to(self, results: Results) -> Results:
        """Returns a search's own results with the findings, and the error that they took."""
        findings, leads, notes = self.buckets.findings(self._search_runs), [], []
        for standard in filter(self._is_reported, self._once.values()):
            findings += standard.unshrunk(findings)
            leads += standard.leads(findings)
            notes += standard.notes(findings)
        findings = findings if self._config.sought else self._causes.joined(findings)
        findings.sort(key=lambda each: each.signature.is_logged_at_start)  # which are listed apart
        findings = [
            with_level(self._with_beside(each, findings), results.coverage) for each in findings
        ]
        spent = {name: standard.errors.spent for name, standard in self.rates.items()}
        update = {
            "findings": list(map(self._with_offered, findings)),
            "leads": results.leads + leads,
            "regions": list(map(self._with_offered, results.regions)),
            "recommended": list(map(self._with_offered, results.recommended)),
            "error_spent": results.error_spent | spent,
            "leaks": self.auditor.leaks and not self._info.leaks,
            "absences": self._absences,
            "parts": self.ledger.costs(),
            "silenced": self.buckets.silenced(),
            "notes": results.notes + self.auditor.notes + notes,
        }
        return results.model_copy(update=update)

    def _is_reported(self, standard: OnceStandard) -> bool:
        """Whether its hits matter. With enough findings, only a hunt's side catches still do."""
        return not self.has_enough or (standard.oracle.name != GOAL and self._has_goal)

    def _with_beside(self, finding: Finding, findings: list[Finding]) -> Finding:
        """Adds the game's other errors and escapes, so that a check can tell which are new."""
        known = (*findings, *self._config.accepted)
        errors = [replace(each, length=min(each.length, 1)) for each in self.logged.values()]
        beside = {ERROR: errors, ESCAPE: [e.signature for e in known if e.oracle == ESCAPE]}
        if own := beside.get(finding.oracle):
            beside[finding.oracle] = [each for each in own if not each.matches(finding.signature)]
        beside = {oracle: each[: SETTINGS.most_beside] for oracle, each in beside.items() if each}
        return finding.model_copy(update={"beside": finding.beside | beside})

    def _with_offered(self, subject: Finding | Region) -> Finding | Region:
        offered = sorted(self._offered.union(subject.offered or ()))[: SETTINGS.most_offered]
        return subject.model_copy(update={"offered": offered})

    def _note_search_run(self, outcome: Outcome) -> None:
        """Tells each rate's standard whether the search still reaches anything new."""
        self._search_runs += 1
        is_endless = len(self._last_states) >= SETTINGS.most_endings
        if is_endless or outcome.digest not in self._last_states:
            self._last_news_at = self._search_runs
        if not is_endless:
            self._last_states.add(outcome.digest)
        idle = self._search_runs - self._last_news_at
        for standard in self.rates.values():
            standard.is_search_exhausted = idle >= max(SETTINGS.exhausted_after, self._last_news_at)

    def _next_hit(self) -> Task[None] | None:
        if self._to_recognise:
            standard = self._standards[self._to_recognise[0].oracle]
            return self._alone(standard, self._recognise(standard, self._to_recognise[0]))
        for once in filter(self._is_reported, self._once.values()):
            if unconfirmed := once.next_to_confirm():  # first, since the budget may end
                return self._alone(once, self._confirm(once, unconfirmed))
        is_over_share = (
            self._own_runs > SETTINGS.free_runs + SETTINGS.most_share * self._budget.runs
        )
        is_over_share = is_over_share or self._is_early
        sought = self._config.sought.oracle if self._config.sought else GOAL
        for standard in sorted(self._standards.values(), key=self._urgency):
            must_wait = self.has_enough if standard.oracle.name == sought else is_over_share
            must_wait = must_wait or (self.has_enough and sought not in self._standards)
            if not must_wait and (evidence := standard.next_evidence()):
                return self._alone(standard, self._triage(standard, evidence))
        return None

    @property
    def _is_early(self) -> bool:
        """Whether shrinking should wait, since later tours often meet a hit by a shorter way."""
        budget, config, seconds = self._budget, self._config, self._budget.limits.seconds
        if not self._info.has_offers or config.max_findings or config.sought:
            return False
        return (budget.seconds / seconds if seconds else budget.share_spent) < SETTINGS.early_share

    @property
    def _share(self) -> float:
        """What one hit may have of the steps that are left. Hits that have waited divide them."""
        if not self._info.has_offers:
            return SETTINGS.shrinking_share
        return 1 / (1 + sum(each.backlog for each in self._once.values()))

    def _urgency(self, standard: Standard) -> tuple[bool, bool]:
        """Orders the oracles. Where runs are long, only the first may get its turn."""
        oracle = standard.oracle
        return not oracle.is_slow, self._info.has_offers and oracle.name != GOAL

    def _next_confirmation(self) -> Task[None] | None:
        for once in filter(self._is_reported, self._once.values()):
            if unconfirmed := once.next_to_confirm():
                return self._confirm(once, unconfirmed)
        return None

    def _alone(self, standard: Standard, task: Task[None]) -> Task[None]:
        def work() -> Task[None]:
            yield from self.ledger["triage"].charged(task)
            self._working_on = None

        self._working_on = standard.oracle
        return work()

    def _confirm(self, standard: OnceStandard, evidence: OnceEvidence) -> Task[None]:
        self._is_confirming = True
        yield from standard.confirm(evidence)
        self._is_confirming = False
        if standard.oracle.is_slow and not evidence.is_confirmed and (seen := evidence.sighting()):
            self.hangs.add(seen)

    def _triage(self, standard: Standard, evidence: Evidence) -> Task[None]:
        """Makes a finding of a hit."""

        def report() -> None:
            self.buckets.put_draft(evidence.finding())

        if (yield from self.simplifier.run(standard.oracle, evidence, report, self._share)):
            yield from self._narrow_signature(standard, evidence)
        if self.buckets.draft:
            if standard.oracle.is_slow:
                self.hangs.add(self.buckets.draft.finding)
            self.buckets.settle_draft(evidence.first_hit, spreads=standard.oracle.is_local)

    def _narrow_signature(self, standard: Standard, evidence: Evidence) -> Task[None]:
        """Frees the draft's signature of actions that it does not need, and of where they led."""
        assert self.buckets.draft
        finding = self.buckets.draft.finding
        signature = finding.signature
        is_unshrunk = finding.evidence == "rate" and not self._config.shrinks_rates
        if signature.code or is_unshrunk or finding.inputs.plays_on:  # with no rule to spare
            return
        needed, plan = yield from self.ledger["naming"].charged(
            needed_actions(evidence.plan, signature.actions, self._space, evidence.works, self._rng)
        )
        finding.signature = replace(signature, actions=needed)
        if signature.place and plan != evidence.plan:
            trial = yield from standard.evaluator.play_once(plan, finding.seed)
            if trial.success:
                finding.signature = finding.signature.widened([trial.signature])

    def _recognise(self, standard: Standard, bucket: Bucket) -> Task[None]:
        """Plays a known finding, since a patch may have changed its lines of code or its place."""
        finding, is_local = bucket.finding, standard.oracle.is_local
        evaluator = replace(standard.evaluator, like=finding.signature)
        plan = self._space.plan_of(finding.inputs, self._rng)
        others = 0 if finding.signature.causes else SETTINGS.recognition_runs - 1
        seeds = [finding.seed, *(evaluator.seeds.draw() for _ in range(others))]
        is_logged = finding.signature.is_logged  # perhaps only once by each process
        runs = [evaluator.run(plan, seed, new_process=is_logged) for seed in seeds]
        trials = yield from evaluator.play_runs([plan] * len(seeds), runs)
        hits = [trial for trial in trials if trial.success and could_be(finding, trial)]
        if is_local:  # its inputs may now lead to another gap
            hits = [hit for hit in hits[:1] if is_same(finding, hit)]
        if hits:
            old, now = finding.signature, hits[0].signature
            needed = tuple(name for name in old.actions if name in now.actions)
            now = replace(now, actions=needed)
            old = old if is_local and old.shares_place(now) else replace(old, place={})
            signature = now.widened([old, *(hit.signature for hit in hits)])
            bucket.finding = finding.model_copy(update={"signature": signature})
            if finding.recurs is None and not bucket.is_accepted:
                standard.offer(hits[0])
            elif standard.oracle.is_slow:
                self.hangs.add(finding)
        elif self._config.sought or (is_local and bucket.is_accepted):
            self.buckets.settled.remove(bucket)  # what has been fixed or has moved excuses nothing
        self._to_recognise.popleft()
