"""The emitters that begin at the reset."""

from functools import partial

from uncheese.explore.archive import Archive
from uncheese.explore.context import HuntContext
from uncheese.explore.emitters.base import LEAST_PATIENCE, Emitter, Proposal
from uncheese.explore.emitters.untried import SYSTEMATIC_SHARE
from uncheese.explore.legs import Leg
from uncheese.explore.variation import rollout
from uncheese.players.wanderer import Wanderer
from uncheese.search.plans import NO_LIMIT, Plan

FIRST_MOVES = 16
MOST_HOLDS = 40  # actions; a game with more is no game of buttons


class OnNewSeeds(Emitter):
    """Keeps some steps whatever it finds, since nothing shows a rare seed until it hits."""

    is_general = is_judged_by_news = False

    def share(self, archive: Archive) -> float:
        """Holds its own beside a systematic search, which in an endless level never ends."""
        return super().share(archive) * (SYSTEMATIC_SHARE / 4 if archive.roles.is_exact else 1 / 2)


class RandomRuns(OnNewSeeds):
    """Plays at random on a new seed, so that exploring is never much worse than that.

    Each run may be twice as long as the last, or half as long if that faulted.
    """

    name, is_general = "random", True

    def __init__(self, context: HuntContext) -> None:
        super().__init__(context)
        self._moves, self._runs = FIRST_MOVES, 0

    def share(self, archive: Archive) -> float:
        return (
            super().share(archive) * (not self._context.action_space.takes_offers)
            if len(archive)
            else 1
        )

    def propose(self, archive: Archive) -> Proposal:
        context = self._context
        moves = self._moves
        if context.action_space.length == NO_LIMIT:  # so each doubling gets as many steps
            moves = min(self.some_moves(2 * LEAST_PATIENCE), moves)
        plan = Plan(context.action_space.random_values(self._rng), ())
        # The first runs are on one seed, which shows the fields that the player steers.
        self._runs += 1
        is_on_new_seed = bool(len(archive)) or self._runs > 2 * FIRST_MOVES
        return Proposal(plan, rollout(context, moves), is_on_new_seed=is_on_new_seed)

    def see(self, leg: Leg, *, is_own: bool) -> None:
        if is_own:
            outcome = leg.trace.outcome
            moves = len(outcome.played) // 2 if outcome.faulted else 2 * self._moves
            self._moves = min(max(moves, 1), self._context.horizon)


class OtherSeeds(OnNewSeeds):
    """Plays some of a route again on a new seed. Each doubling of that part gets as many steps."""

    name, is_general = "other-seeds", True

    def propose(self, archive: Archive) -> Proposal:
        elite, moves = archive.choose(self), self.some_moves()
        start = (
            elite
            if moves >= elite.route.depth
            else Plan(elite.origin.values, elite.route.moves()[: moves - LEAST_PATIENCE])
        )
        return self.wandering(start)._replace(is_on_new_seed=True)


class Holds(Emitter):
    """Holds each action once from the reset, which is the first thing that a player tries."""

    name = "holds"

    def __init__(self, context: HuntContext) -> None:
        super().__init__(context)
        space = context.action_space
        names = [] if space.takes_offers else space.names  # such a game begins on its title
        self._names = self._rng.sample(names, min(len(names), MOST_HOLDS))

    def share(self, archive: Archive) -> float:
        return 4 * super().share(archive)  # as it is soon done

    def propose(self, archive: Archive) -> Proposal | None:
        if not self._names:
            return None
        space = self._context.action_space
        player = partial(Wanderer, repeats=1, first=space.move(self._names.pop(), self._rng, 1))
        patience = LEAST_PATIENCE if self._context.seeks_bug else self._context.horizon
        return Proposal(Plan(space.random_values(self._rng), ()), (), player, patience)
