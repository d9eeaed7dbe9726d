"""The inside of a worker: it holds one game, and plays the runs that its supervisor sends."""

import faulthandler
import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from uncheese.errors import UncheeseError
from uncheese.games import open_game
from uncheese.runner.observer import Observer
from uncheese.runner.play import as_fault, play
from uncheese.runner.pulse import open_pulse
from uncheese.runs import Ending, Run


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
        return pickle.load(self._requests)

    def runs(self) -> Iterator[Run]:
        with suppress(EOFError):
            while True:
                yield self.receive()

    def send(self, message: object) -> None:
        self._replies.write(pickle.dumps(message))
        self._replies.flush()


def serve(channel: Channel, pulse_file: Path) -> None:
    """Says GameInfo, or why not, each time it opens the game; then an Outcome for each run."""
    pulse = open_pulse(pulse_file)
    scenario, search_path, attach = channel.receive()
    sys.path += [entry for entry in search_path if entry not in sys.path]
    observer = Observer(scenario)
    while True:
        game = open_game(scenario, channel.send if attach else None)
        try:
            channel.send(game.info)
            for run in channel.runs():
                outcome = play(game, observer, run, pulse)
                channel.send(outcome)
                if outcome.ending is Ending.CRASH:
                    break
            else:
                return
        finally:
            with suppress(Exception):
                game.close()
        channel.receive()  # the supervisor has taken the log, and wants the game again


def main() -> None:
    channel = Channel()
    faulthandler.enable()
    try:
        serve(channel, Path(sys.argv[1]))
    except (EOFError, BrokenPipeError):
        pass  # the supervisor is gone
    except UncheeseError as error:
        channel.send(error)
    except Exception as error:
        channel.send(as_fault(error))


if __name__ == "__main__":
    main()
