"""Whether a success is an old finding that has moved, or something else altogether."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from uncheese.runs import Move

MOST_EDITED = 0.25  # of the actions


def is_near(old: Sequence[Move], new: Sequence[Move]) -> bool:
    """It ends with the same action, or differs in few. When in doubt it is near: that fails CI."""
    first, second = [move.action for move in old], [move.action for move in new]
    if first[-1:] == second[-1:]:
        return True
    return _edits(first, second) <= max(1, MOST_EDITED * len(first))


def _edits(first: list[str | None], second: list[str | None]) -> int:
    changes = SequenceMatcher(None, first, second, autojunk=False).get_opcodes()
    return sum(max(i2 - i1, j2 - j1) for tag, i1, i2, j1, j2 in changes if tag != "equal")
