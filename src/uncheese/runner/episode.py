"""Plays one run on one game."""

import json
import math
import os
import time
import traceback
import zlib
from collections.abc import Sequence
from dataclasses import replace
from types import FrameType

from uncheese.errors import InvalidSetup, UncheeseError
from uncheese.games.interface import Game, GameFault, StepResult
from uncheese.oracles import oracles_for
from uncheese.oracles.base import Oracle
from uncheese.runner.log import RUN_BEGINS, STEP_BEGINS
from uncheese.runner.players import Player, ScriptPlayer
from uncheese.runner.readings import readings_of
from uncheese.runner.recording import Recorder
from uncheese.runner.watchdog import REPLIES, STEPS, Heartbeat
from uncheese.runs import Ending, Fault, Hit, Move, Outcome, Run, State
from uncheese.scenario import Scenario
from uncheese.scenario.formulas import FormulaReader, Unreadable

MAX_MESSAGE_LENGTH = 700


class Host:
    """Plays runs on one open game, with the scenario's oracles watching.

    `log` is the descriptor of the game's output, in which it marks where each step begins.
    """

    def __init__(
        self,
        scenario: Scenario,
        game: Game,
        heartbeat: Heartbeat | None = None,
        log: int | None = None,
    ) -> None:
        self.game, self.heartbeat, self.log = game, heartbeat or Heartbeat(), log
        self.reader = FormulaReader(scenario)
        oracles = oracles_for(scenario)
        self.oracles = [each for each in oracles if type(each).after_step is not Oracle.after_step]
        # Such a hit may never come again, so it is recorded the first time.
        self.recorded = {each.name for each in self.oracles if each.threshold is None}

    def play(self, run: Run) -> Outcome:
        """Plays a run. Whatever the game does is an outcome, but after a crash it is spent."""
        return _Episode(self, run).outcome()


def with_last_hits(
    oracles: Sequence[Oracle], run: Run, outcome: Outcome, output: Sequence[str] = ()
) -> Outcome:
    """Adds the hits that oracles see in a run as a whole."""
    for oracle in oracles:
        signature = oracle.after_run(run.inputs, outcome, output)
        if signature and not outcome.hit_by(oracle.name):
            hit = Hit(oracle.name, outcome.steps, signature)
            outcome = replace(outcome, hits=(*outcome.hits, hit))
    return outcome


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

    def __init__(self, host: Host, run: Run) -> None:
        self._host, self._run = host, run
        self._game, self._reader, self._counters = host.game, host.reader, host.heartbeat.counters
        self._player: Player = ScriptPlayer(run.inputs, host.heartbeat)
        self._oracles = host.oracles  # those that have not hit yet
        self._recorder = Recorder(host.game, run) if run.record or host.recorded else None
        self._state: State = {}
        self._steps = 0
        self._began_at = self._reset_at = time.monotonic()
        self._played: list[Move] = []
        self._offered: set[str] = set()
        self._hits: list[Hit] = []
        self._hints: list[float] = []
        self._hint_problem: Unreadable | None = None
        self._observed: list[State] = []

    def outcome(self) -> Outcome:
        fault = metric = None
        try:
            ending = self._play()
            if "map.metric" in self._reader.places:
                metric = self._reader.read_number("map.metric")
            # A hint may be undefined in some states, but not in all.
            if self._hint_problem and not self._hits and all(map(math.isnan, self._hints)):
                raise self._hint_problem
        except InvalidSetup as reason:
            ending, fault = Ending.INVALID, _fault(reason)
        except Unreadable as problem:
            ending, fault, self._hits = Ending.UNREADABLE, _fault(problem), []
        except UncheeseError:
            raise
        except Exception as error:
            ending, fault = Ending.CRASH, as_fault(error)
        is_kept = self._run.record or any(hit.oracle in self._host.recorded for hit in self._hits)
        return Outcome(
            ending,
            self._steps,
            tuple(self._played),
            tuple(self._player.skipped),
            frozenset(self._offered),
            tuple(self._hits),
            digest=zlib.crc32(json.dumps(self._state, sort_keys=True).encode()),
            metric=metric,
            hints=tuple(self._hints),
            readings=readings_of(self._observed) if self._observed else None,
            recording=self._recorder.finish(ending) if self._recorder and is_kept else None,
            fault=fault,
            start_seconds=self._reset_at - self._began_at,
        )

    def _play(self) -> Ending:
        run = self._run
        self._mark_log(RUN_BEGINS)
        result = self._see(self._game.reset(run.seed, run.inputs.setup), None)
        self._reader.begin(run.inputs.parameters, result.state)
        self._measure()
        while not result.done and (move := self._player.choose(result)):
            result, ending = self._hold(move, result)
            self._measure()
            if ending:
                return ending
        return Ending.TERMINATED if result.done else Ending.TRUNCATED

    def _hold(self, move: Move, result: StepResult) -> tuple[StepResult, Ending | None]:
        """Plays one move. It lets go early if the run ends or the action stops being legal."""
        assert move.action is not None
        self._played.append(move)
        ending = None
        for _ in range(move.hold):
            self._counters[STEPS] = self._steps = self._steps + 1
            self._mark_log(STEP_BEGINS)
            result = self._see(self._game.step(move.action, move.args), move)
            ending = self._judge(result.state)
            if ending or result.done or move.action not in result.legal:
                break
        return result, ending

    def _judge(self, state: State) -> Ending | None:
        """Shows a step to the oracles, and says whether it ends the run."""
        reader, ending = self._reader, None
        reader.advance(state, self._steps)
        for oracle in self._oracles:
            if signature := oracle.after_step(reader, self._played):
                self._hits.append(Hit(oracle.name, self._steps, signature))
                self._oracles = [each for each in self._oracles if each is not oracle]
                ending = ending or oracle.ending
        if not ending and "goal.unless" in reader.places and reader.read("goal.unless"):
            return Ending.FAILED
        return ending

    def _mark_log(self, mark: bytes) -> None:
        if self._host.log is not None:
            os.write(self._host.log, mark)

    def _see(self, result: StepResult, move: Move | None) -> StepResult:
        self._counters[REPLIES] += 1
        self._state = result.state
        if self._game.info.actions is None:
            self._offered.update(result.legal)
        if self._recorder:
            self._recorder.see(self._steps, move, result.state)
        if move is None:
            self._reset_at = time.monotonic()
        if self._run.pace:  # a game that keeps real time by itself is not slowed further
            next_step_at = self._reset_at + (self._steps + 1) * self._run.pace
            time.sleep(max(next_step_at - time.monotonic(), 0))
        return result

    def _measure(self) -> None:
        if not self._run.observe:
            return
        reader = self._reader
        has_cells = "hunt.cells" in reader.places
        shown = {"cells": reader.read("hunt.cells")} if has_cells else self._state
        self._observed.append(shown)
        if "goal.near" in reader.places:
            try:
                self._hints.append(reader.read_number("goal.near"))
            except Unreadable as problem:
                self._hint_problem = problem
                self._hints.append(math.nan)
