"""Tours: long sittings from the reset, through every menu and death, as a player has them.

A game with screens has much that no cell shows, and a short run would not pay for its reset.
"""

from uncheese.hunt.context import HuntContext, Trace
from uncheese.hunt.emitters import Proposal, finger_odds
from uncheese.hunt.settings import SETTINGS
from uncheese.offers import family_of
from uncheese.runs import Habit
from uncheese.search.plans import NO_LIMIT, Plan


class Tours:
    """Has most of the steps while new kinds of things turn up, and then leaves them to cells."""

    def __init__(self, context: HuntContext) -> None:
        self._context = context
        self._kinds: set[str] = set()  # of fields, of their texts and of offers
        self._tours = self._steps = self._last_news_at = 0
        self._toured = 0  # steps

    @property
    def is_due(self) -> bool:
        """Any other run waits until its share would pay for one as long as a tour."""
        steps = self._context.own_steps + self._length()
        return self._context.action_space.takes_offers and self._toured < self._share() * steps

    def note(self, trace: Trace, *, is_tour: bool) -> None:
        """Takes each of the search's runs."""
        outcome, known = trace.outcome, len(self._kinds)
        if not self._context.action_space.takes_offers:
            return
        self._kinds.update(map(family_of, outcome.offered))
        if readings := outcome.readings:
            self._kinds.update(readings.names, readings.texts.values())
        self._steps += outcome.steps
        self._last_news_at = self._steps if len(self._kinds) > known else self._last_news_at
        self._toured += outcome.steps * is_tour

    def propose(self) -> Proposal:
        context, rng = self._context, self._context.rng
        self._tours += 1
        moves = self._length()
        is_closing = self._tours > 2 and self._tours.bit_count() == 1  # as that costs two starts
        habit = Habit(
            patience=moves,
            repeats=0.0,
            changes=finger_odds(context),
            offers=rng.choice(SETTINGS.offer_odds),
            closes_at=rng.randrange(moves) if is_closing else NO_LIMIT,
        )
        plan = Plan(context.action_space.random_values(rng), ())
        return Proposal(plan, habit=habit, needs_new_process=context.triage.doubts_resets)

    def _length(self) -> int:
        return min(SETTINGS.first_tour + self._last_news_at // 2, SETTINGS.longest_tour)

    def _share(self) -> float:
        if self._context.triage.doubts_resets:  # so only a new process can be trusted
            return 1
        is_stale = self._steps > SETTINGS.tour_patience * self._last_news_at
        return SETTINGS.fresh_share if is_stale else SETTINGS.tour_share
