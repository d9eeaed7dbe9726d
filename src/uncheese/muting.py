"""Keeps what a compiled library prints out of the standard output, which may be a JSON document."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

STDOUT = 1


@contextmanager
def muted() -> Iterator[None]:
    """Drops all that is written to the standard output's descriptor meanwhile."""
    with ExitStack() as undo:
        with suppress(OSError):  # a program with no console has none
            kept = os.dup(STDOUT)
            undo.callback(os.close, kept)
            undo.callback(os.dup2, kept, STDOUT)
            os.dup2(undo.enter_context(open(os.devnull, "wb")).fileno(), STDOUT)  # noqa: PTH123
        yield
