"""Finds the repeats in a list of moves, by which it is printed and judged simple."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from uncheese.runs import Move, Policy, merged

LONGEST_FOLD = 16


class Fold(NamedTuple):
    """Some moves, played once or several times over."""

    moves: tuple[Move, ...]
    rounds: int


def folds(moves: tuple[Move, ...]) -> Iterator[Fold]:
    """Splits moves into folds, each time taking the repeat that covers the most."""
    start = 0
    while start < len(moves):
        fold = fold_at(moves, start)
        yield fold
        start += len(fold.moves) * fold.rounds


def fold_at(moves: tuple[Move, ...], start: int) -> Fold:
    """Returns the repeat that covers the most moves from here, or else the one move."""
    best = Fold(moves[start : start + 1], 1)
    for size in range(1, min(LONGEST_FOLD, (len(moves) - start) // 2) + 1):
        chunk, rounds = moves[start : start + size], 1
        while moves[start + size * rounds : start + size * (rounds + 1)] == chunk:
            rounds += 1
        if rounds > 1 and size * rounds > len(best.moves) * best.rounds:
            best = Fold(chunk, rounds)
    return best


def terms(moves: Sequence[Move], policy: Policy = ()) -> int:
    """Counts what a player must learn: each rule, and each move as it is printed."""
    parts = (fold.moves for fold in folds(merged(moves)))
    return len(policy) + sum(terms(part) if len(part) > 1 else 1 for part in parts)
