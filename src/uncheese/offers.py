"""Actions that a game offers anew at each step, beside those that it lists.

An offer's name is a verb and its object, as in `click "New run"` or `drag Strike to Bat`.
"""

import random
import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple

RELAUNCH = "relaunch"  # all that a game offers once it has closed itself
CLOSE = "close the window"
SHORTCUT = "shortcut:"  # the verb of what no player can do, and no game lists as legal
GO_TO = f"{SHORTCUT} go to"
PRESS = "press"  # the verb of a key

ODDS_IN_PLAY = 0.01  # of taking an offer, such as the pause, in place of a listed action
ODDS_IN_A_MENU = 0.75  # which leaves the rest for waiting, and for menus that go by keys

_NUMBERS = re.compile(r" \(\d+, \d+\)| ?\d+")
_DESTINATION = re.compile(r' to(?: [^"]*| "[^"]*")?$')
_SOUNDS_FINAL = re.compile(f"quit|exit|{CLOSE}", re.IGNORECASE)

Tree = dict[str, "Tree"]


class Worth(NamedTuple):
    """What an offer has brought, or all the offers of one kind or family."""

    moves: float = 0  # that it has taken up; under a time limit a slow one counts for several
    news: float = 0.0  # from 0 to 1 for each of those

    def plus(self, other: "Worth") -> "Worth":
        return Worth(self.moves + other.moves, self.news + other.news)

    @property
    def rate(self) -> float:
        return self.news / self.moves


class Lore(NamedTuple):
    """What a search has learned of a game's offers."""

    worths: Mapping[str, Worth]
    closers: frozenset[str]  # the offers that close the game


def is_offer(action: str) -> bool:
    """Whether a name could be an offer's, and so need not be among a game's listed actions."""
    return " " in action or action == RELAUNCH


def is_a_shortcut(action: str) -> bool:
    return action.startswith(SHORTCUT)


def sounds_final(action: str) -> bool:
    return _SOUNDS_FINAL.search(action) is not None


def closes(offer: str) -> bool:
    """Whether an offer is likely to cost a start of the game."""
    return offer == RELAUNCH or (is_offer(offer) and sounds_final(offer))


@lru_cache(maxsize=16_384)
def lineage_of(offer: str) -> tuple[str, str, str, str]:
    """Returns an offer's verb, its family, its kind and itself.

    For `drag Strike 2 to Bat 3` those are `drag`, `drag Strike` and `drag Strike to Bat`.
    """
    kind = _NUMBERS.sub("", offer) if is_offer(offer) else offer
    return offer.partition(" ")[0], _DESTINATION.sub("", kind), kind, offer


def family_of(offer: str) -> str:
    return lineage_of(offer)[1]


@lru_cache(maxsize=256)
def offers_in(legal: tuple[str, ...], listed: tuple[str, ...]) -> Tree:
    """Returns the offers among some actions by their lineages, less those that cost a start."""
    tree: Tree = {}
    for offer in filterfalse({*listed, RELAUNCH, CLOSE}.__contains__, legal):
        verb, family, kind, _ = lineage_of(offer)
        tree.setdefault(verb, {}).setdefault(family, {}).setdefault(kind, {})[offer] = {}
    return tree


def blind_pick(
    index: int,
    legal: tuple[str, ...],
    listed: tuple[str, ...],
    closers: frozenset[str],
    *,
    is_in_menu: bool,
) -> str | None:
    """Returns the action that an index lands on, or None if the game has closed."""
    rng, tree = random.Random(index), offers_in(legal, listed)
    if tree and rng.random() < (ODDS_IN_A_MENU if is_in_menu else ODDS_IN_PLAY):
        while tree:
            tree = tree[offer := rng.choice(list(tree))]
        if offer not in closers and not sounds_final(offer):
            return offer
    own = [name for name in listed if name in legal]
    return rng.choice(own) if own else None
