"""Notes which of a game's code runs in each move of one run."""

from collections.abc import Collection

from uncheese.games.tracers import Tracer

NOTHING = frozenset[str]()


class Trail:
    """Keeps for each move the blocks that it began: they ran in it, and not in the move before.

    That leaves out what runs on every frame. With no tracer, it keeps nothing.
    """

    def __init__(self, tracer: Tracer | None) -> None:
        self._tracer = tracer
        self.begun: list[frozenset[str]] = []
        self.latest = NOTHING
        self._before: Collection[str] = NOTHING
        self._ran: set[str] = set()

    def after_move(self) -> None:
        if self._tracer:
            now = self._tracer.take()
            self.latest = (
                NOTHING if now == self._before else frozenset(now).difference(self._before)
            )
            self.begun.append(self.latest)
            self._ran |= self.latest
            self._before = now

    def set_aside(self) -> None:
        """Counts what has run outside any move. It guides no search, as it differs by worker."""
        if self._tracer:
            self._ran.update(self._tracer.take())

    def begin_again(self) -> None:
        """Takes note of a load, after which nothing is known of the move before."""
        self.set_aside()
        self._before = self.latest = NOTHING

    def ran(self) -> frozenset[str]:
        self.set_aside()
        return frozenset(self._ran)
