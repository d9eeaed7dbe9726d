"""The one answer to "is this the same finding?", for copies, accepted findings, `check` and `diff`.

A signature keeps what points to a cause, and leaves out what differs between two showings of it:
the seed, the arguments, the setup and every amount in the state.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, Self

Extent = tuple[float, float] | tuple[str, ...]
"""The range of a coordinate, or the names that a room or the like may have."""

NEAR = 0.08  # of the way from the start: what lies within that, to either side, is one place
MOST_UNUSED = 0.2  # of the actions that one needs, the share that a copy may do without
SHORTCUT = 2  # a further action that makes a way this many times shorter is a trick of its own

_LINE_NUMBER = re.compile(r":\d+")


@dataclass(frozen=True)
class Signature:
    """What caused a hit, how it was reached, and where. A part that is empty rules nothing out."""

    causes: tuple[str, ...] = ()  # what the game said, less its details; any one of them will do
    code: str = ""  # the place in the game's source, which settles it whatever the inputs were
    actions: tuple[str, ...] = ()  # those that it needs, in the order of their last use
    length: int = 0  # in moves
    place: dict[str, Extent] = field(default_factory=dict)  # in the level, and in the goal
    is_logged: bool = False  # an error in the log, of which each place in the code has one

    @property
    def cause(self) -> str:
        """What the game said and where, in one line."""
        return " at ".join(filter(None, [*self.causes[:1], self.code]))

    def matches(self, other: Self) -> bool:
        """Whether both are one finding."""
        if not self.shares_cause(other):
            return False
        has_same_trick = self._is_part_of(other) or other._is_part_of(self)
        return bool(self.code) or (has_same_trick and self.shares_place(other))

    def resembles(self, other: Self) -> bool:
        """Whether a patch could have made the other of this one. When in doubt, it could."""
        ends_alike = not self.actions or self.actions[-1:] == other.actions[-1:]
        has_same_words = self._shares_words(other)
        has_same_code = bool(self.code) and self._shares_file(other)
        if self.is_logged:  # one run may log many errors, so the same file is not enough
            is_same_function = has_same_code and " in " in self.code
            is_elsewhere = self.code and other.code and bool(self.length) != bool(other.length)
            return (
                self.shares_cause(other)
                or is_same_function
                or (has_same_words and not is_elsewhere)
            )
        if self.causes:
            return has_same_words + has_same_code + ends_alike >= 2
        missing = len(set(self.actions) - set(other.actions))
        is_a_variation = missing <= 1 and self.shares_place(other)
        return ends_alike or is_a_variation or self._is_part_of(other) or other._is_part_of(self)

    def differs_only_in_line(self, other: Self) -> bool:
        """Whether both have one cause, in source that a patch may have moved up or down."""
        return self.shares_cause(other) or (self._shares_words(other) and self._shares_file(other))

    def ends_like(self, other: Self) -> bool:
        """Whether both end with the same action in the same place."""
        return self.actions[-1:] == other.actions[-1:] and self.shares_place(other)

    @property
    def is_logged_at_start(self) -> bool:
        """Whether the game logs it before any move."""
        return self.is_logged and not self.length

    def shares_cause(self, other: Self) -> bool:
        """Whether the game said the same of both, from the same place in its source."""
        is_settled = self.is_logged and bool(self.code)
        return self.code == other.code and (is_settled or self._shares_words(other))

    def widened(self, others: Sequence[Self]) -> Self:
        """Returns it with the causes and places of other runs of the same inputs."""
        causes = {cause for each in (self, *others) for cause in each.causes}
        place = {
            name: _union([extent, *(each.place[name] for each in others if name in each.place)])
            for name, extent in self.place.items()
        }
        return replace(self, causes=tuple(sorted(causes)), place=place)

    def _shares_file(self, other: Self) -> bool:
        """Whether both come from one file, and from one function if they name any."""
        return _LINE_NUMBER.sub("", self.code) == _LINE_NUMBER.sub("", other.code)

    def _shares_words(self, other: Self) -> bool:
        return self.causes == other.causes or not set(self.causes).isdisjoint(other.causes)

    def shares_place(self, other: Self) -> bool:
        """Whether their places meet."""
        return all(
            _meet(self.place[name], other.place[name])
            for name in self.place.keys() & other.place.keys()
        )

    def _is_part_of(self, other: Self) -> bool:
        """Whether the other does what this one needs, and gains little by doing more."""
        needed, used = set(self.actions), set(other.actions)
        is_shortcut = needed and used - needed and SHORTCUT * other.length < self.length
        return len(needed - used) <= MOST_UNUSED * len(needed) and not is_shortcut


class Signed(Protocol):
    """A hit or a finding."""

    @property
    def oracle(self) -> str: ...

    @property
    def signature(self) -> Signature: ...


def is_same(one: Signed, other: Signed) -> bool:
    """Whether two hits or findings are one finding."""
    return one.oracle == other.oracle and one.signature.matches(other.signature)


def could_be(old: Signed, new: Signed) -> bool:
    """Whether a hit or a finding on a patched build could be the old finding."""
    return old.oracle == new.oracle and old.signature.resembles(new.signature)


def _meet(one: Extent, other: Extent) -> bool:
    ends, other_ends = _numbers(one), _numbers(other)
    if ends and other_ends:
        return ends[0] <= other_ends[1] and other_ends[0] <= ends[1]
    return not set(one).isdisjoint(other)


def _union(extents: list[Extent]) -> Extent:
    if _numbers(extents[0]):
        ends = [end for extent in extents for end in _numbers(extent)]
        return min(ends), max(ends)
    return tuple(sorted({name for extent in extents for name in extent if isinstance(name, str)}))


def _numbers(extent: Extent) -> list[float]:
    return [end for end in extent if not isinstance(end, str)]
