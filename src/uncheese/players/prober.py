"""The player that tries each action once from a cell, and takes back what leads nowhere new."""

from collections.abc import Mapping
from dataclasses import dataclass

from uncheese.players.outing import Brief, Outing
from uncheese.runs import Move, Playthrough

LONGEST_CROSSING = 4  # moves, to leave a cell that is about two moves wide


@dataclass(frozen=True)
class Prober:
    """Ends in the first new cell that it finds, or at even odds goes on from there.

    With no snapshot to go back to, it walks on and tries what is untried wherever it lands.
    """

    brief: Brief
    untried: Mapping[int, tuple[str, ...]]  # by cell; in a new one, every action is

    @property
    def most_steps(self) -> int:
        return self.brief.most_steps

    def play(self, game: Playthrough) -> None:
        outing = Outing(self.brief, game)
        untried = {cell: list(names) for cell, names in self.untried.items()}
        name = ""  # that has just led somewhere new, and so may do so again
        while not game.is_over and not outing.is_outside:
            left = untried.get(outing.cell, [])
            if not left and (outing.has_had_enough or not outing.choices):
                return
            name = name if name in left else outing.rng.choice(left or outing.choices)
            is_untried, move = name in left, outing.styled(name)
            if is_untried:
                left.remove(name)
            if name not in game.legal:
                continue
            if not outing.may_play(move):
                return
            _cross(outing, move)
            if outing.is_new or outing.is_shorter:
                untried[outing.cell] = list(outing.choices) * outing.is_new
                if game.can_undo and outing.may_stop and outing.rng.random() < 1 / 2:
                    return
            elif is_untried and game.can_undo and not outing.is_outside:
                outing.undo()


def _cross(outing: Outing, move: Move) -> None:
    """Plays a move until it has left its cell or is blocked."""
    cell = outing.cell
    for _ in range(LONGEST_CROSSING):
        outing.play(move)
        if outing.cell != cell or outing.is_blocked or not outing.may_play(move):
            return
