"""The player that does as the user's bot would, but for a slip now and then."""

from dataclasses import dataclass

from uncheese.players.outing import Brief, Outing
from uncheese.runs import Playthrough
from uncheese.scenario.formulas import Unreadable


@dataclass(frozen=True)
class Follower:
    """Follows the bot for as long as that reaches new cells."""

    brief: Brief
    slips: float  # the odds of a random move

    @property
    def most_steps(self) -> int:
        return self.brief.most_steps

    def play(self, game: Playthrough) -> None:
        outing = Outing(self.brief, game)
        while not game.is_over and not outing.has_had_enough:
            try:
                move = game.bots_move()
            except Unreadable:  # in a state that its own play never leads to
                return
            if outing.rng.random() < self.slips and outing.choices:
                move = outing.styled(outing.rng.choice(outing.choices))
            if not move or not outing.may_play(move):
                return
            outing.play(move)
