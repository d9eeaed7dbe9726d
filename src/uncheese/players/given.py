"""The players of what a run's inputs hold: a script, and then a policy or a bot."""

import random
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import filterfalse

from uncheese.offers import closes
from uncheese.runs import Inputs, Move, Playthrough, PolicyRule, Run, Values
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
    """Plays the first rule of a policy that holds, or else the bot's move, turn after turn."""

    run: Run
    hand: Hand
    has_offers: bool

    def play(self, game: Playthrough) -> None:
        inputs, patience = self.run.inputs, self.run.patience
        rng = random.Random(f"rules {self.run.seed}") if inputs.policy else None
        seen: set[tuple[float | None, ...]] = set()
        idle = 0
        for _ in range(inputs.turns * inputs.plays_on):
            if game.is_over or (patience and idle >= patience.turns):
                return
            place, move = self._choose(game, rng) if rng else (None, None)
            if not (move := move or (game.bots_move() if inputs.has_bot else None)):
                return
            self.hand.play(move, rule=place)
            if patience:
                state = tuple(map(game.row.get, patience.fields))
                idle = idle + 1 if state in seen else 0
                seen.add(state)

    def _choose(self, game: Playthrough, rng: random.Random) -> tuple[int, Move | None]:
        """Returns the place and the move of the first rule that holds, or one past the last."""
        policy, holding = self.run.inputs.policy, self._holding(game)
        place, actions = next(holding, (len(policy), []))
        if not actions:
            return place, None
        rule = policy[place]
        if place not in game.needed_rules:
            game.needed_rules.add(self._stand_in(rule, holding) or place)
        return place, Move(rule.action or rng.choice(actions), rule.args, rule.hold)

    def _holding(self, game: Playthrough) -> Iterator[tuple[int, list[str]]]:
        """Yields the place of each rule that holds, with the actions that it may play."""
        legal = within = tuple(game.legal)
        if self.has_offers:  # where a pattern would sooner or later take Quit
            within = tuple(filterfalse(closes, legal))
        names = game.names | {"last": game.played[-1].action if game.played else ""}
        for place, rule in enumerate(self.run.inputs.policy):
            try:
                if actions := _actions_for(rule, within if rule.like else legal, names):
                    yield place, actions
            except ExpressionError as error:
                raise UnreadableRule(f"the policy's rule {place + 1}: {error}") from None

    def _stand_in(self, rule: PolicyRule, later: Iterator[tuple[int, list[str]]]) -> int | None:
        """Returns the place of the next rule that holds, if that would play the same move."""
        with suppress(UnreadableRule, StopIteration):
            place, _ = next(later)
            if rule.action and self.run.inputs.policy[place].move == rule.move:
                return place
        return None


def _actions_for(rule: PolicyRule, legal: tuple[str, ...], names: Values) -> list[str]:
    """Returns the legal actions for which a rule holds."""
    fitting = rule.fitting(legal)
    if rule.condition is None:
        return list(fitting)
    holds = expression(rule.condition)
    return [name for name, words in fitting.items() if holds(names | words if words else names)]
