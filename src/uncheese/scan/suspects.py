"""Picks the states that are likeliest to be soft-locks, from the graph of what has been played."""

from collections import Counter, deque
from collections.abc import Iterable

import numpy as np

from uncheese.cells import Bins, CellGrid
from uncheese.hunt.archive import Archive, Elite
from uncheese.hunt.context import HuntContext
from uncheese.hunt.fields import Rows
from uncheese.hunt.states import Mask
from uncheese.scan.graph import Graph, Keys, SeenMoves, cell_bins, keys_of, stage_bins
from uncheese.scan.settings import SETTINGS
from uncheese.scan.way_out import FINISH_ORACLE


class Examined:
    """What the searches for a way out have shown of the states that they began in."""

    def __init__(self) -> None:
        self.free: deque[Rows] = deque(maxlen=SETTINGS.remembered_states)
        self.locked: deque[Rows] = deque(maxlen=SETTINGS.remembered_states)
        self.doomed: deque[Rows] = deque(maxlen=SETTINGS.remembered_states)  # or else unclear
        self.tries: Counter[int] = Counter()  # by feature, that came to neither of the first two

    def given_up(self) -> Keys:
        tries = self.tries.items()
        return np.array(
            [key for key, count in tries if count >= SETTINGS.tries_a_feature], np.uint64
        )


class Suspects:
    """Ranks features by the moves that were played with them and led to no known way on.

    A feature is a place, a stage, one field's value or a whole cell. One that any safe state has is
    no suspect, so a counter that merely ticks costs one search, and not one for each cell.
    """

    def __init__(
        self, context: HuntContext, archive: Archive, seen: SeenMoves, grid: CellGrid
    ) -> None:
        self._context, self._archive = context, archive
        self._graph = graph = Graph(seen, cell_bins(grid))
        self.has_finished = FINISH_ORACLE in seen.hits
        places = keys_of(graph.rows, grid.place)
        share, most = SETTINGS.small_place
        self._small_place = min(int(share * len(np.unique(places))), most)
        if self.has_finished:
            self._is_safe = graph.leading_to(np.unique(graph.node_of[seen.hits[FINISH_ORACLE]]))
        else:
            self._is_safe = graph.leading_to(np.flatnonzero(self._is_roomy(places)))
        self._safe_keys = set(graph.keys[self._is_safe].tolist())
        varies = np.ptp(graph.rows, axis=0) > 0
        singles = [each for each in stage_bins(grid) + grid.details if varies[each[0]]]
        of_a_stage, of_a_cell = SETTINGS.feature_weights
        self._kinds: dict[Bins, float] = {cell_bins(grid): of_a_cell, stage_bins(grid): of_a_stage}
        self._kinds |= {(each,): 1 for each in singles[: SETTINGS.most_feature_columns]}
        self._kinds |= {(each,): 1 for each in grid.place} | {grid.place: 1}

    def are_safe(self, rows: Rows) -> list[bool]:
        """Says of each state whether a way on is known from its cell."""
        return [key in self._safe_keys for key in keys_of(rows, self._graph.bins).tolist()]

    def is_way_on(self, rows: Rows, places: int) -> bool:
        """Whether a search that has seen these states, and this many places, is no longer stuck."""
        return any(self.are_safe(rows)) or (not self.has_finished and places > self._small_place)

    def features_of(self, rows: Rows | Iterable[Rows]) -> Keys:
        """Returns each state's features, of which the first is its cell."""
        if not isinstance(rows, np.ndarray):
            fields = self._context.fields
            rows = np.array([*map(fields.widened, rows)], np.float64).reshape(-1, len(fields.names))
        return np.stack([keys_of(rows, bins) for bins in self._kinds], axis=1)

    def ranked(self, examined: Examined, *, trusts_graph: bool) -> list[tuple[int, Elite]]:
        """Returns features with the shortest route to each, the likeliest last.

        A cell may hold both safe states and others. So a caller with steps to spare does not trust
        the graph, and gets the features that no search has yet got out from.
        """
        graph, cells = self._graph, self._archive.cells.values()
        elites = [cell.elite for cell in cells if not cell.elite.is_doomed]
        if not elites or not self._is_safe.any():
            return []
        features = self.features_of(graph.rows)
        names, inverse = np.unique(features, return_inverse=True)
        moves = np.bincount(graph.tails, minlength=len(graph))
        scores = np.bincount(inverse.ravel(), np.outer(moves, [*self._kinds.values()]).ravel())
        scores[np.isin(names, self.features_of(examined.free))] = 0
        scores[np.isin(names, examined.given_up())] = 0
        if trusts_graph:
            scores[np.isin(names, features[self._is_safe])] = 0
        own, safe = self.features_of([each.row for each in elites]), features[self._is_safe]
        traps = np.setdiff1d(self.features_of(examined.locked), safe)
        is_open = ~np.isin(own, traps).any(axis=1)
        is_open &= ~np.isin(own[:, 0], self.features_of(examined.doomed)[:, 0])
        scores[~np.isin(names, own[is_open])] = 0
        depths = np.array([elite.route.depth for elite in elites], float)
        ranked = []
        for best in np.argsort(scores, kind="stable")[-SETTINGS.suspects :]:
            if scores[best]:
                has_it = is_open & (own == names[best]).any(axis=1)
                ranked.append((int(names[best]), elites[np.where(has_it, depths, np.inf).argmin()]))
        return ranked

    def _is_roomy(self, places: Keys) -> Mask:
        """Says which nodes lie in a part of many places that all lead to each other."""
        parts = self._graph.components()
        pairs = np.unique(np.stack([parts.astype(np.uint64), places]), axis=1)
        sizes = np.bincount(pairs[0].astype(np.intp))
        is_roomy: Mask = (sizes[parts] > self._small_place) & (self._small_place > 0)
        return is_roomy
