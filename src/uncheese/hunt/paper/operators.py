"""The paper's genetic operators.

Where the paper is silent or unclear:

- A targeted mutation changes the action that led to the losing state, or one of the `m_targ` before
  it. The paper's formula leaves out the first of these, and its text aims at "those actions that
  result in losing the ball". Which that is depends on whether the hint rises at once.
- A targeted crossover keeps what comes before that action, or up to `co_targ` - 1 actions fewer.
- Parents are the fitter of two drawn at random.
"""

import random
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def crossover(first: Sequence[T], second: Sequence[T], cut: int) -> tuple[T, ...]:
    return (*first[:cut], *second[cut:])


def mutation(genes: Sequence[T], place: int, gene: T) -> tuple[T, ...]:
    return (*genes[:place], gene, *genes[place + 1 :])


def random_cut(length: int, rng: random.Random) -> int:
    return rng.randint(1, max(length - 1, 1))


def targeted_place(losing_place: int, reach: int, rng: random.Random) -> int:
    return max(losing_place - rng.randrange(reach), 0)


def other_index(index: int, count: int, rng: random.Random) -> int:
    return (index + rng.randrange(1, count)) % count if count > 1 else index


def select(ranked: Sequence[T], rng: random.Random) -> T:
    return ranked[min(rng.randrange(len(ranked)), rng.randrange(len(ranked)))]
