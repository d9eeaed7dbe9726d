"""Picks among a game's offers for an explorer, and learns which of them get a run further."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from uncheese.cells import TEXT
from uncheese.offers import (
    ODDS_IN_A_MENU,
    ODDS_IN_PLAY,
    PRESS,
    RELAUNCH,
    Lore,
    Tree,
    Worth,
    family_of,
    lineage_of,
    offers_in,
    sounds_final,
)
from uncheese.runner.numbers import Row
from uncheese.runs import IN_MENU, SCREEN, Habit
from uncheese.scenario.fields import position_among

GREEDS = (1, 2, 3)  # powers to which an offer's worth counts; each run draws one
HOPE = 0.5  # the news that is expected of an offer that has never been used
LONGEST_OUTING = 60  # moves
RECOVERY = 0.97  # of the boredom with a family that is left after each move
LARGEST_COUNT = 10**6  # a larger number is likelier a seed or an id
STUCK_MOVES = 20  # that do not move the player, after which a dialogue or a menu has the keys


@dataclass
class _Outing:
    """The moves from an offer until its screen is back, all of which that offer answers for."""

    names: set[str]
    screen: object
    moves: int = 0


class Picker:
    """Prefers the offers that have brought counts, flags and names to values new to their runs.

    That is the novelty of Iterated Width (Lipovetzky and Geffner, 2012). A tooltip changes none,
    and a card that is played changes some again and again. Each run also has tastes of its own, as
    in swarm testing (Groce et al., 2012), since one that uses every offer seldom gets far.
    """

    def __init__(self, listed: tuple[str, ...], lore: Lore, rng: random.Random) -> None:
        self._listed, self._lore, self._rng = listed, lore, rng
        self.learned: dict[str, Worth] = {}
        self._greed = rng.choice(GREEDS)
        self._tastes: defaultdict[str, float] = defaultdict(lambda: rng.uniform(0.2, 1))
        self._values: defaultdict[str, set[float]] = defaultdict(set)
        self._row: Row = {}
        self._axes: tuple[str, ...] = ()
        self._stuck_for = 0
        self._boredom: dict[str, float] = {}  # with families that have lately led nowhere
        self._outings: list[_Outing] = []
        self._has_relaunched = False

    def pick(self, legal: Sequence[str], habit: Habit, moves: int) -> str | None:
        """Returns an offer for a run that has played some moves, or None for a listed action."""
        if habit.closes_at is not None and not self._has_relaunched:
            if RELAUNCH in legal[:1]:
                self._has_relaunched = True
                return RELAUNCH
            if moves >= habit.closes_at and (closers := self._lore.closers.intersection(legal)):
                return self._rng.choice(sorted(closers))
        is_in_menu = self._row.get(IN_MENU) != 0 or self._stuck_for >= STUCK_MOVES
        verbs = offers_in(tuple(legal), self._listed)
        # A key that is no part of play, such as the pause, is never worth many of its moves.
        in_play = habit.offers if verbs.keys() - {PRESS} else min(habit.offers, ODDS_IN_PLAY)
        if self._rng.random() >= (ODDS_IN_A_MENU if is_in_menu else in_play):
            return None
        weights = {
            verb: {
                name: self._weight(name, verb) * self._interest(name, kinds)
                for name, kinds in families.items()
            }
            for verb, families in verbs.items()
        }
        # A verb goes by its best, so that many tooltips do not outweigh one card.
        verb = self._draw({verb: max(own.values()) for verb, own in weights.items()})
        if verb is None or (name := self._draw(weights[verb])) is None:
            return None
        tree = verbs[verb][name]
        while tree and (name := self._draw({each: self._weight(each, name) for each in tree})):
            tree = tree[name]
        return name

    def see(self, action: str | None, row: Row) -> None:
        """Takes the state after an action, and credits the offers that led to it."""
        before, news = self._row, self._news_in(row)
        self._row = row
        if action is None:
            return
        self._boredom = {name: RECOVERY * each for name, each in self._boredom.items()}
        if action not in self._listed:
            self._outings.append(_Outing(set(lineage_of(action)), _screen_of(before)))
            if not news and _screen_of(row) == _screen_of(before):
                self._boredom[family_of(action)] = self._boredom.get(family_of(action), 0) + 1
        for outing in self._outings:
            outing.moves += 1
            for name in outing.names:
                self.learned[name] = self.learned.get(name, Worth()).plus(Worth(1, news))
        here = _screen_of(row)
        self._outings = [e for e in self._outings if e.screen != here and e.moves < LONGEST_OUTING]
        if row.get(IN_MENU) == 0:
            self._axes = self._axes or position_among(row).axes
        has_moved = any(row.get(axis) != before.get(axis) for axis in self._axes)
        self._stuck_for = 0 if has_moved else self._stuck_for + (action in self._listed)

    def _news_in(self, row: Row) -> float:
        """Says how new a state is. A field counts the less the more values it has had."""
        news = 0.0
        for field, value in row.items() - self._row.items():
            is_count = value % 1 == 0 and abs(value) < LARGEST_COUNT
            is_telling = field != SCREEN + TEXT if field.endswith(TEXT) else is_count
            if is_telling and value not in (values := self._values[field]):
                news = max(news, len(values) ** -0.5 if values else 0)
                values.add(value)
        return news

    def _draw(self, weights: dict[str, float]) -> str | None:
        is_any = any(weights.values())
        return self._rng.choices(list(weights), list(weights.values()))[0] if is_any else None

    def _weight(self, name: str, like: str) -> float:
        """What is known of the wider group that a name is `like` counts as one move of its own."""
        # The search has yet to learn what has just closed the game.
        if name in self._lore.closers or (self._has_relaunched and sounds_final(name)):
            return 0.0
        hope = (HOPE + self._worth_of(like).plus(Worth(1, HOPE)).rate) / 2
        rate = self._worth_of(name).plus(Worth(1, hope)).rate
        return float(rate**self._greed * self._tastes[name])

    def _interest(self, family: str, kinds: Tree) -> float:
        """Falls once each of a family has been tried in vain, so that a dull screen is left."""
        boredom = self._boredom.get(family, 0)
        return (
            float((1 + boredom / sum(map(len, kinds.values()))) ** -self._greed) if boredom else 1
        )

    def _worth_of(self, name: str) -> Worth:
        return self._lore.worths.get(name, Worth()).plus(self.learned.get(name, Worth()))


def _screen_of(row: Row) -> object:
    return row.get(SCREEN + TEXT), row.get(IN_MENU)
