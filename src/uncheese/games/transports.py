"""Lines to and from a game's process. In a study, it is the worker's supervisor that times out."""

import math
import os
import secrets
import selectors
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Self

from pydantic_core import from_json

from uncheese.errors import GameUnusable
from uncheese.games.interface import GameFault
from uncheese.processes import TAG_VARIABLE, ProcessTree, describe_exit, new_tag
from uncheese.programs import startable

QUIT_SECONDS = 0.5
MAX_GREETING_BYTES = 1024
MAX_STRANGERS = 64
STANDARD_ERROR = 2  # in a worker, it is the game's log

_TOO_SLOW = "the game gave no reply. If it is only slow, raise start_timeout under [game]."


class Program:
    """A game's process, with all that it starts."""

    def __init__(
        self,
        command: list[str],
        folder: Path,
        variables: dict[str, str],
        output: IO[str] | int | None,
    ) -> None:
        """Starts the game. With no `output`, its standard input and output are pipes."""
        try:
            # Each stream is named, since a windowed program on Windows inherits none.
            self._tree = ProcessTree(
                startable(command, folder),
                new_tag(os.environ.get(TAG_VARIABLE, "game")),
                variables,
                cwd=folder,
                process_group=0,
                stdin=subprocess.DEVNULL if output else subprocess.PIPE,
                stdout=output or subprocess.PIPE,
                stderr=output or STANDARD_ERROR,
            )
        except (OSError, ValueError) as error:
            raise GameUnusable(f"game.command: {_why_not(command[0], folder, error)}") from None
        self.process = self._tree.process
        self._is_closing = self._is_swept = False
        self._attendant = threading.Thread(target=self._attend, daemon=True)
        self._attendant.start()

    def wait(self, seconds: float) -> int | None:
        self._attendant.join(seconds)
        return self.process.returncode

    def close(self) -> None:
        self._is_closing = True
        if self.wait(QUIT_SECONDS) is None:
            self._tree.kill()
        self._attendant.join()
        if not self._is_swept:
            self._tree.kill(is_long_dead=True)

    def _attend(self) -> None:
        """Waits for the game to die, and then ends its children.

        A dead game's children may hold its connection open, so a crash would look like a hang.

        One that exits with status 0 may be a launcher, whose child is the game.
        """
        if self.process.wait() != 0 or self._is_closing:
            self._tree.kill()
            self._is_swept = True


class Transport:
    """A connection that carries lines to and from a game."""

    def __init__(self, reader: IO[bytes], writer: IO[bytes], program: Program | None) -> None:
        self._reader, self._writer, self._program = reader, writer, program
        self.log: IO[str] | None = None  # in a worker, the game's log is standard output

    def send(self, line: bytes) -> None:
        # If the game is gone, the next read says so, after the last words that it left.
        with suppress(OSError):
            self._writer.write(line)
            self._writer.flush()

    def read_line(self, limit: int) -> bytes:
        """Reads a whole line, or the first `limit` bytes of one."""
        try:
            line = self._reader.readline(limit)
        except TimeoutError:
            raise GameFault(_TOO_SLOW) from None
        except OSError:
            line = b""
        if line.endswith(b"\n") or len(line) == limit:
            return line
        print(line.decode(errors="replace"), file=self.log, flush=True)  # it died in mid-sentence
        status = self.exit_status()
        if status is None:
            raise GameFault("the game closed its connection.")
        raise GameFault(f"the game {describe_exit(status)}.", status)

    def exit_status(self) -> int | None:
        """Waits a moment for a game that is ending."""
        return self._program.wait(2) if self._program else None

    def close(self) -> None:
        for stream in (self._writer, self._reader):
            with suppress(OSError):
                stream.close()
        if self._program:
            self._program.close()


class Pipes(Transport):
    """A transport over the game's standard input and output."""

    def __init__(self, command: list[str], folder: Path) -> None:
        program = Program(command, folder, {}, output=None)
        assert program.process.stdout and program.process.stdin
        super().__init__(program.process.stdout, program.process.stdin, program)


class Socket(Transport):
    """A transport over TCP.

    The game connects to a loopback port that is open only until it has shown its token.
    """

    @classmethod
    def launch(
        cls,
        command: list[str],
        folder: Path,
        variables: dict[str, str] | None = None,
        log: IO[str] | None = None,
        timeout: float | None = None,
    ) -> Self:
        def start(own: dict[str, str]) -> Program:
            return Program(command, folder, (variables or {}) | own, output=log or STANDARD_ERROR)

        return cls._connect(start, log, timeout)

    @classmethod
    def attach(cls, invite: Callable[[str], None]) -> Self:
        def ask_user(variables: dict[str, str]) -> None:
            settings = " ".join(f"{name}={value}" for name, value in variables.items())
            invite(f"Waiting for the game. Start it with {settings}")

        return cls._connect(ask_user)

    @classmethod
    def _connect(
        cls,
        start: Callable[[dict[str, str]], Program | None],
        log: IO[str] | None = None,
        timeout: float | None = None,
    ) -> Self:
        token = secrets.token_hex(16)
        with socket.create_server(("127.0.0.1", 0)) as server, ExitStack() as on_failure:
            port = server.getsockname()[1]
            program = start({"UNCHEESE_PORT": str(port), "UNCHEESE_TOKEN": token})
            if program:
                on_failure.callback(program.close)
            print("uncheese: waiting for the game to connect", file=log or sys.stderr, flush=True)
            connection = _accept(server, token, program, time.monotonic() + (timeout or math.inf))
            print("uncheese: the game has connected", file=log or sys.stderr, flush=True)
            on_failure.pop_all()
        with connection:  # its two files keep it open
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            connection.settimeout(timeout)
            transport = cls(connection.makefile("rb"), connection.makefile("wb"), program)
        transport.log = log
        return transport


def _accept(
    server: socket.socket, token: str, program: Program | None, deadline: float
) -> socket.socket:
    """Waits for the game to connect.

    Hears all callers at once, so that a silent stranger cannot keep the game out.
    """
    greetings: dict[socket.socket, bytes] = {}
    with selectors.DefaultSelector() as selector:

        def exclude(caller: socket.socket) -> None:
            selector.unregister(caller)
            del greetings[caller]
            caller.close()

        selector.register(server, selectors.EVENT_READ)
        try:
            while program is None or (status := program.wait(0)) is None:
                if time.monotonic() > deadline:
                    raise GameFault(_TOO_SLOW)
                ready = [key.fileobj for key, _ in selector.select(0.1)]
                for caller in [each for each in greetings if each in ready]:
                    greeting = greetings[caller] = _hear(caller, greetings[caller])
                    if greeting.endswith(b"\n") and _shows(greeting, token):
                        del greetings[caller]
                        return caller
                    if greeting.endswith(b"\n") or len(greeting) > MAX_GREETING_BYTES:
                        print("uncheese: refused a caller without the token", file=sys.stderr)
                        exclude(caller)
                if server in ready:
                    with suppress(OSError):
                        caller = server.accept()[0]
                        selector.register(caller, selectors.EVENT_READ)
                        greetings[caller] = b""
                if len(greetings) > MAX_STRANGERS:
                    exclude(next(iter(greetings)))
        finally:
            for caller in list(greetings):
                exclude(caller)
    raise GameFault(f"the game {describe_exit(status)} before it connected.", status)


def _hear(caller: socket.socket, so_far: bytes) -> bytes:
    """Reads what a caller has sent so far. A caller that hangs up has ended its line."""
    with suppress(OSError):
        return so_far + (caller.recv(MAX_GREETING_BYTES) or b"\n")
    return so_far + b"\n"


def _shows(greeting: bytes, token: str) -> bool:
    try:
        shown = from_json(greeting.decode("utf-8-sig"))["token"]
        return secrets.compare_digest(shown, token)
    except (ValueError, KeyError, TypeError):
        return False


def _why_not(program: str, folder: Path, error: OSError | ValueError) -> str:
    if isinstance(error, FileNotFoundError) and not (folder / program).exists():
        return f"there is no program {program!r} in {folder} or on the PATH. Check its path."
    if isinstance(error, FileNotFoundError) and Path(program).name == program:
        return f"{program!r} is not on the PATH. For the one beside the scenario, write ./{program}"
    if isinstance(error, ValueError):
        return f"cannot start {program!r}: {error}."
    reason = error.strerror
    return f"cannot start {program!r}: {reason}. Is it an executable for this system?"
