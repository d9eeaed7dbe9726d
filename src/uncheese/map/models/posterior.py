"""The posterior of one box-shaped sweet spot whose faces are uncertain.

Each parameter is cut into cells. Given the other parameters' ranges, each parameter's range has an
exact posterior: a running sum of log likelihood ratios. All ranges are fitted at once by belief
propagation. Each run tells each parameter what it thinks of its cell, as far as the other
parameters put it inside the box.
"""

import math

import numpy as np
from scipy.special import expit, logit

from uncheese.map.boxes import Box
from uncheese.map.models.observations import Observations
from uncheese.map.space import Space
from uncheese.stats.arrays import Floats, Indexes, Singles

SURE = 1 - 1e-6  # no chance is higher, so that its odds stay finite in single precision
LEAST_RELEVANCE = 0.01  # a run less likely than this to be inside is ignored, for speed
STRONGEST_RUN = 4.0  # in log likelihood, so that one outlier of a metric cannot move a face
DISCOUNT = 0.8  # on each run's evidence, since real sweet spots are not quite boxes
EDGE_TOLERANCE = 0.15  # in log odds, between the rate at a face and the threshold
CHOICE_PRIOR = 0.4  # that a box with only some choices has a given one: untried ones stay out
PRIOR_RUNS = 8  # that a usual rate counts as, since a new spot's first runs were picked for luck


class ParameterGrid:
    """Cuts each parameter into cells.

    Its arrays have a row for each parameter and a place for each cell, padded to one length.
    """

    def __init__(self, space: Space) -> None:
        columns = space.columns[: space.parameters]
        # Runs place a face more finely among few parameters, and among hundreds cells are dear.
        fewest = 320 if len(columns) <= 100 else 100
        most = min(max(2048 // len(columns), fewest), 1024)
        self.sizes: Indexes = np.array(
            [len(c.choices) if c.choices else min(c.count or most, most) for c in columns]
        )
        self.shape = (len(columns), int(self.sizes.max()))
        self.rows = np.arange(len(columns))
        self.places = np.arange(self.shape[1])
        self.offsets = self.rows * self.shape[1]  # of each row, in a flattened array
        self.categorical = np.array([column.choices is not None for column in columns])
        self.exists = self.places < self.sizes[:, None]

    def cells(self, unit: Floats) -> Indexes:
        return np.asarray(np.clip(unit * self.sizes, 0, self.sizes - 1), np.intp)

    def draw(self, weights: Floats, count: int, rng: np.random.Generator) -> Indexes:
        """Draws cells for each parameter, in proportion to its row of weights."""
        weights = weights * self.exists
        running = np.cumsum(weights / weights.sum(1, keepdims=True))
        found = np.searchsorted(running, rng.random((count, len(self.rows))) + self.rows)
        return np.asarray(np.clip(found - self.offsets, 0, self.sizes - 1))

    def cover(self, evidence: Floats, anchor: Indexes, prior: "SharedFit") -> Floats:
        """Returns the chance that a box which holds the anchor reaches each cell.

        `evidence` is the log likelihood ratio, from the runs in a cell, that it does.
        """
        cover = self._cover_of_ranges(evidence, anchor, prior)
        if self.categorical.any():
            cover[self.categorical] = self._cover_of_choices(evidence, anchor, prior)
        return np.clip(cover * self.exists, 1 - SURE, SURE)

    def _cover_of_ranges(self, evidence: Floats, anchor: Indexes, prior: "SharedFit") -> Floats:
        away = self.places - anchor[:, None]
        below, above = away <= 0, (away >= 0) & self.exists
        # A face at a cell takes in all the evidence between that cell and the anchor.
        running = np.cumsum(evidence, 1)
        gathered = np.stack(
            [np.where(below, evidence - running, -np.inf), np.where(above, running, -np.inf)]
        )
        faces = np.exp((gathered - gathered.max(2, keepdims=True)).astype(np.float32)).astype(float)

        reach, free = prior.reach[:, None], prior.free[:, None]
        tail = reach / (np.abs(away) / self.sizes[:, None] + reach)  # that a face lies further out
        inside = (1 - free) * tail**2 / (reach * self.sizes[:, None] + tail)
        at_cell = np.stack([inside, inside])
        at_wall = free + (1 - free) * tail
        at_cell[0, :, 0] = at_wall[:, 0]
        at_cell[1, self.rows, self.sizes - 1] = at_wall[self.rows, self.sizes - 1]

        faces *= at_cell
        faces /= faces.sum(2, keepdims=True)
        return np.asarray(np.cumsum(faces[0], 1) * np.cumsum(faces[1, :, ::-1], 1)[:, ::-1])

    def _cover_of_choices(self, evidence: Floats, anchor: Indexes, prior: "SharedFit") -> Floats:
        rows = self.categorical
        is_anchor = self.places == anchor[rows, None]
        evidence = np.where(is_anchor, 0, evidence[rows])
        if_each = np.logaddexp(math.log(CHOICE_PRIOR) + evidence, math.log(1 - CHOICE_PRIOR))
        takes_all = expit(logit(prior.free[rows]) + (evidence - if_each).sum(1))[:, None]
        return np.where(
            is_anchor, 1, takes_all + (1 - takes_all) * expit(logit(CHOICE_PRIOR) + evidence)
        )


class SharedFit:
    """What all the spots share."""

    background: float
    usual_rate: float  # inside a spot
    reach: Floats  # by parameter, from a point inside to a face, as a share of the range
    free: Floats  # by parameter, the chance that it does not matter

    def __init__(self, grid: ParameterGrid, seen: Observations) -> None:
        self.grid, self.seen = grid, seen
        # For each run: its cells in a flattened array, and the log chance that it is in no spot.
        self.places: Indexes = np.empty((0, len(grid.rows)), np.intp)
        self.log_unexplained: Floats = np.empty(0)


class Spot:
    """A box whose faces are uncertain, with the rate inside it."""

    def __init__(self, shared: SharedFit, anchor: Indexes, evidence: Floats | None = None) -> None:
        """Makes a spot that always holds the anchor. `evidence` is where its faces start from."""
        self._shared, self._anchor = shared, anchor
        self.rate, self._rate_outside = shared.usual_rate, shared.background
        self.fits = 0
        self.support = 0.0  # the log likelihood that would be lost without it
        self._runs_read = 0
        self._rows: Indexes = np.empty(0, np.intp)  # the runs that bear on it
        self._messages: Singles = np.empty((0, len(anchor)), np.float32)
        self._inside: Floats = np.empty(0)
        self._set_cover(np.zeros(shared.grid.shape) if evidence is None else evidence)

    @property
    def widths(self) -> Floats:
        return np.asarray(self.cover.sum(1) / self._shared.grid.sizes)

    def box(self) -> Box:
        """Returns the cells that are likelier inside than not."""
        space, sizes = self._shared.seen.space, self._shared.grid.sizes
        box = Box.everything(space)
        for index, column in enumerate(space.columns[: space.parameters]):
            cells = np.flatnonzero(self.cover[index] > 0.5)
            if column.choices:
                box = box.choosing(index, cells)
            else:
                start, cell = column.low - (column.step or 0) / 2, column.width / sizes[index]
                box = box.between(index, start + cells[0] * cell, start + (cells[-1] + 1) * cell)
        return box

    def chance_inside(self, places: Indexes) -> Singles:
        return np.asarray(self._flat_cover[places].prod(1))

    def runs_inside(self) -> Floats:
        """Returns each run's chance of being inside, judged without its own outcome."""
        inside = np.zeros(len(self._shared.places))
        inside[self._rows] = self._inside
        inside[self._runs_read :] = self.chance_inside(self._shared.places[self._runs_read :])
        return inside

    def fit(self, rounds: int = 2) -> None:
        shared = self._shared
        self.withdraw()
        self._gather_runs()
        places = shared.places[self._rows]
        values, weights = shared.seen.values(self._rows)
        unexplained = np.minimum(np.exp(shared.log_unexplained[self._rows]), 1)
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
        self._inside = np.minimum(inside.astype(float), SURE)
        self._excess = excess
        self.explain()
        self.support = float(np.log1p(self._inside * excess).sum())
        own = unexplained * (weights == 1)
        self.rate = weighted_mean(values, own * self._inside**2, shared.usual_rate)
        just_outside = by_the_rest.max(1) * (1 - self._inside) ** 6  # surely, not merely likely
        self._rate_outside = weighted_mean(values, own * just_outside, shared.background)
        self._take_stock()

    def halves(self, rng: np.random.Generator) -> list["Spot"]:
        """Returns two spots parted where the runs speak most against this one, if it has room."""
        grid, is_inside = self._shared.grid, self.cover > 0.5
        running = np.cumsum(self._evidence * is_inside, 1)
        drops = (np.maximum.accumulate(running, 1) - running) * is_inside
        drops[grid.categorical] = 0
        # A little luck, so that a split that failed is not all that is ever tried.
        row = int((drops.max(1) * rng.uniform(1, 2, len(drops))).argmax())
        end = int(drops[row].argmax())
        middle = (int(running[row, : end + 1].argmax()) + end) // 2
        halves = []
        for side in (grid.places <= middle, grid.places > middle):
            cells = np.flatnonzero(is_inside[row] & side)
            if not len(cells) or grid.categorical[row]:
                return []
            anchor, evidence = self._anchor.copy(), self._evidence / 2
            anchor[row] = cells[len(cells) // 2]
            evidence[row, ~side] = -STRONGEST_RUN
            halves.append(Spot(self._shared, anchor, evidence))
        return halves

    def support_of(self, others: list["Spot"]) -> float:
        """Returns the support that these would have in its place, from the same runs."""
        outside = np.prod([1 - other.runs_inside()[self._rows] for other in others], 0)
        return float(np.log1p((1 - outside) * self._excess).sum())

    def explain(self) -> None:
        self._shared.log_unexplained[self._rows] += np.log1p(-self._inside)

    def withdraw(self) -> None:
        """Stops explaining its runs."""
        self._shared.log_unexplained[self._rows] -= np.log1p(-self._inside)

    def probes(self, parameters: Indexes, rng: np.random.Generator) -> Indexes:
        """Returns, for each of these parameters, cells that test only its doubtful faces."""
        grid, count = self._shared.grid, len(parameters)
        core = grid.draw(self.cover ** (2 * len(grid.rows)), count, rng)
        doubtful = grid.draw((self.cover * (1 - self.cover)) ** 2, count, rng)
        # Faces that probably hold are tested together: one success clears them all.
        turns = rng.exponential(size=core.shape) / self.doubts
        turns[np.arange(count), parameters] = -1
        order = np.argsort(turns, 1)
        chances = np.take_along_axis(self.cover[grid.rows, doubtful], order, 1).cumprod(1)
        joins = np.ones(core.shape, np.bool_)
        joins[:, 1:] = chances[:, 1:] > 0.5
        return np.where(np.take_along_axis(joins, np.argsort(order, 1), 1), doubtful, core)

    def _set_cover(self, evidence: Floats) -> None:
        self._evidence = evidence
        self.cover = self._shared.grid.cover(evidence, self._anchor, self._shared)
        self._flat_cover: Singles = self.cover.astype(np.float32).ravel()
        self._odds_against: Singles = ((1 - self.cover) / self.cover).astype(np.float32).ravel()

    def _beliefs(self, places: Indexes) -> tuple[Singles, Singles]:
        """Returns each run's chance of being inside, and the same with each parameter left out.

        Both leave out the run's own say.
        """
        within = 1 / (1 + self._odds_against[places] * np.exp(self._messages))
        inside = within.prod(1)
        return inside, np.minimum(inside[:, None] / within, 1)

    def _gather_runs(self) -> None:
        """Looks at the new runs, and at all of them ever more rarely as the faces settle."""
        self.fits += 1
        start = 0 if self.fits.bit_count() == 1 else self._runs_read
        within = self._flat_cover[self._shared.places[start:]]
        is_relevant = within.prod(1) > LEAST_RELEVANCE * within.min(1)
        if not start:
            stays = is_relevant[self._rows]
            self._rows, self._messages = self._rows[stays], self._messages[stays]
            is_relevant[self._rows] = False
        new = start + np.flatnonzero(is_relevant)
        self._rows = np.concatenate([self._rows, new])
        silent = np.zeros((len(new), len(self._anchor)), np.float32)
        self._messages = np.concatenate([self._messages, silent])
        self._runs_read = len(self._shared.places)

    def _log_ratios(self, values: Floats) -> Floats:
        """Returns each run's log odds of inside against outside.

        They are shifted so that faces settle where the threshold is crossed.
        """
        seen = self._shared.seen
        # A low rate often means a loose fit, and must not excuse a looser one.
        inside = max(self.rate, (self.rate + 2 * self._shared.usual_rate) / 3)
        inside = max(inside, seen.beyond(2 * EDGE_TOLERANCE))
        outside = min(self._rate_outside, seen.beyond(-2 * EDGE_TOLERANCE))
        slope = float(logit(inside) - logit(outside))
        even = math.log((1 - outside) / (1 - inside)) / slope
        even = min(max(even, seen.beyond(-EDGE_TOLERANCE)), seen.beyond(EDGE_TOLERANCE))
        return np.clip(
            DISCOUNT * slope / seen.noise * (values - even), -STRONGEST_RUN, STRONGEST_RUN
        )

    def _take_stock(self) -> None:
        grid, widths = self._shared.grid, self.widths
        self.volume = float(widths.prod())
        doubtful = np.minimum(self.cover, 1 - self.cover).sum(1) / grid.sizes
        self.doubts: Floats = doubtful / widths  # by parameter, as shares of the volume
        sure = self.cover > 0.9  # the anchor moves to the middle of these cells
        middle = (sure @ grid.places) // np.maximum(sure.sum(1), 1)
        self._anchor = np.where(grid.categorical, self._anchor, middle)


def weighted_mean(values: Floats, weights: Floats, usual: float) -> float:
    """Returns the mean of some values, drawn towards the usual one."""
    return float((weights @ values + usual * PRIOR_RUNS) / (weights.sum() + PRIOR_RUNS))
