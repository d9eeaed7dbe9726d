"""The emitter that drives a number up or down."""

from collections import Counter

import numpy as np

from uncheese.cells import HINT
from uncheese.explore.archive import Archive
from uncheese.explore.context import HuntContext
from uncheese.explore.emitters.base import Emitter, Proposal
from uncheese.explore.emitters.untried import SYSTEMATIC_SHARE
from uncheese.explore.feedbacks.records import slopes_of
from uncheese.explore.fields import Rows
from uncheese.explore.legs import Elite

LONGEST_ROUND = 4  # of the last moves that it repeats; longer loops have a search of their own

Slope = tuple[int, int]  # a column, and 1 for up or -1 for down


class Climb(Emitter):
    """Goes on from the states with the best hint, or with a field's highest or lowest values.

    It keeps to a slope while that sets records, and to those that the question reads.
    """

    name = "climb"

    def __init__(self, context: HuntContext) -> None:
        super().__init__(context)
        self._records: dict[Slope, float] = {}
        self._stalls: Counter[Slope] = Counter()  # its runs since each record

    def share(self, archive: Archive) -> float:
        """Holds its own beside a systematic search, which knows nothing of what is nearer."""
        is_needed = archive.roles.is_exact and archive.roles.read
        return super().share(archive) * (SYSTEMATIC_SHARE / 4 if is_needed else 2)

    def propose(self, archive: Archive) -> Proposal | None:
        roles = archive.roles
        slopes = [(column, sign) for column in slopes_of(roles) for sign in (-1, 1)]
        slopes = [each for each in slopes if (roles.fields[each[0]], each[1]) != (HINT, 1)]
        if not slopes:
            return None
        weights = [
            (len(slopes) if slope[0] in roles.read else 1) / (1 + self._stalls[slope])
            for slope in slopes
        ]
        (slope,) = self._rng.choices(slopes, weights)

        def bias(elites: list[Elite]) -> Rows:
            heights = np.array([slope[1] * each.row[slope[0]] for each in elites])
            is_record = heights.max() > self._records.get(slope, -np.inf)
            self._records[slope] = heights.max()
            self._stalls[slope] = 0 if is_record else self._stalls[slope] + 1
            return -np.log1p(np.searchsorted(np.sort(-heights), -heights))

        elite = archive.choose(slope, bias=bias)
        # What has set a record may well do so again.
        last = elite.route.moves(max(elite.route.depth - self._rng.randint(0, LONGEST_ROUND), 0))
        return self.wandering(elite, last * self._rng.randint(1, 3))
