"""Where to play next. A sampler takes an iteration and a count, and returns that many points."""

from collections.abc import Callable

import numpy as np

from uncheese.map.arrays import Floats, Indexes
from uncheese.map.paper.boundary import boundary_refinement
from uncheese.map.paper.iteration import Iteration
from uncheese.scenario.paper_map_settings import SamplerName

Sampler = Callable[[Iteration, int], Floats]


def uniform(iteration: Iteration, count: int) -> Floats:
    return iteration.space.draw(count, iteration.rng)


def uncertainty(iteration: Iteration, count: int) -> Floats:
    """Lewis and Gale: where the model's estimate is nearest to the threshold."""
    pool = _pool(iteration, count)
    return _closest_calls(pool, iteration.model.belief(pool) - 0.5, count)


def bagging(iteration: Iteration, count: int) -> Floats:
    """Abe and Mamitsuka: where models of resampled runs are most evenly divided."""
    pool = _pool(iteration, count)
    votes = _bootstrap_beliefs(iteration, pool) > 0.5
    return _closest_calls(pool, votes.mean(0) - 0.5, count)


def boosting(iteration: Iteration, count: int) -> Floats:
    """Abe and Mamitsuka: where AdaBoost's weighted vote is closest."""
    pool = _pool(iteration, count)
    examples, votes = iteration.examples, np.zeros(len(pool))
    for _ in range(iteration.settings.committee):
        model = iteration.learn(examples)
        wrong = (model.belief(examples.rows) > 0.5) != examples.positive
        error = (examples.weights @ wrong + 0.5) / (len(examples) + 1)
        if error >= 0.5:
            break
        odds = (1 - error) / error
        votes += np.log(odds) * np.where(model.belief(pool) > 0.5, 1, -1)
        examples = examples.weighted(np.where(wrong, odds, 1))
    return _closest_calls(pool, votes, count)


def bootstrap_lv(iteration: Iteration, count: int) -> Floats:
    """Saar-Tsechansky and Provost: a draw in proportion to the estimate's local variance."""
    pool = _pool(iteration, count)
    return pool[weighted_draw(_local_variance(iteration, pool), count, iteration.rng)]


def bootstrap_lv_excess(iteration: Iteration, count: int) -> Floats:
    """Our correction of Bootstrap-LV, in which many dull points outweigh a few doubtful ones.

    Only the variance above the pool's mean counts. The dull points then weigh nothing, however
    many they are, and the draw still spreads over all the doubtful ones.
    """
    pool = _pool(iteration, count)
    return pool[weighted_draw(excess(_local_variance(iteration, pool)), count, iteration.rng)]


def excess(scores: Floats) -> Floats:
    return np.maximum(scores - float(scores.mean()), 0)


def weighted_draw(weights: Floats, count: int, rng: np.random.Generator) -> Indexes:
    """Without replacement. Points of no weight come last."""
    weights = weights + (weights.max() or 1) * 1e-12
    return rng.choice(len(weights), count, replace=False, p=weights / weights.sum())


def _pool(iteration: Iteration, count: int) -> Floats:
    return uniform(iteration, count * iteration.settings.pool)


def _closest_calls(pool: Floats, leads: Floats, count: int) -> Floats:
    return pool[np.argsort(np.abs(leads), kind="stable")[:count]]


def _bootstrap_beliefs(iteration: Iteration, pool: Floats) -> Floats:
    examples = iteration.examples
    draws = iteration.rng.integers(
        len(examples), size=(iteration.settings.committee, len(examples))
    )
    return np.array([iteration.learn(examples.take(rows)).belief(pool) for rows in draws])


def _local_variance(iteration: Iteration, pool: Floats) -> Floats:
    """Divided by the mean estimate for the rarer class, as its authors do."""
    beliefs = _bootstrap_beliefs(iteration, pool)
    negative, positive = iteration.examples.by_class().sum(1)
    rarer = beliefs if positive <= negative else 1 - beliefs
    variance: Floats = rarer.var(0) / np.maximum(rarer.mean(0), 1e-12)
    return variance


SAMPLERS: dict[SamplerName, Sampler] = {
    "uniform": uniform,
    "uncertainty": uncertainty,
    "bagging": bagging,
    "boosting": boosting,
    "bootstrap-lv": bootstrap_lv,
    "bootstrap-lv-excess": bootstrap_lv_excess,
    "boundary": boundary_refinement,
}
