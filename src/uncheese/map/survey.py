"""A map's fair runs, and the rates that they give: overall, for each choice, and for pairs.

A run is fair to some picks if it has them, and everything else in it was drawn evenly. A search may
give a choice more runs because it did well, since the intervals hold however runs are shared out.
"""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import coo_array, diags_array, triu

from uncheese.map.method import Proposal, Scoring
from uncheese.map.picks import NONE, Picks
from uncheese.map.settings import SETTINGS
from uncheese.results import Measure, Pair, Ranked
from uncheese.stats import means, rates
from uncheese.stats.alpha import STUDY_ERROR
from uncheese.stats.arrays import Floats, Indexes


class Survey:
    """Collects the fair runs."""

    def __init__(self, picks: Picks, scoring: Scoring) -> None:
        self.picks, self.scoring = picks, scoring
        self._parts: list[tuple[Indexes, Indexes, Floats]] = []
        self.runs = 0

    def add(self, played: Proposal, scores: Floats) -> None:
        fair = played.only(played.is_fair)
        self._parts.append((self.picks.of(fair.table), fair.held, scores[played.is_fair]))
        self.runs += len(fair.table)

    def clear(self) -> None:
        self._parts, self.runs = [], 0

    def tallies(self) -> "Tallies | None":
        """Returns the counts so far, or None if no evenly drawn run has a score yet."""
        if not self._parts:
            return None
        picks, held, scores = map(np.concatenate, zip(*self._parts, strict=True))
        self._parts = [(picks, held, scores)]
        tallies = Tallies(self.picks, self.scoring, picks, held, scores)
        return tallies if len(tallies.even) else None


class Tallies:
    """The fair runs at one moment. `picked` and `held` have a row for each run."""

    def __init__(
        self, picks: Picks, scoring: Scoring, picked: Indexes, held: Indexes, scores: Floats
    ) -> None:
        self._picks, self._scoring = picks, scoring
        is_scored = ~np.isnan(scores)
        self.unscored = np.bincount(held[~is_scored, 0] + 1, minlength=len(picks) + 1)[1:]
        self._picked, self._held, self._scores = (
            picked[is_scored],
            held[is_scored],
            scores[is_scored],
        )
        self._holding = (self._held != NONE).sum(1)
        self.even = self._scores[self._holding == 0]

    def overall(self) -> Measure:
        return self._measures([self.even])[0]

    @cached_property
    def deviation(self) -> float:
        """The standard deviation of one score, which is never taken to be zero."""
        width = self._span[1] - self._span[0]
        return math.sqrt(self._scores.var() + width**2 / (len(self._scores) + 2))

    @cached_property
    def estimates(self) -> tuple[Floats, Floats]:
        """Each pick's mean, drawn towards the overall one by empirical Bayes, and its error.

        They guide the search and order the tables, in which a few lucky runs must not come first.
        """
        owners, scores = self._by_pick
        usual, count = self.even.mean(), len(self._picks)
        trials = np.bincount(owners, minlength=count)
        excess = np.bincount(owners, scores - usual, count)
        noise, weights = self.deviation**2, np.ones(count)
        for block in self._picks.blocks.values():
            runs, gaps = trials[block], excess[block] / np.maximum(trials[block], 1)
            trust = (runs / (runs + SETTINGS.prior_runs)) ** 2
            variance = trust @ (gaps**2 - noise / np.maximum(runs, 1)) / (trust.sum() or 1)
            weights[block] = max(noise / max(float(variance), noise / SETTINGS.prior_runs), 2)
        return usual + excess / (trials + weights), np.sqrt(noise / (trials + weights))

    def of_pair(self, one: int, other: int) -> Floats:
        """Returns the scores of the runs that are fair to a pair."""
        rows = np.flatnonzero((self._picked == one).any(1))
        holds_no_other = np.isin(self._held[rows], (one, other, NONE)).all(1)
        rows = rows[(self._picked[rows] == other).any(1) & holds_no_other]
        return np.asarray(self._scores[rows])

    def without(self, pick: int, partner: int) -> float | None:
        """Returns how a pick does in its fair runs that lack a partner, if it has any."""
        is_fair = np.isin(self._held, (pick, NONE)).all(1) & (self._picked == pick).any(1)
        scores = self._scores[is_fair & (self._picked != partner).all(1)]
        return self._measure_of(scores).estimate if len(scores) else None

    def nearly_weak(self) -> Indexes:
        """Returns the picks that look far below the rest but are not shown to be, worst first."""
        (estimates, _), usual = self.estimates, self.even.mean()
        lowest = np.argsort(estimates, kind="stable")[: 2 * SETTINGS.shortlist]
        enough = math.log(max(len(estimates) / SETTINGS.top_choices, 1) / STUDY_ERROR)
        faintest = math.sqrt(2 * enough / SETTINGS.most_held_runs)  # that so many runs can show
        return lowest[
            [
                estimates[pick] < usual - faintest * self.deviation
                and len(self._groups[pick]) < SETTINGS.most_held_runs
                and self._evidence(self._groups[pick], usual, is_below=True) < enough
                for pick in lowest
            ]
        ]

    def pairs(self, level: float) -> list[Pair]:
        """Returns the strongest pairs that are shown to do better than either pick alone.

        `level` is the chance that any is wrongly shown to beat the overall mean.
        """
        if not self._picks.pair_count:
            return []
        usual, alone = self._bounds(level / 2)[1], self.estimates[0]
        pairs = []
        for one, other in self._promising_pairs():
            scores = self.of_pair(one, other)
            is_strong = self._evidence(scores, usual) >= math.log(
                2 * self._picks.pair_count / level
            )
            best_alone = max(alone[one], alone[other])
            if is_strong and self._evidence(scores, best_alone) >= -math.log(STUDY_ERROR):
                picks = [self._picks.named(each) for each in (one, other)]
                singly = [self.without(one, other), self.without(other, one)]
                pairs.append(Pair(picks=picks, alone=singly, **vars(self._measure_of(scores))))
        return pairs[: SETTINGS.most_pairs]

    def rankings(
        self, level: float, spared: Sequence[tuple[str, object]]
    ) -> dict[str, list[Ranked]]:
        """Ranks each parameter's choices, and marks those that are shown to be weak.

        `level` is the expected share of wrong marks. The `spared` picks are strong somewhere.
        """
        if not len(self._picks):
            return {}
        measures = self._measures(self._groups)
        weak = {pick for pick in self._weak_picks(level) if self._picks.named(pick) not in spared}
        return {
            name: [
                Ranked(
                    choice=self._picks.named(pick)[1],
                    never_worth_taking=pick in weak,
                    **vars(measures[pick]),
                )
                for pick in sorted(block, key=lambda pick: -self.estimates[0][pick])
            ]
            for name, block in self._picks.blocks.items()
            if len(block) > 1
        }

    @cached_property
    def _by_pick(self) -> tuple[Indexes, Floats]:
        """Each pick that a run is fair to, beside that run's score."""
        is_single = self._holding == 1
        owners = np.append(self._picked[self._holding == 0], self._held[is_single, 0])
        return owners, np.append(self.even.repeat(self._picked.shape[1]), self._scores[is_single])

    @cached_property
    def _groups(self) -> list[Floats]:
        owners, scores = self._by_pick
        ends = np.bincount(owners, minlength=len(self._picks)).cumsum()
        return np.split(scores[np.argsort(owners, kind="stable")], ends[:-1])

    @cached_property
    def _span(self) -> means.Span:
        if not self._scoring.numeric:
            return 0, 1
        return self._scoring.span or means.span_around(self._scores)

    def _promising_pairs(self) -> list[tuple[int, int]]:
        """Returns the pairs with the highest means, among those that beat both their picks."""
        matrix = self._picks.matrix
        # A run is fair to each pair of which one is among the first picks, and one the second.
        first = np.where(self._holding[:, None] == 0, self._picked, NONE)
        first[self._holding > 0, 0] = self._held[self._holding > 0, 0]
        second = np.where(self._holding[:, None] < 2, self._picked, NONE)
        second[self._holding == 2, 0] = self._held[self._holding == 2, 1]
        once = np.where(self._holding == 0, 0.5, 1)
        # Complex, so that one product gives the counts and the sums, and a sum of zero is kept.
        weights = diags_array(once * (1 + 1j * self._scores))
        product = matrix(first, paired=True).T @ weights @ matrix(second, paired=True)
        both = coo_array(triu(product + product.T, 1))
        alone, prior_runs = self.estimates[0], SETTINGS.prior_runs
        best_alone = np.maximum(alone[both.row], alone[both.col])
        together = (both.data.imag + prior_runs * best_alone) / (both.data.real + prior_runs)
        order = np.argsort(-together, kind="stable")
        order = order[(together > best_alone)[order] & (both.data.real[order] >= prior_runs)]
        order = order[: 2 * SETTINGS.shortlist]
        return list(zip(both.row[order].tolist(), both.col[order].tolist(), strict=True))

    def _weak_picks(self, level: float) -> set[int]:
        """Returns those below the overall mean, by Benjamini-Hochberg for e-values."""
        usual = self.even.mean() if level >= STUDY_ERROR else self._bounds(level / 2)[0]
        evidence = np.array([self._evidence(each, usual, is_below=True) for each in self._groups])
        order = np.argsort(-evidence, kind="stable")
        bars = np.log(len(order) / level / np.arange(1, len(order) + 1))
        passing = np.flatnonzero(evidence[order] >= bars)
        return set(order[: passing.max(initial=-1) + 1].tolist())

    def _bounds(self, tail: float) -> means.Span:
        """Returns an interval for the overall mean, with this much beyond each end."""
        if not self._scoring.numeric:
            return rates.interval(int(self.even.sum()), len(self.even), tail)
        low, high = self._span
        lowest = means.interval(self.even, (low, high), tail)[0]
        return lowest, -means.interval(-self.even, (-high, -low), tail)[0]

    def _evidence(self, scores: Floats, bar: float, *, is_below: bool = False) -> float:
        """Returns the log e-value that the mean of these scores is above a bar, or below it."""
        low, high = self._span
        if is_below:
            scores, bar = low + high - scores, low + high - bar
        if not low < bar < high or scores.sum() <= bar * len(scores):
            return -math.inf
        if self._scoring.numeric:
            return means.log_evidence_above(scores, bar, self._span)
        return rates.log_evidence_above(int(scores.sum()), len(scores), bar)

    def _measure_of(self, scores: Floats) -> Measure:
        return self._measures([scores])[0]

    def _measures(self, groups: list[Floats]) -> list[Measure]:
        if self._scoring.numeric:
            intervals = means.intervals(groups, self._span)
        else:
            intervals = [rates.interval(int(each.sum()), len(each)) for each in groups]
        pairs = zip(groups, intervals, strict=True)
        return [self._scoring.measure(scores, ends, self._span) for scores, ends in pairs]
