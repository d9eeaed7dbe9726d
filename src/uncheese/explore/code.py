"""What a search knows of the game's code: how rare each block is, and which it should aim at."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from uncheese.cells import KnownCells, text_number
from uncheese.explore.bins import Keys
from uncheese.source import Code, Place, file_of

MOST_BLOCKS = 2**16  # that a player is told of, in 512 kB
NEARER = 10  # times the weight, for each of: the same file as a change, a caller of it, itself


class CodeCounts:
    """Counts the runs that begin each block. With `changed` functions, it weighs those most."""

    def __init__(self, code: Code | None, changed: Sequence[Place] = ()) -> None:
        self.code, self.changed = code, changed
        self.runs = Counter[str]()
        self.blocks: dict[int, str] = {}  # by their keys
        self.known = KnownCells(MOST_BLOCKS)
        self.unrun = Counter(code.unrun_by_file(()) if code else {})
        self.weights = _weights(code, changed) if code and changed else {}  # of functions

    @property
    def room(self) -> float:
        """How much there is left to find, from 0 to 1. With half of the code run, it is still 1."""
        unrun = self.unrun.total()
        return 1 if self.changed else min(2 * unrun / (unrun + len(self.runs) or 1), 1)

    def weight_of(self, block: str) -> float:
        place = self.code.places.get(block) if self.code and self.weights else None
        return self.weights.get(place.name, 1) if place else 1

    def learn(self, begun: Sequence[frozenset[str]]) -> None:
        """Takes the blocks that each move of a run began."""
        blocks = frozenset().union(*begun)
        for block in sorted(blocks.difference(self.runs)):
            self.blocks[text_number(block)] = block
            self.known.put(text_number(block), 0)
            self.unrun[file_of(block)] -= self.unrun[file_of(block)] > 0
        self.runs.update(blocks)

    def rarest(self, begun: Sequence[frozenset[str]], rows: int) -> Keys:
        """Returns a key for each of a run's last states: the rarest block that its move began.

        It is 0 for none. A game that reports no code has no column.
        """
        if not self.code:
            return np.empty((rows, 0), np.uint64)
        moves = [*[frozenset[str]()] * rows, *begun][len(begun) :]
        keys = {each: text_number(min(each, key=self._rank)) for each in set(moves) if each}
        return np.array([keys.get(each, 0) for each in moves], np.uint64)[:, None]

    def _rank(self, block: str) -> tuple[float, str]:
        return self.runs[block] / self.weight_of(block), block


def _weights(code: Code, changed: Sequence[Place]) -> Mapping[str, float]:
    """Weighs each function that is near a change, by its name."""
    names = {each.function.name.rpartition(".")[2] for each in changed}
    # The engine calls such as `_ready`, and what names one of those leads nowhere near.
    called = [name for name in names if sum(_is_named(each, name) for each in code.functions) == 1]
    call = re.compile("|".join(chain(["(?!)"], (rf"\b{re.escape(name)}\b" for name in called))))
    files, lines = {each.file for each in changed}, {s.file: s.lines for s in code.scripts}
    weights = {}
    for place in code.functions:
        text = " ".join(lines[place.file][place.function.first - 1 : place.function.last])
        nearness = 3 if place in changed else 2 if call.search(text) else place.file in files
        weights[place.name] = float(NEARER**nearness)
    return {name: weight for name, weight in weights.items() if weight > 1}


def _is_named(place: Place, name: str) -> bool:
    return place.function.name.rpartition(".")[2] == name
