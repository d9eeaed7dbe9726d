"""The default method: one half explores for ways to the goal, the other makes them reliable."""

from uncheese.hunt.auto.atlas import Atlas
from uncheese.hunt.auto.breeder import Breeder
from uncheese.hunt.auto.explorer import Explorer
from uncheese.hunt.candidate import Trial
from uncheese.hunt.lab import Lab
from uncheese.search.protocol import Task


class Auto:
    polishes = True

    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        atlas = Atlas(lab)
        self._breeder = Breeder(lab, atlas)
        self._explorer = Explorer(lab, atlas, self._breeder.adopt)

    def next_task(self) -> Task[None]:
        if self._lab.rng.random() < self._breeder.appetite():
            return self._breeder.next_task()
        return self._explorer.next_task()

    def start_from(self, trials: list[Trial]) -> None:
        self._explorer.start_from(trials)
