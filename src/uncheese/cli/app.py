"""The `uncheese` command."""

import io
import math
import os
import signal
import sys
import time
from importlib.metadata import version
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from uncheese.cli.accuracy import accuracy
from uncheese.cli.ci import check, diff
from uncheese.cli.output import say_error
from uncheese.cli.reports import replay, report
from uncheese.cli.setup import demo, doctor, init, record, schema
from uncheese.cli.studies import hunt, map_, resume, scan
from uncheese.errors import OwnFault, UncheeseError

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(demo)
app.command()(init)
app.command()(doctor)
app.command()(scan)
app.command()(hunt)
app.command("map")(map_)
app.command()(resume)
app.command()(record)
app.command()(report)
app.command()(replay)
app.command()(check)
app.command()(diff)
app.command()(accuracy)
app.command()(schema)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"uncheese {version('uncheese')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Finds the exploits in a game before its players do."""


class _Interrupter:
    """Turns a signal into KeyboardInterrupt.

    A second one is ignored while the first is still saving the study.
    """

    _GRACE_SECONDS = 3.0
    _last = -math.inf

    def __call__(self, *_: object) -> None:
        if time.monotonic() > self._last + self._GRACE_SECONDS:
            self._last = time.monotonic()
            raise KeyboardInterrupt


class _OutputFile(io.FileIO):
    """Drops what nobody reads, as after `| head`, so that the files and the status still come."""

    def write(self, data: "ReadableBuffer") -> int:
        try:
            return super().write(data)
        except OSError:
            return memoryview(data).nbytes


def _sturdy(stream: TextIO | None) -> TextIO:
    """Returns a stream on which no text and no closed pipe is an error."""
    if isinstance(stream, io.TextIOWrapper) and stream.isatty():
        stream.reconfigure(errors="backslashreplace")  # for consoles that are not UTF-8
        return stream
    file = _OutputFile(stream.fileno(), "w", False) if stream else _OutputFile(os.devnull, "w")
    # Windows would use its old code page for a pipe, which neither CI nor a shell expects.
    encoding = stream.encoding if stream and sys.platform != "win32" else "utf-8"
    buffer = io.BufferedWriter(file)
    return io.TextIOWrapper(buffer, encoding, "backslashreplace", line_buffering=True)


def main() -> None:
    interrupter = _Interrupter()
    signal.signal(signal.SIGINT, interrupter)
    signal.signal(signal.SIGTERM, interrupter)
    if sys.platform == "win32":
        signal.signal(signal.SIGBREAK, interrupter)
    sys.stdout, sys.stderr = _sturdy(sys.stdout), _sturdy(sys.stderr)
    try:
        app(prog_name="uncheese")
    except Exception as error:
        # Python would exit with 1, which a CI job takes for a finding.
        told = error if isinstance(error, UncheeseError) else OwnFault.of(error)
        say_error(str(told))
        sys.exit(told.exit_status)
