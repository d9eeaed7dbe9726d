"""A supervised game: it plays runs, and is replaced whenever it dies or hangs."""

import math
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

from uncheese.errors import GameUnusable, UncheeseError
from uncheese.processes import describe_exit, new_mark
from uncheese.runner.link import WATCH_SECONDS, Link, Silence
from uncheese.runner.log import Log
from uncheese.runner.order import Order
from uncheese.runner.patience import Patience
from uncheese.runner.reaper import Reaper
from uncheese.runs import Ending, Fault, GameInfo, Outcome, Run
from uncheese.scenario import Scenario

BOOT_SECONDS = 120  # for our own Python to start, which no timeout of the game's should cover
CLOSE_SECONDS = 2
START_ATTEMPTS = 3
FORKS = sys.platform == "linux"  # where forking is both there and safe


class Closed(GameUnusable):
    """The worker was closed under a run, which therefore says nothing about the game."""


class Crew:
    """The workers of one machine, and what they share. None starts a game until it is used."""

    def __init__(
        self,
        scenario: Scenario,
        size: int,
        invite: Callable[[str], None] | None = None,
        *,
        hurries: bool = False,
    ) -> None:
        self.scenario, self.invite = scenario, invite
        # A game that the user started may stand in a debugger for any time.
        self.start_timeout = math.inf if invite else scenario.game.start_timeout
        timeout = math.inf if invite else scenario.game.timeout
        self.patience = Patience(timeout, hurries)
        self.has_started = False
        self.closed = threading.Event()
        self.reaper = Reaper()
        self.workers = [Worker(self, number) for number in range(size)]

    def close(self) -> None:
        if self.closed.is_set():
            return
        self.closed.set()
        with ThreadPoolExecutor(len(self.workers)) as closers:
            list(closers.map(Worker.close, self.workers))
        self.reaper.close()


class Worker:
    def __init__(self, crew: Crew, number: int) -> None:
        self._crew = crew
        self._pulse_file = crew.reaper.folder / f"pulse-{number}"
        self._log: Log | None = None
        self._link: Link | None = None
        self._info: GameInfo | None = None  # None while the game is not open
        self._is_used = False
        self._era = 0
        self._in_use = threading.RLock()

    def start(self) -> GameInfo:
        """A game that has started before gets more tries, as a crash may leave a passing mess."""
        crew = self._crew
        with self._in_use:
            attempts = START_ATTEMPTS if crew.has_started else 1
            while self._info is None:
                attempts -= 1
                reply = self._open_game()
                if isinstance(reply, GameInfo):
                    self._info, crew.has_started = reply, True
                    self._take_log()  # a fault's log is what the game wrote in play
                elif not attempts:
                    raise GameUnusable(self._why_it_did_not_start(reply))
            return self._info

    def play(self, run: Run, era: int = 0) -> Outcome:
        """A game that has played runs of an earlier era is replaced first."""
        with self._in_use:
            if (run.fresh or era > self._era) and self._is_used and not self._crew.invite:
                self._close_game()
            self._era = max(era, self._era)
            self.start()
            link, patience = self._link, self._crew.patience
            assert link
            self._is_used = True
            link.pulse.clear()
            link.slowest_reply = 0.0
            reply = self._ask(link, run, partial(patience.seconds_for, run))
            patience.slowest_reply = max(patience.slowest_reply, link.slowest_reply - run.pause)
            if not isinstance(reply, Outcome):
                has_hung = isinstance(reply, Silence) and reply.waited is not None
                patience.hangs += has_hung
                ending = Ending.HANG if has_hung else Ending.CRASH
                return Outcome(ending, *link.pulse.progress_of(run), fault=self._as_fault(reply))
            if reply.ending is Ending.CRASH and reply.fault:
                self._close_game()
                return replace(reply, fault=self._as_fault(reply.fault))
            return reply

    def close(self) -> None:
        """Any thread may call it, once the crew is closed."""
        while not self._in_use.acquire(timeout=WATCH_SECONDS):
            if link := self._link:
                link.kill()
        try:
            self._stop()
            if self._log:
                self._log.close()
        finally:
            self._in_use.release()

    def _close_game(self) -> None:
        assert self._link
        self._ask(self._link, Order.CLOSE, lambda: CLOSE_SECONDS)

    def _open_game(self) -> GameInfo | Fault:
        crew = self._crew
        self._require_open()
        if self._link is None:
            try:
                self._log = self._log or Log()
                mark = new_mark(crew.reaper.mark)
                self._link = Link(mark, crew.scenario.folder, self._pulse_file, self._log)
            except OSError as error:
                return Fault(f"its worker process could not be started: {error}")
            search_path = [os.path.abspath(entry) for entry in sys.path]  # noqa: PTH100
            setting = (crew.scenario, search_path, crew.invite is not None, FORKS)
            reply = self._ask(self._link, setting, lambda: BOOT_SECONDS)
            if self._link is None:
                return self._as_fault(reply)
        reply = self._ask(self._link, Order.OPEN, lambda: crew.start_timeout)
        return reply if isinstance(reply, GameInfo) else self._as_fault(reply)

    def _ask(self, link: Link, request: object, patience: Callable[[], float]) -> Any:
        """After a Fault or a Silence, the game is gone."""
        reply = link.ask(request, patience, self._crew.invite or print)
        if isinstance(reply, Fault | Silence | UncheeseError):
            self._stop()
        elif isinstance(reply, int):  # the game's process has ended, and the worker lives on
            self._info, self._is_used, reply = None, False, Silence(reply, None)
        self._require_open()
        if isinstance(reply, UncheeseError):
            raise reply
        return reply

    def _require_open(self) -> None:
        if self._crew.closed.is_set():
            raise Closed("The worker has been closed.")

    def _stop(self) -> None:
        link, self._link, self._info, self._is_used = self._link, None, None, False
        if link:
            link.stop()

    def _as_fault(self, reply: Fault | Silence) -> Fault:
        if isinstance(reply, Silence) and reply.waited is not None:
            reply = Fault(f"the game gave no reply in {reply.waited:.3g} s.")
        elif isinstance(reply, Silence):
            reply = Fault(f"the game {describe_exit(reply.exit_status)}.", reply.exit_status)
        return replace(reply, log=self._take_log())

    def _take_log(self) -> tuple[str, ...]:
        return self._log.take() if self._log else ()

    def _why_it_did_not_start(self, fault: Fault) -> str:
        crew = self._crew
        if not crew.has_started:
            return describe_fault("The game did not start", fault)
        text = describe_fault("The game did not start again", fault)
        is_alone = len(crew.workers) == 1
        return text if is_alone else f"{text}\nIf only one copy can run at a time, use --workers 1."


def describe_fault(heading: str, fault: Fault) -> str:
    log = "".join(f"\n  | {line}" for line in fault.log)
    return f"{heading}: {fault.message}" + (f"\nIts last output:{log}" if log else "")
