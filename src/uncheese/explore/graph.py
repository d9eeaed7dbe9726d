"""The moves that a search has seen, as a graph over classes of states.

A class may join states that differ, so the graph only suggests. All that it suggests is played.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import csgraph, csr_array

from uncheese.explore.bins import Bins, keys_of
from uncheese.explore.experience import Transitions
from uncheese.explore.fields import Indexes, Mask, Rows
from uncheese.runs import Move

DOUBT = 0.1  # of a try, that is taken to have failed: so a well-tried way and a short one count


class Graph:
    """Has a node for each bin that a row is in, and an edge for each of the chosen moves."""

    def __init__(self, seen: Transitions, bins: Bins, chosen: Mask | None = None) -> None:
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
        return np.where(np.isin(keys, self.keys), np.searchsorted(self.keys, keys), -1)

    def leading_to(self, nodes: Indexes) -> Mask:
        """Says from which nodes one of these can be reached."""
        if not len(nodes):
            return np.zeros(len(self), bool)
        distances = csgraph.dijkstra(self._matrix.T, indices=nodes, unweighted=True, min_only=True)
        return np.isfinite(distances)

    def distances_to(self, node: int, costs: Rows) -> Rows:
        """Returns the least cost from each node to this one. `costs` is by edge."""
        return csgraph.dijkstra(self._weighted(costs)[0].T, indices=[node], min_only=True)

    def components(self) -> Indexes:
        """Labels alike the nodes that can all reach each other."""
        return csgraph.connected_components(self._matrix, connection="strong")[1].astype(np.intp)

    def way(
        self, start: int, ends: Sequence[int], costs: Rows | None = None
    ) -> tuple[int, tuple[Move, ...]] | None:
        """Returns the nearest of some nodes, and the moves to it. `costs` is by edge."""
        matrix, edges = self._unweighted if costs is None else self._weighted(costs)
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
    def risks(self) -> Rows:
        """For each edge how unlikely its move is to lead there, as a logarithm."""
        numbers = {move: at for at, move in enumerate(dict.fromkeys(self.seen.moves))}
        moves = np.array([numbers[self.seen.moves[edge]] for edge in self.edges], np.intp)
        tries = self.tails * len(numbers) + moves
        arrivals = _copies(tries * len(self) + self.heads)
        risks: Rows = np.log((_copies(tries) + DOUBT) / arrivals)
        return risks

    @cached_property
    def lengths(self) -> Rows:
        """For each edge one move, and up to two more where few runs have gone that way."""
        return 1 + 2 / _copies(self.tails * len(self) + self.heads)

    @cached_property
    def _unweighted(self) -> tuple[csr_array, csr_array]:
        return self._weighted(np.ones(len(self.edges), np.float32))

    @property
    def _matrix(self) -> csr_array:
        return self._unweighted[0]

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


def _copies(keys: Indexes) -> Indexes:
    """Returns how often each key occurs."""
    _, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[inverse]
