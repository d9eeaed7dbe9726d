"""The habit of taking shortcuts."""

from collections.abc import Sequence
from itertools import repeat

from uncheese.offers import GO_TO
from uncheese.players.habits import FADE, LOOKOUT, Wishes, until
from uncheese.players.outing import Outing
from uncheese.runs import IN_MENU


def cheat(aids: Sequence[str], scenes: Sequence[str], outing: Outing) -> Wishes:
    """Takes some aids, which last. Once it is past the title, it brings in a scene now and then."""
    yield from aids
    for scene in scenes:
        yield from until(lambda: outing.game.row.get(IN_MENU) == 0)
        yield scene
        yield from repeat(None, LOOKOUT if scene.startswith(GO_TO) else FADE)
    yield from repeat(None)
