"""Acquisition functions: where the default map plays next.

The box model finds a spot in two steps. An even run succeeds where nothing explains it, and that
point is played again until it proves to be luck or a new spot. A run can also pin down a face of a
known spot. Each run goes to whichever is expected to add more volume to the map.

The Gaussian process asks for runs where it is least sure of the sweet spots' outline.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy.special import logit, ndtr, xlogy
from scipy.stats import qmc

from uncheese.map.models.ensemble import Ensemble
from uncheese.map.models.observations import CLEARLY, Observations, Surface
from uncheese.map.models.posterior import Spot
from uncheese.map.space import Space
from uncheese.stats.alpha import STUDY_ERROR
from uncheese.stats.arrays import Floats, Indexes

POOL = 1024  # points drawn at once; Sobol points are balanced only in powers of two
NUDGE = 0.02  # of each range: near enough to stay by an edge, and far enough to move along it
SMALLEST_BATCH = 32  # a fit costs about as much as this many quick runs
BATCH_SHARE = 0.012  # of the runs so far, so that a run's cost does not grow with the study
EVEN_SHARE = 0.15  # of a batch at least, since a model cannot ask for a spot that it has not seen
HAIR = 0.001  # of each range; at the very same point, a deterministic game would confirm any fluke
# The log likelihood ratios that end a suspect's test (Wald's). Most suspects are flukes, so two
# failures on a dull background must be enough to clear one.
CLEARED, ACCEPTED = -1.7, 2.2
SUSPECTS_SHARE = 0.125  # of a batch; the rest wait, in case a new spot comes to explain them
WAITING = 128  # the latest successes, that suspects are picked from; weighing more would be slow
SURPRISE_WEIGHT = 3  # in standard errors, so that it outweighs the luck of a success's neighbours
AT_ONCE = 4  # probes of one parameter; more would be chosen on stale evidence
DOUBT_SETTLED = 0.1  # by a probe, of the volume that is in doubt along its parameter
RUNS_TO_SIZE = 15  # a new spot, for each parameter: two faces, each bisected with noisy runs


def batch_size(runs: int) -> int:
    return max(SMALLEST_BATCH, int(BATCH_SHARE * runs))


class SobolPoints:
    """Points of a Sobol sequence, which cover the space more evenly than chance would."""

    def __init__(self, space: Space, rng: np.random.Generator) -> None:
        self._space = space
        self._sobol = qmc.Sobol(space.parameters, rng=rng)
        self._unused = space.reference[:0]

    def take(self, count: int) -> Floats:
        while len(self._unused) < count:
            table = self._space.from_unit(self._sobol.random(POOL))
            self._unused = np.vstack([self._unused, table[self._space.allowed(table)]])
        taken, self._unused = self._unused[:count], self._unused[count:]
        return taken


@dataclass(eq=False)
class Suspect:
    """A success that no spot explains, being played again."""

    row: int
    evidence: float = 0.0


Target = Spot | Suspect | None  # what a run tests


class BoxAcquisition:
    """Chooses runs that find new spots, or pin down the faces of known ones."""

    def __init__(self, ensemble: Ensemble, rng: np.random.Generator) -> None:
        self._ensemble, self._rng = ensemble, rng
        self._model, self._seen = ensemble.boxes, ensemble.seen
        self._suspects: list[Suspect] = []
        self._untested: list[int] = []  # runs above the threshold that were not played again
        self._found_at: dict[Spot, int] = {}  # the runs spent on finding until then
        self._finding_runs = 0

    def propose(self, most: int, busy: Collection[Target]) -> tuple[Floats, list[Target]]:
        """Returns up to `most` points, and what each tests. A busy target is awaiting outcomes."""
        due = [suspect for suspect in self._suspects if suspect not in busy][: most // 2]
        probes, probed = self._probes(most - 2 * len(due), busy)
        due += self._new_suspects((most - len(probed)) // 2 - len(due))
        points = self._seen.table[[suspect.row for suspect in due + due]]
        retests = self._seen.space.nudged(points, HAIR, self._rng)
        return np.vstack([probes, retests]), [*probed, *due, *due]

    def observe(self, targets: list[Target], even_runs: int) -> None:
        """Takes in the newest runs, which end with this many even ones."""
        seen, model, first = self._seen, self._model, len(self._seen) - len(targets)
        is_even = np.arange(len(targets)) >= len(targets) - even_runs
        model.update(is_even, {each for each in targets if isinstance(each, Spot)})
        self._finding_runs += even_runs
        values, _ = seen.values(slice(first, None))
        evidence = self._evidence(values)
        for index, target in enumerate(targets):
            if isinstance(target, Suspect):
                target.evidence += evidence[index]
                self._finding_runs += 1
            elif values[index] > seen.threshold:
                self._untested.append(first + index)
        for suspect in [each for each in self._suspects if not CLEARED < each.evidence < ACCEPTED]:
            self._suspects.remove(suspect)
            if suspect.evidence > 0 and len(self._unexplained([suspect.row])):
                self._found_at[model.add_spot(suspect.row)] = self._finding_runs

    def unseen_share(self) -> float:
        """Returns the size of a clear sweet spot that 95% of such studies would confirm."""
        seen, rows = self._seen, np.flatnonzero(self._model.is_even)
        if not len(rows):
            return 1.0
        hits = self._unexplained(rows[seen.values(rows)[0] > seen.threshold])
        waiting = np.isin(hits, self._untested + [each.row for each in self._suspects]).sum()
        followed_up = 1 - waiting / (len(hits) + 1)
        succeeds = 0.5 if seen.numeric else seen.beyond(CLEARLY)
        confirmed = 1 - math.exp(CLEARED)  # Wald's bound
        return min(-math.log(STUDY_ERROR) / (len(rows) * succeeds * followed_up * confirmed), 1.0)

    def _evidence(self, values: Floats) -> Floats:
        """Returns the log odds that a suspect is clearly sweet, not halfway to the background."""
        sweet = self._seen.beyond(CLEARLY)
        dull = (self._model.shared.background + self._seen.threshold) / 2
        ratios = xlogy(values, sweet / dull) + xlogy(1 - values, (1 - sweet) / (1 - dull))
        return np.asarray(np.clip(ratios / self._seen.noise, -ACCEPTED, ACCEPTED))

    def _unexplained(self, rows: list[int] | Indexes) -> Indexes:
        """Returns those of these runs that are likelier than not to lie in no spot."""
        rows = np.asarray(rows, np.intp)
        return rows[self._model.predict(self._seen.table[rows])[1] < 0.5]

    def _yield_of_finding(self, findable: float) -> float:
        """Returns the volume that the later half of the finding has brought, for each run."""
        half = self._finding_runs / 2
        recent = [spot.volume for spot in self._model.spots if self._found_at.get(spot, 0) >= half]
        sizing = (len(recent) + 1) * RUNS_TO_SIZE * self._seen.space.parameters
        return (sum(recent) + findable) / (half + sizing)

    def _probes(self, most: int, busy: Collection[Target]) -> tuple[Floats, list[Spot]]:
        """Returns the runs at faces that promise more than finding does, and their spots."""
        model, space, rng = self._model, self._seen.space, self._rng
        spots = model.spots
        # A spot that was hit is likely to be large enough to be hit, however little of it is known.
        findable = 1 / (np.count_nonzero(model.is_even) + 1)
        doubts = [
            spot.doubts * (spot.volume + findable / 2 / math.sqrt(spot.fits)) * (spot not in busy)
            for spot in spots
        ]
        settled = DOUBT_SETTLED / np.arange(1, AT_ONCE + 1)
        yields = np.reshape(doubts, (len(spots), space.parameters, 1)) * settled
        best = np.argsort(-yields, axis=None)[:most]
        best = np.sort(best[yields.flat[best] > self._yield_of_finding(findable)])
        if not len(best):
            return space.reference[:0], []
        owners, parameters, _ = np.unravel_index(best, yields.shape)
        cells = np.vstack(
            [spots[i].probes(parameters[owners == i], rng) for i in np.unique(owners)]
        )
        # A point in another spot succeeds wherever this one's face is.
        inside = np.array([spot.chance_inside(cells + model.grid.offsets) for spot in spots])
        inside[owners, np.arange(len(cells))] = 0
        is_alone = inside.max(0) < 0.5
        unit = (cells + rng.random(cells.shape)) / model.grid.sizes
        return space.from_unit(unit[is_alone]), [spots[index] for index in owners[is_alone]]

    def _new_suspects(self, most: int) -> list[Suspect]:
        """Takes on the unexplained successes that promise most.

        One on a plateau just under the threshold is no news. One where few succeed is.
        """
        most = min(most, int(SUSPECTS_SHARE * batch_size(len(self._seen))) - len(self._suspects))
        if most < 1:
            return []
        rows = self._unexplained(self._untested[-WAITING:])
        surprise = SURPRISE_WEIGHT * self._ensemble.surprise(self._seen.table[rows])
        rows = rows[np.argsort(self._model.promise(rows) + surprise + self._model.is_even[rows])]
        self._untested[-WAITING:] = sorted(rows[:-most].tolist())
        suspects = list(map(Suspect, rows[-most:].tolist()))
        self._suspects += suspects
        return suspects


class ContourAcquisition:
    """Chooses runs where a model is least sure of the threshold's contour."""

    def __init__(self, seen: Observations, smooth: Surface, rng: np.random.Generator) -> None:
        self._seen, self._smooth, self._rng = seen, smooth, rng
        self._pool = self._seen.space.reference[:0]
        self._doubts: Floats = np.empty(0)

    def refresh(self) -> None:
        """Draws a new pool of points after a fit.

        Those near earlier runs reach contours that are too short for an even sample.
        """
        space, rng = self._seen.space, self._rng
        near = space.nudged(rng.choice(self._seen.table, POOL // 2), NUDGE, rng)
        self._pool = np.vstack([space.draw(POOL, rng), near])
        mean, spread = self._smooth.log_odds(self._pool)
        doubts = spread * ndtr(-np.abs(mean - logit(self._seen.threshold)) / spread)
        self._doubts = doubts + np.finfo(float).tiny

    def take(self, count: int) -> Floats:
        if not len(self._pool):
            return self._pool
        points = self._rng.choice(self._pool, count, p=self._doubts / self._doubts.sum())
        return self._seen.space.nudged(points, NUDGE / 2, self._rng)
