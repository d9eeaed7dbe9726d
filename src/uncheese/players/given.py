"""The players of what a run's inputs hold: a script, and then a policy."""

import random
from collections.abc import Collection
from dataclasses import dataclass

from uncheese.runs import Inputs, Move, Patience, Playthrough, Run
from uncheese.scenario.expressions import ExpressionError, expression
from uncheese.scenario.formulas import Unreadable


class UnreadableRule(Unreadable):
    """The condition of a policy's rule failed on a state."""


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


@dataclass(frozen=True)
class Script:
    """Plays a list of moves in order, and skips each that is not legal in its turn."""

    inputs: Inputs
    hand: Hand
    save_every: int

    def play(self, game: Playthrough) -> None:
        for position, asked in enumerate(self.inputs.actions):
            if game.is_over:
                return
            move = asked
            if asked.index is not None and (action := game.action_at(asked.index)) is not None:
                move = self.inputs.styled(position, action)
            if move.action not in game.legal:
                game.skip()
                continue
            self.hand.play(move, is_as_asked=move is asked)
            if self.save_every and len(game.played) % self.save_every == 0:
                game.save()


@dataclass(frozen=True)
class Rules:
    """Plays the first rule of a policy that holds and is legal, turn after turn, while any does."""

    inputs: Inputs
    hand: Hand
    patience: Patience | None

    def play(self, game: Playthrough) -> None:
        inputs, patience = self.inputs, self.patience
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
            self.hand.play(move, rule=place)
            if patience:
                state = tuple(map(game.row.get, patience.fields))
                idle = idle + 1 if state in seen else 0
                seen.add(state)
