"""Finds the weighted sums along which the edge of what is sweet is nearly straight."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from uncheese.map.models.observations import Observations
from uncheese.map.rules.sample import PosteriorSample
from uncheese.map.sums import Sum, summable
from uncheese.stats.arrays import Floats, Indexes, Mask

MOST_TERMS = 5  # that a reader can follow
SHOWN_AT = 3.5  # standard errors, which luck does not reach among some hundreds of parameters
RIDGE = 1e-6  # keeps the weights finite where a plane parts the points exactly


def sums_for(seen: Observations, sample: PosteriorSample) -> list[Sum]:
    """Returns a sum for the whole edge, and since that may be curved, one for each half of it.

    The edge is where the expected value passes the threshold, which for a band is its middle.
    """
    space, columns = seen.space, _telling_columns(seen)
    on_edge = sample.volumes * sample.sweet * (1 - sample.sweet)
    if len(columns) < 2 or not on_edge.any():
        return []
    inputs, is_above = space.to_unit(sample.table)[:, columns], sample.expected > seen.threshold
    is_lower = inputs[:, 0] < np.average(inputs[:, 0], weights=on_edge)
    sums = []
    for rows in (is_lower | True, is_lower, ~is_lower):
        if is_above[rows].any() and not is_above[rows].all():
            slopes = _logistic(inputs[rows], is_above[rows], sample.volumes[rows])
            slopes /= space.widths[columns]
            if slopes.all():
                weights = (float(f"{slope / slopes[0]:.2g}") for slope in slopes)
                sums.append(Sum(tuple(columns.tolist()), tuple(weights)))
    return list(dict.fromkeys(sums))


def _telling_columns(seen: Observations) -> Indexes:
    """Returns the numbers that a linear fit to the runs shows to matter, the strongest first.

    A model tilts a little along every parameter, and that must not be read as a trade-off.
    """
    columns, values = np.array(summable(seen.space), np.intp), seen.values(slice(None))[0]
    inputs = np.column_stack([seen.space.to_unit(seen.table)[:, columns], np.ones(len(values))])
    inverse = np.linalg.pinv(inputs.T @ inputs, hermitian=True)
    slopes = inverse @ (values @ inputs)
    variance = ((values - inputs @ slopes) ** 2).sum() / max(len(values) - inputs.shape[1], 1)
    is_shown = slopes**2 > SHOWN_AT**2 * variance * inverse.diagonal()
    order = np.argsort(-np.abs(slopes[:-1]), kind="stable")
    return np.asarray(columns[order[is_shown[order]][:MOST_TERMS]])


def _logistic(inputs: Floats, is_above: Mask, weights: Floats) -> Floats:
    """Returns each input's slope in a weighted logistic regression."""
    weights = weights / weights.sum()
    centred = np.column_stack([inputs - weights @ inputs, np.ones(len(inputs))])
    signed = centred * np.where(is_above, 1, -1)[:, None]

    def loss(slopes: Floats) -> tuple[float, Floats]:
        margins = signed @ slopes
        value = RIDGE * slopes @ slopes / 2 - weights @ log_expit(margins)
        return value, RIDGE * slopes - (weights * expit(-margins)) @ signed

    return np.asarray(minimize(loss, np.zeros(signed.shape[1]), jac=True, method="L-BFGS-B").x[:-1])
