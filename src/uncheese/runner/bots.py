"""Lets a user's Python function choose moves."""

import inspect
import random
import traceback
from pathlib import Path

from uncheese.errors import UsageError, did_you_mean
from uncheese.runs import Move, Playthrough
from uncheese.scenario import Scenario
from uncheese.scenario.formulas import Unreadable
from uncheese.scenario.references import load_reference

MOST_ARGUMENTS = 3


class Bot:
    """A function of the state, the legal actions and a source of chance, or of the first of those.

    It returns an action's name, a name with its arguments, or None to stop.
    """

    def __init__(self, scenario: Scenario) -> None:
        self._place = place = "map.player" if scenario.map.player else "hunt.player"
        self._function = load_reference(str(scenario.bot), scenario.folder, place)
        if not inspect.isroutine(self._function):
            raise UsageError(f"{place}: {self._function!r:.60} is not a function. Name one.")
        self._arguments = min(len(inspect.signature(self._function).parameters), MOST_ARGUMENTS)

    def choose(self, game: Playthrough, rng: random.Random) -> Move | None:
        """Asks the function. What goes wrong in it is the scenario's fault, and not the game's."""
        try:
            choice = self._function(*(game.state, list(game.legal), rng)[: self._arguments])
        except Exception as error:
            line = traceback.extract_tb(error.__traceback__)[-1]
            where = f"{Path(line.filename).name}:{line.lineno}"
            raise Unreadable(
                f"{self._place} raised {type(error).__name__}: {error} (at {where})"
            ) from None
        match choice:
            case None:
                return None
            case str(name):
                move = Move(name)
            case (str(name), dict(args)):
                move = Move(name, args)
            case _:
                raise Unreadable(
                    f"{self._place} must return an action's name, a name and a dict of arguments, "
                    f"or None, and returned {choice!r:.60}."
                )
        if name not in game.legal:
            remedy = did_you_mean(name, game.legal)
            raise Unreadable(f"{self._place} chose {name!r}, which is not legal there. {remedy}")
        return move
