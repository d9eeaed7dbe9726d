"""A model for many choices: a logistic regression that grows terms for what is strong together.

Each choice and each number has an effect of its own, which is drawn towards zero as far as its
parameter seems not to matter. A term is a box with an effect. One is added where the runs that meet
one more condition did far better, or worse, than the model expects, and dropped if that wears off.
"""

import math
from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import coo_array, csr_array, diags_array, hstack, triu
from scipy.sparse.linalg import aslinearoperator, cg
from scipy.special import expit, logit, logsumexp, ndtr

from uncheese.map.boxes import Box
from uncheese.map.models.observations import FLATTEST, Observations, bounded_logit, expected_at
from uncheese.map.picks import Picks
from uncheese.map.settings import SETTINGS
from uncheese.stats.arrays import Floats, Indexes, Mask

Sparse: TypeAlias = "csr_array[np.float64]"

SPREAD = 2  # of the priors, in log odds: an effect may well turn an even chance into 90%
STRONG = 1.5  # in log odds, the effect that a term is tested for; luck mimics a weaker one


class Suspects(NamedTuple):
    """Pairs of picks, each with the chance that it is strong in a way that the model lacks."""

    pairs: Indexes
    chances: Floats
    untried: float  # the chance of a pair that no run has had


class _Trial(NamedTuple):
    log_odds: float  # that the model needs it
    box: Box


class EffectsModel:
    """Predicts the log odds as a sum of effects."""

    def __init__(self, seen: Observations, picks: Picks) -> None:
        self.seen, self._picks = seen, picks
        self.runs_fitted = 0
        columns = seen.space.columns
        self._numbers = [index for index, column in enumerate(columns) if not column.choices]
        self._lows = np.array([columns[index].low for index in self._numbers])
        self._widths = np.array([columns[index].width for index in self._numbers])
        # The weights are those of the picks, the base, the numbers and the terms, in that order.
        self._spreads = np.append(np.ones(len(picks)), np.full(1 + len(self._numbers), SPREAD))
        self._first_term = len(self._spreads)
        self._weights: Floats = np.zeros(self._first_term)
        self._variances: Floats = self._spreads**2
        self._terms: list[Box] = []
        self._lift = 0.0  # in log odds, from the usual to the clearly sweet
        self.suspects = Suspects(np.empty((0, 2), np.intp), np.empty(0), 0.0)

    @property
    def effects(self) -> tuple[Floats, Floats]:
        """The effect of each pick by itself, and its standard deviation."""
        count = len(self._picks)
        return self._weights[:count], np.sqrt(self._variances[:count])

    @property
    def strong_terms(self) -> list[Box]:
        weights = self._weights[self._first_term :]
        return [box for box, weight in zip(self._terms, weights, strict=True) if weight > 0]

    def log_odds(self, table: Floats) -> tuple[Floats, Floats]:
        """Returns the mean and the standard deviation of the log odds at each point."""
        design = self._design(table)
        misfit = SETTINGS.misfit_of_effects**2 * self.seen.noise
        variances = np.asarray(design.power(2) @ self._variances)
        return np.asarray(design @ self._weights), np.sqrt(variances + misfit)

    def predict(self, table: Floats) -> tuple[Floats, Floats]:
        """Returns the expected value at each point, and its chance of topping the threshold."""
        mean, spread = self.log_odds(table)
        return expected_at(mean, spread), ndtr((mean - logit(self.seen.threshold)) / spread)

    def lucky_points(self, runs: int) -> tuple[Floats, Floats]:
        """Returns the recent points that beat the model, each with its chance of being strong."""
        rows = slice(-runs, None)
        table, (values, weights) = self.seen.table[rows], self.seen.values(rows)
        residuals = _Residuals(values, weights / self.seen.noise, self.log_odds(table)[0])
        points, owners = np.unique(table, axis=0, return_inverse=True)
        evidence = np.bincount(owners, residuals.gains(self._lift))
        return points[evidence > 0], expit(evidence[evidence > 0] + logit(SETTINGS.strong_points))

    def refit(self) -> None:
        """Fits the effects to the runs so far, and drops and adds terms."""
        seen = self.seen
        self.runs_fitted = len(seen)
        rows = slice(-SETTINGS.most_effects_runs, None)
        table, (values, weights) = seen.table[rows], seen.values(rows)
        design = self._design(table)
        log_odds = self._fit(design, values, weights / seen.noise)
        seen.noise = seen.noise_around(values, expit(log_odds))
        residuals = _Residuals(values, weights / seen.noise, log_odds)
        insides = design[:, self._first_term :].toarray().T > 0
        kept = self._supported(insides, residuals)
        grown = self._grown(table, insides, residuals)
        if grown or not kept.all():
            self._terms = [*compress(self._terms, kept), *grown]
            is_kept = np.append(np.ones(self._first_term, np.bool_), kept)
            self._weights = np.pad(self._weights[is_kept], (0, len(grown)))
            self._fit(self._design(table), values, weights / seen.noise)

    def _design(self, table: Floats) -> Sparse:
        numbers = self.seen.centred(table)[:, self._numbers]
        terms = [box.contains(table) for box in self._terms]
        rest = csr_array(np.column_stack([np.ones(len(table)), numbers, *terms]))
        return csr_array(hstack([self._picks.matrix(self._picks.of(table)), rest], format="csr"))

    def _fit(self, design: Sparse, values: Floats, weights: Floats) -> Floats:
        """Takes a few of Newton's steps from the last fit, and returns each run's log odds."""
        prior = np.pad(self._spreads, (0, len(self._terms)), constant_values=SPREAD) ** -2
        across, squares = csr_array(design.T), design.power(2).T
        for _ in range(SETTINGS.most_newton_steps):
            rates = expit(np.asarray(design @ self._weights))
            curvature = weights * np.maximum(rates * (1 - rates), FLATTEST)
            self._variances = 1 / (squares @ curvature + prior)
            slope = across @ (weights * (values - rates)) - prior * self._weights
            hessian = aslinearoperator(across) @ aslinearoperator(diags_array(curvature) @ design)
            ridge = aslinearoperator(diags_array(prior))
            # Loosely, since the next of Newton's steps mends what this one leaves.
            step, _ = cg(hessian + ridge, slope, rtol=0.02, M=diags_array(self._variances))
            largest = np.abs(np.asarray(design @ step)).max()
            self._weights = self._weights + step / max(largest / SPREAD, 1)
            if largest < SETTINGS.misfit_of_effects:
                break
        count = len(self._picks)
        for block in [*self._picks.blocks.values(), range(count + 1, self._first_term)]:
            if len(block) > 2:  # MacKay's update, with one more effect of the usual size
                determined = (1 - self._variances[block] * prior[block]).sum()
                variance = (self._weights[block] @ self._weights[block] + 0.5) / (determined + 1)
                self._spreads[block] = math.sqrt(variance)
        return np.asarray(design @ self._weights)

    def _supported(self, insides: Mask, residuals: "_Residuals") -> Mask:
        """Marks the terms without which the runs would be far less likely."""
        terms = zip(insides, self._weights[self._first_term :], strict=True)
        support = np.array([-residuals.gains(-weight, rows).sum() for rows, weight in terms])
        return support > 2  # in log likelihood: two standard errors

    def _grown(self, table: Floats, insides: Mask, residuals: "_Residuals") -> list[Box]:
        """Returns the best new terms, of which no two rest on the same runs."""
        usual, strong = bounded_logit(residuals.values.mean()), STRONG * math.sqrt(self.seen.noise)
        self._lift = max(logit(self.seen.threshold) - usual, strong / 2) + strong
        shifts = self._lift, strong, -strong
        gains = np.array([residuals.gains(shift) for shift in shifts])
        trials = [*self._new_pairs(table, gains), *self._narrowed_terms(table, insides, gains)]
        grown: list[Box] = []
        taken = np.zeros(len(table), np.bool_)
        room = SETTINGS.most_terms - len(self._terms)
        for trial in sorted(trials, key=lambda trial: -trial.log_odds)[: SETTINGS.shortlist]:
            inside = trial.box.contains(table)
            is_apart = (inside & taken).sum() < 0.3 * inside.sum()  # some overlap is chance
            if len(grown) < room and is_apart and trial.box not in self._terms:
                grown.append(trial.box)
                taken |= inside
        return grown

    def _new_pairs(self, table: Floats, gains: Floats) -> Iterator[_Trial]:
        """Yields the pairs of picks that the model lacks, and notes how likely all others are."""
        picks = self._picks
        if not picks.pair_count:
            return
        picked = picks.matrix(picks.of(table), paired=True)
        # Complex, so that one product gives the evidence for a strong pair and for a weak one.
        sums = coo_array(triu(picked.T @ diags_array(gains[0] + 1j * gains[2]) @ picked, 1))
        prior = _log_prior(picks.pair_count)
        # A pick that is strong by itself may owe that to a few partners.
        is_led = np.isin(sums.row, self._leading()) | np.isin(sums.col, self._leading())
        priors = np.where(is_led, _log_prior(len(picks)), prior)
        strong, weak = sums.data.real + priors, sums.data.imag + prior
        pairs = np.column_stack([sums.row, sums.col]).astype(np.intp)
        self.suspects = Suspects(pairs, expit(strong), float(expit(prior)))
        log_odds, everything = np.maximum(strong, weak), Box.everything(self.seen.space)
        for place in _best(log_odds):
            yield _Trial(log_odds[place], picks.required(everything, *pairs[place]))

    def _narrowed_terms(self, table: Floats, insides: Mask, gains: Floats) -> Iterator[_Trial]:
        """Yields the whole space, the terms, and likely picks and pairs, each narrowed once."""
        picks, everything = self._picks, Box.everything(self.seen.space)
        picked = picks.matrix(picks.of(table))
        common = np.argsort(-np.abs(self.effects[0]) * picked.sum(0))[: SETTINGS.shortlist]
        likeliest = self.suspects.pairs[np.argsort(-self.suspects.chances)[: SETTINGS.shortlist]]
        others = [picks.required(everything, *each) for each in (*common[:, None], *likeliest)]
        parents = [everything, *self._terms, *others]
        held = csr_array(
            np.vstack([np.ones(len(table)), insides, *(box.contains(table) for box in others)])
        )
        bins, count = SETTINGS.bins_of_effects, len(self._numbers)
        places = np.clip((table[:, self._numbers] - self._lows) / self._widths * bins, 0, bins - 1)
        columns = (places.astype(np.intp) + bins * np.arange(count)).ravel()
        starts = count * np.arange(len(table) + 1)
        binned = csr_array((np.ones(len(columns)), columns, starts), (len(table), bins * count))
        sums = []
        for gain in gains:
            weighted = held @ diags_array(gain)
            running = (weighted @ binned).toarray().reshape(len(parents), count, bins).cumsum(2)
            sides = np.stack([running, running[..., -1:] - running], -1)[:, :, :-1]
            sums.append(np.hstack([(weighted @ picked).toarray(), sides.reshape(len(parents), -1)]))
        evidence = logsumexp(sums, axis=0) - math.log(len(gains))
        log_odds = evidence + _log_prior(evidence.size)
        # One condition alone is far likelier, and so is one on a pick that is strong by itself.
        leading = 1 + len(self._terms) + np.flatnonzero(np.isin(common, self._leading()))
        log_odds[[0, *leading]] += math.log(len(parents))
        for place in _best(log_odds.ravel()):
            parent, condition = divmod(place, log_odds.shape[1])
            yield _Trial(log_odds.flat[place], self._narrowed(parents[parent], condition))

    def _leading(self) -> Indexes:
        """Returns the one or two picks that are most clearly strong by themselves."""
        clearness = np.divide(*self.effects)
        clearest = np.argsort(-clearness)[:2]
        return clearest[clearness[clearest] > SETTINGS.leading_at]

    def _narrowed(self, box: Box, condition: int) -> Box:
        """Adds a condition: a pick, or past those, one side of one cut of one number."""
        if condition < len(self._picks):
            return self._picks.required(box, condition)
        bins = SETTINGS.bins_of_effects
        shape = len(self._numbers), bins - 1, 2
        number, cut, is_above = np.unravel_index(condition - len(self._picks), shape)
        column, at = (
            self._numbers[number],
            self._lows[number] + self._widths[number] * (cut + 1) / bins,
        )
        return box.narrowed(column, low=at) if is_above else box.narrowed(column, high=at)


class _Residuals(NamedTuple):
    values: Floats
    weights: Floats
    log_odds: Floats

    def gains(self, shift: float, rows: Mask | slice = slice(None)) -> Floats:
        """Returns what each run's log likelihood would gain, were its log odds this much higher."""
        now = self.log_odds[rows]
        gains = self.values[rows] * shift - np.logaddexp(0, now + shift) + np.logaddexp(0, now)
        return np.asarray(self.weights[rows] * gains)


def _log_prior(rivals: int) -> float:
    """Returns the log odds that the game needs one term among so many, which is never likely."""
    return math.log(min(SETTINGS.usual_terms / rivals, 0.1))


def _best(log_odds: Floats) -> list[int]:
    """Returns the places of the few likeliest, among those that are likelier than not."""
    likely = np.flatnonzero(log_odds > 0)
    return list(likely[np.argsort(-log_odds[likely])][: SETTINGS.shortlist].tolist())
