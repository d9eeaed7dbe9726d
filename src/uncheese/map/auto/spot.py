"""One box-shaped sweet spot whose faces are uncertain.

Given the other parameters' ranges, each parameter's range has an exact posterior: a running sum
of log likelihood ratios. All ranges are fitted at once by belief propagation. Each run tells each
parameter what it thinks of its cell, as far as the other parameters put it inside the box.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from uncheese.map.arrays import Floats, Indexes, Singles
from uncheese.map.auto.grid import Grid, Shapes
from uncheese.map.auto.observations import Observations

RELEVANT = 0.01  # a run is ignored if, whichever face moves, it is less likely than this inside
CAUTION = 0.8  # real sweet spots are not quite boxes, so each run's evidence is discounted
STRONGEST_RUN = 4.0
EDGE_TOLERANCE = 0.15  # in log odds: how far from the threshold a face's own rate may lie
LOOSENED = 0.5  # the share of its evidence that a half starts with
CORE_POWER = 1.5
GROUP_CHANCE = (0.35, 0.65)  # more faces join a probe until its chance of being inside is here


@dataclass
class Field:
    """What all the spots share."""

    grid: Grid
    seen: Observations
    shapes: Shapes
    places: Indexes  # for each run and parameter, its cell in a flattened array
    log_unexplained: Floats  # for each run, the log of the chance that it is in no spot
    usual_rate: float  # inside a spot
    background: float


class Spot:
    def __init__(self, field: Field, anchor: Indexes, evidence: Floats | None = None) -> None:
        """It always holds the anchor. `evidence` is only where its faces start from."""
        self._field, self._anchor = field, anchor
        self.rate, self._rate_outside = field.usual_rate, field.background
        self.fits = 0
        self.support = 0.0  # the log likelihood that would be lost without it
        self.own_share = 1.0  # of the points near its faces, those in no other spot
        self._runs_read = 0
        self._rows: Indexes = np.empty(0, np.intp)  # the runs that bear on it
        self._messages: Singles = np.empty((0, len(anchor)), np.float32)
        self._inside: Floats = np.empty(0)
        self._set_cover(np.zeros(field.grid.shape) if evidence is None else evidence)

    @property
    def widths(self) -> Floats:
        return np.asarray(self.cover.sum(1) / self._field.grid.sizes)

    def chance_inside(self, places: Indexes) -> Singles:
        return np.asarray(self._flat_cover[places].prod(1))

    def runs_inside(self) -> Floats:
        """For every run, the chance that it is inside, judged without its own outcome."""
        inside = np.zeros(len(self._field.places))
        inside[self._rows] = self._inside
        inside[self._runs_read :] = self.chance_inside(self._field.places[self._runs_read :])
        return inside

    def fit(self, rounds: int = 2) -> None:
        field = self._field
        self.withdraw()
        self._gather_runs()
        places = field.places[self._rows]
        values, weights = field.seen.values(self._rows)
        unexplained = np.minimum(np.exp(field.log_unexplained[self._rows]), 1)
        # A run that another spot explains says nothing of this one.
        ratios = np.exp(self._log_ratios(values) * weights)
        excess = (ratios / (unexplained + (1 - unexplained) * ratios) - 1).astype(np.float32)

        for turn in range(rounds):
            inside, by_the_rest = self._beliefs(places)
            messages = np.log1p(by_the_rest * excess[:, None])
            self._messages = (messages + self._messages) / 2 if turn else messages
            evidence = np.bincount(places.ravel(), self._messages.ravel(), self.cover.size)
            self._set_cover(np.asarray(evidence, float).reshape(self.cover.shape))

        inside, by_the_rest = self._beliefs(places)
        self._inside = np.minimum(inside, 1 - 1e-4).astype(float)
        self._excess = excess
        self.explain()
        self.support = float(np.log1p(self._inside * excess).sum())
        own = unexplained * (weights == 1)
        self.rate = _mean(values, own * self._inside**2, field.usual_rate, 6)
        just_outside = by_the_rest.max(1) * (1 - self._inside) ** 6
        self._rate_outside = _mean(values, own * just_outside, field.background, 10)
        self._take_stock()

    def explain(self) -> None:
        self._field.log_unexplained[self._rows] += np.log1p(-self._inside)

    def halves(self, rng: np.random.Generator) -> list["Spot"]:
        """Two spots in its place, parted where the runs speak most against it, if it has room."""
        grid, is_inside = self._field.grid, self.cover > 0.5
        running = np.cumsum(self._evidence * is_inside, 1)
        drops = (np.maximum.accumulate(running, 1) - running) * is_inside
        drops[grid.categorical] = 0
        row = int((drops.max(1) * rng.lognormal(0, 0.3, len(drops))).argmax())
        end = int(drops[row].argmax())
        middle = (int(running[row, : end + 1].argmax()) + end) // 2
        halves = []
        for side in (grid.places <= middle, grid.places > middle):
            cells = np.flatnonzero(is_inside[row] & side)
            if not len(cells) or grid.categorical[row]:
                return []
            anchor, evidence = self._anchor.copy(), self._evidence * LOOSENED
            anchor[row] = cells[len(cells) // 2]
            evidence[row, ~side] = -STRONGEST_RUN
            halves.append(Spot(self._field, anchor, evidence))
        return halves

    def support_of(self, others: list["Spot"]) -> float:
        """The support that these would have in its place, from the same runs weighed alike."""
        outside = np.prod([1 - other.runs_inside()[self._rows] for other in others], 0)
        return float(np.log1p((1 - outside) * self._excess).sum())

    def withdraw(self) -> None:
        """Stops explaining its runs."""
        self._field.log_unexplained[self._rows] -= np.log1p(-self._inside)

    def probes(self, parameters: Indexes, rng: np.random.Generator) -> Indexes:
        """For each of these, cells that test its doubtful faces and are inside by the rest."""
        grid, count = self._field.grid, len(parameters)
        core = grid.draw(self.cover ** (CORE_POWER * len(grid.rows)), count, rng)
        doubtful = grid.draw((self.cover * (1 - self.cover)) ** 3, count, rng)
        # Faces that probably hold are tested together: one success clears them all.
        turns = rng.exponential(size=core.shape) / self.doubts
        turns[np.arange(count), parameters] = -1
        order = np.argsort(turns, 1)
        chances = np.take_along_axis(self.cover[grid.rows, doubtful], order, 1).cumprod(1)
        joins = np.ones(core.shape, np.bool_)
        joins[:, 1:] = (chances[:, 1:] > GROUP_CHANCE[0]) & (chances[:, :-1] > GROUP_CHANCE[1])
        return np.where(np.take_along_axis(joins, np.argsort(order, 1), 1), doubtful, core)

    def _set_cover(self, evidence: Floats) -> None:
        self._evidence = evidence
        self.cover = self._field.grid.cover(evidence, self._anchor, self._field.shapes)
        self._flat_cover: Singles = self.cover.astype(np.float32).ravel()
        self._odds_against: Singles = ((1 - self.cover) / self.cover).astype(np.float32).ravel()

    def _beliefs(self, places: Indexes) -> tuple[Singles, Singles]:
        """That each run is inside, and inside by all parameters but each, less its own say."""
        within = 1 / (1 + self._odds_against[places] * np.exp(self._messages))
        inside = within.prod(1)
        return inside, np.minimum(inside[:, None] / within, 1)

    def _gather_runs(self) -> None:
        """Looks at the new runs, and at all of them ever more rarely as the faces settle."""
        self.fits += 1
        start = 0 if self.fits.bit_count() == 1 else self._runs_read
        within = self._flat_cover[self._field.places[start:]]
        is_relevant = within.prod(1) > RELEVANT * within.min(1)
        if not start:
            stays = is_relevant[self._rows]
            self._rows, self._messages = self._rows[stays], self._messages[stays]
            is_relevant[self._rows] = False
        new = start + np.flatnonzero(is_relevant)
        self._rows = np.concatenate([self._rows, new])
        silent = np.zeros((len(new), len(self._anchor)), np.float32)
        self._messages = np.concatenate([self._messages, silent])
        self._runs_read = len(self._field.places)

    def _log_ratios(self, values: Floats) -> Floats:
        """Inside against outside, shifted so that faces settle where the threshold is crossed."""
        seen = self._field.seen
        # A low rate often means a loose fit, and must not excuse a looser one.
        inside = max(self.rate, 0.3 * self.rate + 0.7 * self._field.usual_rate, seen.beyond(0.4))
        outside = min(self._rate_outside, seen.beyond(-0.35))
        slope = float(logit(inside) - logit(outside))
        even = math.log((1 - outside) / (1 - inside)) / slope
        even = min(max(even, seen.beyond(-EDGE_TOLERANCE)), seen.beyond(EDGE_TOLERANCE))
        ratios = CAUTION * slope / seen.noise * (values - even)
        return np.clip(ratios, -STRONGEST_RUN, STRONGEST_RUN)

    def _take_stock(self) -> None:
        grid, widths = self._field.grid, self.widths
        self.volume = float(widths.prod())
        doubtful = np.minimum(self.cover, 1 - self.cover).sum(1) / grid.sizes
        self.doubts: Floats = doubtful / widths + 1e-12  # by parameter, as shares of the volume
        sure = self.cover > 0.9
        middle = (sure @ grid.places) // np.maximum(sure.sum(1), 1)
        self._anchor = np.where(grid.categorical, self._anchor, middle)


def _mean(values: Floats, weights: Floats, prior: float, prior_weight: float) -> float:
    return float((weights @ values + prior * prior_weight) / (weights.sum() + prior_weight))
