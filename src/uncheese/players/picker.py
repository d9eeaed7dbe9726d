"""Picks among a game's offers for a wanderer."""

import random
from collections import defaultdict
from collections.abc import Sequence

from uncheese.cells import TEXT, text_number
from uncheese.offers import (
    ODDS_IN_A_MENU,
    ODDS_IN_PLAY,
    PRESS,
    RELAUNCH,
    Lore,
    Tree,
    Worth,
    family_of,
    offers_in,
    sounds_final,
)
from uncheese.players.worths import Screen, Worths
from uncheese.runs import IN_MENU, SCREEN, Row
from uncheese.scenario.fields import position_among

GREEDS = (0, 2, 3)  # powers to which an offer's worth counts; each run draws one
HOPE = 0.5  # the news that is expected of an offer that has never been used
RECOVERY = 0.97  # of the boredom with a family that is left after each move
STUCK_MOVES = 20  # that do not move the player, after which a dialogue or a menu has the keys


class Picker:
    """Prefers the offers that have brought most news, or in some runs those that are least used.

    The state does not show all that matters, so a run with no greed ignores it. A greedy run has
    tastes of its own, as in swarm testing (Groce et al., 2012), since one that uses every offer
    seldom gets far.
    """

    def __init__(
        self,
        listed: tuple[str, ...],
        lore: Lore,
        rng: random.Random,
        row: Row,
        legal: Sequence[str],
    ) -> None:
        self._listed, self._lore, self._rng, self._row = listed, lore, rng, row
        self._worths = Worths(row, self._screen_of(legal))
        self._greed, self._doubts_menus = rng.choice(GREEDS), rng.random() < 1 / 2
        self._tastes: defaultdict[str, float] = defaultdict(lambda: rng.uniform(0.2, 1))
        self._axes: tuple[str, ...] = ()
        self._stuck_for = 0
        self._boredom: dict[str, float] = {}  # with families that have lately led nowhere
        self._has_relaunched = False

    @property
    def learned(self) -> dict[str, Worth]:
        return self._worths.learned

    def pick(
        self, legal: Sequence[str], moves: int, odds: float, closes_at: int | None
    ) -> str | None:
        """Returns an offer for a run that has played some moves, or None for a listed action."""
        if closes_at is not None and not self._has_relaunched:
            if RELAUNCH in legal[:1]:
                self._has_relaunched = True
                return RELAUNCH
            if moves >= closes_at and (closers := self._lore.closers.intersection(legal)):
                return self._rng.choice(sorted(closers))
        is_in_menu = self._row.get(IN_MENU) != 0 or self._stuck_for >= STUCK_MOVES
        verbs = offers_in(tuple(legal), self._listed)
        # A key that is no part of play, such as the pause, is never worth many of its moves.
        in_play = odds if verbs.keys() - {PRESS} else min(odds, ODDS_IN_PLAY)
        # With nothing to click, it may be a game of keys whose player is not seen.
        is_bare = self._doubts_menus and self._row.get(SCREEN + TEXT) == text_number("")
        in_a_menu = max(in_play, 1 / STUCK_MOVES) if is_bare else ODDS_IN_A_MENU
        if self._rng.random() >= (in_a_menu if is_in_menu else in_play):
            return None
        return self._promising(verbs) if self._greed else self._little_used(verbs)

    def see(self, action: str | None, row: Row, legal: Sequence[str], cost: float = 1) -> None:
        """Takes the state after an action, which has cost as much as so many usual moves."""
        before, self._row = self._row, row
        offer = None if action in self._listed else action
        self._boredom = {name: RECOVERY * each for name, each in self._boredom.items()}
        if not self._worths.see(offer, row, self._screen_of(legal), cost) and offer:
            self._boredom[family_of(offer)] = self._boredom.get(family_of(offer), 0) + cost
        if row.get(IN_MENU) == 0:
            self._axes = self._axes or position_among(row).axes
        has_moved = any(row.get(axis) != before.get(axis) for axis in self._axes)
        self._stuck_for = 0 if has_moved else self._stuck_for + (offer is None)

    def _promising(self, verbs: Tree) -> str | None:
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

    def _little_used(self, verbs: Tree) -> str | None:
        """Evens out the moves that each kind takes up, so that a large screen is seldom opened."""
        tree: Tree = {}
        for families in verbs.values():
            for kinds in families.values():
                tree |= kinds
        name = None
        while tree and (name := self._draw({each: self._rarity(each) for each in tree})):
            tree = tree[name]
        return name

    def _draw(self, weights: dict[str, float]) -> str | None:
        is_any = any(weights.values())
        return self._rng.choices(list(weights), list(weights.values()))[0] if is_any else None

    def _rarity(self, name: str) -> float:
        return 0 if self._may_close(name) else 1 / (1 + self._worth_of(name).moves)

    def _weight(self, name: str, like: str) -> float:
        """What is known of the wider group that a name is `like` counts as one move of its own."""
        if self._may_close(name):
            return 0
        hope = (HOPE + self._worth_of(like).plus(Worth(1, HOPE)).rate) / 2
        rate = self._worth_of(name).plus(Worth(1, hope)).rate
        return float(rate**self._greed * self._tastes[name])

    def _may_close(self, name: str) -> bool:
        # The search has yet to learn what has just closed the game.
        return name in self._lore.closers or (self._has_relaunched and sounds_final(name))

    def _interest(self, family: str, kinds: Tree) -> float:
        """Falls once each of a family has been tried in vain, so that a dull screen is left."""
        boredom = self._boredom.get(family, 0)
        return (
            float((1 + boredom / sum(map(len, kinds.values()))) ** -self._greed) if boredom else 1
        )

    def _worth_of(self, name: str) -> Worth:
        return self._lore.worths.get(name, Worth()).plus(self.learned.get(name, Worth()))

    def _screen_of(self, legal: Sequence[str]) -> Screen:
        return frozenset().union(*offers_in(tuple(legal), self._listed).values())
