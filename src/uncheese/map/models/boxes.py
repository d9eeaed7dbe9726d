"""A model of the space as box-shaped sweet spots on an even background."""

from collections.abc import Collection, Sequence

import numpy as np

from uncheese.map.models.observations import CLEARLY, Observations
from uncheese.map.models.posterior import BoxPrior, ParameterGrid, SharedFit, Spot
from uncheese.map.settings import SETTINGS
from uncheese.stats.arrays import Floats, Indexes, Mask, Singles


class BoxModel:
    """A set of spots, which are added, refitted, split and dropped as runs come in."""

    def __init__(self, seen: Observations, rng: np.random.Generator) -> None:
        parameters = seen.space.parameters
        self._rng, self._usually_free = rng, max(1 - SETTINGS.usually_matter / parameters, 0.15)
        self.seen, self.grid = seen, ParameterGrid(seen.space)
        self.spots: list[Spot] = []
        self.shared = SharedFit(
            self.grid,
            seen,
            BoxPrior(
                np.full(parameters, SETTINGS.usual_reach), np.full(parameters, self._usually_free)
            ),
            places=np.empty((0, parameters), np.intp),
            log_unexplained=np.empty(0),
            usual_rate=seen.beyond(CLEARLY),
            background=seen.beyond(-CLEARLY),
        )
        self._is_even: Mask = np.empty(0, np.bool_)
        self._updates = 0

    def places(self, table: Floats) -> Indexes:
        return self.grid.cells(self.seen.space.to_unit(table)) + self.grid.offsets

    def predict(self, table: Floats) -> tuple[Floats, Floats]:
        """Returns the expected value at each point, and its chance of topping the threshold."""
        places = self.places(table)
        return self._mixed([spot.chance_inside(places) for spot in self.spots], len(table))

    def left_out(self, rows: Indexes) -> Floats:
        """Returns what it would expect of each run, had that run been left out."""
        return self._mixed([spot.runs_inside()[rows] for spot in self.spots], len(rows))[0]

    def fineness(self) -> Floats:
        """Estimates, for each parameter, how often the score can change along its range."""
        vague = np.full(len(self.grid.rows), 2 / len(self.grid.rows) ** 0.5)
        widths = [np.maximum(spot.widths, 0.03) for spot in self.spots]
        changes = [vague, *((1 - width**3) / width for width in widths)]
        weights = [max(spot.support, 0) * spot.volume**0.5 for spot in self.spots]
        return np.asarray(2.5 * np.average(changes, 0, [0.02 * sum(weights) + 0.1, *weights]))

    def update(self, is_even: Mask, probed: Collection[Spot] = ()) -> None:
        """Takes in the newest runs. The background is read from those that were drawn evenly."""
        shared = self.shared
        new = self.seen.table[len(shared.places) :]
        shared.places = np.concatenate([shared.places, self.places(new)])
        shared.log_unexplained = np.concatenate([shared.log_unexplained, np.zeros(len(new))])
        self._is_even = np.concatenate([self._is_even, is_even])
        self._updates += 1
        for turn, spot in enumerate(list(self.spots), self._updates):
            if spot in probed or turn % SETTINGS.refit_every == 0:
                self.refit(spot)
        self.learn_what_is_usual()

    def refit(self, spot: Spot, least_support: float = SETTINGS.least_support) -> None:
        spot.fit()
        if spot.support < least_support or spot.rate < self.seen.threshold:
            spot.withdraw()
            self.spots.remove(spot)
        elif spot.fits % SETTINGS.split_every == 0 and spot.support > 4 * SETTINGS.split_gain:
            self._try_to_split(spot)

    def cells_of(self, row: int) -> Indexes:
        return np.asarray(self.shared.places[row] - self.grid.offsets)

    def add_spot(
        self, anchor: Indexes, evidence: Floats | None = None, rounds: Sequence[int] = (3, 2)
    ) -> Spot:
        spot = Spot(self.shared, anchor, evidence)
        for each in rounds:
            spot.fit(each)
        self.spots.append(spot)
        return spot

    def seeds(self, rows: Indexes, favour: Floats) -> Indexes:
        """Returns those of these runs that no spot explains, the most promising first."""
        shared, space = self.shared, self.seen.space
        unexplained = 1 - self.predict(self.seen.table[rows])[1]
        is_open = unexplained > 0.6
        rows, favour = rows[is_open], (favour + 3 * unexplained)[is_open]
        even = np.flatnonzero(self._is_even)[-SETTINGS.neighbours :]
        values, weights = self.seen.values(even)
        surprise = (values - shared.background) * weights * np.exp(shared.log_unexplained[even])
        here, there = (
            space.to_unit(self.seen.table[each]) / shared.box_prior.reach for each in (rows, even)
        )
        squares = (here**2).sum(1)[:, None] + (there**2).sum(1) - 2 * here @ there.T
        nearness = np.exp((-2 / space.parameters**0.5 * squares).astype(np.float32))
        nearness[rows[:, None] == even] = 0
        promise = nearness @ surprise / np.sqrt((nearness**2).sum(1) + 1) / self.seen.noise**0.5
        return rows[np.argsort(-(promise + favour + self._is_even[rows]))]

    def _mixed(self, insides: Sequence[Floats | Singles], count: int) -> tuple[Floats, Floats]:
        outside, rates, weights = np.ones(count), np.zeros(count), np.full(count, 1e-30)
        for spot, inside in zip(self.spots, insides, strict=True):
            outside *= 1 - inside
            rates += inside * spot.rate
            weights += inside
        return outside * self.shared.background + (1 - outside) * rates / weights, 1 - outside

    def _try_to_split(self, spot: Spot) -> None:
        """Replaces a spot by its halves if they fit better.

        A spot that has grown across a gap cannot shrink back, as both its ends are sweet.
        """
        halves = spot.halves(self._rng)
        if not halves:
            return
        spot.withdraw()
        for rounds in (0, 2, 2):
            for half in halves:
                half.fit(rounds)
        if spot.support_of(halves) > spot.support + SETTINGS.split_gain:
            self.spots.remove(spot)
            self.spots += halves
        else:
            for half in halves:
                half.withdraw()
            spot.explain()

    def learn_what_is_usual(self) -> None:
        shared, threshold = self.shared, self.seen.threshold
        even = np.flatnonzero(self._is_even)[-10 * SETTINGS.neighbours :]
        values, weights = self.seen.values(even)
        weights = (weights == 1) * np.exp(2 * shared.log_unexplained[even])
        shared.background = min((weights @ values + threshold) / (weights.sum() + 2), threshold)

        count = len(self.spots) + 2  # what is usual at first counts as two spots
        clear = self.seen.beyond(CLEARLY)
        shared.usual_rate = (sum(spot.rate for spot in self.spots) + 2 * clear) / count
        widths = np.reshape([spot.widths for spot in self.spots], (-1, len(self.grid.rows)))
        shared.box_prior.reach = (0.35 * widths.sum(0) + 2 * SETTINGS.usual_reach) / count
        spans_all = np.clip((widths - 0.85) / 0.12, 0, 1).sum(0)
        shared.box_prior.free = np.clip((spans_all + self._usually_free) / (count - 1), 0.03, 0.97)
