"""Tracers say which of a game's code has run."""

from collections.abc import Collection
from typing import Protocol

from uncheese.source import Code


class Tracer(Protocol):
    """Follows the code of one game's process."""

    @property
    def code(self) -> Code: ...

    def take(self) -> Collection[str]:
        """Returns the blocks that have run since the last call."""
