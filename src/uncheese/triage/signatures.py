"""When two successes are the same exploit: they end in the same place, by the same means."""

import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher

import numpy as np

from uncheese.hunt.fields import FieldTable, Rows
from uncheese.results import Finding
from uncheese.runs import Move
from uncheese.triage.candidates import Trial

NEAR = 0.15  # of a field's whole range
MOST_FAR = 0.2  # of the fields, where there are many: some differ between any two runs
MOST_UNUSED = 0.2  # of the actions that a finding uses
MOST_COUNTED = 10_000

MOST_EDITED = 0.25  # of the actions


@dataclass(eq=False)
class Bucket:
    finding: Finding | None  # None for one that the user has accepted
    length: int
    actions: frozenset[str | None]
    ends: Rows  # the last readings of its successes
    copies: set[int] = field(default_factory=set)

    @classmethod
    def of(cls, finding: Finding | None, wins: Sequence[Trial], fields: FieldTable) -> "Bucket":
        longest = max(wins, key=lambda win: win.reached)
        ends = np.array([fields.widened(win.table[-1]) for win in wins[:32]])
        return cls(finding, longest.reached, _actions(longest), ends)

    def count(self, copy: Trial) -> None:
        if len(self.copies) < MOST_COUNTED:
            self.copies.add(zlib.crc32(ascii(copy.played).encode()))


class Buckets:
    def __init__(self, fields: FieldTable, goal_names: Collection[str]) -> None:
        self.all: list[Bucket] = []
        self._fields, self._goal_names = fields, goal_names

    def bucket_of(self, win: Trial) -> Bucket | None:
        """A success that is not yet shrunk may do more than its kind needs, but not less."""
        used = _actions(win)
        for bucket in self.all:
            if _covers(used, bucket.actions) and self._ends_alike(bucket, win.table[-1]):
                return bucket
        return None

    def add(self, new: Bucket) -> bool:
        """Keeps the shortest of those that are alike, with all their copies. True if it is new."""
        alike = self._alike(new)
        best = min([*alike, new], key=lambda bucket: (bucket.finding is not None, bucket.length))
        for bucket in [*alike, new]:
            if bucket is not best and bucket.finding:
                best.copies |= bucket.copies | {zlib.crc32(ascii(bucket.finding.actions).encode())}
        self.all = [
            bucket
            for bucket in self.all
            if bucket not in alike or bucket is best or not bucket.finding
        ]
        if best is new:
            self.all.append(new)
        return best is new

    def findings(self) -> list[Finding]:
        """The best first: the surest, to the nearest tenth, and then the shortest."""
        found = [
            bucket.finding.model_copy(update={"copies": bucket.finding.copies + len(bucket.copies)})
            for bucket in self.all
            if bucket.finding
        ]
        return sorted(
            found, key=lambda f: (-round(f.successes / max(f.trials, 1), 1), len(f.actions))
        )

    def _alike(self, new: Bucket) -> list[Bucket]:
        return [
            old
            for old in self.all
            if (_covers(new.actions, old.actions) or _covers(old.actions, new.actions))
            and any(self._ends_alike(old, end) for end in new.ends[:4])
        ]

    def _ends_alike(self, bucket: Bucket, end: Rows) -> bool:
        fields = self._fields
        span = fields.span
        is_far = np.abs(fields.widened(bucket.ends) - fields.widened(end)) > NEAR * span
        is_far &= span > 0
        # A goal and a penalty are two kinds, however alike the rest of the state is.
        in_goal = [_root(name) in self._goal_names for name in fields.names]
        is_decisive = np.array(in_goal, bool) & (sum(in_goal) <= 8)
        is_alike = is_far.sum(axis=1) <= MOST_FAR * (np.count_nonzero(span) - 1)
        return bool(np.any((is_alike | ~is_far.any(axis=1)) & ~is_far[:, is_decisive].any(axis=1)))


def _actions(win: Trial) -> frozenset[str | None]:
    return frozenset(move.action for move in win.played.moves)


def _covers(used: frozenset[str | None], needed: frozenset[str | None]) -> bool:
    return len(needed - used) <= MOST_UNUSED * len(needed)


def _root(name: str) -> str:
    return name.partition(".")[0].partition("[")[0]


def is_near(old: Sequence[Move], new: Sequence[Move]) -> bool:
    """It ends with the same action, or differs in few. When in doubt it is near: that fails CI."""
    first, second = [move.action for move in old], [move.action for move in new]
    if first[-1:] == second[-1:]:
        return True
    return _edits(first, second) <= max(1, MOST_EDITED * len(first))


def _edits(first: list[str | None], second: list[str | None]) -> int:
    changes = SequenceMatcher(None, first, second, autojunk=False).get_opcodes()
    return sum(max(i2 - i1, j2 - j1) for tag, i1, i2, j1, j2 in changes if tag != "equal")
