"""Plays one run on one game."""

import json
import math
import os
import random
import time
import zlib
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from uncheese.cells import GIVEN, HINT
from uncheese.errors import InvalidSetup, UncheeseError
from uncheese.games.interface import Game, GameQuit, NotNow, StepResult
from uncheese.games.tracers import Tracer
from uncheese.offers import RELAUNCH, Worth, blind_pick
from uncheese.oracles import oracles_for
from uncheese.oracles.base import Oracle
from uncheese.players.given import Hand, Rules, Script, UnreadableRule
from uncheese.runner.bots import Bot
from uncheese.runner.faults import as_fault, fault_of
from uncheese.runner.labels import labels_of
from uncheese.runner.log import ASIDE, MOVE_BEGINS, RUN_BEGINS, STEP_BEGINS
from uncheese.runner.readings import Observer, numbers_in
from uncheese.runner.recording import Recorder
from uncheese.runner.snapshots import Saved, pack, unpack
from uncheese.runner.trail import Trail
from uncheese.runner.watchdog import ACTIONS_BEGUN, IS_STARTING, REPLIES, STEPS, Heartbeat
from uncheese.runs import (
    IN_MENU,
    KEPT_RESETS,
    Branch,
    Ending,
    Hit,
    Label,
    Move,
    Outcome,
    Purpose,
    Readings,
    Row,
    Run,
    State,
    Values,
    follow_up_steps,
)
from uncheese.scenario import Scenario
from uncheese.scenario.formulas import FormulaReader, Unreadable

STEPS_A_DEAR_SAVE = 5  # one that walks through a whole scene costs about as much as a step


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
        tracer: Tracer | None = None,
    ) -> None:
        self.tracer = tracer
        self.game, self.heartbeat, self.log = game, heartbeat or Heartbeat(), log
        self.reader = FormulaReader(scenario, game.info)
        self.bot = Bot(scenario) if scenario.bot else None
        oracles = oracles_for(scenario)
        self.oracles = [each for each in oracles if type(each).after_step is not Oracle.after_step]
        # Such a hit may never come again, so it is recorded the first time.
        self.recorded = {each.name for each in self.oracles if each.threshold is None}
        self.recorded -= set(scenario.scan.destinations.values())
        self.followers = [each for each in oracles if type(each).follow_up is not Oracle.follow_up]
        scan = scenario.scan
        self.measures = [place for place in scan.measures if scan.field_of(place) == place]
        self.steps_between_saves = STEPS_A_DEAR_SAVE * (game.info.snapshots == "approximate")
        self.last_reset: tuple[int, Values] | None = None  # its seed and setup
        self._resets: dict[str, tuple[Any, StepResult]] = {}  # as snapshots, the oldest first
        self._steps_left = game.info.restart_after or math.inf

    def play(self, run: Run) -> Outcome:
        """Plays a run. Whatever the game does is an outcome, but after a crash it is spent."""
        outcome = _Episode(self, run).outcome()
        self._steps_left -= outcome.steps + 1  # a reset takes game time too
        return replace(outcome, wants_restart=True) if self._steps_left <= 0 else outcome

    def reset(self, run: Run) -> StepResult:
        """Resets the game. For a run that proves nothing, it may load an earlier reset instead."""
        game, start, self.last_reset = self.game, (run.seed, run.inputs.setup), None
        may_load = game.info.loads_anywhere and run.purpose in (Purpose.SEARCH, Purpose.TRIAGE)
        if may_load and not run.record and repr(start) in self._resets:
            saved, result = self._resets[repr(start)]
            game.load(saved)
        else:
            result = game.reset(*start)
            if may_load:
                self._resets[repr(start)] = game.save(), result
                if len(self._resets) > KEPT_RESETS:
                    del self._resets[next(iter(self._resets))]
        self.last_reset = start
        return result

    def mark_log(self, mark: bytes) -> None:
        if self.log is not None:
            os.write(self.log, mark)


class _Episode:
    """One run while it is played. It is the `Playthrough` that players see."""

    def __init__(self, host: Host, run: Run) -> None:
        self._host, self._run = host, run
        self._game, self._reader, self._counters = host.game, host.reader, host.heartbeat.counters
        self._oracles = host.oracles  # those that have not hit yet
        is_recorded = run.record or (host.recorded and not run.uses_snapshots)
        self._recorder = Recorder(self._render, run) if is_recorded else None
        self._observer: Observer | None = None
        self._result = StepResult({}, (), False)
        self._ending: Ending | None = None
        self._began_at = self._reset_at = time.monotonic()
        self.steps = 0
        self.played: list[Move] = []
        self.row: Row = {}
        self._skipped: list[int] = []
        self._offered: set[str] = set()
        self._hits: list[Hit] = []
        self._last_hit: Hit | None = None  # if one has ended the run
        self._branches: list[Branch] = []
        self._hints: list[float] = []
        self._legal: list[tuple[str, ...]] = []
        self._earlier_names: deque[Values] = deque(maxlen=run.delay)
        self._hint_problem: Unreadable | None = None
        self._snapshots: dict[int, bytes] = {}
        self._last_save: tuple[int, Row, bytes] | None = None  # after how many moves, and where
        self.worths: dict[str, Worth] = {}
        self.needed_rules: set[int] = set()
        self._saved_at = 0  # in steps
        self._trail = Trail(host.tracer)
        self._has_quit = self._is_closed = False  # at any time, and now

    @property
    def legal(self) -> Sequence[str]:
        return self._result.legal

    @property
    def is_over(self) -> bool:
        return self._ending is not None

    @property
    def can_undo(self) -> bool:
        return self._last_save is not None and not self._last_hit and not self._has_quit

    @property
    def names(self) -> Values:
        return self._earlier_names[0] if self._earlier_names else self._reader.names

    @property
    def state(self) -> State:
        return self._result.state

    @property
    def begun(self) -> frozenset[str]:
        return self._trail.latest

    def action_at(self, index: int) -> str | None:
        legal, info = self.legal, self._game.info
        if not info.has_offers:
            return legal[index % len(legal)] if legal else None
        listed, closers = info.actions or (), self._run.inputs.closers
        is_in_menu = self.state.get(IN_MENU) is not False
        return blind_pick(index, tuple(legal), listed, closers, is_in_menu=is_in_menu)

    def bots_move(self) -> Move | None:
        bot = self._host.bot
        return bot.choose(self, self._bots_chance) if bot and self.legal else None

    @cached_property
    def _bots_chance(self) -> random.Random:
        return random.Random(f"bot {self._run.seed}")

    def outcome(self) -> Outcome:
        fault = metric = None
        try:
            ending = self._play()
            metric = self._reader.metric()
            # A hint may be undefined in some states, but not in all.
            is_hintless = self._hint_problem and all(map(math.isnan, self._hints))
            is_hintless = is_hintless and not self._game.info.has_offers  # which has other screens
            if self._hint_problem and is_hintless and not self._hits and not self._run.snapshot:
                raise self._hint_problem
        except InvalidSetup as reason:
            ending, fault = Ending.INVALID, fault_of(reason)
        except Unreadable as problem:
            ending, fault, self._hits = Ending.UNREADABLE, fault_of(problem), []
        except UncheeseError:
            raise
        except Exception as error:
            ending, fault = Ending.CRASH, as_fault(error)
        is_kept = self._run.record or any(hit.oracle in self._host.recorded for hit in self._hits)
        readings = self._observer.readings() if self._observer else None
        is_all_legal = self._legal.count(self._game.info.actions or ()) == len(self._legal)
        return Outcome(
            ending,
            self.steps,
            tuple(self.played),
            tuple(self._skipped),
            frozenset(self._offered),
            tuple(self._hits),
            digest=zlib.crc32(json.dumps(self._result.state, sort_keys=True).encode()),
            metric=metric,
            hints=tuple(self._hints),
            readings=readings,
            legal=() if is_all_legal else tuple(self._legal),
            labels=self._labels(readings),
            recording=self._recorder.finish(ending) if self._recorder and is_kept else None,
            fault=fault,
            snapshots=self._snapshots,
            worths=self.worths,
            needed_rules=frozenset(self.needed_rules),
            branches=tuple(self._branches),
            branch_readings=self._observer.dropped_readings() if self._observer else None,
            absences=self._reader.absences,
            has_quit=self._has_quit,
            begun=tuple(self._trail.begun) if self._run.observe else (),
            ran=self._trail.ran(),
            start_seconds=self._reset_at - self._began_at,
            play_seconds=time.monotonic() - self._reset_at,
        )

    def play(self, move: Move, *, is_as_asked: bool = False, rule: int | None = None) -> None:
        """Plays one move. It lets go early if the run ends or the action stops being legal."""
        assert move.action is not None
        self._begin_move(move, is_noted=not is_as_asked)
        self.played.append(move)
        self._reader.moves += 1
        for held in range(move.hold):
            self._counters[STEPS] = self.steps = self.steps + 1
            self._host.mark_log(STEP_BEGINS if held else MOVE_BEGINS)
            self._see(self._step(move.action, move.args), move, rule)
            self._judge()
            if self._ending or move.action not in self._result.legal:
                break
        self._trail.after_move()
        self._measure()

    def _step(self, action: str, args: Values) -> StepResult:
        self._counters[IS_STARTING] = self._is_closed
        try:
            result, self._is_closed = self._game.step(action, args), False
        except GameQuit:
            self._has_quit = self._is_closed = True
            if not self._game.info.can_relaunch:
                return self._result._replace(done=True)
            result = StepResult(self._result.state, (RELAUNCH,), False)
        self._counters[IS_STARTING] = False
        return result

    def skip(self) -> None:
        self._skipped.append(self._begin_move(None, is_noted=True))

    def save(self) -> None:
        moves, reader = len(self.played), self._reader
        is_saved = self._last_save and self._last_save[0] == moves
        if not self._run.save_every or self._ending or is_saved or self._has_quit:
            return
        self._last_save = None  # going back to it would lose what this save is for
        if self.steps < self._saved_at + self._host.steps_between_saves:
            return
        with suppress(NotNow):
            progress = reader.start, reader.step, reader.moves, reader.memory
            self._snapshots[moves] = pack(Saved(self._game.save(), self._result, *progress))
            self._last_save, self._saved_at = (moves, self.row, self._snapshots[moves]), self.steps
        self._trail.set_aside()
        self._counters[REPLIES] += 1

    def undo(self) -> None:
        assert self._last_save and self._observer
        moves, self.row, snapshot = self._last_save
        self._load(snapshot)
        self._take_back(moves)

    def _take_back(self, moves: int) -> None:
        """Makes a branch of all but the first moves."""
        assert self._observer
        self._branches.append(Branch(moves, tuple(self.played[moves:])))
        for place, hit in enumerate(self._hits):
            if hit.moves is None and hit.signature.length > moves:
                self._hits[place] = replace(hit, moves=tuple(self.played[: hit.signature.length]))
        del self.played[moves:], self._hints[moves + 1 :], self._legal[moves + 1 :]
        del self._trail.begun[moves:]
        self._observer.keep(moves + 1)

    def _play(self) -> Ending:
        run, host = self._run, self._host
        self._host.mark_log(RUN_BEGINS)
        # A snapshot need not hold what a reset builds from the seed and the setup.
        is_ready = host.last_reset == (run.seed, run.inputs.setup)
        if run.snapshot is None or not (
            is_ready or (host.last_reset and self._game.info.loads_anywhere)
        ):
            self._see(host.reset(run), None)
        if run.snapshot is None:
            self._reader.begin(run.inputs.parameters, self._result.state)
            self._ending = Ending.TERMINATED if self._result.done else None
        else:
            self._load(run.snapshot, is_first=True)
            self._reset_at = time.monotonic()
        self._trail.set_aside()
        self._observer = Observer(self._reader.start) if run.observe else None
        self._measure()
        self._last_save = (0, self.row, run.snapshot) if run.snapshot and run.save_every else None
        hand = Hand(self, run, self._reader.with_arguments)
        Script(run.inputs, hand, run.save_every).play(self)
        try:
            Rules(run, hand, self._game.info.has_offers).play(self)
        except UnreadableRule:
            if not self._is_policy_a_guess:
                raise
        for player in run.players:
            if not self._ending:
                player.play(self)
        self._follow_up()
        return self._ending or (Ending.TERMINATED if self._is_closed else Ending.TRUNCATED)

    def _follow_up(self) -> None:
        """Plays on while an oracle cannot yet tell."""
        last_step = self.steps + follow_up_steps(self._game.info.step_seconds)
        for oracle in self._host.followers if self._run.follows_up else ():
            while self._ending in (None, Ending.TRUNCATED) and self.steps < last_step:
                if not (move := oracle.follow_up(self._reader, self.played, self._run.known)):
                    break
                self._ending = None
                self.play(move)
        # What came after a hit that took a while to tell is no place for a search to return to.
        hit, last_kept = self._last_hit, self._branches[-1].after if self._branches else 0
        if hit and self._observer and hit.signature.length < len(self.played):
            self._take_back(max(hit.signature.length, last_kept))

    @property
    def _is_policy_a_guess(self) -> bool:
        """Whether a search is trying out a policy, and so still learns what the state holds."""
        run = self._run
        return run.inputs.plays_on and run.observe and run.purpose is Purpose.SEARCH

    def _labels(self, readings: Readings | None) -> dict[str, Label]:
        if readings and self._observer and self._is_policy_a_guess:
            return labels_of(readings, self._observer.states)
        return {}

    def _load(self, snapshot: bytes, *, is_first: bool = False) -> None:
        saved, self._result, start, step, moves, memory = unpack(snapshot)
        self._game.load(saved)
        self._trail.begin_again()
        self._counters[REPLIES] += 1
        self._ending = None
        if is_first:
            self._reader.begin(self._run.inputs.parameters, start)
        self._reader.advance(self._result.state, step)
        self._reader.moves, self._reader.memory = moves, memory
        self._reader.legal = self._result.legal

    def _begin_move(self, move: Move | None, *, is_noted: bool) -> int:
        """Leaves word of a move, or of a skip, in case the game dies. Returns its position."""
        position = len(self.played) + len(self._skipped)
        self._counters[ACTIONS_BEGUN] = position + 1
        if is_noted:
            self._host.heartbeat.note(position, move)
        return position

    def _judge(self) -> None:
        """Shows a step to the oracles, and sees whether it ends the run."""
        reader, ending = self._reader, None
        self._earlier_names.append(reader.names)
        reader.advance(self._result.state, reader.step + 1)
        for oracle in self._oracles:
            if signature := oracle.after_step(reader, self.played):
                detail, lasted = oracle.detail(reader), oracle.lasted(reader)
                hit = Hit(oracle.name, reader.step, signature, detail=detail, lasted=lasted)
                self._hits.append(hit)
                self._oracles = [each for each in self._oracles if each is not oracle]
                if oracle.ending and not ending:
                    ending, self._last_hit = oracle.ending, hit
        if ending:
            self._ending = ending
        elif "goal.unless" in reader.places and reader.read("goal.unless"):
            self._ending = Ending.FAILED
        elif self._result.done:
            self._ending = Ending.TERMINATED
        elif reader.step == self._run.step_limit:
            self._ending = Ending.TRUNCATED

    def _render(self) -> Any:
        self._host.mark_log(ASIDE)
        try:
            return None if self._is_closed else self._game.render()
        finally:
            self._host.mark_log(ASIDE)

    def _see(self, result: StepResult, move: Move | None, rule: int | None = None) -> None:
        self._counters[REPLIES] += 1
        was_legal, self._result, self._reader.legal = self._result.legal, result, result.legal
        if not self._game.info.lists_all and (move is None or result.legal is not was_legal):
            self._offered.update(result.legal)
        if self._recorder:
            self._recorder.see(self.steps, move, result.state, rule)
        if move is None:
            self._reset_at = time.monotonic()
        if self._run.pace:  # a game that keeps real time by itself is not slowed further
            next_step_at = self._reset_at + (self.steps + 1) * self._run.pace
            time.sleep(max(next_step_at - time.monotonic(), 0))

    def _measure(self) -> None:
        if self._observer is None:
            return
        reader = self._reader
        extras = numbers_in({GIVEN: reader.read(GIVEN)}) if GIVEN in reader.places else {}
        for place in self._host.measures:
            with suppress(Unreadable):  # as in a menu
                extras[place] = reader.read_number(place)
        if reader.has_hint:
            try:
                extras[HINT] = reader.hint()
            except Unreadable as problem:
                self._hint_problem = problem
            self._hints.append(extras.get(HINT, math.nan))
        self._legal.append(tuple(self._result.legal))
        self.row = self._observer.see(self._result.state, extras)
