"""The interface of an emitter.

The term is from quality diversity (Fontaine et al., "Covariance Matrix Adaptation for the Rapid
Illumination of Behavior Space", 2020).
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from uncheese.buttons import pad_of
from uncheese.explore.archive import Archive
from uncheese.explore.context import HuntContext
from uncheese.explore.frontier import Frontier
from uncheese.explore.legs import Elite, Leg
from uncheese.players.habits import HABITS, LOOKOUT
from uncheese.players.outing import Brief
from uncheese.players.wanderer import Wanderer
from uncheese.runs import Move, Player
from uncheese.search.plans import NO_LIMIT, Plan

LEAST_PATIENCE = 3  # moves: to turn, to step, and to do something there
REPEATS = (0.0, 0.5, 0.8, 0.9)  # a menu wants none, and a run-up many
STEERING_ODDS = (0.07, 0.15, 0.25)  # of a change in a pair of buttons, which is held for long
TAPPING_ODDS = (0.1, 0.35, 0.5, 0.6)  # and of one that stands alone
STEPS_TO_HABITS = 6000  # with them from the start, 1 short scan in 8 found a gap, and not 4
OFFER_ODDS = (0.003, 0.02, 0.1, 0.3)  # outside menus, from an action game to one of clicks


class Proposal(NamedTuple):
    """A run to play: where it begins, a script, and who plays on from there."""

    start: Elite | Plan  # a plan is played from the reset
    script: tuple[Move, ...] = ()
    player: Callable[[Brief], Player] | None = None
    patience: int = 0  # of that player
    frontier: Frontier | None = None  # whose cells it goes by, if not by the archive's own
    is_on_new_seed: bool = False
    needs_new_process: bool = False
    seed: int | None = None  # for a plan that was found on one


class Emitter:
    """One way to propose a run.

    A subclass in a file of this package is picked up with no other edit.
    """

    name: str
    is_general = True  # it serves any search, and needs nothing but the context
    is_judged_by_news = True  # or else it keeps its share, whatever it finds

    def __init__(self, context: HuntContext) -> None:
        self._context, self._rng = context, context.rng

    @classmethod
    def serves(cls, context: HuntContext) -> bool:
        return cls.is_general

    def share(self, archive: Archive) -> float:
        """Returns its share of the steps beside the others', before what it finds is counted."""
        return 1.0 if len(archive) else 0.0

    def propose(self, archive: Archive) -> Proposal | None:
        """Returns a run, or None to leave this one to another emitter."""
        raise NotImplementedError

    def see(self, leg: Leg, *, is_own: bool) -> None:
        """Takes each run of its explorer."""

    def wandering(self, start: Elite | Plan, script: tuple[Move, ...] = ()) -> Proposal:
        """Proposes random play, for a patience of which each doubling gets as many steps."""
        rng = self._rng
        patience = min(self.some_moves(), self._context.horizon)
        player = partial(Wanderer, repeats=rng.choice(REPEATS), fingers=self.fingers())
        return Proposal(start, script, player, patience)

    def tourist(self, closes_at: int = NO_LIMIT) -> "partial[Wanderer]":
        """Draws a player for a game with screens. In a scan, half of them have some habits.

        None does at first, since habits keep a run from getting far.
        """
        rng, ledger = self._rng, self._context.ledger
        habits = [habit for name, habit in HABITS.items() if ledger.has(name)]
        is_time = self._context.scenario.is_scan and self._context.budget.steps >= STEPS_TO_HABITS
        count = rng.randint(1, 3) * rng.getrandbits(1) * is_time
        return partial(
            Wanderer,
            fingers=self.fingers(),
            offers=rng.choice(OFFER_ODDS),
            closes_at=closes_at,
            habits=tuple(rng.sample(habits, min(count, len(habits)))),
        )

    def playing_on(self, start: Elite | Plan) -> Proposal:
        """Proposes to go on from somewhere, in the way that suits the game."""
        if not self._context.action_space.takes_offers:
            return self.wandering(start)
        return Proposal(start, player=self.tourist(), patience=LOOKOUT)

    def some_moves(self, least: int = LEAST_PATIENCE) -> int:
        """Draws a number of moves, of which each doubling gets as many steps."""
        return int(least / (1 - self._rng.random()))

    def fingers(self) -> tuple[float, ...]:
        """Draws for each group of buttons the odds of a change, if the game's buttons combine."""
        groups = pad_of(tuple(self._context.action_space.names)).groups
        return tuple(
            self._rng.choice(STEERING_ODDS if len(g) == 2 else TAPPING_ODDS) for g in groups
        )
