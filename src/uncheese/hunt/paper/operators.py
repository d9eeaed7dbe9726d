"""The paper's genetic operators.

Where the paper is silent or unclear:

- A targeted operator picks its place from the `reach` actions up to and including the one that led
  to the losing state, so with a reach of 1 it replaces exactly "the action that loses the ball".
  A crossover there keeps what comes before that action.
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
