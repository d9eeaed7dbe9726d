"""The entry point of a worker's process, which holds one game and plays runs on it."""

import atexit
import ctypes
import faulthandler
import gc
import io
import os
import pickle
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from uncheese.errors import OwnFault, UncheeseError
from uncheese.games import open_traced
from uncheese.oracles import oracles_for
from uncheese.processes import TAG_VARIABLE, crash_quietly, kill_tagged, new_tag
from uncheese.runner.episode import Host
from uncheese.runner.faults import as_fault
from uncheese.runner.process import BATCH_SECONDS, Command, NotLast
from uncheese.runner.watchdog import Heartbeat, SharedHeartbeat
from uncheese.runs import Ending, Fault, Run
from uncheese.scenario import Scenario
from uncheese.scenario.sections import BridgedGame


class Dismissed(Exception):
    """The supervisor has no more use for this worker, or is gone."""


class Channel:
    """Takes over standard input and output, so that a game's `print` lands in its log."""

    def __init__(self) -> None:
        self._requests: BinaryIO = os.fdopen(os.dup(0), "rb")
        self._replies: BinaryIO = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr = open(  # noqa: SIM115
            2, "w", buffering=1, encoding="utf-8", errors="replace", closefd=False
        )

    def receive(self) -> Any:
        try:
            return pickle.load(self._requests)
        except (EOFError, pickle.UnpicklingError):
            raise Dismissed from None

    def send(self, message: object) -> None:
        try:
            self._replies.write(pickle.dumps(message))
            self._replies.flush()
        except OSError:
            raise Dismissed from None


def serve(channel: Channel, heartbeat: Heartbeat) -> None:
    """Gives each game a process of its own, and says an exit status whenever it holds none."""
    scenario, search_path, attach, forks, run_ends = channel.receive()
    sys.path += [entry for entry in [*search_path, str(scenario.folder)] if entry not in sys.path]
    oracles_for(scenario)  # imported once here, and not anew in each fork
    status = 0
    while True:
        channel.send(status)
        while (command := channel.receive()) not in (Command.OPEN, Command.REOPEN):
            pass  # it was meant for a game that died while it was idle
        host = partial(_host_game, channel, heartbeat, scenario, attach, run_ends, command)
        if isinstance(scenario.game, BridgedGame):
            host()
        elif forks:
            status = _in_a_fork(host)
        else:
            return host()


def _host_game(
    channel: Channel,
    heartbeat: Heartbeat,
    scenario: Scenario,
    attach: bool,
    run_ends: bytes,
    command: Command,
) -> None:
    """Says the GameInfo, and then plays batches of runs until it is told to close."""
    invite = channel.send if attach else None
    game, tracer = open_traced(scenario, invite, lists_code=command is Command.OPEN)
    try:
        host = Host(scenario, game, heartbeat, os.dup(2), tracer)  # a game may redirect its log
        channel.send(game.info)
        while (runs := channel.receive()) is not Command.CLOSE:
            _play_batch(channel, host, runs, run_ends)
    finally:
        with suppress(Exception):
            game.close()


def _play_batch(channel: Channel, host: Host, runs: list[Run], run_ends: bytes) -> None:
    """Says an outcome for each run, but leaves the rest once the game or the time is spent."""
    deadline = time.monotonic() + BATCH_SECONDS
    for count, run in enumerate(runs, 1):
        outcome = host.play(run)
        is_spent = outcome.ending is Ending.CRASH or outcome.has_quit or outcome.wants_restart
        if count == len(runs) or is_spent or time.monotonic() > deadline:
            channel.send(outcome)
            return
        host.heartbeat.clear()
        host.mark_log(run_ends)
        channel.send(NotLast(outcome))


def _in_a_fork(host: Callable[[], None]) -> int:
    """Hosts a game in a fork, which need not import uncheese again, and returns its status.

    None of the user's code has run yet.
    """
    assert sys.platform != "win32"
    tag = new_tag(os.environ[TAG_VARIABLE])
    gc.freeze()  # or each fork would copy all our objects just to look at them
    if not (child := os.fork()):
        os.setpgid(0, 0)
        os.environ[TAG_VARIABLE] = tag
        host()
        _end_fork()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    kill_tagged(tag, child)
    return status


def _end_fork() -> None:
    """Exits as a program does, but frees no object, which would cost a fork most of its time."""
    atexit._run_exitfuncs()
    for each in gc.get_objects():  # only the game's, since ours are frozen
        if type(each) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with suppress(OSError, ValueError):
                each.flush()
    ctypes.PyDLL(None).exit(0)


def _last_reply(error: Exception) -> Fault | UncheeseError:
    try:
        return error if isinstance(error, UncheeseError) else as_fault(error)
    except OwnFault as ours:
        return ours


def main() -> None:
    channel = Channel()
    faulthandler.enable()
    crash_quietly()
    with suppress(Dismissed):
        try:
            serve(channel, SharedHeartbeat(Path(sys.argv[1])))
        except Dismissed:
            pass
        except Exception as error:
            channel.send(_last_reply(error))
    kill_tagged(os.environ[TAG_VARIABLE])


if __name__ == "__main__":
    main()
