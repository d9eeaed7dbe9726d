"""Fits a few boxes to a posterior sample, to cover what is sweet and little else.

Rules are added one at a time. Each is improved a column at a time, since the best range for one
column, given the others, can be read from a running sum.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from uncheese.map.boxes import PLAIN_CONDITIONS, PLAIN_INSIDE, Box, grown
from uncheese.map.hypothesis import PROOF_ERRORS
from uncheese.map.method import CandidateRule
from uncheese.map.models.observations import Model, Observations
from uncheese.map.rules.cuts import CONDITION_CHARGE, SumCuts, cuts_of
from uncheese.map.rules.sample import PosteriorSample
from uncheese.map.rules.slants import sums_for
from uncheese.map.space import MOST_NAMES, Space
from uncheese.map.sums import Sum
from uncheese.map.touching import join
from uncheese.stats.arrays import Floats, Indexes, Mask

# A bar is the chance of being sweet from which a point is worth covering.
USUAL_BAR = 0.45  # half the F1 score that is within reach, which is what makes that score highest
STRICT_BAR = 0.75  # while rules are added, or one loose box would swallow several good ones
WARY_BAR = 0.92  # in a second fit, for holes that one large rule would rather swallow
MUCH_DULL = 0.05  # of the gain, lost to dull points, from which a second fit is worth its time
OVERLAP_GAIN = 0.025  # for covering a point again, since a fat rule is cheaper to prove
OVERLAP_STAKE = 0.7  # of an overlap, that conditions are charged on; more leaves slants rough
RULE_CHARGE = 0.0008  # of all the gain, times a rule's place in the list, which must stay readable
MOST_LOSSES = 6  # starts in a row that add nothing, after which only the given ones are tried
MOST_SWEEPS = 4  # over a rule's columns; the charges can make two conditions take turns for ever
START_SHARE = 0.005  # of the space, in a new start: enough points to climb from, but not two spots
FEWEST_POINTS = 20  # in a rule that stands apart; with fewer it may be fitted to their gaps
NAME_PLACES = 7  # in the list, that each name counts as among many choices
SUM_MARGIN = 1.2  # by which a sum alone must beat any box, since a model rounds off true corners
MOST_COLUMNS = 40  # that get a turn in a rule, so that hundreds of parameters stay quick


def candidates_for(
    model: Model, sample: PosteriorSample, starts: Sequence[Box], rng: np.random.Generator
) -> list[CandidateRule]:
    """Returns the rules to confirm, those that add most first, and then their summaries."""
    seen, space = model.seen, model.seen.space
    bar, sums = _bar(seen, sample), sums_for(seen, sample)
    gains = sample.volumes * (sample.sweet - USUAL_BAR) / (1 - USUAL_BAR)
    fitter = fit_rules(space, sample, starts, bar, rng)
    by_a_box = max((gains @ box.contains(sample.table) for box in fitter.boxes()), default=0)
    by_a_sum = max((SumCuts(space, own, sample.table).gain_alone(gains) for own in sums), default=0)
    if by_a_sum > SUM_MARGIN * by_a_box:
        fitter = fit_rules(space, sample, starts, bar, rng, sums)
    boxes = fitter.boxes()
    summaries = [box for box in fitter.summaries() if box not in boxes]
    insides = {box: np.flatnonzero(box.contains(sample.table)) for box in boxes + summaries}

    def candidate(box: Box) -> CandidateRule:
        rows, is_summary = insides[box], box in summaries
        mean = np.average(seen.as_scores(sample.expected[rows]), weights=sample.volumes[rows])
        # A summary adds no space, so it counts for less than the rules that it sums up.
        worth = gains[rows].sum() / (2 if is_summary else 1)
        return CandidateRule(box, float(mean), float(worth), is_summary)

    candidates, last = [], list(map(candidate, summaries))
    while boxes:
        boxes.remove(box := max(boxes, key=lambda box: gains[insides[box]].sum()))
        candidates.append(candidate(box))
        gains[insides[box]] = 0
    return [each for each in candidates + last if each.worth > 0]


def _bar(seen: Observations, sample: PosteriorSample) -> float:
    """Returns the chance of being sweet that a point needs to be covered.

    Where proof is dear for the budget, rules keep to the core, whose higher rate can be proved.
    """
    weights = sample.volumes * (sample.sweet > USUAL_BAR)
    margin = np.average(sample.expected, weights=weights) - seen.threshold if weights.any() else 0
    if margin <= 0:
        return STRICT_BAR
    proof_runs = seen.noise * seen.threshold * (1 - seen.threshold) * (PROOF_ERRORS / margin) ** 2
    return float(min(USUAL_BAR + proof_runs / len(seen), STRICT_BAR))


@dataclass(eq=False)
class _FittedRule:
    conditions: list[Mask]
    rows: Indexes  # the points inside
    gain: float


def fit_rules(
    space: Space,
    sample: PosteriorSample,
    starts: Sequence[Box],
    bar: float,
    rng: np.random.Generator,
    sums: Sequence[Sum] = (),
) -> "Fitter":
    """Fits boxes that cover the points whose chance of being sweet is above the bar.

    Each may also bound one of the sums.
    """
    fitters = [Fitter(space, sample, rng, sums).fit(starts, STRICT_BAR, bar)]
    if fitters[0].covers_much_dull:
        fitters.append(Fitter(space, sample, rng, sums).fit(starts, WARY_BAR, bar))
    return max(fitters, key=lambda fitter: fitter.merit)


class Fitter:
    """A list of rules that is grown and refitted greedily."""

    def __init__(
        self, space: Space, sample: PosteriorSample, rng: np.random.Generator, sums: Sequence[Sum]
    ) -> None:
        self._space, self._sample, self._rng = space, sample, rng
        self._cuts = cuts_of(space, sample.table, sums)
        self._covers = np.zeros(len(sample.table), np.intp)  # how many rules hold each point
        self._rules: list[_FittedRule] = []

    def fit(self, starts: Sequence[Box], first_bar: float, bar: float) -> Self:
        """Adds rules under the first bar, and then refits them under the other."""
        self._weigh(first_bar)
        unused = {box: np.flatnonzero(box.contains(self._sample.table)) for box in starts}
        losses, most_gained = 0, 0.0
        while unused or losses < MOST_LOSSES:
            open_gains = self._gains * (self._covers == 0)
            boxes = self._new_starts(open_gains) if losses < MOST_LOSSES else []
            if unused:
                boxes.insert(0, max(unused, key=lambda box: open_gains[unused[box]].sum()))
            tries = [self._improved(self._conditions(box)) for box in boxes]
            best = max(filter(self._is_worth_keeping, tries), key=_gain, default=None)
            if unused and (best is None or best is tries[0]):
                del unused[boxes[0]]
            losses += 1
            if best:
                self._add(best)
                is_inside = self._inside_any([best])
                self._refit([rule for rule in self._rules if is_inside[rule.rows].any()])
                # The refit can undo the addition, and that must not count as progress for ever.
                gained = float(self._gains @ (self._covers > 0))
                if gained > most_gained * (1 + RULE_CHARGE):
                    losses, most_gained = 0, gained
        self._weigh(bar)
        for _ in range(2):
            for rule in list(self._rules):
                self._cut_out_gap(rule)
            self._refit(sorted(self._rules, key=_gain))
        return self

    def boxes(self) -> list[Box]:
        return [self._box(rule.conditions) for rule in self._rules]

    @property
    def covers_much_dull(self) -> bool:
        lost = np.maximum(-self._gains, 0) @ (self._covers > 0)
        return bool(lost > MUCH_DULL * self._total_gain)

    @property
    def merit(self) -> float:
        """What the rules gain, less what each must add."""
        charges = RULE_CHARGE * sum(range(len(self._rules) + 1)) * self._total_gain
        return float(self._gains @ (self._covers > 0) - charges)

    def summaries(self) -> list[Box]:
        """Returns a rule of few conditions for each region that lacks one."""
        rules = {self._box(rule.conditions): rule for rule in self._rules}
        regions = join(self._space, list(rules))
        found = (self._summary_of([rules[box] for box in each]) for each in regions)
        return [box for box in found if box]

    def _weigh(self, bar: float) -> None:
        """Sets what covering each point gains.

        Only what a dull point costs depends on the bar, so a doubtful spot is not lost to it.
        """
        gains = self._sample.volumes * (self._sample.sweet - USUAL_BAR)
        harshness = bar / (1 - bar) * (1 - USUAL_BAR) / USUAL_BAR
        self._gains = np.where(gains > 0, gains, harshness * gains)
        self._total_gain = np.maximum(gains, 0).sum()

    def _new_starts(self, open_gains: Floats) -> list[Box]:
        """Returns the whole space, and small boxes around sweet points that no rule holds."""
        space, weights = self._space, np.maximum(open_gains, 0)
        if not weights.any():
            return []
        points = self._rng.choice(self._sample.table, 2, p=weights / weights.sum())
        reaches = space.widths * START_SHARE ** (1 / space.parameters) / 2
        return [Box.everything(space), *(grown(Box.at(space, at), reaches) for at in points)]

    def _improved(self, conditions: list[Mask]) -> _FittedRule:
        gains = self._gains * np.where(self._covers, OVERLAP_GAIN, 1)
        conditions, rows = self._climbed(conditions, gains, len(conditions))
        return _FittedRule(conditions, rows, float(self._gains[rows] @ (self._covers[rows] == 0)))

    def _climbed(
        self, conditions: list[Mask], gains: Floats, most: int
    ) -> tuple[list[Mask], Indexes]:
        """Improves one condition at a time, with at most `most` in use. Also returns the points."""
        conditions, cuts = list(conditions), self._cuts
        fails = self._fails(conditions)
        failed = sum(fails.values(), np.zeros(len(gains), np.int16))
        inside = np.flatnonzero(failed == 0)
        # A rule that adds little to those it overlaps must not buy that with many conditions.
        at_stake = OVERLAP_STAKE * max(float(self._gains[inside] @ (self._covers[inside] > 0)), 0)

        def best_for(index: int) -> tuple[Mask, float]:
            rows = np.flatnonzero(failed == fails[index]) if index in fails else inside
            others = {cuts[each]: conditions[each] for each in fails if each != index}
            return cuts[index].best(rows, gains[rows], at_stake, others)

        order = list(range(len(conditions)))
        if not fails or min(most, MOST_COLUMNS) < len(order):  # the most telling column goes first
            order.sort(key=lambda index: -best_for(index)[1])
        for _ in range(MOST_SWEEPS):
            has_changed = False
            turns = [each for at, each in enumerate(order) if at < MOST_COLUMNS or each in fails]
            for index in (each for each in turns if each in fails or len(fails) < most):
                kept, gain = best_for(index)
                if gain > 0 and not np.array_equal(kept, conditions[index]):
                    conditions[index], failed = kept, failed - fails.pop(index, 0)
                    if not kept.all():
                        fails[index] = cuts[index].fails(kept)
                        failed += fails[index]
                    inside, has_changed = np.flatnonzero(failed == 0), True
            if not has_changed:
                break
        return conditions, inside

    def _fails(self, conditions: list[Mask]) -> dict[int, Mask]:
        """Returns the points that each condition in use leaves out."""
        in_use = (pair for pair in enumerate(conditions) if not pair[1].all())
        return {index: self._cuts[index].fails(kept) for index, kept in in_use}

    def _names(self, rule: _FittedRule) -> int:
        return sum(cuts.names(kept) for cuts, kept in zip(self._cuts, rule.conditions, strict=True))

    def _inside_any(self, rules: list[_FittedRule]) -> Mask:
        is_inside = np.zeros(len(self._gains), np.bool_)
        for rule in rules:
            is_inside[rule.rows] = True
        return is_inside

    def _summary_of(self, region: list[_FittedRule]) -> Box | None:
        """Returns a plain rule that lies in a region, if its largest rule is not plain."""
        volumes, is_inside = self._sample.volumes, self._inside_any(region)
        largest = max(region, key=lambda rule: volumes[rule.rows].sum())
        conditions, fails = list(largest.conditions), self._fails(largest.conditions)
        if len(fails) <= PLAIN_CONDITIONS:
            return None
        gains = np.where(is_inside, self._gains, np.minimum(self._gains, 0))
        while len(fails) > PLAIN_CONDITIONS:  # drop the condition that does least
            failed = np.sum(list(fails.values()), axis=0)
            index = max(fails, key=lambda index: gains @ (failed == fails[index]))
            conditions[index] = conditions[index] | True
            del fails[index]
        conditions, rows = self._climbed(conditions, gains, PLAIN_CONDITIONS)
        is_own = volumes[rows] @ is_inside[rows] > PLAIN_INSIDE * volumes[rows].sum()
        return self._box(conditions) if is_own else None

    def _is_worth_keeping(self, rule: _FittedRule) -> bool:
        """Whether a rule adds enough for the reading. One that stands apart is news at any size."""
        if rule.gain <= 0 or self._names(rule) > MOST_NAMES:
            return False
        place = len(self._rules) + 1
        if self._space.has_many_choices:  # where nearly every rule stands apart
            place += NAME_PLACES * sum(map(self._names, self._rules))
        elif rule.gain > (1 - USUAL_BAR) * self._sample.volumes[rule.rows].sum() / 2:
            return len(rule.rows) >= FEWEST_POINTS
        return bool(rule.gain >= RULE_CHARGE * place * self._total_gain)

    def _add(self, rule: _FittedRule) -> None:
        self._rules.append(rule)
        self._covers[rule.rows] += 1

    def _remove(self, rule: _FittedRule) -> None:
        self._rules.remove(rule)
        self._covers[rule.rows] -= 1

    def _cut_out_gap(self, rule: _FittedRule) -> None:
        """Splits a rule at its worst gap, if that pays for the two new conditions and the rule.

        A rule that bridges a dull gap gains more than either side, but less than both.
        """
        rows = rule.rows
        gains = self._gains[rows] * (self._covers[rows] == 1)
        gaps = [cuts.worst_gap(rows, gains) for cuts in self._cuts]
        index = max(range(len(gaps)), key=lambda index: gaps[index][0])
        loss, start, end = gaps[index]
        charge = RULE_CHARGE * (len(self._rules) + 1) * self._total_gain
        if loss <= max(charge, 2 * CONDITION_CHARGE * gains.sum()):
            return
        self._remove(rule)
        places = np.arange(self._cuts[index].size)
        for side in (places < start, places >= end):
            conditions = list(rule.conditions)
            conditions[index] = conditions[index] & side
            inside = rows[side[self._cuts[index].bins[rows]]]
            self._add(_FittedRule(conditions, inside, float(self._gains[inside].sum())))

    def _refit(self, rules: list[_FittedRule]) -> None:
        for rule in rules:
            self._remove(rule)
            if self._is_worth_keeping(improved := self._improved(rule.conditions)):
                self._add(improved)

    def _conditions(self, box: Box) -> list[Mask]:
        return [cuts.condition_of(box) for cuts in self._cuts]

    def _box(self, conditions: list[Mask]) -> Box:
        box = Box.everything(self._space)
        for cuts, kept in zip(self._cuts, conditions, strict=True):
            box = cuts.applied(box, kept)
        return box


def _gain(rule: _FittedRule) -> float:
    return rule.gain
