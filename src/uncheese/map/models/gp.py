"""A model of the space as one smooth surface: a sparse Gaussian process over the log odds.

Distances are measured along the directions in which the last fit changed most. That finds slanted
edges, useful features and the parameters that do not matter. The length scale and the height are
chosen by the marginal likelihood, so a faint field is fitted as well as a stark one.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.spatial.distance import cdist
from scipy.special import expit, logit, ndtr

from uncheese.map.models.observations import FLATTEST, Observations, bounded_logit, expected_at
from uncheese.stats.arrays import Floats, Indexes, Singles

KNOTS = 160  # a fit's cost goes with their square
MOST_RUNS = 12_000  # in one fit or one prediction, which bounds the time and the memory
LAYOUT_RUNS = 1200  # that the knots and the directions are taken from: several for each knot
REFIT_GROWTH = 1.3  # of the runs from one fit to the next, so that all fits cost a few of the last
STRETCH = 1.3  # the length scale's step between fits, which lets it keep up with the runs
FIRST_FINENESS = 5  # length scales along the space's diagonal, in a fit from scratch
FINEST = 200  # length scales along a range, beyond which single precision loses the distances
HIGHEST = 12  # in log odds; a deterministic game would drive the height up without end
JITTER = 1e-4  # keeps a matrix positive definite in single precision


@dataclass
class _TrainingSet:
    inputs: Singles
    values: Floats
    weights: Floats


class GaussianProcess:
    """A sparse Gaussian process that improves its length scales with each fit."""

    def __init__(self, seen: Observations) -> None:
        self._seen = seen
        self.runs_fitted = 0
        self._surface: _Fit | None = None
        self._noise = 1.0
        self._stretch = STRETCH

    def predict(self, table: Floats) -> tuple[Floats, Floats]:
        """Returns the expected value at each point, and its chance of topping the threshold."""
        mean, spread = self.log_odds(table)
        return expected_at(mean, spread), ndtr((mean - logit(self._seen.threshold)) / spread)

    def log_odds(self, table: Floats) -> tuple[Floats, Floats]:
        """Returns the mean and the standard deviation of the log odds at each point."""
        if self._surface is None:
            return np.full(len(table), logit(self._seen.threshold) - 1), np.ones(len(table))
        chunks = np.array_split(self._inputs(table), 1 + len(table) // MOST_RUNS)
        means, spreads = zip(*map(self._surface.at, chunks), strict=True)
        return np.concatenate(means), np.concatenate(spreads)

    def fit(self, rows: Indexes, rng: np.random.Generator) -> Floats:
        """Fits one step on from the last fit, or from scratch if that is better.

        It returns what it would expect of each run, had that run been left out.
        A fresh start gets out of a fit that is too flat to show which way to go.
        """
        seen, last = self._seen, self._surface
        self.runs_fitted = len(seen)
        values, weights = seen.values(rows)
        data = _TrainingSet(self._inputs(seen.table[rows]), values, weights / self._noise)
        flat = np.full(len(rows), bounded_logit(values.mean()))
        start = last.mean_at(data.inputs) if last else flat

        def fitted(metrics: list[Floats], height: float) -> list[_Fit]:
            count = min(len(rows) // 2 + 1, KNOTS)
            knots = _spread_out(data.inputs[:LAYOUT_RUNS], metrics[0], count, rng)
            return [_Fit(data, knots, metric, height, start) for metric in metrics]

        surfaces = []
        if last:
            turned = last.turned_metric(data.inputs[:LAYOUT_RUNS])
            surfaces = fitted([turned, turned * self._stretch], last.height)
            if surfaces[0].evidence > surfaces[1].evidence:
                self._stretch = 1 / self._stretch
        fineness = FIRST_FINENESS / math.sqrt(seen.space.parameters)
        surfaces += fitted([fineness * np.eye(data.inputs.shape[1])], 1)
        self._surface = max(surfaces, key=lambda surface: surface.evidence)

        mean, spread = self.log_odds(seen.table[rows])
        rates, reach = expit(mean), spread**2 * data.weights
        leverage = np.minimum(reach * rates * (1 - rates), 0.9)  # at 1 it would divide by zero
        left_out = expected_at(mean - reach * (values - rates) / (1 - leverage), spread)
        self._noise = seen.noise_around(values, left_out)
        return left_out

    def _inputs(self, table: Floats) -> Singles:
        """Returns the points in a unit cube, where two choices are about half a range apart."""
        parts = [
            (table[:, [index]] == np.arange(len(column.choices))) / 2 if column.choices else numbers
            for index, (column, numbers) in enumerate(
                zip(self._seen.space.columns, self._seen.centred(table).T, strict=True)
            )
        ]
        return np.column_stack(parts).astype(np.float32)


class _Fit:
    """The Laplace approximation for one metric. A constant and a bump at each knot add up to it."""

    def __init__(
        self, data: _TrainingSet, knots: Singles, metric: Floats, height: float, start: Floats
    ) -> None:
        self._metric: Singles = metric.astype(np.float32)
        self._knots = knots @ self._metric
        between = _matern(_distances(self._knots.astype(float), self._knots.astype(float)))
        root = cholesky(between + JITTER * np.eye(len(knots)), lower=True)
        self._whiten: Singles = _inverse(root).T.astype(np.float32)
        basis = self._basis(data.inputs)

        log_odds = start
        for _ in range(2):  # it starts from the last fit, so Newton's method has not far to go
            means = expit(log_odds)
            curvature = data.weights * np.maximum(means * (1 - means), FLATTEST / 2)
            scaled = basis * np.sqrt(curvature, dtype=np.float32)[:, None]
            prior = np.append(np.full(len(knots), height**-2), 0.1)  # the constant is all but free
            # The last term covers the rounding of a sum in single precision.
            root = cholesky(scaled.T @ scaled + np.diag(prior + 1e-6 * curvature.sum()), lower=True)
            spread = _inverse(root)
            pull = curvature * log_odds + data.weights * (data.values - means)
            weights = spread.T @ (spread @ (pull.astype(np.float32) @ basis))
            log_odds = (basis @ weights.astype(np.float32)).astype(float)
        self._weights, self._spread = weights.astype(np.float32), spread.T.astype(np.float32)

        likelihood = data.weights @ (data.values * log_odds - np.logaddexp(0, log_odds))
        complexity = np.log(np.diag(root)).sum() - np.log(prior).sum() / 2 + prior @ weights**2 / 2
        self.evidence = float(likelihood - complexity)
        # MacKay's update: the knots' weights, over the number of them that the runs determine.
        self._determined = max(float((1 - prior * (spread**2).sum(0))[:-1].sum()), 0)
        best = math.sqrt(((weights[:-1] ** 2).sum() + 1) / (self._determined + 1))
        self.height = min(best, HIGHEST)

    def mean_at(self, inputs: Singles) -> Floats:
        bumps = _matern(_distances(inputs @ self._metric, self._knots))
        return np.asarray(bumps @ (self._whiten @ self._weights[:-1]) + self._weights[-1], float)

    def at(self, inputs: Singles) -> tuple[Floats, Floats]:
        basis = self._basis(inputs)
        variance = ((basis @ self._spread) ** 2).sum(1)
        return (basis @ self._weights).astype(float), np.sqrt(variance + JITTER**2).astype(float)

    def turned_metric(self, inputs: Singles) -> Floats:
        """Returns a metric of the same size, stretched where the surface is steep."""
        points = inputs @ self._metric
        pulls = np.exp(-_distances(points, self._knots)) * (self._whiten @ self._weights[:-1])
        slopes = (pulls @ self._knots - pulls.sum(1, keepdims=True) * points) @ self._metric.T
        steepness, directions = np.linalg.eigh((slopes.T @ slopes).astype(float))
        # A surface that the runs barely determine is not believed about its flat directions.
        floor = steepness.mean() * (JITTER + (4 / (self._determined + 1)) ** 2)
        metric = directions * (np.maximum(steepness, 0) + floor + JITTER**2) ** 0.4  # damped
        size = (points.var(0).sum() + JITTER) / ((inputs @ metric).var(0).sum() or 1)
        return np.asarray(metric * min(math.sqrt(size), FINEST / np.abs(metric).max()))

    def _basis(self, inputs: Singles) -> Singles:
        basis = np.ones((len(inputs), len(self._knots) + 1), np.float32)
        basis[:, :-1] = _matern(_distances(inputs @ self._metric, self._knots)) @ self._whiten
        return basis


def _distances(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    squares = points @ (-2 * others.T)
    squares += (points**2).sum(1)[:, None]
    squares += (others**2).sum(1)
    return np.asarray(np.sqrt(np.abs(squares, out=squares), out=squares))


def _matern(distances: np.ndarray) -> np.ndarray:
    return np.asarray((1 + distances) * np.exp(-distances))


def _inverse(lower: Floats) -> Floats:
    return np.asarray(solve_triangular(lower, np.eye(len(lower)), lower=True), float)


def _spread_out(inputs: Singles, metric: Floats, count: int, rng: np.random.Generator) -> Singles:
    """Picks some of the inputs, each likelier the further it is from those already taken."""
    points = inputs @ metric.astype(np.float32)
    taken, gaps = [0], np.full(len(inputs), np.inf)
    while len(taken) < count:  # as k-means++ does
        gaps = np.minimum(gaps, cdist(points[taken[-1:]], points, "sqeuclidean")[0])
        running = np.cumsum(gaps)
        if running[-1] < JITTER:
            break
        taken.append(int(np.searchsorted(running, rng.random() * running[-1])))
    return inputs[taken]
