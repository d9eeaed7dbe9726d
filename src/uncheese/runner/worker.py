"""The outside of a worker: starts it, times each reply, and replaces it when it dies or hangs."""

import os
import pickle
import secrets
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from uncheese.errors import GameUnusable, UncheeseError
from uncheese.processes import describe_exit, kill_marked, marked_environment, start_python
from uncheese.runner.log import Log
from uncheese.runner.pulse import ACTIONS_BEGUN, REPLIES, STEPS, open_pulse
from uncheese.runner.reaper import Reaper
from uncheese.runs import Ending, Fault, GameInfo, Outcome, Run
from uncheese.scenario import Scenario

WATCH_SECONDS = 0.05
QUIT_SECONDS = 0.7
START_ATTEMPTS = 3
KNOWN_HANG_SECONDS = 0.5


class Worker:
    """One thread plays runs on it at a time. Any thread may close it."""

    def __init__(
        self, scenario: Scenario, reaper: Reaper, invite: Callable[[str], None] | None = None
    ) -> None:
        self._scenario, self._invite = scenario, invite
        self._study_mark = reaper.mark
        self._mark = self._new_mark()
        self._pulse_file = reaper.folder / secrets.token_hex(8)
        self._pulse = open_pulse(self._pulse_file)
        self._log = Log()
        self._process: subprocess.Popen[bytes] | None = None
        self._info: GameInfo | None = None  # None while the game is not open
        self._has_started = self._is_used = self._timed_out = False
        self._era = self._hangs = 0
        self._slowest_reply = self._longest_silence = 0.0
        self._patience: float | None = None  # seconds allowed for the reply now awaited
        self._in_use = threading.RLock()
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def start(self) -> GameInfo:
        """A game that has started before gets more tries, as a crash may leave a passing mess."""
        with self._in_use:
            attempts = START_ATTEMPTS if self._has_started else 1
            while self._info is None:
                attempts -= 1
                reply = self._open_game()
                if isinstance(reply, GameInfo):
                    self._info, self._has_started = reply, True
                elif not attempts:
                    raise GameUnusable(describe_fault("The game did not start", reply))
            return self._info

    def play(self, run: Run, era: int = 0) -> Outcome:
        """A process that has played runs of an earlier era is replaced first."""
        with self._in_use:
            if (run.fresh or era > self._era) and self._is_used and not self._invite:
                self._stop()
            self._era = max(era, self._era)
            self.start()
            self._is_used = True
            self._pulse[STEPS] = self._pulse[ACTIONS_BEGUN] = 0
            reply = self._exchange(run, self._patience_for(run))
            if isinstance(reply, Fault):
                self._hangs += self._timed_out
                ending = Ending.HANG if self._timed_out else Ending.CRASH
                played = run.inputs.actions[: self._pulse[ACTIONS_BEGUN]]
                return Outcome(ending, self._pulse[STEPS], played, fault=reply)
            outcome: Outcome = reply
            self._slowest_reply = max(self._slowest_reply, self._longest_silence)
            if outcome.ending is Ending.CRASH and outcome.fault:
                self._info = None
                return replace(outcome, fault=replace(outcome.fault, log=self._log.take()))
            return outcome

    def close(self) -> None:
        if self._closed.is_set():
            return
        self._closed.set()
        while not self._in_use.acquire(timeout=WATCH_SECONDS):
            kill_marked(self._mark)
        self._stop()
        self._log.close()
        self._in_use.release()

    def _patience_for(self, run: Run) -> float:
        """A game that is known to hang gets the full timeout only when a hang is looked into."""
        timeout = self._scenario.game.timeout
        if self._hangs >= 2 and not run.aside:
            timeout = min(timeout, KNOWN_HANG_SECONDS + 10 * self._slowest_reply)
        return timeout + run.pause

    def _open_game(self) -> GameInfo | Fault:
        if self._closed.is_set():
            raise GameUnusable("The worker has been closed.")
        request = None  # to a worker that lives, this means "open the game again"
        if self._process is None:
            self._mark = self._new_mark()
            self._process = start_python(
                "uncheese.runner.worker_process",
                str(self._pulse_file),
                cwd=self._scenario.folder,
                # A fixed hash seed makes a game that walks through a set repeatable.
                env={"PYTHONHASHSEED": "0", **marked_environment(self._mark)},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log.writer,
            )
            search_path = [os.path.abspath(entry) for entry in sys.path]  # noqa: PTH100
            request = (self._scenario, search_path, self._invite is not None)
        reply: GameInfo | Fault = self._exchange(request, self._scenario.game.start_timeout)
        return reply

    def _exchange(self, request: object, patience: float) -> Any:
        """The worker's reply, or a Fault once it is dead."""
        process = self._process
        assert process and process.stdin and process.stdout
        self._pulse[REPLIES] += 1
        self._timed_out, self._longest_silence, self._patience = False, 0.0, patience
        try:
            process.stdin.write(pickle.dumps(request))
            process.stdin.flush()
            while isinstance(reply := pickle.load(process.stdout), str) and self._invite:
                self._invite(reply)
        except (OSError, EOFError, pickle.UnpicklingError):
            reply = None
        finally:
            self._patience = None
        if isinstance(reply, GameInfo | Outcome) and not self._timed_out:
            return reply
        status = self._stop()
        if isinstance(reply, UncheeseError):
            raise reply
        if self._timed_out:
            reply = Fault(f"the game gave no reply in {patience:g} s.")
        elif reply is None:
            reply = Fault(f"the game {describe_exit(status)}.", status)
        return replace(reply, log=self._log.take())

    def _stop(self) -> int:
        """Asks the worker to quit, then ends all that is left of it. Returns its exit status."""
        process, self._process, self._info, self._is_used = self._process, None, None, False
        if process is None:
            return 0
        assert process.stdin and process.stdout
        with suppress(OSError):
            process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            process.wait(QUIT_SECONDS)
        kill_marked(self._mark)
        process.kill()
        process.stdout.close()
        return process.wait()

    def _watch(self) -> None:
        """Ends a worker that is silent for too long, which wakes the thread that waits on it."""
        replies, silence, then = -1, 0.0, time.monotonic()
        while not self._closed.wait(WATCH_SECONDS):
            now = time.monotonic()
            # A long gap means that the machine slept, which is no fault of the game's.
            silence, then = silence + min(now - then, 10 * WATCH_SECONDS), now
            mark, process, patience = self._mark, self._process, self._patience
            if patience is None or process is None or self._pulse[REPLIES] != replies:
                replies, silence = self._pulse[REPLIES], 0.0
            elif silence > patience and not self._invite:  # a debugger may pause for any time
                self._timed_out = True
                kill_marked(mark)
            elif silence > 1 and process.poll() is not None:  # an orphan holds its pipe open
                kill_marked(mark)
            self._longest_silence = max(self._longest_silence, silence)

    def _new_mark(self) -> str:
        """One for each process, so that a late kill cannot hit the next."""
        return f"{self._study_mark}/{secrets.token_hex(8)}"


def describe_fault(heading: str, fault: Fault) -> str:
    log = "".join(f"\n  | {line}" for line in fault.log)
    return f"{heading}: {fault.message}" + (f"\nIts last output:{log}" if log else "")
