"""What a study may spend, in the one form that a search can plan with."""

import math
import re
from dataclasses import dataclass
from typing import Literal

from uncheese.durations import seconds_in
from uncheese.errors import UsageError


@dataclass(frozen=True)
class Limits:
    """The most that may be spent. The first limit reached ends a search."""

    runs: int | None = None
    steps: int | None = None
    seconds: float | None = None


def read_limits(runs: int | None, steps: int | None, time: str | float | None) -> Limits | None:
    """Checks the limits that a user gave, and returns None if there are none."""
    seconds = _read_seconds(time) if isinstance(time, str) else time
    for name, limit in {"runs": runs, "steps": steps, "time": seconds}.items():
        if limit is not None and not 0 < limit < 1e18:
            raise UsageError(f"--{name} must be above zero, not {limit}.")
    return Limits(runs, steps, seconds) if runs or steps or seconds else None


def _read_seconds(time: str) -> float:
    try:
        return seconds_in(f"{time}s" if re.fullmatch(r"\s*\d+(\.\d+)?\s*", time) else time)
    except ValueError as error:
        raise UsageError(f"--time: {error}") from None


@dataclass
class Budget:
    """The limits, and what has been spent against them.

    The scheduler counts and the study reads the clock; a search only looks.

    Each limit is converted to the others at the pace so far. The clock has no say unless there is a
    time limit, which keeps a budget in runs or steps repeatable.
    """

    limits: Limits
    runs: int = 0
    steps: int = 0
    seconds: float = 0.0
    runs_at_last_tick: int = 0
    timed_steps: int = 0  # those that took the workers `play_seconds`
    play_seconds: float = 0.0
    start_seconds: float = 0.0  # that they took to get to the starts of those runs

    def tick(self, seconds: float) -> None:
        self.seconds, self.runs_at_last_tick = seconds, self.runs

    def allows(self, runs: int, steps: int) -> bool:
        """Whether these fit. Runs count as steps too, or runs of no step would never end."""
        limits, runs, steps = self.limits, self.runs + runs, self.steps + steps
        return (
            (limits.runs is None or runs <= limits.runs)
            and (limits.steps is None or max(steps, runs) <= limits.steps)
            and not self.out_of_time
        )

    @property
    def out_of_time(self) -> bool:
        return self.limits.seconds is not None and self.seconds >= self.limits.seconds

    @property
    def nearest_limit(self) -> Literal["runs", "steps", "time"]:
        """The limit of which most is spent."""
        limits = self.limits
        shares: dict[Literal["runs", "steps", "time"], float] = {
            "runs": self.runs / (limits.runs or math.inf),
            "steps": self.steps / (limits.steps or math.inf),
            "time": self.seconds / (limits.seconds or math.inf),
        }
        return max(shares, key=shares.__getitem__)

    @property
    def steps_a_run(self) -> float:
        return max(self.steps / self.runs, 1.0) if self.runs else 1.0

    @property
    def runs_left(self) -> float:
        """How many more runs fit, counting those in flight.

        It is infinite until a time limit's pace is known.
        """
        limits, left = self.limits, math.inf
        if limits.runs is not None:
            left = limits.runs - self.runs
        if limits.steps is not None:
            left = min(left, (limits.steps - self.steps) / self.steps_a_run)
        if limits.seconds is not None and self.seconds and self.runs_at_last_tick:
            left = min(left, limits.seconds / self.seconds * self.runs_at_last_tick - self.runs)
        return max(left, 0.0)

    @property
    def share_spent(self) -> float:
        return self.runs / (self.runs + self.runs_left) if self.runs else 0.0

    def runs_in(self, seconds: float) -> float:
        """Returns how many runs a wait costs, which is none unless there is a time limit."""
        is_timed = self.limits.seconds is not None and self.seconds
        return seconds * self.runs_at_last_tick / self.seconds if is_timed else 0.0

    def steps_in(self, seconds: float) -> float:
        """Returns the steps that a worker's wait costs, which is none with no time limit."""
        is_timed = self.limits.seconds is not None and self.play_seconds
        return seconds * self.timed_steps / self.play_seconds if is_timed else 0.0

    def runs_left_of(self, steps: int) -> float:
        """Returns how many more runs of this many steps there is room for."""
        limits, left = self.limits, self.runs_left * self.steps_a_run / max(steps, 1)
        if limits.runs is None:
            return left
        only_runs = limits.steps is None and limits.seconds is None
        return min(math.inf if only_runs else left, limits.runs - self.runs)
