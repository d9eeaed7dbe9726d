"""Deduplication: a bucket for each distinct finding, with the count of its copies."""

import zlib
from dataclasses import dataclass, field, replace

from uncheese.folds import terms
from uncheese.results import Finding
from uncheese.runs import GOAL
from uncheese.search.evaluator import Trial
from uncheese.signatures import Signature, is_same
from uncheese.stats.sequential import STEADY_RUNS
from uncheese.triage.settings import SETTINGS


@dataclass(eq=False)
class Bucket:
    """The best finding with one signature."""

    finding: Finding
    is_accepted: bool = False  # by the user, so it is not reported
    copies: set[int] = field(default_factory=set)  # a hash of each one's inputs
    last_actions: set[str] = field(default_factory=set)  # of hits that shrank to this finding
    seeds: set[int] = field(default_factory=set)  # on which the search has met it

    @property
    def oracle(self) -> str:
        return self.finding.oracle

    @property
    def signature(self) -> Signature:
        return self.finding.signature

    def holds(self, hit: Trial) -> bool:
        """Whether a hit is a copy, as far as can be told before it is shrunk.

        A long run uses most actions by chance, so it must also end as the finding does. A policy
        wanders before it wins, so where it ends says little.
        """
        if hit.policy_plan:
            hit = replace(hit, signature=replace(hit.signature, place={}))
        signature, last = self.signature, hit.signature.actions[-1:]
        ends_alike = bool(signature.code) or not signature.actions
        ends_alike = ends_alike or self.last_actions.union(signature.actions).issuperset(last)
        return ends_alike and is_same(self, hit)

    def count(self, copy: Trial) -> None:
        if len(self.seeds) < SETTINGS.most_copies_counted:
            self.seeds.add(copy.seed)
        plan, actions = copy.policy_plan or copy.played, self.finding.actions
        is_own = plan.moves == tuple(actions[len(actions) - len(plan.moves) :])
        is_own = is_own and plan.policy == tuple(self.finding.policy)
        if not is_own and len(self.copies) < SETTINGS.most_copies_counted:
            self.copies.add(plan.digest)

    def with_counts(self, runs: int) -> Finding:
        finding = self.finding.model_copy(update={"copies": self.finding.copies + len(self.copies)})
        if finding.evidence == "once" and finding.successes < STEADY_RUNS and not finding.search:
            seen, earlier_runs = finding.sightings or (not self.seeds, 0)
            finding.sightings = seen + len(self.seeds), earlier_runs + runs
        return finding

    def rank(self, *, by_terms: bool = False) -> tuple[bool, bool, int, bool]:
        """Orders buckets that are one finding. The least is kept."""
        finding = self.finding
        size = _terms_of(finding) if by_terms else self.signature.length
        return not self.is_accepted, not finding.recurs, size, bool(finding.policy)

    def is_simpler(self, hit: Trial) -> bool:
        """Whether a hit is shorter, or where either is a policy, has fewer terms."""
        if self.finding.evidence == "rate" and (hit.policy_plan or self.finding.policy):
            return (hit.policy_plan or hit.played).terms < _terms_of(self.finding)
        return hit.signature.length < self.signature.length


class Buckets:
    """The findings so far, and the draft of the one that triage is working on."""

    def __init__(self) -> None:
        self.settled: list[Bucket] = []
        self.draft: Bucket | None = None
        self.changes = 0  # for those who keep answers of `is_new`

    def bucket_of(self, hit: Trial) -> Bucket | None:
        holding = (each for each in (*self.settled, self.draft) if each and each.holds(hit))
        return min(holding, key=Bucket.rank, default=None)

    def is_new(self, hit: Trial) -> bool:
        """Whether a hit is no copy, or may give a better finding than its bucket has."""
        bucket = self.bucket_of(hit)
        if bucket is None:
            return True
        is_better = not bucket.finding.recurs or bucket.is_simpler(hit)
        return is_better and not bucket.is_accepted

    def like(self, finding: Finding) -> Bucket | None:
        """Returns the bucket of a finding that was made whole, outside the pipeline."""
        return next((each for each in self.settled if is_same(each, finding)), None)

    def add(self, finding: Finding) -> None:
        """Takes such a finding, or counts it as a copy."""
        if bucket := self.like(finding):
            bucket.copies.add(zlib.crc32(ascii(finding.inputs).encode()))
            bucket.seeds.add(finding.seed)
        else:
            self.settled.append(Bucket(finding))
            self.changes += 1

    def put_strategies(self, findings: list[Finding]) -> None:
        """Takes those that beat normal play, in place of the ones before, unless accepted."""
        self.settled = [b for b in self.settled if b.is_accepted or b.finding.evidence != "mean"]
        accepted = [each for each in self.settled if each.is_accepted]
        for finding in findings:
            if known := next((each for each in accepted if is_same(each, finding)), None):
                known.seeds.add(finding.seed)
            else:
                self.settled.append(Bucket(finding))
        self.changes += 1

    def put_draft(self, finding: Finding | None) -> None:
        """Takes the work so far, which is reported if the budget ends now."""
        if finding and self.draft:
            self.draft.finding = finding
        elif finding or self.draft:
            self.draft = Bucket(finding) if finding else None
        else:
            return
        self.changes += 1

    def settle_draft(self, first_hit: Trial, *, spreads: bool) -> None:
        """Adds the draft to the findings. With `spreads`, a merged one keeps all their places."""
        assert self.draft
        draft, self.draft = self.draft, None
        draft.seeds.add(first_hit.seed)
        draft.last_actions.update(first_hit.signature.actions[-1:])
        self.settled.append(draft)
        self._merge_with_alike(draft, spreads=spreads)

    def spread(self, bucket: Bucket, copy: Signature) -> None:
        """Widens a bucket's place by a copy's, so that all of a wide gap becomes one finding."""
        if not bucket.is_accepted and bucket is not self.draft:
            bucket.finding.signature = bucket.signature.widened([copy])
            self._merge_with_alike(bucket, spreads=True)

    def _merge_with_alike(self, bucket: Bucket, *, spreads: bool) -> None:
        """Merges the buckets that are the same finding as this one, and keeps the best."""
        alike = [each for each in self.settled if each is bucket or is_same(each, bucket)]
        by_terms = any(each.finding.policy for each in alike)
        best = min(alike, key=lambda each: each.rank(by_terms=by_terms))
        merged = [each for each in alike if each is not best and not each.is_accepted]
        for each in merged:
            best.copies |= each.copies | {zlib.crc32(ascii(each.finding.inputs).encode())}
            best.seeds |= each.seeds
            best.last_actions |= each.last_actions
            best.finding.copies += each.finding.copies
        if spreads and not best.is_accepted:
            best.finding.signature = best.signature.widened([each.signature for each in merged])
        self.settled = [each for each in self.settled if each not in merged]
        self.changes += 1

    def reported(self) -> list[Bucket]:
        """Returns the goal's buckets first, the surest to a tenth and then the simplest."""
        draft, buckets = self.draft, [each for each in self.settled if not each.is_accepted]
        if draft and not any(is_same(each, draft) for each in self.settled):
            buckets.append(draft)
        return sorted(buckets, key=lambda bucket: _order(bucket.finding))

    def findings(self, runs: int) -> list[Finding]:
        """Returns what is reported, after this many runs of the search."""
        return [each.with_counts(runs) for each in self.reported()]

    def silenced(self) -> list[Finding]:
        """Returns the accepted findings that have been met again."""
        met = [each for each in self.settled if each.is_accepted and each.seeds]
        return [each.finding.model_copy(update={"copies": len(each.copies)}) for each in met]


def _order(finding: Finding) -> tuple[float, ...]:
    if finding.advantage:
        return (0,)  # as they were put
    rate = round(finding.successes / max(finding.trials, 1), 1)
    return (0, -rate, _terms_of(finding), len(finding.actions)) if finding.oracle == GOAL else (1,)


def _terms_of(finding: Finding) -> int:
    return terms(finding.actions, tuple(finding.policy))
