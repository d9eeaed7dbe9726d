"""Players choose the moves of a run inside the worker, from the plain data in its inputs."""

from typing import Protocol

from uncheese.games.interface import StepResult
from uncheese.runner.watchdog import ACTIONS_BEGUN, Heartbeat
from uncheese.runs import Inputs, Move


class Player(Protocol):
    """Chooses moves as a run goes. The outcome lists them, so any run replays as a script."""

    skipped: list[int]  # the places of the moves that it could not play

    def choose(self, result: StepResult) -> Move | None:
        """Returns a legal move by name, or None when it has no more."""


class ScriptPlayer:
    """Plays a list of moves in order, and skips each that is not legal in its turn."""

    def __init__(self, inputs: Inputs, heartbeat: Heartbeat) -> None:
        self.skipped: list[int] = []
        self._inputs, self._heartbeat = inputs, heartbeat
        self._moves = enumerate(inputs.actions)

    def choose(self, result: StepResult) -> Move | None:
        heartbeat, legal = self._heartbeat, result.legal
        for position, move in self._moves:
            heartbeat.counters[ACTIONS_BEGUN] = position + 1
            if move.index is not None and legal:
                move = self._inputs.styled(position, legal[move.index % len(legal)])
                heartbeat.note(position, move.action)
            if move.action in legal:
                return move
            self.skipped.append(position)
            heartbeat.note(position, None)
        return None
