"""Tours: long sittings from the reset, through every menu and death, as a player has them.

A game with screens has much that no cell shows, and a short run would not pay for its reset.
"""

from uncheese.cells import TEXT
from uncheese.explore.archive import Archive
from uncheese.explore.context import HuntContext
from uncheese.explore.emitters.base import Proposal
from uncheese.explore.emitters.resets import OnNewSeeds
from uncheese.explore.legs import Leg
from uncheese.offers import family_of
from uncheese.runs import WAY_OUT, Readings
from uncheese.search.plans import NO_LIMIT, Plan

FIRST_MOVES, MOST_MOVES = 150, 1500  # past most titles, and what a replay can still afford
FRESH_SHARE, STALE_SHARE = 400, 4  # times that of the random runs that they stand in for
PATIENCE = 3  # times the steps by which the last new kind of thing had turned up


class Tours(OnNewSeeds):
    """Has most of the steps while new kinds of things turn up, and then leaves them to cells."""

    name, is_general = "tours", True

    def __init__(self, context: HuntContext) -> None:
        super().__init__(context)
        self._kinds: set[str] = set()  # of fields, of their texts, of offers and of code
        self._tours = self._steps = self._last_news_at = 0

    def share(self, archive: Archive) -> float:
        if not self._context.action_space.takes_offers:
            return 0
        if self._context.triage.doubts_resets:  # so only a new process can be trusted
            return NO_LIMIT
        is_stale = self._steps > PATIENCE * self._last_news_at + MOST_MOVES
        return (super().share(archive) or 1) * (STALE_SHARE if is_stale else FRESH_SHARE)

    def propose(self, archive: Archive) -> Proposal:
        context, rng = self._context, self._rng
        self._tours += 1
        moves = min(FIRST_MOVES + self._last_news_at // 2, MOST_MOVES)
        is_closing = self._tours > 2 and self._tours.bit_count() == 1  # as that costs two starts
        return Proposal(
            Plan(context.action_space.random_values(rng), ()),
            player=self.tourist(rng.randrange(moves) if is_closing else NO_LIMIT),
            patience=moves,
            is_on_new_seed=self._tours > 2,  # two on one seed show which fields the player steers
            needs_new_process=context.triage.doubts_resets,
        )

    def see(self, leg: Leg, *, is_own: bool) -> None:
        outcome, known = leg.trace.outcome, len(self._kinds)
        if not self._context.action_space.takes_offers:
            return
        self._kinds.update(map(family_of, outcome.offered))
        if self._context.code.room > 1 / 2:  # or else the last few branches would keep it going
            self._kinds.update(*outcome.begun)
        if outcome.readings:
            self._kinds.update(_kinds_in(outcome.readings))
        self._steps += outcome.steps
        self._last_news_at = self._steps if len(self._kinds) > known else self._last_news_at


def _kinds_in(readings: Readings) -> set[str]:
    """Returns a run's fields and texts, less its ways out, which are no new part of the game."""
    names, texts = readings.names, dict(readings.texts)
    if WAY_OUT + TEXT in names:
        for number in readings.numbers[names.index(WAY_OUT + TEXT) :: len(names)]:
            texts.pop(number, None)
    return {*names, *texts.values()} - {WAY_OUT + TEXT}
