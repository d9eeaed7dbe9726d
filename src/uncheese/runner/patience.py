"""How long a reply may take. A study must not pay the whole timeout for each copy of a hang."""

from dataclasses import dataclass

from uncheese.runs import Run

LEAST_SECONDS = 0.5
SLOWNESS = 10  # times the slowest reply so far
# After these many hangs the next gets the whole timeout, so a game that is only slow can show it.
HANGS_HEARD_OUT = frozenset({0, 1, 16, 64, 256, 1024})


@dataclass
class Patience:
    timeout: float
    hurries: bool
    hangs: int = 0
    slowest_reply: float = 0.0

    def seconds_for(self, run: Run) -> float:
        """A hang is confirmed by a run in a new process, so that run is never hurried."""
        if not self.hurries or run.fresh or self.hangs in HANGS_HEARD_OUT:
            return self.timeout + run.pause
        return min(self.timeout, LEAST_SECONDS + SLOWNESS * self.slowest_reply) + run.pause
