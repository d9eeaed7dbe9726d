"""A model of the space as box-shaped sweet spots on an even background."""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.spatial.distance import cdist

from uncheese.map.models.observations import CLEARLY, Observations
from uncheese.map.models.posterior import ParameterGrid, SharedFit, Spot, weighted_mean
from uncheese.stats.arrays import Floats, Indexes, Mask, Singles

USUAL_WIDTH = 0.36  # of a range, until spots have been seen: 5% of a space of three parameters
USUALLY_MATTER = 5  # parameters, however many there are; a rule with more is hard to read
SPANS_ALL = 0.9  # of a range, from which a spot is taken not to depend on that parameter
SPLIT_EVERY = 5  # fits, since a try costs as much as four
SPLIT_GAIN = 2  # in log likelihood, that a further box must bring
NEIGHBOURS = 2000  # the latest even runs, which bounds the cost of judging a success
REFIT_EVERY = 8  # batches, for a spot that was not probed and so has few new runs


class BoxModel:
    """A set of spots, which are added, refitted, split and dropped as runs come in."""

    def __init__(self, seen: Observations, rng: np.random.Generator) -> None:
        self._rng = rng
        self.seen, self.grid = seen, ParameterGrid(seen.space)
        self.spots: list[Spot] = []
        self.shared = SharedFit(self.grid, seen)
        self.is_even: Mask = np.empty(0, np.bool_)  # of each run
        self._updates = 0
        self._learn_what_is_usual()

    def places(self, table: Floats) -> Indexes:
        return self.grid.cells(self.seen.space.to_unit(table)) + self.grid.offsets

    def predict(self, table: Floats) -> tuple[Floats, Floats]:
        """Returns the expected value at each point, and its chance of topping the threshold."""
        places = self.places(table)
        return self._mixed([spot.chance_inside(places) for spot in self.spots], len(table))

    def left_out(self, rows: Indexes) -> Floats:
        """Returns what it would expect of each run, had that run been left out."""
        return self._mixed([spot.runs_inside()[rows] for spot in self.spots], len(rows))[0]

    def update(self, is_even: Mask, probed: Collection[Spot] = ()) -> None:
        """Takes in the newest runs. The background is read from those that were drawn evenly."""
        shared = self.shared
        new = self.seen.table[len(shared.places) :]
        shared.places = np.concatenate([shared.places, self.places(new)])
        shared.log_unexplained = np.concatenate([shared.log_unexplained, np.zeros(len(new))])
        self.is_even = np.concatenate([self.is_even, is_even])
        self._updates += 1
        for turn, spot in enumerate(list(self.spots), self._updates):
            if spot in probed or turn % REFIT_EVERY == 0:
                self.refit(spot)
        self._learn_what_is_usual()

    def refit(self, spot: Spot) -> None:
        """Fits a spot again, and drops it unless it is sweet and makes the runs likelier."""
        spot.fit()
        if spot.support < 1 or spot.rate < self.seen.threshold:
            spot.withdraw()
            self.spots.remove(spot)
        elif spot.fits % SPLIT_EVERY == 0:
            self._try_to_split(spot)

    def add_spot(self, row: int, evidence: Floats | None = None) -> Spot:
        """Adds a spot around a run. `evidence` is where its faces start from."""
        spot = Spot(self.shared, self.shared.places[row] - self.grid.offsets, evidence)
        spot.fit()
        spot.fit()
        self.spots.append(spot)
        return spot

    def promise(self, rows: Indexes) -> Floats:
        """Returns how far the even runs around each of these beat the background, as a z-score."""
        shared, seen, even = self.shared, self.seen, np.flatnonzero(self.is_even)[-NEIGHBOURS:]
        values, weights = seen.values(even)
        excess = (values - shared.background) * weights * np.exp(shared.log_unexplained[even])
        here, there = (seen.space.to_unit(seen.table[each]) / shared.reach for each in (rows, even))
        nearness = np.exp(-2 * cdist(here, there, "sqeuclidean") / np.sqrt(seen.space.parameters))
        nearness[rows[:, None] == even] = 0
        return np.asarray(nearness @ excess / np.sqrt(((nearness**2).sum(1) + 1) * seen.noise))

    def _mixed(self, insides: Sequence[Floats | Singles], count: int) -> tuple[Floats, Floats]:
        outside, rates = np.ones(count), np.zeros(count)
        weights = np.full(count, np.finfo(float).tiny)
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
        for rounds in (0, 2, 2):  # each half claims its own runs before either moves
            for half in halves:
                half.fit(rounds)
        if spot.support_of(halves) > spot.support + SPLIT_GAIN:
            self.spots.remove(spot)
            self.spots += halves
        else:
            for half in halves:
                half.withdraw()
            spot.explain()

    def _learn_what_is_usual(self) -> None:
        """Sets the background, and a new spot's priors from the spots so far (empirical Bayes)."""
        shared, seen, even = self.shared, self.seen, np.flatnonzero(self.is_even)
        values, weights = seen.values(even)
        weights = (weights == 1) * np.exp(2 * shared.log_unexplained[even])
        background = weighted_mean(values, weights, seen.beyond(-CLEARLY))
        shared.background = min(background, seen.threshold)

        count, parameters = len(self.spots) + 2, seen.space.parameters  # a prior counts as two
        rates = sum(spot.rate for spot in self.spots)
        shared.usual_rate = (rates + 2 * seen.beyond(CLEARLY)) / count
        widths = np.reshape([spot.widths for spot in self.spots], (-1, parameters))
        # Half a width, and less since the prior of a face has a long tail.
        shared.reach = (widths.sum(0) + 2 * USUAL_WIDTH) / count / 3
        usually_free = max(parameters - USUALLY_MATTER, 1) / max(parameters, USUALLY_MATTER + 1)
        shared.free = ((widths > SPANS_ALL).sum(0) + usually_free) / (count - 1)
