"""The moves that a scan has seen, as a graph over classes of states.

A class may join states that differ, so the graph only suggests. All that it suggests is played.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csgraph, csr_array

from uncheese.cells import Bins, CellGrid
from uncheese.hunt.context import HuntContext, Trace
from uncheese.hunt.fields import Rows, rows_before
from uncheese.hunt.novelty import Indexes
from uncheese.hunt.states import Mask
from uncheese.runs import Move
from uncheese.scan.settings import SETTINGS

Keys = NDArray[np.uint64]

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def stage_bins(grid: CellGrid) -> Bins:
    """Returns the columns of a grid's stage. A width of 0 keeps all values apart."""
    return (*((column, 0.0) for column in grid.exact), *grid.gauges)


def cell_bins(grid: CellGrid) -> Bins:
    return (*stage_bins(grid), *grid.place, *grid.details)


def keys_of(rows: Rows, bins: Bins) -> Keys:
    """Returns a hash of the bin that each row is in."""
    columns, widths = [c for c, _ in bins], np.array([width for _, width in bins], float)
    values, is_binned = rows[:, columns], widths > 0
    values[:, is_binned] = (values[:, is_binned] + widths[is_binned] / 2) // widths[is_binned]
    bits = (values + 0.0).view(np.uint64)  # the sum makes -0 into 0
    mixed = ((bits ^ bits >> np.uint64(32)) * _MIXER + np.array(columns, np.uint64)) * _MIXER
    keys: Keys = ((mixed ^ mixed >> np.uint64(29)) * _MIXER).sum(axis=1, dtype=np.uint64)
    return keys


class _Run(NamedTuple):
    rows: Rows
    before: list[int]
    after: list[int]
    moves: list[Move]
    hits: dict[str, int]  # the row, by oracle


class MoveLog:
    """Keeps the moves of recent runs, those taken back too, and a sample of earlier ones."""

    def __init__(self, context: HuntContext) -> None:
        self._context = context
        self._runs: list[_Run] = []
        self._rows = 0

    def add(self, trace: Trace) -> None:
        outcome, fields = trace.outcome, self._context.fields
        if outcome.faulted or outcome.invalid or not trace.table.size:
            return
        first, rows = len(outcome.played) - trace.reached, trace.table
        if outcome.branch_readings:
            others = fields.table(outcome.branch_readings)
            rows = np.concatenate([fields.widened(rows), fields.widened(others)])
        before, after, moves = rows_before(outcome, first)
        kept = (hit for hit in outcome.hits if hit.moves is None)
        hits = {hit.oracle: max(hit.signature.length - first, 0) for hit in kept}
        if len(rows) == len(moves) + 1:
            self._runs.append(_Run(rows, before, after, moves, hits))
            self._rows += len(rows)
        if self._rows > min(SETTINGS.most_rows, SETTINGS.most_numbers // rows.shape[1]):
            self._thin_out()

    def _thin_out(self) -> None:
        """Drops every other of the earlier runs, but never an oracle's latest hit."""
        runs, early = self._runs, max(len(self._runs) * 3 // 4, 2)
        needed = {oracle: place for place, run in enumerate(runs) for oracle in run.hits}.values()
        self._runs = [
            run for at, run in enumerate(runs) if at % 2 == 0 or at >= early or at in needed
        ]
        self._rows = sum(len(run.rows) for run in self._runs)

    def seen(self) -> "SeenMoves | None":
        """Returns the moves as tables."""
        if not self._runs:
            return None
        runs, widened = self._runs, self._context.fields.widened
        firsts = np.cumsum([0, *(len(run.rows) for run in runs[:-1])])
        shifts = firsts.repeat([len(run.moves) for run in runs])
        hits: dict[str, list[int]] = {}
        for first, run in zip(firsts.tolist(), runs, strict=True):
            for oracle, row in run.hits.items():
                hits.setdefault(oracle, []).append(first + row)
        return SeenMoves(
            np.concatenate([widened(run.rows) for run in runs]),
            shifts + np.array([row for run in runs for row in run.before], np.intp),
            shifts + np.array([row for run in runs for row in run.after], np.intp),
            [move for run in runs for move in run.moves],
            hits,
        )


class SeenMoves(NamedTuple):
    """Moves, each with the rows around it."""

    rows: Rows
    before: Indexes
    after: Indexes
    moves: list[Move]
    hits: dict[str, list[int]]  # the rows at which each oracle hit


class Graph:
    """Has a node for each bin that a row is in, and an edge for each of the chosen moves."""

    def __init__(self, seen: SeenMoves, bins: Bins, chosen: Mask | None = None) -> None:
        self.seen, self.bins = seen, bins
        self.keys, examples, self.node_of = np.unique(
            keys_of(seen.rows, bins), return_index=True, return_inverse=True
        )
        self.rows: Rows = seen.rows[examples]  # by node
        self.edges = np.arange(len(seen.moves)) if chosen is None else np.flatnonzero(chosen)
        self.tails, self.heads = (self.node_of[at[self.edges]] for at in (seen.before, seen.after))

    def __len__(self) -> int:
        return len(self.keys)

    def nodes_at(self, rows: Rows) -> Indexes:
        """Returns the node of each row, or -1."""
        keys = keys_of(rows, self.bins)
        nodes = np.searchsorted(self.keys, keys).clip(max=len(self) - 1)
        return np.where(self.keys[nodes] == keys, nodes, -1)

    def leading_to(self, nodes: Indexes) -> Mask:
        """Says from which nodes one of these can be reached."""
        if not len(nodes):
            return np.zeros(len(self), bool)
        distances = csgraph.dijkstra(self._matrix.T, indices=nodes, unweighted=True, min_only=True)
        return np.isfinite(distances)

    def components(self) -> Indexes:
        """Labels alike the nodes that can all reach each other."""
        return csgraph.connected_components(self._matrix, connection="strong")[1].astype(np.intp)

    def way(
        self, start: int, ends: Sequence[int], costs: Rows | None = None
    ) -> tuple[int, tuple[Move, ...]] | None:
        """Returns the nearest of some nodes, and the moves to it. `costs` is by edge."""
        matrix, edges = (
            (self._matrix, self._cheapest_edges) if costs is None else self._weighted(costs)
        )
        distances, previous = csgraph.dijkstra(
            matrix, indices=[start], return_predecessors=True, min_only=True
        )[:2]
        end = node = int(min(ends, key=distances.__getitem__, default=-1))
        if end < 0 or np.isinf(distances[end]):
            return None
        moves = []
        while node != start:
            moves.append(self.seen.moves[edges[previous[node], node] - 1])
            node = previous[node]
        return end, tuple(reversed(moves))

    @cached_property
    def _unweighted(self) -> tuple[csr_array, csr_array]:
        return self._weighted(np.ones(len(self.edges), np.float32))

    @property
    def _matrix(self) -> csr_array:
        return self._unweighted[0]

    @property
    def _cheapest_edges(self) -> csr_array:
        return self._unweighted[1]

    def _weighted(self, costs: Rows) -> tuple[csr_array, csr_array]:
        """Returns for each pair of nodes the least cost, and one more than that move's place."""
        order = np.argsort(costs, kind="stable")
        pairs = (self.tails * len(self) + self.heads)[order]
        best = order[np.unique(pairs, return_index=True)[1]]
        ends, shape = (
            (self.tails[best].astype(np.int32), self.heads[best].astype(np.int32)),
            (len(self), len(self)),
        )
        return csr_array((costs[best], ends), shape), csr_array((self.edges[best] + 1, ends), shape)
