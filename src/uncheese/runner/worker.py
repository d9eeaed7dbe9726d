"""A supervised game: it plays runs, and is replaced whenever it dies or hangs."""

import math
import os
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from uncheese.errors import GameUnusable, UncheeseError
from uncheese.games.godot.preparing import prepared
from uncheese.offers import RELAUNCH
from uncheese.oracles import oracles_for
from uncheese.processes import describe_exit, new_tag
from uncheese.runner.last_hits import with_last_hits, with_logged_hits
from uncheese.runner.log import LogPipe, Output
from uncheese.runner.process import WATCH_SECONDS, Command, NoReply, NotLast, WorkerProcess
from uncheese.runner.reaper import Reaper
from uncheese.runner.watchdog import IS_STARTING, AdaptiveTimeout, SharedHeartbeat
from uncheese.runs import Ending, Fault, GameInfo, Outcome, Run
from uncheese.scenario import Scenario
from uncheese.scenario.sections import BridgedGame
from uncheese.source import Code

BOOT_SECONDS = 120  # for our own Python to start, which no timeout of the game's should cover
CLOSE_SECONDS = 2
START_ATTEMPTS = 3
FORKS = sys.platform == "linux"  # where forking is both there and safe


class Closed(GameUnusable):
    """The worker was closed under a run, which therefore says nothing about the game."""


class WorkerGroup:
    """The workers of one machine, and what they share. None starts a game until it is used."""

    def __init__(
        self,
        scenario: Scenario,
        size: int,
        invite: Callable[[str], None] | None = None,
        *,
        adapts_timeout: bool = False,
    ) -> None:
        self.scenario, self.invite = prepared(scenario), invite
        # A game that the user started may stand in a debugger for any time.
        self.start_timeout = math.inf if invite else scenario.game.start_timeout
        timeout = math.inf if invite else scenario.game.timeout
        self.timeout = AdaptiveTimeout(timeout, adapts_timeout)
        self.oracles = oracles_for(scenario)
        self.has_started = False
        self.closed = threading.Event()
        self.reaper = Reaper()
        self.workers = [Worker(self, number) for number in range(size)]

    @property
    def starts(self) -> int:
        return sum(worker.starts for worker in self.workers)

    def close(self) -> None:
        if self.closed.is_set():
            return
        self.closed.set()
        with ThreadPoolExecutor(len(self.workers)) as closers:
            list(closers.map(Worker.close, self.workers))
        self.reaper.close()


class Worker:
    """The supervisor of one game."""

    def __init__(self, group: WorkerGroup, number: int) -> None:
        self._group = group
        self._heartbeat_file = group.reaper.folder / f"heartbeat-{number}"
        self._heartbeat: SharedHeartbeat | None = None
        self._log: LogPipe | None = None
        self._process: WorkerProcess | None = None
        self._spare: WorkerProcess | None = None  # started early, to replace it
        self._info: GameInfo | None = None  # None while the game is not open
        self._code: Code | None = None  # as its first start listed it
        self._start_output = Output()
        self._is_used = False
        self._open_seconds = 0.0
        self._generation = 0
        self.starts = 0  # of its game
        self._in_use = threading.RLock()

    def start(self) -> GameInfo:
        """Starts the game.

        One that has started before gets more tries, as a crash may leave a passing mess.
        """
        group = self._group
        with self._in_use:
            attempts = START_ATTEMPTS if group.has_started else 1
            while self._info is None:
                attempts -= 1
                reply = self._open_game()
                self.starts += not group.invite
                if isinstance(reply, GameInfo):
                    self._code = self._code or reply.code
                    self._info, group.has_started = replace(reply, code=self._code), True
                    self._start_output = self._take_output()
                elif not attempts:
                    raise GameUnusable(self._why_it_did_not_start(reply))
            return self._info

    def play(
        self,
        runs: Sequence[Run],
        generation: int = 0,
        tell: Callable[[Outcome], None] = lambda outcome: None,
    ) -> Outcome:
        """Plays the first runs of a batch, at least one, and returns the outcome of the last.

        Earlier outcomes go to `tell` as they come. A game that has played runs of an earlier
        generation is replaced first.
        """
        with self._in_use:
            is_stale = runs[0].new_process or generation > self._generation
            if is_stale and self._is_used and not self._group.invite:
                self._close_game()
            self._generation = max(generation, self._generation)
            self.start()
            assert self._process
            self._process.heartbeat.clear()
            for place, run in enumerate(runs):
                outcome, is_last = self._outcome_of(run, None if place else runs)
                if is_last:
                    break
                tell(outcome)
            return outcome

    def close(self) -> None:
        """Ends the game. Any thread may call it, once the group is closed."""
        while not self._in_use.acquire(timeout=WATCH_SECONDS):
            if process := self._process:
                process.kill()
        try:
            self._stop()
            if self._spare:
                self._spare.kill()
                self._spare.stop()
            if self._log:
                self._log.close()
            if self._heartbeat:
                self._heartbeat.close()
        finally:
            self._in_use.release()

    def _outcome_of(self, run: Run, request: Sequence[Run] | None) -> tuple[Outcome, bool]:
        """Waits for a run's outcome, and says whether it is the last of its batch."""
        process, timeout, oracles = self._process, self._group.timeout, self._group.oracles
        assert process and self._log
        is_first, self._is_used = not self._is_used, True
        process.slowest_reply = 0.0
        reply = self._ask(process, request, partial(self._seconds_for, run))
        timeout.slowest_reply = max(timeout.slowest_reply, process.slowest_reply - run.pace)
        is_last = not isinstance(reply, NotLast)
        output = self._log.take() if is_last else self._log.take_run()
        outcome = reply if is_last else reply.outcome
        if not isinstance(outcome, Outcome):
            outcome = _unfinished(run, reply, process.heartbeat)
            timeout.hangs += outcome.ending is Ending.HANG
        if is_first:
            outcome = replace(outcome, start_seconds=outcome.start_seconds + self._open_seconds)
        # Which other runs are a process's first depends on the number of workers.
        at_start = self._start_output.passages() if is_first and run.new_process else ()
        outcome = with_logged_hits(oracles, run, outcome, chain(at_start, output.passages()))
        self.starts += outcome.has_quit and [m.action for m in outcome.played].count(RELAUNCH)
        if outcome.has_quit or (outcome.wants_restart and not self._group.invite):
            self._close_game()
        if outcome.ending not in (Ending.CRASH, Ending.HANG) or outcome.fault is None:
            return with_last_hits(oracles, run, outcome), is_last
        if self._info:
            self._close_game()
        outcome = replace(outcome, fault=replace(outcome.fault, log=output.log))
        return with_last_hits(oracles, run, outcome, output.last_step), is_last

    def _seconds_for(self, run: Run) -> float:
        assert self._heartbeat
        is_starting = self._heartbeat.counters[IS_STARTING]
        return self._group.start_timeout if is_starting else self._group.timeout.seconds_for(run)

    def _close_game(self) -> None:
        assert self._process
        self._ask(self._process, Command.CLOSE, lambda: CLOSE_SECONDS)

    def _open_game(self) -> GameInfo | Fault:
        group = self._group
        self._require_open()
        self._take_output()  # what the last game said as it closed
        if self._process is None:
            try:
                is_restart = self._log is not None
                self._process, self._spare = self._spare or self._new_process(), None
                if is_restart and not FORKS and not isinstance(group.scenario.game, BridgedGame):
                    self._spare = self._new_process()  # each such game takes a new Python
            except OSError as error:
                return Fault(f"its worker process could not be started: {error}")
            assert self._log
            search_path = [os.path.abspath(entry) for entry in sys.path]  # noqa: PTH100
            setting = (
                group.scenario,
                search_path,
                group.invite is not None,
                FORKS,
                self._log.run_ends,
            )
            reply = self._ask(self._process, setting, lambda: BOOT_SECONDS)
            if self._process is None:
                return self._with_log(reply)
        began = time.monotonic()
        command = Command.REOPEN if self._code else Command.OPEN
        reply = self._ask(self._process, command, lambda: group.start_timeout)
        self._open_seconds = 0.0 if group.invite else time.monotonic() - began
        return reply if isinstance(reply, GameInfo) else self._with_log(reply)

    def _new_process(self) -> WorkerProcess:
        self._log = self._log or LogPipe()
        self._heartbeat = self._heartbeat or SharedHeartbeat(self._heartbeat_file)
        tag, folder = new_tag(self._group.reaper.tag), self._group.scenario.folder
        return WorkerProcess(tag, folder, self._heartbeat, self._log)

    def _ask(self, process: WorkerProcess, request: object, timeout: Callable[[], float]) -> Any:
        """Asks the worker's process. After a Fault or a NoReply, the game is gone."""
        reply = process.ask(request, timeout, self._group.invite or print)
        if isinstance(reply, Fault | NoReply | UncheeseError):
            self._stop()
        elif isinstance(reply, int):  # the game's process has ended, and the worker lives on
            self._info, self._is_used, reply = None, False, NoReply(reply, None)
        self._require_open()
        if isinstance(reply, UncheeseError):
            raise reply
        return reply

    def _require_open(self) -> None:
        if self._group.closed.is_set():
            raise Closed("The worker has been closed.")

    def _stop(self) -> None:
        process, self._process, self._info, self._is_used = self._process, None, None, False
        if process:
            process.stop()

    def _with_log(self, reply: Fault | NoReply) -> Fault:
        fault = _as_fault(reply, "while starting", "start_timeout")
        return replace(fault, log=self._take_output().log)

    def _take_output(self) -> Output:
        return self._log.take() if self._log else Output()

    def _why_it_did_not_start(self, fault: Fault) -> str:
        group = self._group
        if not group.has_started:
            return describe_fault("The game did not start", fault)
        text = describe_fault("The game did not start again", fault)
        is_alone = len(group.workers) == 1
        return text if is_alone else f"{text}\nIf only one copy can run at a time, use --workers 1."


def _unfinished(run: Run, reply: Fault | NoReply, heartbeat: SharedHeartbeat) -> Outcome:
    """Makes the outcome of a run whose game died or hung."""
    has_hung = isinstance(reply, NoReply) and reply.waited is not None
    steps, played, skipped = heartbeat.progress_of(run)
    stage = f"step {steps} ({played[-1].action})" if played else "the reset"
    fault = _as_fault(reply, f"to {stage}", "timeout")
    return Outcome(Ending.HANG if has_hung else Ending.CRASH, steps, played, skipped, fault=fault)


def _as_fault(reply: Fault | NoReply, stage: str, setting: str) -> Fault:
    if isinstance(reply, Fault):
        return reply
    if reply.waited is not None:
        return Fault(
            f"the game gave no reply in {reply.waited:.3g} s {stage}. "
            f"If it is only slow, raise {setting} under [game]."
        )
    return Fault(f"the game {describe_exit(reply.exit_status)}.", reply.exit_status)


def describe_fault(heading: str, fault: Fault) -> str:
    log = "".join(f"\n  | {line}" for line in fault.log)
    return f"{heading}: {fault.message}" + (f"\nIts last output:{log}" if log else "")
