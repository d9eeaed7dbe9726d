"""A smooth model, corrected for the steps that real games have.

A fight turns on whole numbers of hits, so its rate is a staircase, which a smooth surface blurs.
What that surface leaves unexplained gets a second Gaussian process, whose kernel is the covariance
of random steps along each parameter. Runs at one point are pooled, so that it is fitted exactly.
"""

from itertools import product

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.spatial.distance import cdist
from scipy.special import expit

from uncheese.map.models.gp import MOST_RUNS, REFIT_GROWTH, GaussianProcess
from uncheese.map.models.observations import FLATTEST, Observations
from uncheese.stats.arrays import Floats

DOUBLINGS = 2 ** np.arange(4)
HEIGHTS = 1 / DOUBLINGS  # of the steps together, in log odds
DENSITIES = 2 * DOUBLINGS  # steps along the parameter that matters most
MOST_POINTS = 600  # an exact fit's cost goes with their cube
MOST_PARAMETERS = 10  # among more, no two points are near each other
MOST_REPEATS = 6  # runs at one point that the smooth model sees, or it would bend to the steps
PROBES = 100  # points that tell how much a parameter matters, to within a tenth


class SteppedSurface:
    """Predicts the log odds as a smooth surface with steps."""

    def __init__(self, seen: Observations, rng: np.random.Generator) -> None:
        self._seen, self._rng, self._smooth = seen, rng, GaussianProcess(seen)
        self.runs_fitted = 0
        self._relevance = np.zeros(seen.space.parameters)
        self._height, self._density = HEIGHTS.min(), DENSITIES.min()
        self._points = seen.space.reference[:0]
        self._whiten, self._weights = np.empty((0, 0), np.float32), np.empty(0, np.float32)

    def log_odds(self, table: Floats) -> tuple[Floats, Floats]:
        """Returns the mean and the standard deviation of the log odds at each point."""
        mean, spread = self._smooth.log_odds(table)
        nearness = np.exp(-self._density * self._distances(table, self._points), dtype=np.float32)
        basis = nearness @ self._whiten
        # Near runs of its own, the smooth model's doubt is settled along with the steps'.
        open_share = np.maximum(1 - (basis**2).sum(1), 0)
        return mean + basis @ self._weights, np.sqrt((spread**2 + self._height**2) * open_share)

    def refit(self) -> None:
        seen = self._seen
        self.runs_fitted = len(seen)
        points, owners = np.unique(seen.table, axis=0, return_inverse=True)
        is_stale = len(seen) > REFIT_GROWTH * self._smooth.runs_fitted
        if is_stale:
            self._fit_smooth(owners)
        values, weights = seen.values(slice(None))
        runs = np.bincount(owners, weights)
        rates = expit(self._smooth.log_odds(points)[0])
        seen.noise = seen.noise_around(values, rates[owners])
        # The points that say most of the band: those with many runs, and those near it.
        nearness = np.exp(-8 * np.abs(rates - seen.threshold))
        rows = np.argsort(-runs * nearness, kind="stable")[:MOST_POINTS]
        slopes = np.maximum(rates * (1 - rates), FLATTEST)[rows]
        gaps = (np.bincount(owners, values * weights) / runs - rates)[rows] / slopes
        noises = seen.noise / (runs[rows] * slopes)
        distances = self._distances(points[rows], points[rows])
        if is_stale:
            some = slice(MOST_POINTS // 2)
            self._height, self._density = max(
                product(HEIGHTS * np.sqrt(seen.noise), DENSITIES),
                key=lambda kernel: _evidence(
                    distances[some, some], gaps[some], noises[some], *kernel
                ),
            )
        root = _root(distances, noises, self._height, self._density)
        inverse = solve_triangular(root, np.eye(len(root)), lower=True)
        self._points, self._whiten = points[rows], (self._height * inverse.T).astype(np.float32)
        self._weights = (self._height * inverse @ gaps).astype(np.float32)

    def _fit_smooth(self, owners: np.ndarray) -> None:
        """Fits the smooth model, and reads from it how much each parameter matters."""
        space, order = self._seen.space, np.argsort(owners, kind="stable")
        repeats = np.arange(len(order)) - np.searchsorted(owners[order], owners[order])
        rows = self._rng.permutation(order[repeats < MOST_REPEATS])[:MOST_RUNS]
        self._smooth.fit(rows, self._rng)
        here, there = (self._rng.choice(space.reference, PROBES) for _ in range(2))
        before = self._smooth.log_odds(here)[0]
        for index in range(space.parameters):
            moved = here[:, : space.parameters].copy()
            moved[:, index] = there[:, index]
            self._relevance[index] = np.std(
                self._smooth.log_odds(space.complete(moved))[0] - before
            )
        self._relevance /= self._relevance.max() or 1

    def _distances(self, table: Floats, others: Floats) -> Floats:
        """Returns how far apart points are, summed over the parameters that matter most."""
        space = self._seen.space
        columns = np.argsort(-self._relevance, kind="stable")[:MOST_PARAMETERS].tolist()
        numbers = [index for index in columns if not space.columns[index].choices]
        scale = self._relevance[numbers] / space.widths[numbers]
        distances = np.zeros((len(table), len(others)))
        if numbers:
            distances = cdist(table[:, numbers] * scale, others[:, numbers] * scale, "cityblock")
        for index in set(columns) - set(numbers):
            distances += self._relevance[index] / 2 * (table[:, index, None] != others[:, index])
        return distances


def _root(distances: Floats, noises: Floats, height: float, density: float) -> Floats:
    covariance = height**2 * np.exp(-density * distances) + np.diag(noises)
    return np.asarray(cholesky(covariance, lower=True), float)


def _evidence(
    distances: Floats, gaps: Floats, noises: Floats, height: float, density: float
) -> float:
    root = _root(distances, noises, height, density)
    return float(
        -(solve_triangular(root, gaps, lower=True) ** 2).sum() / 2 - np.log(root.diagonal()).sum()
    )
