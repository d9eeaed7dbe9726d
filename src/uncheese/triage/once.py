"""The standard of evidence for what must never happen: it does so in the first run of a process.

That is where a player would meet it. What shows only in later runs comes of the reset.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial

from uncheese.oracles.base import Oracle
from uncheese.results import Finding
from uncheese.search.audit import Auditor
from uncheese.search.budget import Budget
from uncheese.search.evaluator import Evaluator, Trial
from uncheese.search.task import Task
from uncheese.signatures import Signature
from uncheese.triage.buckets import Buckets
from uncheese.triage.once_evidence import OnceEvidence
from uncheese.triage.settings import SETTINGS

Cause = tuple[object, ...]


class OnceStandard:
    """Keeps hits by their cause, so that no number of copies can crowd out a new one."""

    def __init__(
        self,
        oracle: Oracle,
        evaluator: Evaluator,
        buckets: Buckets,
        auditor: Auditor,
        budget: Budget,
    ) -> None:
        self.oracle, self.evaluator = oracle, evaluator
        self._buckets, self._auditor, self._budget = buckets, auditor, budget
        self._evidence = partial(OnceEvidence, oracle, evaluator, auditor, budget)
        self._waiting: dict[Cause, dict[str, Trial]] = {}
        self._replayed: dict[Cause, Trial] = {}
        self._unshrunk: list[OnceEvidence] = []  # confirmed, or being so
        self._set_aside: list[OnceEvidence] = []  # for a shorter hit, which may not come back
        self._shrinks_at = 0  # in steps
        self._unconfirmed: dict[Cause, OnceEvidence] = {}
        self._later_hits: Counter[Cause] = Counter()  # of causes that did not come back

    @property
    def has_misled(self) -> bool:
        """Whether a hit has turned out to need a reset."""
        return any(each.needs_a_reset for each in self._unconfirmed.values())

    @property
    def backlog(self) -> int:
        """How many confirmed hits wait to be shrunk."""
        return len(self._unshrunk)

    def offer(self, hit: Trial) -> None:
        signature = hit.signature
        alike = self._waiting.setdefault(_cause_of(signature), {})
        way = repr((signature.actions, signature.place))
        is_shorter = way in alike and signature.length < alike[way].signature.length
        if is_shorter or (way not in alike and len(alike) < SETTINGS.most_waiting):
            alike[way] = hit

    def has_as_short(self, hit: Trial) -> bool:
        """Whether its finding is confirmed, and waits to be shrunk from a hit that is no longer."""
        signature = hit.signature
        confirmed = (each.first_hit for each in self._unshrunk if each.is_confirmed)
        own = [each for each in confirmed if each.signature.matches(signature)]
        if not own or self.oracle.is_local:  # any hit may show a gap to be wider
            return False
        waiting = self._waiting.get(_cause_of(signature), {}).values()
        alike = (each.signature for each in (*own, *waiting))
        return any(e.length <= signature.length and e.matches(signature) for e in alike)

    def see_replayed(self, hit: Trial) -> None:
        """Takes a hit of a new process that replayed another, which so confirms this one too."""
        if (cause := _cause_of(hit.signature)) in self._waiting:
            self._replayed[cause] = hit

    def next_to_confirm(self) -> OnceEvidence | None:
        """Returns the shortest hit of a cause that has not yet happened in a new process."""
        if not self._waiting:
            return None
        settled = (
            each.finding for each in filter(None, (*self._buckets.settled, self._buckets.draft))
        )
        known = [each.signature for each in settled if self._is_own(each) and each.recurs]
        known += [each.first_hit.signature for each in self._unshrunk]
        for cause in list(self._waiting):
            while hit := self._take(cause, partial(self._is_new, known=known)):
                if self._is_due(hit):
                    again = self._replayed.pop(cause, None)
                    self._unshrunk.append(self._evidence(again or hit, has_recurred=bool(again)))
                    return self._unshrunk[-1]
        return None

    def confirm(self, evidence: OnceEvidence) -> Task[None]:
        """Replays a hit in a new process, and sets it aside if it does not come back."""
        if not (yield from evidence.confirm()) and not evidence.finding():
            self._unshrunk.remove(evidence)
            self._unconfirmed.setdefault(_cause_of(evidence.first_hit.signature), evidence)
        elif self.oracle.is_local and any(
            self._is_own(e.finding) for e in self._buckets.reported()
        ):
            self._shrinks_at = self._budget.steps + SETTINGS.steps_to_join_gaps

    def next_evidence(self) -> OnceEvidence | None:
        """Returns a confirmed hit, or else the shortest of the cause whose turn it is."""
        self._unshrunk += [e for e in self._set_aside if not self._buckets.bucket_of(e.first_hit)]
        self._set_aside.clear()
        if self.oracle.is_local:  # some may have turned out to be parts of a known gap
            self._unshrunk = [e for e in self._unshrunk if not self._buckets.bucket_of(e.first_hit)]
        if self._unshrunk:
            return (
                self._shortest(self._unshrunk.pop(0))
                if self._budget.steps >= self._shrinks_at
                else None
            )
        while self._waiting:
            hit = self._take(next(iter(self._waiting)), lambda signature: True)
            if hit and self._is_due(hit):
                return self._evidence(hit)
        return None

    def unshrunk(self, findings: list[Finding]) -> list[Finding]:
        """Returns the confirmed hits that triage has not come to, less copies of these findings."""
        return self._new_among((each.finding() for each in self._in_hand()), findings)

    def leads(self, findings: list[Finding]) -> list[Finding]:
        """Returns the hits that no new process has had, unless they are known to need a reset."""
        doubtful = [each for each in self._unconfirmed.values() if not each.needs_a_reset]
        untried = (
            each
            for each in self._in_hand()
            if _cause_of(each.first_hit.signature) not in self._unconfirmed
        )
        sightings = (each.sighting() for each in (*doubtful, *untried))
        return self._new_among(sightings, findings)[: SETTINGS.most_leads]

    def notes(self, findings: list[Finding]) -> list[str]:
        """Returns a sentence on each hit that needs a reset."""
        sightings = (each.sighting() for each in self._unconfirmed.values() if each.needs_a_reset)
        return [
            f"Not counted, since it shows only after a reset and never in a newly started game: "
            f"{each.cause}. That is a fault of the reset, which no player would meet."
            for each in self._new_among(sightings, findings)[: SETTINGS.most_leads]
        ]

    def _shortest(self, evidence: OnceEvidence) -> OnceEvidence:
        """Takes the shortest later hit of the same finding in its place, if that is shorter."""
        first = evidence.first_hit.signature

        def is_shorter(other: Signature) -> bool:
            return other.length < first.length and other.matches(first)

        if hit := self._take(_cause_of(first), is_shorter):
            self._set_aside.append(evidence)
        return self._evidence(hit) if hit else evidence

    def _in_hand(self) -> list[OnceEvidence]:
        """Returns the hits that are not yet shrunk, with one that waits for each cause."""
        waiting = (
            next((hit for hit in alike.values() if not self._buckets.bucket_of(hit)), None)
            for alike in self._waiting.values()
        )
        return self._unshrunk + self._set_aside + [self._evidence(hit) for hit in waiting if hit]

    def _new_among(self, seen: Iterable[Finding | None], findings: list[Finding]) -> list[Finding]:
        new: list[Finding] = []
        for each in filter(None, seen):
            known = [other.signature for other in (*findings, *new) if self._is_own(other)]
            new += [each] * self._is_new(each.signature, known)
        return new

    def _is_own(self, finding: Finding) -> bool:
        return finding.oracle == self.oracle.name

    def _is_new(self, signature: Signature, known: list[Signature]) -> bool:
        is_same = signature.matches if self.oracle.is_local else signature.shares_cause
        return not any(map(is_same, known))

    def _take(self, cause: Cause, is_wanted: Callable[[Signature], bool]) -> Trial | None:
        """Takes a cause's shortest wanted hit, and sends the rest to the back."""
        alike = self._waiting.get(cause, {})
        ways = [way for way, hit in alike.items() if is_wanted(hit.signature)]
        if not ways:
            return None
        hit = alike.pop(min(ways, key=lambda way: alike[way].signature.length))
        if self._waiting.pop(cause):
            self._waiting[cause] = alike
        return hit

    def _is_due(self, hit: Trial) -> bool:
        if not self._buckets.is_new(hit) or self._auditor.passes_over(hit.trick):
            return False
        bucket, cause = self._buckets.bucket_of(hit), _cause_of(hit.signature)
        if cause in self._unconfirmed or (bucket and not bucket.finding.recurs):
            self._later_hits[cause] += 1
            return self._later_hits[cause].bit_count() == 1  # ever more rarely, but never giving up
        return True


def _cause_of(signature: Signature) -> Cause:
    """Keeps what a reset logs apart, since it would always be the shortest and hide the rest."""
    words = () if signature.is_logged and signature.code else signature.causes
    return signature.code, bool(signature.length), *words
