"""Picks among a game's offers for an explorer, and learns which of them get a run further."""

import random
from collections import defaultdict
from collections.abc import Sequence

from uncheese.offers import RELAUNCH, Lore, Tree, Worth, lineage_of, offers_in
from uncheese.runner.numbers import Row

GREEDS = (1.5, 2.0, 3.0)  # powers to which an offer's worth counts; each run draws one


class Picker:
    """Prefers the offers that have given fields values that were new to their runs.

    That is the novelty of Iterated Width (Lipovetzky and Geffner, 2012). A tooltip is new once in
    a run, and a card that is played is new again and again. Each run also has tastes of its own,
    as in swarm testing (Groce et al., 2012), since one that uses every offer seldom gets far.
    """

    def __init__(self, listed: tuple[str, ...], lore: Lore, rng: random.Random) -> None:
        self._listed, self._lore, self._rng = listed, lore, rng
        self.learned: dict[str, Worth] = {}
        self._greed = rng.choice(GREEDS)
        self._tastes: defaultdict[str, float] = defaultdict(lambda: rng.expovariate(1))
        self._values: defaultdict[str, set[float]] = defaultdict(set)
        self._row: Row = {}

    def pick(self, legal: Sequence[str]) -> str | None:
        """Returns an offer that is not known to close the game, if there is one."""
        tree: Tree = offers_in(tuple(legal), self._listed)
        name = None
        while tree:
            weights = [self._weight(each, is_first=name is None) for each in tree]
            if not any(weights):
                return None
            (name,) = self._rng.choices(list(tree), weights)
            tree = tree[name]
        return name

    def closer(self, legal: Sequence[str]) -> str | None:
        """Returns an offer that closes the game or starts it again, if there is one."""
        closers = [name for name in legal if name in self._lore.closers or name == RELAUNCH]
        return self._rng.choice(closers) if closers else None

    def see(self, action: str | None, row: Row) -> None:
        """Takes the state after an action. A field counts the less the more values it has had."""
        news = 0.0
        for field, value in row.items() - self._row.items():
            if value == value and value not in (values := self._values[field]):
                values.add(value)
                news = max(news, 1 / len(values) ** 0.5)
        self._row = row
        for name in (
            dict.fromkeys(lineage_of(action)) if action and action not in self._listed else ()
        ):
            self.learned[name] = self.learned.get(name, Worth()).plus(Worth(1, news))

    def _weight(self, name: str, *, is_first: bool) -> float:
        if name == RELAUNCH or name in self._lore.closers:
            return 0.0
        worth = self._lore.worths.get(name, Worth()).plus(self.learned.get(name, Worth()))
        weight: float = worth.hoped_news**self._greed
        return weight * self._tastes[name] if is_first else weight
