"""Bandits that share a hunt's steps: among its emitters, and among an explorer's actions."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from uncheese.hunt.archive import Archive
from uncheese.hunt.emitters import Emitter
from uncheese.hunt.settings import SETTINGS
from uncheese.runs import Ending, Outcome


@dataclass(eq=False)
class Arm:
    """An emitter with its recent record. Each sum fades as the emitter plays on."""

    emitter: Emitter
    news: float = 0.0
    steps: float = 10.0
    runs: float = 1.0

    def note(self, news: float, steps: float) -> None:
        kept = 1 - 1 / SETTINGS.remembered_runs
        self.news, self.steps = kept * self.news + news, kept * self.steps + steps
        self.runs = kept * self.runs + 1


def in_drawn_order(arms: Sequence[Arm], archive: Archive, rng: random.Random) -> Iterator[Arm]:
    """Yields arms so that the first gets steps by its prior, and by its news for each step."""
    usual = sum(arm.news for arm in arms) / sum(arm.steps for arm in arms) or 1.0
    weights, doubt = {}, SETTINGS.doubted_steps
    for arm in arms:
        merit = (arm.news / usual + doubt) / (arm.steps + doubt)
        share = arm.emitter.prior(archive) * (SETTINGS.least_merit + merit) ** SETTINGS.merit_power
        if share:
            weights[arm] = share * arm.runs / arm.steps
    while weights:
        (arm,) = rng.choices(list(weights), list(weights.values()))
        yield arm
        del weights[arm]


class ActionPayoffs:
    """Counts what each action has brought explorers, and how often it was a fault's last."""

    def __init__(self) -> None:
        self.weights: dict[str, tuple[float, float]] = {}
        self._counts: dict[str, list[list[float]]] = {}  # uses and gains, after each kind of move
        self._lost_steps: Counter[str] = Counter()  # what its faults have cost

    def learn(self, outcome: Outcome) -> None:
        if outcome.faulted and outcome.played and (name := outcome.played[-1].action):
            is_hang = outcome.ending is Ending.HANG
            self._lost_steps[name] += SETTINGS.steps_a_hang if is_hang else SETTINGS.steps_a_crash
        payoffs = outcome.exploration.payoffs if outcome.exploration else {}
        for (name, is_blocked), (uses, cells, stages) in payoffs.items():
            if name in self._counts or len(self._counts) < SETTINGS.most_weighed_actions:
                usual, blocked = both = self._counts.setdefault(name, [[1, 1], [1, 1]])
                both[is_blocked][0] += uses
                both[is_blocked][1] += cells + SETTINGS.cells_a_stage * stages
                self.weights[name] = _weight(*usual), _weight(*blocked)

    def avoided(self, rng: random.Random) -> frozenset[str]:
        """Draws the actions to leave out of a run, the more often the more their faults cost."""
        return frozenset(
            name
            for name, lost in self._lost_steps.items()
            if rng.random() < lost / (lost + SETTINGS.steps_a_crash + self._uses(name))
        )

    def _uses(self, name: str) -> float:
        return sum(uses for uses, _ in self._counts.get(name, ()))


def _weight(uses: float, gains: float) -> float:
    return float((gains / uses) ** SETTINGS.payoff_power)
