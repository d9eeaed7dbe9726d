"""The `uncheese` command."""

import io
import math
import signal
import sys
import time
from importlib.metadata import version
from typing import Annotated

import typer

from uncheese.cli.accuracy import accuracy
from uncheese.cli.ci import check, diff
from uncheese.cli.output import say_error
from uncheese.cli.reports import replay, report
from uncheese.cli.setup import demo, doctor, init, schema
from uncheese.cli.studies import hunt, map_, resume
from uncheese.errors import UncheeseError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(demo)
app.command()(init)
app.command()(doctor)
app.command()(hunt)
app.command("map")(map_)
app.command()(resume)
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


def main() -> None:
    interrupter = _Interrupter()
    signal.signal(signal.SIGINT, interrupter)
    signal.signal(signal.SIGTERM, interrupter)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for consoles that are not UTF-8
    try:
        app(prog_name="uncheese")
    except UncheeseError as error:
        say_error(str(error))
        sys.exit(error.exit_status)
