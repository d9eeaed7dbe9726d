"""Actions that a game offers anew at each step, beside those that it lists, and how to pick one.

An offer's name is a verb and its object, as in `click "New run"` or `drag Strike to Bat`.
"""

import random
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

RELAUNCH = "relaunch"  # all that a game offers once it has closed itself

ODDS_IN_PLAY = 0.01  # of taking an offer, such as the pause, in place of a listed action
ODDS_IN_A_MENU = 0.75  # which leaves the rest for waiting, and for menus that go by keys

_PARTICULARS = re.compile(r" to .*| \(\d+, \d+\)| ?\d+")
_SOUNDS_FINAL = re.compile(r"quit|exit|close the window", re.IGNORECASE)

Families = dict[str, tuple[str, ...]]


class Habits(NamedTuple):
    """What a search has learned of a game's offers."""

    uses: Mapping[str, int]  # of each offer, and of each family
    closers: frozenset[str]  # the offers that close the game


def is_offer(action: str) -> bool:
    """Whether a name could be an offer's, and so need not be among a game's listed actions."""
    return " " in action or action == RELAUNCH


def sounds_final(action: str) -> bool:
    return _SOUNDS_FINAL.search(action) is not None


@lru_cache(maxsize=16_384)
def family_of(offer: str) -> str:
    """Returns what offers share that differ only in a number or in where they lead."""
    return _PARTICULARS.sub("", offer) if is_offer(offer) else offer


@lru_cache(maxsize=256)
def families_in(legal: tuple[str, ...], listed: tuple[str, ...]) -> Families:
    families: dict[str, list[str]] = {}
    for offer in (name for name in legal if name not in frozenset_of(listed)):
        families.setdefault(family_of(offer), []).append(offer)
    return {family: tuple(offers) for family, offers in families.items()}


@lru_cache(maxsize=16)
def frozenset_of(names: tuple[str, ...]) -> frozenset[str]:
    return frozenset(names)


def blind_pick(
    index: int,
    legal: tuple[str, ...],
    listed: tuple[str, ...],
    closers: frozenset[str],
    *,
    is_in_menu: bool,
) -> str | None:
    """Returns the action that an index lands on, or None if the game has closed."""
    rng, families = random.Random(index), families_in(legal, listed)
    if families and rng.random() < (ODDS_IN_A_MENU if is_in_menu else ODDS_IN_PLAY):
        offer = rng.choice(rng.choice(list(families.values())))
        if offer != RELAUNCH and offer not in closers and not sounds_final(offer):
            return offer
    own = [name for name in legal if name in frozenset_of(listed)]
    return rng.choice(own) if own else None


class Picker:
    """Picks offers for one run: a family and then one of it, the less used the likelier.

    Each run also has tastes of its own, as in swarm testing (Groce et al., 2012). A run that uses
    every offer would seldom get far, since some of them go back to the title.
    """

    def __init__(self, listed: tuple[str, ...], habits: Habits, rng: random.Random) -> None:
        self._listed, self._habits, self._rng = listed, habits, rng
        self._uses: Counter[str] = Counter()  # in this run
        self._tastes: dict[str, float] = {}

    def pick(self, legal: Sequence[str]) -> str | None:
        """Returns an offer that is not known to close the game, if there is one."""
        families, rng = families_in(tuple(legal), self._listed), self._rng
        names = [name for name in families if name != RELAUNCH]
        if not names:
            return None
        (family,) = rng.choices(names, [self._taste(n) * self._rarity(n) for n in names])
        (offer,) = rng.choices(families[family], list(map(self._rarity, families[family])))
        self._uses.update({family, offer})
        return None if offer in self._habits.closers else offer

    def closer(self, legal: Sequence[str]) -> str | None:
        """Returns an offer that closes the game or starts it again, if there is one."""
        closers = [name for name in legal if name in self._habits.closers or name == RELAUNCH]
        return self._rng.choice(closers) if closers else None

    def _rarity(self, name: str) -> float:
        return float((1 + self._habits.uses.get(name, 0) + self._uses[name]) ** -0.5)

    def _taste(self, family: str) -> float:
        if family not in self._tastes:
            self._tastes[family] = self._rng.random() ** 3
        return self._tastes[family]
