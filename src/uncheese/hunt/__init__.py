"""Searches for short input sequences that reach the goal."""

from collections.abc import Callable

from uncheese.hunt.auto import Auto
from uncheese.hunt.frame import HuntSearch, Method
from uncheese.hunt.lab import Lab
from uncheese.hunt.paper.evolution import Evolution
from uncheese.hunt.quest import Quest
from uncheese.hunt.random_play import RandomPlay
from uncheese.results import Results
from uncheese.search.budget import Budget

METHODS: dict[str, Callable[[Lab], Method]] = {
    "auto": Auto,
    "paper": Evolution,
    "random": RandomPlay,
}


def new_hunt(
    method: str, quest: Quest, budget: Budget, seed: int, earlier: Results | None = None
) -> HuntSearch:
    lab = Lab(quest, budget, seed)
    return HuntSearch(lab, METHODS[method](lab), earlier or Results())
