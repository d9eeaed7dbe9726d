"""Learns where the rate crosses a target band, and proposes settings and rules inside it."""

import numpy as np
from scipy.special import ndtr

from uncheese.map.acquisition import (
    EVEN_SHARE,
    NUDGE,
    POOL,
    SMALLEST_BATCH,
    ContourAcquisition,
    SobolPoints,
    batch_size,
)
from uncheese.map.band.settings import BAND
from uncheese.map.boxes import Box, grown, simplified
from uncheese.map.method import CandidateRule, MapMethod, Proposal, Samples
from uncheese.map.models.effects import EffectsModel
from uncheese.map.models.gp import REFIT_GROWTH
from uncheese.map.models.observations import Observations, expected_at
from uncheese.map.models.steps import SteppedSurface
from uncheese.map.picks import Picks
from uncheese.map.rules.fit import fit_rules
from uncheese.map.rules.sample import sample_around
from uncheese.map.rules.slants import sums_for
from uncheese.map.space import Space
from uncheese.stats.arrays import Floats
from uncheese.stats.means import Span

COURSE_POINTS = 400  # the same for each value of a parameter, so few give a steady mean
SHORTLIST, NEIGHBOURS = 50, 8  # the settings that get a closer look, and the points around each
DIGITS = 3  # of a range's width, in a recommended setting


class BandMethod(MapMethod):
    """Plays where a model is least sure of the band's middle. A point in the band is sweet."""

    def __init__(
        self, space: Space, samples: Samples, band: Span, rng: np.random.Generator
    ) -> None:
        self._space, self._samples, self._band, self._rng = space, samples, band, rng
        self.seen = Observations(space, samples.threshold, samples.numeric)
        self._model = (
            EffectsModel(self.seen, Picks(space))
            if space.has_many_choices
            else SteppedSurface(self.seen, rng)
        )
        self._even = SobolPoints(space, rng)
        self._contour = ContourAcquisition(self.seen, self._model, rng)
        self._estimated_share: float | None = None

    def propose(self, most: int, planned: int) -> Proposal:
        self.seen.catch_up(self._samples)
        count = min(batch_size(len(self.seen)), most)
        if len(self.seen) > SMALLEST_BATCH and self._refit_after(REFIT_GROWTH):
            self._contour.refresh()
        steered = self._contour.take(int((1 - EVEN_SHARE) * count))
        steered = steered[self._space.allowed(steered)]
        even = Proposal.of(self._even.take(count - len(steered)), is_even=True)
        return Proposal.joined(Proposal.of(steered), even)

    def candidates(self) -> list[CandidateRule]:
        return self.rules_around(self._space.reference[:0])

    def rules_around(self, settings: Floats) -> list[CandidateRule]:
        """Returns rules inside the band. Those near measured settings are the surest."""
        self.refit()
        space = self._space
        near = [grown(Box.at(space, at), BAND.around_a_setting * space.widths) for at in settings]
        sample, candidates = sample_around(self, near, self._rng), []
        sums = sums_for(self.seen, sample)
        for box in fit_rules(space, sample, near, BAND.bar, self._rng, sums).boxes():
            inside = box.contains(sample.table)
            if inside.sum() >= BAND.fewest_sample_points:
                volumes = sample.volumes[inside]
                mean = np.average(self.seen.as_scores(sample.expected[inside]), weights=volumes)
                sweet = np.average(sample.sweet[inside], weights=volumes)
                # A proof is dear, so a rule that is sure to pass is worth more than a large one.
                worth = float(np.sqrt(volumes.sum()) * sweet**6)
                candidates.append(CandidateRule(simplified(space, box), float(mean), worth))
        return sorted(candidates, key=lambda each: -each.worth)

    def refit(self) -> None:
        self.seen.catch_up(self._samples)
        self._refit_after(1)
        self._estimated_share = round(float(self.predict(self._space.reference)[1].mean()), 3)

    def predict(self, table: Floats) -> tuple[Floats, Floats]:
        """Returns the expected value at each point, and its chance of lying in the band."""
        low, high = map(self.seen.as_log_odds, self._band)
        mean, spread = self._model.log_odds(table)
        doubt = np.hypot(spread, BAND.misfit * (high - low) / 2) + 1e-9
        return expected_at(mean, spread), ndtr((high - mean) / doubt) - ndtr((low - mean) / doubt)

    def next_setting(self, kept: Floats, racing: Floats, tried: Floats) -> Floats | None:
        """Returns a round setting that is likely to be in the band, and unlike those tried.

        It may lie beside one that is kept, but not beside one whose result is still open.
        """
        self.seen.catch_up(self._samples)
        self._refit_after(1.03)  # often, since each setting's runs say where the next should be
        space, rng = self._space, self._rng
        around = kept.repeat(POOL // 2 // max(len(kept), 1), axis=0)
        pool = np.vstack([space.draw(POOL, rng), space.nudged(around, BAND.around_a_setting, rng)])
        for reach in (BAND.least_gap, NUDGE / 2, 0):  # a thin band is seldom hit by chance
            pool = self._rounded(pool)
            pool = pool[space.allowed(pool)]
            gaps = self._gaps(pool, kept)
            merits = self.predict(pool)[1] * (1 + np.minimum(gaps, BAND.wide_gap) / 2)
            merits *= (gaps >= BAND.least_gap) & (self._gaps(pool, tried) >= BAND.least_gap)
            merits *= np.minimum(self._gaps(pool, racing) / BAND.wide_gap, 1)
            order = np.argsort(-merits)[:SHORTLIST]
            best, merits = pool[order], merits[order]
            pool = np.vstack([best, space.nudged(best.repeat(NEIGHBOURS, axis=0), reach, rng)])
        if merits.max(initial=0) < BAND.least_hope:
            return None
        # A model puts the band on every cliff. A true one is also there a little to either side.
        beside = self.predict(space.nudged(best.repeat(NEIGHBOURS, axis=0), NUDGE, rng))[1]
        return np.asarray(best[np.argmax(merits * beside.reshape(len(best), -1).mean(1) ** 2)])

    def estimated_share(self) -> float | None:
        return self._estimated_share

    def courses(self) -> dict[str, tuple[float, float, float]]:
        """Returns, for each number, the mean estimate at its lowest, middle and highest value."""
        space, courses = self._space, {}
        some = space.reference[:COURSE_POINTS, : space.parameters]
        for index, column in enumerate(space.columns[: space.parameters]):
            if self._model.runs_fitted and not column.choices:
                means = []
                for value in (column.low, (column.low + column.high) / 2, column.high):
                    rows = some.copy()
                    rows[:, index] = value
                    means.append(self.seen.as_scores(self.predict(space.complete(rows))[0]).mean())
                low, middle, high = (float(f"{each:.4g}") for each in means)
                courses[column.name] = low, middle, high
        return courses

    def _refit_after(self, growth: float) -> bool:
        """Fits the model again if the runs have grown by this factor, and says whether it did."""
        is_due = len(self.seen) > growth * self._model.runs_fitted
        if is_due:
            self._model.refit()
        return is_due

    def _rounded(self, table: Floats) -> Floats:
        space = self._space
        rows = table[:, : space.parameters].copy()
        for index in np.flatnonzero(space.steps == 0):
            digits = DIGITS - int(np.ceil(np.log10(space.widths[index])))
            rows[:, index] = rows[:, index].round(digits)
        return space.complete(rows)

    def _gaps(self, pool: Floats, others: Floats) -> Floats:
        """Returns how far each point is from the nearest of the others, in shares of a range."""
        space, nearest = self._space, np.ones(len(pool))
        is_choice = np.array([bool(column.choices) for column in space.columns[: space.parameters]])
        unit = space.to_unit(pool)
        for other in space.to_unit(others):
            gaps = np.where(is_choice, (unit != other) / 2, unit - other)
            nearest = np.minimum(nearest, np.linalg.norm(gaps, axis=1))
        return nearest
