"""The player that plays at random, for as long as it reaches new cells."""

import time
from dataclasses import dataclass
from itertools import chain

from uncheese.buttons import pad_of
from uncheese.offers import ODDS_IN_PLAY
from uncheese.players.habits import Habit, Wishes
from uncheese.players.outing import Brief, Outing
from uncheese.players.picker import Picker
from uncheese.runs import Move, Playthrough

REPEATS_ON_NEWS = 0.9  # the least odds of repeating a move that has just reached a new cell
SITS_OUT_A_DEATH = 0.05  # as odds: what a game does then has bugs of its own, but takes long


@dataclass(frozen=True)
class Wanderer:
    """Goes straight on until something stops it, or moves each finger on its own."""

    brief: Brief
    repeats: float = 0.0  # the odds of playing a move again; at 1 it does so even against a wall
    first: Move | None = None
    fingers: tuple[float, ...] = ()  # for each group of buttons, the odds of a change at each move
    offers: float = ODDS_IN_PLAY  # the odds of taking an offer at each move, outside menus
    closes_at: int | None = None  # moves; whenever the game closes, it then starts it again once
    habits: tuple[Habit, ...] = ()  # that take its moves over now and then

    @property
    def most_steps(self) -> int:
        return self.brief.most_steps

    def play(self, game: Playthrough) -> None:
        brief, outing = self.brief, Outing(self.brief, game)
        picker = brief.lore and Picker(brief.actions, brief.lore, outing.rng, game.row, game.legal)
        again = held = self.first  # the last listed action, which an offer only interrupts
        wishes = self._wishes(outing)
        while not game.is_over:
            offer = next(wishes, None) or self._offer(game, picker)
            move = outing.styled(offer) if offer else again
            if not (move and outing.may_play(move)) and outing.choices:
                move = outing.styled(outing.rng.choice(outing.choices))
            if not (move and outing.may_play(move)):
                break
            began_at = time.monotonic()
            outing.play(move)
            if picker:
                picker.see(move.action, game.row, game.legal, self._cost_since(began_at))
            elif outing.is_dead and outing.rng.random() < SITS_OUT_A_DEATH:
                while outing.is_dead and outing.may_play(move):
                    outing.play(move)
            # An oracle may want to see how a fall ends, which a tour will in any case.
            if outing.has_had_enough or (outing.is_outside and self.closes_at is None):
                break
            held = held if offer else move
            again = self._with_other_fingers(outing, held) if self.fingers else None
            again = move if not self.fingers and self._repeats(outing) else again
        if picker:
            game.worths.update(picker.learned)

    def _wishes(self, outing: Outing) -> Wishes:
        """Follows one habit after another, and passes over what it may not play."""
        while self.habits:
            for name in chain([None], outing.rng.choice(self.habits)(outing)):
                yield name if name and outing.may_choose(name) else None

    def _offer(self, game: Playthrough, picker: Picker | None) -> str | None:
        if picker is None or self.repeats == 1:
            return None
        return picker.pick(game.legal, len(game.played), self.offers, self.closes_at)

    def _repeats(self, outing: Outing) -> bool:
        if self.repeats == 1 or outing.is_blocked:
            return self.repeats == 1
        is_underway = outing.is_new and self.repeats > 0
        return outing.rng.random() < max(self.repeats, is_underway * REPEATS_ON_NEWS)

    def _with_other_fingers(self, outing: Outing, held: Move | None) -> Move | None:
        pad = pad_of(self.brief.actions)
        name = pad.changed(held.action or "", self.fingers, outing.rng) if held else None
        return None if name is None or name in self.brief.avoided else outing.styled(name)

    def _cost_since(self, began_at: float) -> float:
        """Returns how many usual moves the last one has cost, which is at least one."""
        timing = self.brief.timing
        return max((time.monotonic() - began_at) / timing.seconds_a_step, 1) if timing else 1
