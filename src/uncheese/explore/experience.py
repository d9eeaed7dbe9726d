"""The one record of what moves have been seen to do."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from uncheese.explore.context import Trace
from uncheese.explore.fields import FieldTable, Indexes, Mask, Rows, rows_before
from uncheese.runs import Ending, Move

# These keep it to some 50 MB, and a look through it to a tenth of a second.
MOST_NUMBERS, MOST_ROWS = 4_000_000, 100_000


class Transitions(NamedTuple):
    """Moves, each with the rows around it."""

    rows: Rows
    before: Indexes
    after: Indexes
    moves: list[Move]
    depths: Indexes  # of the state before each, in moves from the reset
    is_last: Mask  # it ended the game, so the row after it may show no real state
    changes_offer: Mask  # other actions were legal after it than before
    hits: dict[str, list[int]]  # the rows at which each oracle hit

    @property
    def changes(self) -> Rows:
        return self.rows[self.after] - self.rows[self.before]


class _Run(NamedTuple):
    trace: Trace
    rows: Rows  # with those of the moves that were taken back
    depth: int  # at which it began


class Experience:
    """Keeps recent runs with the moves that they took back, and a sample of earlier ones."""

    def __init__(self, fields: FieldTable) -> None:
        self._fields = fields
        self._runs: list[_Run] = []
        self._rows = 0
        self.moves = 0  # that it has been shown

    @property
    def traces(self) -> list[Trace]:
        return [run.trace for run in self._runs]

    def add(self, trace: Trace, depth: int = 0) -> None:
        outcome, fields, rows = trace.outcome, self._fields, trace.table
        if outcome.faulted or outcome.invalid or not rows.size:
            return
        undone = sum(len(branch.moves) for branch in outcome.branches)
        if outcome.branch_readings:
            others = fields.table(outcome.branch_readings)
            rows = np.concatenate([fields.widened(rows), fields.widened(others)])
        if len(rows) != trace.reached + 1 + undone:
            return
        lean = replace(outcome, snapshots={}, recording=None, readings=None, branch_readings=None)
        trace = replace(trace, outcome=lean, table=rows[: trace.reached + 1])
        self._runs.append(_Run(trace, rows, depth))
        self._rows, self.moves = self._rows + len(rows), self.moves + len(rows) - 1
        if self._rows > min(MOST_ROWS, MOST_NUMBERS // rows.shape[1]):
            self._thin_out()

    def transitions(self, most_numbers: int = MOST_NUMBERS) -> Transitions:
        """Returns the moves as tables: all, or those of evenly spaced runs."""
        fields = self._fields
        gap = 1 + self._rows * len(fields.names) // (most_numbers + 1)
        rows, moves = [np.empty((0, len(fields.names)))], list[Move]()
        facts: list[tuple[int, int, int, bool, bool]] = []
        hits: dict[str, list[int]] = {}
        first = 0
        for run in self._runs[::-gap][::-1]:
            for move, before, after, depth, is_last, changes_offer in _moves_of(run):
                facts.append((first + before, first + after, depth, is_last, changes_offer))
                moves.append(move)
            outcome = run.trace.outcome
            for hit in outcome.hits:
                if hit.moves is None:
                    row = max(hit.signature.length - len(outcome.played) + run.trace.reached, 0)
                    hits.setdefault(hit.oracle, []).append(first + row)
            rows.append(fields.widened(run.rows))
            first += len(run.rows)
        starts, ends, depths, lasts, offers = np.array(facts, np.intp).reshape(-1, 5).T
        table = np.concatenate(rows)
        return Transitions(table, starts, ends, moves, depths, lasts > 0, offers > 0, hits)

    def _thin_out(self) -> None:
        """Drops every other run of the earlier half, but never an oracle's latest hit."""
        runs = list(enumerate(self._runs))
        needed = {hit.oracle: at for at, run in runs for hit in run.trace.outcome.hits}.values()
        early = max(len(runs) // 2, 2)
        self._runs = [run for at, run in runs if at % 2 == 0 or at >= early or at in needed]
        self._rows = sum(len(run.rows) for run in self._runs)


def _moves_of(run: _Run) -> Iterator[tuple[Move, int, int, int, bool, bool]]:
    """Yields each of a run's moves with the facts that `Transitions` lists."""
    outcome, kept = run.trace.outcome, run.trace.reached
    opening = len(outcome.played) - kept
    legal, depths = outcome.legal[opening:], [run.depth]
    has_ended = outcome.ending is not Ending.TRUNCATED
    for before, after, move in zip(*rows_before(outcome, opening), strict=True):
        depths.append(depths[before] + 1)
        changes_offer = after < len(legal) and legal[before] != legal[after]
        yield move, before, after, depths[before], has_ended and after == kept, changes_offer
