"""Counts a search's use of a game's offers, and learns which of them close the game."""

from collections import Counter

from uncheese.offers import RELAUNCH, Habits, family_of, is_offer, sounds_final
from uncheese.runs import Outcome

LONGEST_FADE = 30  # moves, between a button and the end of the process


class OfferCounts:
    """An offer is a closer while the game has closed after at least half of its runs."""

    def __init__(self) -> None:
        self.closers: frozenset[str] = frozenset()
        self._uses: Counter[str] = Counter()
        self._runs: Counter[str] = Counter()  # that used it
        self._closings: Counter[str] = Counter()

    def habits(self) -> Habits:
        return Habits(dict(self._uses), self.closers)

    def learn(self, outcome: Outcome) -> None:
        names = [move.action or "" for move in outcome.played]
        for offer, uses in Counter(filter(is_offer, names)).items():
            self._uses.update(dict.fromkeys((offer, family_of(offer)), uses))
            self._runs[offer] += 1
        if outcome.has_quit and names:
            end = names.index(RELAUNCH) if RELAUNCH in names else len(names)
            last = names[max(end - LONGEST_FADE, 0) : end][::-1]
            self._closings.update([*filter(sounds_final, last), *last][:1])
        closings = self._closings.items()
        self.closers = frozenset(n for n, count in closings if 0 < self._runs[n] <= 2 * count)
