"""The emitter that lets the user's bot lead the way to states that random play never reaches."""

from functools import partial

from uncheese.explore.archive import Archive
from uncheese.explore.context import HuntContext
from uncheese.explore.emitters.base import Emitter, Proposal
from uncheese.explore.emitters.untried import SYSTEMATIC_SHARE
from uncheese.players.follower import Follower
from uncheese.search.plans import Plan

SLIPS = (0.0, 0.02, 0.1)  # as odds: the bot itself, and what it does after a false move


class BotRuns(Emitter):
    """Plays the bot from the reset, and from states that the others have found."""

    name = "bot"

    @classmethod
    def serves(cls, context: HuntContext) -> bool:
        return bool(context.scenario.bot)

    def share(self, archive: Archive) -> float:
        """Holds its own beside a systematic search, which never gets as deep."""
        return SYSTEMATIC_SHARE / (2 if archive.roles.is_exact else 8)

    def propose(self, archive: Archive) -> Proposal:
        context, rng = self._context, self._rng
        is_first = not context.ledger[self.name].runs
        start = Plan(context.action_space.random_values(rng), ())
        player = partial(Follower, slips=0 if is_first else rng.choice(SLIPS))
        patience = min(context.action_space.length, context.scenario.turns)
        if is_first or not len(archive) or not rng.randrange(len(SLIPS)):
            return Proposal(
                start,
                (),
                player,
                patience,
                is_on_new_seed=bool(rng.getrandbits(1)) and not is_first,
            )
        return Proposal(
            archive.choose(self), (), player, min(self.some_moves(context.horizon), patience)
        )
