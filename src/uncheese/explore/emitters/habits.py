"""The emitters of a tester's habits, one for each."""

from functools import partial

from uncheese.explore.archive import Archive
from uncheese.explore.context import HuntContext
from uncheese.explore.emitters.base import Emitter, Proposal
from uncheese.players.habits import FADE, HABITS
from uncheese.players.wanderer import Wanderer


class HabitEmitter(Emitter):
    """Returns to a rare state, and follows one habit from there.

    In a game with screens a return is dear, so there tours have the habits as they go.
    """

    is_general = False

    def __init__(self, context: HuntContext, name: str) -> None:
        super().__init__(context)
        self.name = name

    def share(self, archive: Archive) -> float:
        return super().share(archive) * (not self._context.action_space.takes_offers) / len(HABITS)

    def propose(self, archive: Archive) -> Proposal:
        player = partial(Wanderer, fingers=self.fingers(), habits=(HABITS[self.name],))
        return Proposal(archive.choose(self), player=player, patience=FADE)


def habit_emitters(context: HuntContext) -> list[Emitter]:
    return [HabitEmitter(context, name) for name in HABITS]
