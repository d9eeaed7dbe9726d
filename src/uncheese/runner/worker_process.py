"""The inside of a worker: it holds one game, and plays the runs that its supervisor sends."""

import faulthandler
import os
import pickle
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from uncheese.errors import UncheeseError
from uncheese.games import open_game
from uncheese.processes import MARK_VARIABLE, crash_quietly, kill_marked
from uncheese.runner.observer import Observer
from uncheese.runner.play import as_fault, play
from uncheese.runner.pulse import Pulse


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


def serve(channel: Channel, pulse: Pulse) -> None:
    """Answers a Run with its Outcome, and None with the GameInfo of a newly opened game."""
    scenario, search_path, attach = channel.receive()
    sys.path += [entry for entry in [*search_path, str(scenario.folder)] if entry not in sys.path]
    channel.send(True)
    channel.receive()
    observer = Observer(scenario)
    while True:
        game = open_game(scenario, channel.send if attach else None)
        try:
            channel.send(game.info)
            while run := channel.receive():
                channel.send(play(game, observer, run, pulse))
        finally:
            with suppress(Exception):
                game.close()


def main() -> None:
    channel = Channel()
    faulthandler.enable()
    crash_quietly()
    with suppress(Dismissed):
        try:
            serve(channel, Pulse.shared_through(Path(sys.argv[1])))
        except Dismissed:
            pass
        except UncheeseError as error:
            channel.send(error)
        except Exception as error:
            channel.send(as_fault(error))
    kill_marked(os.environ[MARK_VARIABLE])


if __name__ == "__main__":
    main()
