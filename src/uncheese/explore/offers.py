"""Counts a search's use of a game's offers, and learns which of them close the game."""

from collections import Counter

from uncheese.offers import CLOSE, RELAUNCH, Lore, Worth, is_offer, sounds_final
from uncheese.runs import Ending, Outcome

LONGEST_FADE = 30  # moves, between a button and the end of the process


class OfferCounts:
    """A closer has closed the game in half of its runs, or once if its name says so too."""

    def __init__(self) -> None:
        self.closers: frozenset[str] = frozenset({CLOSE})
        self._worths: dict[str, Worth] = {}
        self._runs: Counter[str] = Counter()  # in which it was chosen, and not only replayed
        self._closings: Counter[str] = Counter()

    def lore(self) -> Lore:
        return Lore(dict(self._worths), self.closers)

    def learn(self, outcome: Outcome) -> None:
        for name, worth in outcome.worths.items():
            self._worths[name] = self._worths.get(name, Worth()).plus(worth)
        names = [move.action or "" for move in outcome.played]
        self._runs.update(outcome.worths.keys())
        if outcome.has_quit:
            end = names.index(RELAUNCH) if RELAUNCH in names else len(names)
            last = names[max(end - LONGEST_FADE, 0) : end][::-1]
            self._closings.update([*filter(sounds_final, last), *last][:1])
        if outcome.ending is Ending.CRASH:  # which costs a start just the same
            self._closings.update(names[-1:])
        closings = self._closings.items()
        learned = (name for name, count in closings if self._is_closer(name, count))
        self.closers = frozenset({CLOSE, *learned})

    def _is_closer(self, action: str, closings: int) -> bool:
        return is_offer(action) and (sounds_final(action) or self._runs[action] <= 2 * closings)
