"""The journal of a study's events, whose replay restores its search exactly.

An event is an outcome, a reading of the clock, or more budget.
"""

import hashlib
import pickle
import sys
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Self

import zstandard
from pydantic_core import to_json

from uncheese.runs import Outcome, Run
from uncheese.search.budget import Budget, Limits
from uncheese.search.scheduler import Scheduler
from uncheese.study.records import RunCounts
from uncheese.triage.watch import TriagedSearch

# Counted in runs and steps, not seconds, since coming to rest changes what the search asks for.
CHECKPOINT_RUNS = 20_000
CHECKPOINT_STEPS = 500_000


@dataclass(frozen=True)
class OutcomeEvent:
    """The outcome of the oldest run in flight."""

    run_digest: int
    outcome: Outcome


@dataclass(frozen=True)
class ClockEvent:
    """A reading of the clock."""

    seconds: float


@dataclass(frozen=True)
class BudgetEvent:
    """More budget, given to `resume`."""

    limits: Limits
    seconds: float
    runs_spent: int  # on checking that the game is the same
    steps_spent: int


Event = OutcomeEvent | ClockEvent | BudgetEvent


class Diverged(Exception):
    """The search no longer asks for the runs that the journal answers."""


class Journal:
    """A search with its budget, which changes only by events."""

    def __init__(
        self, search: TriagedSearch, budget: Budget, in_flight: int, tally: RunCounts
    ) -> None:
        self.search, self.budget, self.tally, self._in_flight = search, budget, tally, in_flight
        self.scheduler = Scheduler(search, budget, in_flight)
        self._checkpointed_at = (budget.runs, budget.steps)

    @classmethod
    def restored(cls, checkpoint: bytes, batches: Iterable[bytes | None]) -> Self | None:
        """Replays events from a checkpoint.

        It returns None if a batch is missing, or the search now asks for other runs.
        """
        try:
            journal = cls(*pickle.loads(checkpoint))
            journal.scheduler.ask()
            for packed in batches:
                if packed is None:
                    return None
                for event in pickle.loads(zstandard.decompress(packed)):
                    journal.apply(event, lambda state: None)
        except (
            Diverged,
            pickle.UnpicklingError,
            zstandard.ZstdError,
            EOFError,
            ImportError,
            AttributeError,
        ):
            return None
        return journal

    def checkpoint(self) -> bytes:
        return pickle.dumps((self.search, self.budget, self._in_flight, self.tally))

    def apply(self, event: Event, save_checkpoint: Callable[[bytes], None]) -> list[Run]:
        """Takes an event, and returns the runs to start."""
        scheduler, budget = self.scheduler, self.budget
        match event:
            case OutcomeEvent(digest, outcome):
                run = scheduler.oldest
                if run is None or run_digest(run) != digest:
                    raise Diverged
                if run.is_sample:
                    self.tally.add(as_counted(run, outcome))
                scheduler.tell(outcome)
            case ClockEvent(seconds):
                budget.tick(seconds)
            case BudgetEvent(limits, seconds, runs_spent, steps_spent):
                budget.runs += runs_spent
                budget.steps += steps_spent
                budget.limits = limits
                budget.tick(seconds)

        runs, steps = self._checkpointed_at
        is_due = budget.runs >= runs + CHECKPOINT_RUNS or budget.steps >= steps + CHECKPOINT_STEPS
        if is_due and scheduler.at_rest:
            save_checkpoint(self.checkpoint())
            self._checkpointed_at, is_due = (budget.runs, budget.steps), False
        scheduler.draining = is_due
        return scheduler.ask()


def as_counted(run: Run, outcome: Outcome) -> Outcome:
    """Returns an outcome without the hits that count only once they are played from a reset."""
    return replace(outcome, hits=()) if run.uses_snapshots and outcome.hits else outcome


def pack(events: list[Event]) -> bytes:
    return zstandard.compress(pickle.dumps(events), 1)


def run_digest(run: Run) -> int:
    inputs = run.inputs
    moves = [(move.action, move.index, move.hold, move.args) for move in inputs.actions]
    return zlib.crc32(to_json(inputs.parameters) + ascii((run.seed, moves, inputs.policy)).encode())


@cache
def code_fingerprint() -> str:
    """Returns a hash of the search's code, since a checkpoint is good for no other."""
    package = Path(__file__).parent.parent
    parts = ("explore", "hunt", "map", "oracles", "players", "scan", "scenario", "search", "stats")
    files = [file for part in (*parts, "triage") for file in sorted((package / part).rglob("*.py"))]
    files += [*sorted(package.glob("*.py")), package / "study/records.py", Path(__file__)]
    libraries = [version(name) for name in ("numpy", "scipy", "pydantic")]
    digest = hashlib.sha256(f"{sys.version_info[:2]} {libraries}".encode())
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest()
