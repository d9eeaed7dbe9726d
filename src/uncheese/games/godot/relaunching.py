"""A Godot game that can be started again once it has closed itself, with the files that it left."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

from uncheese.games.interface import StepResult
from uncheese.games.transports import Transport
from uncheese.games.wire import Wire
from uncheese.offers import RELAUNCH
from uncheese.runs import Values

BREAK_SECONDS = 3600  # by which the game's calendar has moved on, beyond the time played

Start = Callable[[dict[str, str]], Transport]


class Relaunching(Wire):
    """Owns the game's copy and its home folder, which outlive each of its processes."""

    def __init__(
        self, start: Start, place: ExitStack, *, wants_nan: bool, greeting: Values
    ) -> None:
        """`start` starts a process with some more variables. Closing `place` frees its folders."""
        self._start = start
        self._run: tuple[int, Values] = (0, {})
        self._seconds = 0.0
        with place:
            super().__init__(start({}), wants_nan=wants_nan, greeting=greeting)
            self._place = place.pop_all()
        self.info = replace(self.info, can_relaunch=self.info.has_offers)

    def reset(self, seed: int, setup: Values) -> StepResult:
        self._run, self._seconds = (seed, setup), 0.0
        return super().reset(seed, setup)

    def step(self, action: str, args: Values) -> StepResult:
        self._seconds += self.info.step_seconds or 0
        if action != RELAUNCH or not self.info.can_relaunch:
            return super().step(action, args)
        self._seconds += BREAK_SECONDS
        self.reconnect(lambda: self._start({"UNCHEESE_LATER": str(self._seconds)}))
        return super().reset(*self._run)

    def close(self) -> None:
        with self._place:
            super().close()
