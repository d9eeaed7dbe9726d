"""One run on one game."""

import json
import math
import time
import traceback
import zlib
from types import FrameType

from uncheese.errors import InvalidSetup, UncheeseError
from uncheese.games.interface import Game, GameFault, View
from uncheese.runner.observer import Observer, Unreadable
from uncheese.runner.pulse import ACTIONS_BEGUN, REPLIES, STEPS, Pulse, styled
from uncheese.runner.readings import as_readings, numbers_in
from uncheese.runner.recorder import Recorder
from uncheese.runs import Ending, Fault, Move, Outcome, Run, State

MAX_MESSAGE_LENGTH = 700


def play(game: Game, observer: Observer, run: Run, pulse: Pulse | None = None) -> Outcome:
    """Whatever the game does is an outcome. After a crash, the game must not be used again."""
    return _Play(game, observer, run, pulse or Pulse()).outcome()


def as_fault(error: BaseException) -> Fault:
    if isinstance(error, GameFault):
        return _fault(error, error.exit_status)
    frames = error.__traceback__
    while frames and frames.tb_next and _is_ours(frames.tb_frame):
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)  # into the game's log, which is short
    where = traceback.extract_tb(frames)[-1]
    return _fault(f"the game raised {type(error).__name__} in {where.name}: {error}")


def _is_ours(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__package__")) in ("uncheese.runner", "uncheese.games")


def _fault(message: object, exit_status: int | None = None) -> Fault:
    """The game's words, cut to a size and an alphabet that can be stored."""
    return Fault(str(message)[:MAX_MESSAGE_LENGTH].encode(errors="replace").decode(), exit_status)


class _Play:
    def __init__(self, game: Game, observer: Observer, run: Run, pulse: Pulse) -> None:
        self._game, self._observer, self._run, self._pulse = game, observer, run, pulse
        # A bug may never come again, so it is recorded the first time.
        self._recorder = Recorder(game, run) if run.record or observer.seeks_bug else None
        self._state: State = {}
        self._steps = 0
        self._skipped: list[int] = []
        self._played: list[Move] = []
        self._hints: list[float] = []
        self._hint_problem: Unreadable | None = None
        self._rows: list[dict[str, float]] = []

    def outcome(self) -> Outcome:
        fault = metric = None
        try:
            ending = self._play_actions()
            if "map.metric" in self._observer.places:
                metric = self._observer.read_number("map.metric")
            # A hint may be undefined in some states, but not in all.
            if (
                self._hint_problem
                and ending is not Ending.GOAL
                and all(map(math.isnan, self._hints))
            ):
                raise self._hint_problem
        except InvalidSetup as reason:
            ending, fault = Ending.INVALID, _fault(reason)
        except Unreadable as problem:
            ending, fault = Ending.UNREADABLE, _fault(problem)
        except UncheeseError:
            raise
        except Exception as error:
            ending, fault = Ending.CRASH, as_fault(error)
        recorder = self._recorder if self._run.record or ending is Ending.GOAL else None
        return Outcome(
            ending,
            self._steps,
            tuple(self._played),
            tuple(self._skipped),
            digest=zlib.crc32(json.dumps(self._state, sort_keys=True).encode()),
            metric=metric,
            hints=tuple(self._hints),
            readings=as_readings(self._rows) if self._rows else None,
            recording=recorder.finish(ending) if recorder else None,
            fault=fault,
        )

    def _play_actions(self) -> Ending:
        run = self._run
        view = self._see(self._game.reset(run.seed, run.inputs.setup), None)
        self._observer.begin(run.inputs.parameters, view.state)
        self._measure()
        for position, move in enumerate(run.inputs.actions):
            if view.done:
                break
            self._pulse.counters[ACTIONS_BEGUN] = position + 1
            if move.index is not None and view.legal:
                move = styled(run, position, view.legal[move.index % len(view.legal)])
                self._pulse.note(position, move.action)
            if move.action is None or move.action not in view.legal:
                self._skipped.append(position)
                self._pulse.note(position, None)
                continue
            view, ending = self._hold(move.action, move, view)
            self._measure()
            if ending:
                return ending
        return Ending.DONE if view.done else Ending.EXHAUSTED

    def _hold(self, action: str, move: Move, view: View) -> tuple[View, Ending | None]:
        """Lets go early if the run ends or the action stops being legal."""
        self._played.append(move)
        ending = None
        for _ in range(move.hold):
            self._steps += 1
            self._pulse.counters[STEPS] = self._steps
            view = self._see(self._game.step(action, move.args), move)
            ending = self._observer.see(view.state, self._steps)
            if ending or view.done or action not in view.legal:
                break
        return view, ending

    def _see(self, view: View, move: Move | None) -> View:
        self._pulse.counters[REPLIES] += 1
        self._state = view.state
        if self._recorder:
            self._recorder.see(self._steps, move, view.state)
        if self._run.pause:
            time.sleep(self._run.pause)
        return view

    def _measure(self) -> None:
        if not self._run.watch:
            return
        observer = self._observer
        has_cells = "hunt.cells" in observer.places
        shown = {"cells": observer.read("hunt.cells")} if has_cells else self._state
        self._rows.append(numbers_in(shown))
        if "goal.near" in observer.places:
            try:
                self._hints.append(observer.read_number("goal.near"))
            except Unreadable as problem:
                self._hint_problem = problem
                self._hints.append(math.nan)
