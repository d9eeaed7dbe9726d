"""Chooses runs for the box model: to find new sweet spots, or to pin down the faces of known ones.

A spot is found in two steps. An even run succeeds where nothing explains it, and that point is
played again until it is either luck or a new spot. Finding and pinning down are both priced in
volume gained for a run, and each run goes where that is highest.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from uncheese.map.arrays import Floats, Mask
from uncheese.map.auto.blend import Blend
from uncheese.map.auto.even import EvenPoints
from uncheese.map.auto.observations import CLEARLY
from uncheese.map.auto.spot import Spot

MOST_SUSPECTS = 4
RETESTS = 2  # of one suspect at a time
CONFIRMED, CLEARED = 2.2, -1.7  # log likelihood ratios
RECENT_FINDS = 6
DOUBT_SETTLED = 0.06 * np.array([1, 0.7, 0.35, 0.2])  # by the first few probes of one parameter
TRIES_A_PROBE = 4
FINDABLE = 0.5
SURPRISE = 3  # its weight against how well a seed's neighbours did
DWINDLING = 0.6  # the large spots are found first, so the next finds will bring less than the last


@dataclass(eq=False)
class Suspect:
    row: int
    evidence: float = 0.0
    pending: int = 0


Purpose = Spot | Suspect | None  # what a run tests; None for an even run


class Scout:
    def __init__(self, blend: Blend, rng: np.random.Generator) -> None:
        self._blend, self._model, self._seen, self._rng = blend, blend.boxes, blend.seen, rng
        self._even = EvenPoints(blend.seen.space, rng)
        self._suspects: list[Suspect] = []
        self._untested: list[int] = []  # runs above the threshold that were not played again
        self._finds: list[tuple[Spot, int]] = []  # each with the runs spent on finding until then
        self._finding_runs = 0
        self._even_rows: list[int] = []
        self._even_skipped = 0  # for lying in a known spot

    def propose(
        self, count: int, least_even: int, busy: Collection[Purpose], trust: float
    ) -> tuple[Floats, list[Purpose]]:
        """About `count` points. A busy spot is waiting for outcomes, so it is left alone.

        `trust` is how much it is worth, from 0 to 1, to know just where a spot's faces are.
        """
        room = max(count - least_even, 0)
        due = [suspect for suspect in self._suspects if not suspect.pending][: room // RETESTS]
        probes, probed = self._probes(room - RETESTS * len(due), busy, trust)
        due += self._new_suspects((room - len(probed)) // RETESTS - len(due), count)
        retested = [suspect for suspect in due for _ in range(RETESTS)]
        even = self._even_points(count - len(probed) - len(retested))
        for suspect in due:
            suspect.pending = RETESTS
        self._finding_runs += len(retested) + len(even)
        table = np.vstack([probes, self._retests(retested), even])
        return table, [*probed, *retested, *[None] * len(even)]

    def observe(self, purposes: list[Purpose], is_even: Mask) -> None:
        """Takes in the newest runs."""
        seen, first = self._seen, len(self._seen) - len(purposes)
        self._model.update(is_even, {each for each in purposes if isinstance(each, Spot)})
        self._even_rows += (first + np.flatnonzero(is_even)).tolist()
        values, weights = seen.values(slice(first, None))
        evidence = np.where(weights == 1, self._evidence(values), CLEARED / 2)
        for index, purpose in enumerate(purposes):
            if isinstance(purpose, Suspect):
                purpose.evidence += evidence[index]
                purpose.pending -= 1
            elif values[index] > seen.threshold:
                self._untested.append(first + index)
        for suspect in [each for each in self._suspects if not each.pending]:
            if not CLEARED < suspect.evidence < CONFIRMED:
                self._suspects.remove(suspect)
            is_new = suspect.evidence >= CONFIRMED and self._is_unexplained(suspect.row)
            if is_new:
                spot = self._model.add_spot(self._model.cells_of(suspect.row))
                self._finds.append((spot, self._finding_runs))

    def unseen_share(self) -> float:
        """A clear sweet spot of this size is hit, played again and confirmed in 95% of studies."""
        if not self._even_rows:
            return 1.0
        rows = np.array(self._even_rows)
        values, _ = self._seen.values(rows)
        is_open = (values > self._seen.threshold) & (self._model.field.log_unexplained[rows] > -0.5)
        is_waiting = np.isin(rows, self._untested + [each.row for each in self._suspects])
        followed_up = 1 - (is_open & is_waiting).sum() / (is_open.sum() + 1)
        succeeds = 0.5 if self._seen.numeric else self._seen.beyond(CLEARLY)
        confirmed = 1 - math.exp(CLEARED)  # Wald's bound
        runs = len(rows) + self._even_skipped
        return min(-math.log(0.05) / (runs * succeeds * followed_up * confirmed), 1.0)

    def _evidence(self, values: Floats) -> Floats:
        """That a suspect is clearly sweet, rather than halfway down to the background."""
        sweet = self._seen.beyond(CLEARLY)
        dull = (self._model.field.background + self._seen.threshold) / 2
        ratios = xlogy(values, sweet / dull) + xlogy(1 - values, (1 - sweet) / (1 - dull))
        return np.asarray(np.clip(ratios / self._seen.noise, -CONFIRMED, CONFIRMED))

    def _is_unexplained(self, row: int) -> bool:
        return bool(self._model.predict(self._seen.table[[row]])[1][0] < 0.6)

    def _yield_of_finding(self) -> float:
        """The volume that recent finds brought, for each run that finding and sizing one takes."""
        before = self._finding_runs // 2
        if len(self._finds) > RECENT_FINDS:
            before = max(before, self._finds[-RECENT_FINDS - 1][1])
        recent = [spot for spot, spent in self._finds[-RECENT_FINDS:] if spent >= before]
        gained = sum(spot.volume * spot.own_share for spot in recent if spot in self._model.spots)
        hoped_for = 1 / (len(self._even_rows) + 10)
        sizing = (len(recent) + 1) * (10 * self._seen.space.parameters + 30)
        return DWINDLING * (gained + hoped_for) / (self._finding_runs - before + sizing)

    def _probes(
        self, most: int, busy: Collection[Purpose], trust: float
    ) -> tuple[Floats, list[Spot]]:
        model, space, rng = self._model, self._seen.space, self._rng
        spots = model.spots
        # A spot that was hit is likely to be large enough to be hit, however little of it is known.
        findable = FINDABLE / (len(self._even_rows) + 10)
        doubts = [
            spot.doubts
            * (spot.volume + findable / spot.fits**0.5)
            * (spot.own_share * (spot not in busy))
            for spot in spots
        ]
        yields = np.reshape(doubts, (len(spots), space.parameters, 1)) * DOUBT_SETTLED
        yields *= rng.lognormal(0, 0.2, (len(spots), space.parameters, 1))
        best = np.argsort(-yields, axis=None)[: max(most, 0)]
        best = np.sort(best[trust * yields.flat[best] > self._yield_of_finding()])
        if not len(best):
            return space.reference[:0], []
        owners, parameters, _ = np.unravel_index(np.repeat(best, TRIES_A_PROBE), yields.shape)
        cells = np.vstack(
            [spots[i].probes(parameters[owners == i], rng) for i in np.unique(owners)]
        )

        # A point in another spot succeeds wherever this one's face is.
        inside = np.array([spot.chance_inside(cells + model.grid.offsets) for spot in spots])
        inside[owners, np.arange(len(cells))] = 0
        alone = (1 - inside).prod(0)
        for index in np.unique(owners):
            own_share = max(float(alone[owners == index].mean()), 0.1)
            spots[index].own_share = (spots[index].own_share + own_share) / 2
        tries = alone.reshape(-1, TRIES_A_PROBE)
        first_good = (tries >= 0.85 * tries.max(1, keepdims=True)).argmax(1)
        chosen = np.arange(len(tries)) * TRIES_A_PROBE + first_good
        chosen = chosen[alone[chosen] > 0.4]
        unit = (cells[chosen] + rng.random(cells[chosen].shape)) / model.grid.sizes
        return space.from_unit(unit), [spots[index] for index in owners[chosen]]

    def _new_suspects(self, most: int, batch: int) -> list[Suspect]:
        most = min(most, max(MOST_SUSPECTS, batch // 8) - len(self._suspects))
        if most < 1:
            return []
        untested = np.array(self._untested, np.intp)
        untested = untested[self._model.field.log_unexplained[untested] > math.log(0.6)]
        newest = untested[-100 - most :]
        # A success on a plateau just under the threshold is no news. One where few succeed is.
        surprise = SURPRISE * self._blend.surprise(self._seen.table[newest])
        seeds = self._model.seeds(newest, surprise).tolist()
        self._untested = untested[: len(untested) - len(newest)].tolist() + sorted(seeds[most:])
        suspects = [Suspect(row) for row in seeds[:most]]
        self._suspects += suspects
        return suspects

    def _retests(self, suspects: list[Suspect]) -> Floats:
        """A hair away from each, or a deterministic game would confirm every fluke."""
        space = self._seen.space
        unit = space.to_unit(self._seen.table[[suspect.row for suspect in suspects]])
        return space.from_unit(
            unit + self._rng.uniform(-0.4, 0.4, unit.shape) / self._model.grid.sizes
        )

    def _even_points(self, count: int) -> Floats:
        """Mostly outside the known spots. A few stay inside, to show up a hole."""
        table = self._even.take(count)
        is_known = self._model.predict(table)[0] > self._seen.beyond(0.8)
        is_kept = ~is_known | (self._rng.random(len(table)) < 0.25)
        self._even_skipped += int((~is_kept).sum())
        return table[is_kept]
