"""Lets a user's Python function play a map's runs."""

import inspect
import random
from pathlib import Path

from uncheese.errors import UsageError, did_you_mean
from uncheese.players.given import Hand
from uncheese.runs import Move, Playthrough
from uncheese.scenario.formulas import Unreadable
from uncheese.scenario.references import load_reference

PLACE = "map.player"
MOST_ARGUMENTS = 3


class Bot:
    """A function of the state, the legal actions and a source of chance, or of the first of those.

    It returns an action's name, a name with its arguments, or None to stop.
    """

    def __init__(self, reference: str, folder: Path) -> None:
        self._function = load_reference(reference, folder, PLACE)
        if not inspect.isroutine(self._function):
            raise UsageError(f"{PLACE}: {self._function!r:.60} is not a function. Name one.")
        self._arguments = min(len(inspect.signature(self._function).parameters), MOST_ARGUMENTS)

    def play(self, game: Playthrough, hand: Hand, turns: int, seed: int) -> None:
        rng = random.Random(f"bot {seed}")
        for _ in range(turns):
            if game.is_over or not game.legal or not (move := self._choose(game, rng)):
                return
            hand.play(move)

    def _choose(self, game: Playthrough, rng: random.Random) -> Move | None:
        """Asks the function. What goes wrong in it is the scenario's fault, and not the game's."""
        try:
            choice = self._function(*(game.state, list(game.legal), rng)[: self._arguments])
        except Exception as error:
            raise Unreadable(f"{PLACE} raised {type(error).__name__}: {error}") from None
        match choice:
            case None:
                return None
            case str(name):
                move = Move(name)
            case (str(name), dict(args)):
                move = Move(name, args)
            case _:
                raise Unreadable(
                    f"{PLACE} must return an action's name, a name and a dict of arguments, or "
                    f"None, and returned {choice!r:.60}."
                )
        if name not in game.legal:
            remedy = did_you_mean(name, game.legal)
            raise Unreadable(f"{PLACE} chose {name!r}, which is not legal there. {remedy}")
        return move
