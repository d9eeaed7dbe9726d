"""Picks the states that are likeliest to be soft-locks, from the graph of what has been played."""

from collections import Counter, deque
from collections.abc import Iterable

import numpy as np

from uncheese.explore.archive import Archive
from uncheese.explore.bins import Bins, Keys, keys_of
from uncheese.explore.context import HuntContext
from uncheese.explore.experience import Transitions
from uncheese.explore.fields import Mask, Rows
from uncheese.explore.graph import Graph
from uncheese.explore.legs import Elite
from uncheese.explore.roles import LARGE_STATE, Roles
from uncheese.scan.way_out import FINISH_ORACLE

REMEMBERED_STATES = 2000
TRIES_A_FEATURE = 3  # that show nothing, before it is given up
SUSPECTS = 12  # from one graph, which is soon out of date
SMALL_SHARE, SMALL_PLACES = 0.2, 30  # a trap has at most this share of the places, and this many
OF_A_STAGE = 0.3  # a whole stage's weight beside one field's; a cell's is its square


class Examined:
    """What the searches for a way out have shown of the states that they began in."""

    def __init__(self) -> None:
        self.free: deque[Rows] = deque(maxlen=REMEMBERED_STATES)
        self.locked: deque[Rows] = deque(maxlen=REMEMBERED_STATES)
        self.doomed: deque[Rows] = deque(maxlen=REMEMBERED_STATES)  # or else unclear
        self.tries: Counter[int] = Counter()  # by feature, that came to neither of the first two

    def given_up(self) -> Keys:
        tries = self.tries.items()
        return np.array([key for key, count in tries if count >= TRIES_A_FEATURE], np.uint64)


class Suspects:
    """Ranks features by the moves that were played with them and led to no known way on.

    A feature is a place, a stage, one field's value or a whole cell. One that any safe state has is
    no suspect, so a counter that merely ticks costs one search, and not one for each cell.
    """

    def __init__(
        self, context: HuntContext, archive: Archive, seen: Transitions, roles: Roles
    ) -> None:
        self._context, self._archive = context, archive
        self._graph = graph = Graph(seen, roles.cell)
        self.has_finished = FINISH_ORACLE in seen.hits
        places = keys_of(graph.rows, roles.place)
        self._small_place = min(int(SMALL_SHARE * len(np.unique(places))), SMALL_PLACES)
        if self.has_finished:
            self._is_safe = graph.leading_to(np.unique(graph.node_of[seen.hits[FINISH_ORACLE]]))
        else:
            self._is_safe = graph.leading_to(np.flatnonzero(self._is_roomy(places)))
        self._safe_keys = set(graph.keys[self._is_safe].tolist())
        varies = np.ptp(graph.rows, axis=0) > 0
        singles = [each for each in roles.stage + roles.details if varies[each[0]]]
        self._kinds: dict[Bins, float] = {roles.cell: OF_A_STAGE**2, roles.stage: OF_A_STAGE}
        self._kinds |= {(each,): 1 for each in singles[:LARGE_STATE]}
        self._kinds |= {(each,): 1 for each in roles.place} | {roles.place: 1}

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
        graph, cells = self._graph, self._archive.cells
        elites = [each for each in cells.elites.values() if not each.is_doomed]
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
        for best in np.argsort(scores, kind="stable")[-SUSPECTS:]:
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
