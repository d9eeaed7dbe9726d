"""The baseline: every action at random, with each success then put to the test."""

from uncheese.hunt.candidate import Trial
from uncheese.hunt.lab import Lab
from uncheese.hunt.repertoire import INDEXES, Plan
from uncheese.hunt.screening import Screening
from uncheese.runs import Move
from uncheese.search.protocol import Task


class RandomPlay:
    polishes = False

    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._screening = Screening(lab)

    def next_task(self) -> Task[None]:
        return self._screening.next_task() or self._play()

    def start_from(self, trials: list[Trial]) -> None:
        pass

    def _play(self) -> Task[None]:
        lab = self._lab
        moves = tuple(Move(index=lab.rng.randrange(INDEXES)) for _ in range(lab.repertoire.length))
        (trial,) = yield from lab.play([Plan(lab.repertoire.random_values(lab.rng), moves)])
        if trial.success:
            self._screening.flag(trial.plan, trial)
