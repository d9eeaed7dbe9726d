"""Players choose the moves of a run inside the worker, from the plain data in its request.

The outcome lists the moves that were played, so any run replays as a script.
"""

from collections.abc import Sequence
from typing import Protocol

from uncheese.runner.readings import Row
from uncheese.runs import Inputs, Move


class Playthrough(Protocol):
    """A run in progress, as a player sees it."""

    steps: int  # with those that were taken back
    played: list[Move]
    row: Row  # the numbers of the state, if the run observes them

    @property
    def legal(self) -> Sequence[str]: ...

    @property
    def is_over(self) -> bool: ...

    @property
    def can_undo(self) -> bool:
        """Whether it takes snapshots, and has hit nothing that an undo would lose."""

    def play(self, move: Move, *, is_as_asked: bool = False) -> None:
        """Plays a legal move by name. Unless the request lists it so, it is noted for a crash."""

    def skip(self) -> None:
        """Passes over a move of the script that is not legal."""

    def save(self) -> None:
        """Takes a snapshot, if the run takes any."""

    def undo(self) -> None:
        """Goes back to the last snapshot."""


def play_script(game: Playthrough, inputs: Inputs, save_every: int) -> None:
    """Plays a list of moves in order, and skips each that is not legal in its turn."""
    for position, asked in enumerate(inputs.actions):
        if game.is_over:
            return
        move, legal = asked, game.legal
        if asked.index is not None and legal:
            move = inputs.styled(position, legal[asked.index % len(legal)])
        if move.action not in legal:
            game.skip()
            continue
        game.play(move, is_as_asked=move is asked)
        if save_every and len(game.played) % save_every == 0:
            game.save()
