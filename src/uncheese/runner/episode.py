"""Plays one run on one game."""

import json
import math
import time
import traceback
import zlib
from types import FrameType

from uncheese.errors import InvalidSetup, UncheeseError
from uncheese.games.interface import Game, GameFault, StepResult
from uncheese.runner.formulas import FormulaReader, Unreadable
from uncheese.runner.recording import Recorder, as_readings, numbers_in
from uncheese.runner.watchdog import ACTIONS_BEGUN, REPLIES, STEPS, Heartbeat, styled
from uncheese.runs import Ending, Fault, Move, Outcome, Run, State

MAX_MESSAGE_LENGTH = 700


def play(
    game: Game, reader: FormulaReader, run: Run, heartbeat: Heartbeat | None = None
) -> Outcome:
    """Plays a run.

    Whatever the game does is an outcome. After a crash, the game must not be used again.
    """
    return _Episode(game, reader, run, heartbeat or Heartbeat()).outcome()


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
    """Makes a fault of the game's words, cut to a size and an alphabet that can be stored."""
    return Fault(str(message)[:MAX_MESSAGE_LENGTH].encode(errors="replace").decode(), exit_status)


class _Episode:
    """One run while it is played."""

    def __init__(self, game: Game, reader: FormulaReader, run: Run, heartbeat: Heartbeat) -> None:
        self._game, self._reader, self._run, self._heartbeat = game, reader, run, heartbeat
        # A bug may never come again, so it is recorded the first time.
        self._recorder = Recorder(game, run) if run.record or reader.seeks_bug else None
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
            if "map.metric" in self._reader.places:
                metric = self._reader.read_number("map.metric")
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
        result = self._see(self._game.reset(run.seed, run.inputs.setup), None)
        self._reader.begin(run.inputs.parameters, result.state)
        self._measure()
        for position, move in enumerate(run.inputs.actions):
            if result.done:
                break
            self._heartbeat.counters[ACTIONS_BEGUN] = position + 1
            if move.index is not None and result.legal:
                move = styled(run, position, result.legal[move.index % len(result.legal)])
                self._heartbeat.note(position, move.action)
            if move.action is None or move.action not in result.legal:
                self._skipped.append(position)
                self._heartbeat.note(position, None)
                continue
            result, ending = self._hold(move.action, move, result)
            self._measure()
            if ending:
                return ending
        return Ending.TERMINATED if result.done else Ending.TRUNCATED

    def _hold(
        self, action: str, move: Move, result: StepResult
    ) -> tuple[StepResult, Ending | None]:
        """Plays one move. Lets go early if the run ends or the action stops being legal."""
        self._played.append(move)
        ending = None
        for _ in range(move.hold):
            self._steps += 1
            self._heartbeat.counters[STEPS] = self._steps
            result = self._see(self._game.step(action, move.args), move)
            ending = self._reader.see(result.state, self._steps)
            if ending or result.done or action not in result.legal:
                break
        return result, ending

    def _see(self, result: StepResult, move: Move | None) -> StepResult:
        self._heartbeat.counters[REPLIES] += 1
        self._state = result.state
        if self._recorder:
            self._recorder.see(self._steps, move, result.state)
        if self._run.pause:
            time.sleep(self._run.pause)
        return result

    def _measure(self) -> None:
        if not self._run.observe:
            return
        reader = self._reader
        has_cells = "hunt.cells" in reader.places
        shown = {"cells": reader.read("hunt.cells")} if has_cells else self._state
        self._rows.append(numbers_in(shown))
        if "goal.near" in reader.places:
            try:
                self._hints.append(reader.read_number("goal.near"))
            except Unreadable as problem:
                self._hint_problem = problem
                self._hints.append(math.nan)
