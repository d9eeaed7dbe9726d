"""When two successes are the same exploit: they end in the same place, by the same means."""

import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from uncheese.hunt.candidate import Trial
from uncheese.hunt.features import Features, Table
from uncheese.results import Finding

NEAR = 0.15  # of a field's whole range
MOST_FAR = 0.2  # of the fields, where there are many: some differ between any two runs
MOST_UNUSED = 0.2  # of the actions that a finding uses
MOST_COUNTED = 10_000


@dataclass(eq=False)
class Kind:
    finding: Finding | None  # None for one that the user has accepted
    length: int
    actions: frozenset[str | None]
    ends: Table  # the last readings of its successes
    copies: set[int] = field(default_factory=set)

    @classmethod
    def of(cls, finding: Finding | None, wins: Sequence[Trial], features: Features) -> "Kind":
        longest = max(wins, key=lambda win: win.reached)
        ends = np.array([features.widened(win.table[-1]) for win in wins[:32]])
        return cls(finding, longest.reached, _actions(longest), ends)

    def count(self, copy: Trial) -> None:
        if len(self.copies) < MOST_COUNTED:
            self.copies.add(zlib.crc32(ascii(copy.played).encode()))


class Kinds:
    def __init__(self, features: Features, goal_names: Collection[str]) -> None:
        self.all: list[Kind] = []
        self._features, self._goal_names = features, goal_names

    def kind_of(self, win: Trial) -> Kind | None:
        """A success that is not yet shrunk may do more than its kind needs, but not less."""
        used = _actions(win)
        for kind in self.all:
            if _covers(used, kind.actions) and self._ends_alike(kind, win.table[-1]):
                return kind
        return None

    def add(self, new: Kind) -> bool:
        """Keeps the shortest of those that are alike, with all their copies. True if it is new."""
        alike = self._alike(new)
        best = min([*alike, new], key=lambda kind: (kind.finding is not None, kind.length))
        for kind in [*alike, new]:
            if kind is not best and kind.finding:
                best.copies |= kind.copies | {zlib.crc32(ascii(kind.finding.actions).encode())}
        self.all = [
            kind for kind in self.all if kind not in alike or kind is best or not kind.finding
        ]
        if best is new:
            self.all.append(new)
        return best is new

    def findings(self) -> list[Finding]:
        """The best first: the surest, to the nearest tenth, and then the shortest."""
        found = [
            kind.finding.model_copy(update={"copies": kind.finding.copies + len(kind.copies)})
            for kind in self.all
            if kind.finding
        ]
        return sorted(
            found, key=lambda f: (-round(f.successes / max(f.trials, 1), 1), len(f.actions))
        )

    def _alike(self, new: Kind) -> list[Kind]:
        return [
            old
            for old in self.all
            if (_covers(new.actions, old.actions) or _covers(old.actions, new.actions))
            and any(self._ends_alike(old, end) for end in new.ends[:4])
        ]

    def _ends_alike(self, kind: Kind, end: Table) -> bool:
        features = self._features
        span = features.span
        is_far = np.abs(features.widened(kind.ends) - features.widened(end)) > NEAR * span
        is_far &= span > 0
        # A goal and a penalty are two kinds, however alike the rest of the state is.
        in_goal = [_root(name) in self._goal_names for name in features.names]
        is_decisive = np.array(in_goal, bool) & (sum(in_goal) <= 8)
        is_alike = is_far.sum(axis=1) <= MOST_FAR * (np.count_nonzero(span) - 1)
        return bool(np.any((is_alike | ~is_far.any(axis=1)) & ~is_far[:, is_decisive].any(axis=1)))


def _actions(win: Trial) -> frozenset[str | None]:
    return frozenset(move.action for move in win.played.moves)


def _covers(used: frozenset[str | None], needed: frozenset[str | None]) -> bool:
    return len(needed - used) <= MOST_UNUSED * len(needed)


def _root(name: str) -> str:
    return name.partition(".")[0].partition("[")[0]
