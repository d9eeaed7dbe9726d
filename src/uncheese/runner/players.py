"""Players choose the moves of a run inside the worker, from the plain data in its request.

The outcome lists the moves that were played, so any run replays as a script.
"""

import random
from collections.abc import Collection, Sequence
from typing import Protocol

from uncheese.runner.numbers import Row
from uncheese.runs import Inputs, Move, Patience, Run, State, Values
from uncheese.scenario.expressions import ExpressionError, expression
from uncheese.scenario.formulas import Unreadable


class UnreadableRule(Unreadable):
    """The condition of a policy's rule failed on a state."""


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
        """Whether it has a snapshot to go back to, and has hit nothing that an undo would lose."""

    @property
    def names(self) -> Values:
        """What a policy sees, which is some steps old if the run has a delay."""

    @property
    def state(self) -> State: ...

    def action_at(self, index: int) -> str | None:
        """Returns the legal action that an index lands on, if there is any."""

    def play(self, move: Move, *, is_as_asked: bool = False, rule: int | None = None) -> None:
        """Plays a legal move by name. Unless the request lists it so, it is noted for a crash."""

    def skip(self) -> None:
        """Passes over a move of the script that is not legal."""

    def save(self) -> None:
        """Takes a snapshot, if the run takes any."""

    def undo(self) -> None:
        """Goes back to the last snapshot."""


class Hand:
    """Presses what a player means to, but for the run's share of mistakes."""

    def __init__(self, game: Playthrough, run: Run, with_arguments: Collection[str]) -> None:
        self._game, self._mistakes = game, run.inputs.mistakes
        self._with_arguments = with_arguments
        if self._mistakes:
            self._rng = random.Random(f"mistakes {run.seed}")
            meant = (*run.inputs.actions, *(rule.move for rule in run.inputs.policy))
            self._args = {move.action: move.args for move in meant if move.args}

    def play(self, move: Move, *, is_as_asked: bool = False, rule: int | None = None) -> None:
        if others := self._mistakes_for(move):
            name = self._rng.choice(others)
            self._game.play(Move(name, self._args.get(name, {}), move.hold))
        else:
            self._game.play(move, is_as_asked=is_as_asked, rule=rule)

    def _mistakes_for(self, move: Move) -> list[str]:
        """Returns what may be pressed in place of a move, or nothing if it is played as meant."""
        mistakes, game = self._mistakes, self._game
        if (
            not mistakes
            or len(game.played) < mistakes.after
            or self._rng.random() >= mistakes.share
        ):
            return []
        playable = (n for n in game.legal if n in self._args or n not in self._with_arguments)
        return [name for name in playable if name != move.action]


def play_script(game: Playthrough, hand: Hand, inputs: Inputs, save_every: int) -> None:
    """Plays a list of moves in order, and skips each that is not legal in its turn."""
    for position, asked in enumerate(inputs.actions):
        if game.is_over:
            return
        move = asked
        if asked.index is not None and (action := game.action_at(asked.index)) is not None:
            move = inputs.styled(position, action)
        if move.action not in game.legal:
            game.skip()
            continue
        hand.play(move, is_as_asked=move is asked)
        if save_every and len(game.played) % save_every == 0:
            game.save()


def play_policy(game: Playthrough, hand: Hand, inputs: Inputs, patience: Patience | None) -> None:
    """Plays the first rule that holds and is legal, turn after turn, until none does."""
    rules = [(rule.move, expression(rule.condition or "True")) for rule in inputs.policy]
    seen: set[tuple[float | None, ...]] = set()
    idle = 0
    for _ in range(inputs.turns if rules else 0):
        if game.is_over or (patience and idle >= patience.turns):
            return
        names = game.names | {"last": game.played[-1].action if game.played else ""}
        for place, (move, condition) in enumerate(rules):
            try:
                if move.action in game.legal and condition(names):
                    break
            except ExpressionError as error:
                raise UnreadableRule(f"the policy's rule {place + 1}: {error}") from None
        else:
            return
        hand.play(move, rule=place)
        if patience:
            state = tuple(map(game.row.get, patience.fields))
            idle = idle + 1 if state in seen else 0
            seen.add(state)
