"""Fits a few boxes to a cloud, to cover what is sweet and little else.

Rules are added one at a time. Each is improved a column at a time, since the best range for one
column, given the others, can be read from a running sum.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from uncheese.map.arrays import Floats, Indexes, Mask
from uncheese.map.auto.cloud import Cloud
from uncheese.map.auto.ruler import Ruler
from uncheese.map.boxes import Box
from uncheese.map.space import Space

WORTH_COVERING = 0.45  # the chance of being sweet; a little under half is best for the F1 score
WORTH_AT_FIRST = 0.7  # or one loose box would swallow what several could fit well
MUCH_DULL, WARY_AT_FIRST = 0.05, 0.92
OVERLAP_GAIN = 0.025  # a fat rule is cheaper to prove than a thin one, so overlap is welcome
# What a rule that only trims others must add, as a share of all there is to gain. It grows with
# each rule, as a long list is not read.
LEAST_GAIN, MORE_FOR_EACH_RULE = 0.001, 0.0007
APART, CONVINCING = 0.65, 0.65  # but a rule this much alone, and this surely sweet, always stays
LEAST_GAP = 0.02  # of a rule's gain
OVERLAP_STAKE = 0.7  # of what a rule shares with others, on which its conditions are charged
FRESH_STARTS_LOST = 6  # in a row to the box model's spots, after which only those are tried
MOST_RULES = 100


@dataclass(eq=False)
class _Rule:
    conditions: list[Mask]
    rows: Indexes  # the points inside
    gain: float


def fit_rules(
    space: Space, cloud: Cloud, starts: Sequence[Box], bar: float, rng: np.random.Generator
) -> list[Box]:
    """A point is worth covering if its chance of being sweet is above the bar."""
    fitter = _Fitter(space, cloud, WORTH_AT_FIRST, rng)
    fitter.fit(starts, bar)
    if fitter.dull_share > MUCH_DULL:  # such as holes, which one large rule would rather swallow
        wary = _Fitter(space, cloud, WARY_AT_FIRST, rng)
        wary.fit(starts, bar)
        fitter = max(fitter, wary, key=lambda each: each.merit)
    return fitter.boxes()


class _Fitter:
    def __init__(
        self, space: Space, cloud: Cloud, first_bar: float, rng: np.random.Generator
    ) -> None:
        self._space, self._cloud, self._rng = space, cloud, rng
        self._rulers = [Ruler(column) for column in space.columns]
        self._bins = [ruler.bins(cloud.table[:, i]) for i, ruler in enumerate(self._rulers)]
        self._weigh(first_bar)
        self._covers = np.zeros(len(self._gains), np.intp)  # how many rules hold each point
        self._rules: list[_Rule] = []

    def fit(self, starts: Sequence[Box], bar: float) -> None:
        unused = {box: np.flatnonzero(box.contains(self._cloud.table)) for box in starts}
        losses, most_gained = 0, 0.0
        while len(self._rules) < MOST_RULES and (unused or losses < FRESH_STARTS_LOST):
            open_gains = self._gains * (self._covers == 0)
            fresh = self._fresh_starts(open_gains) if losses < FRESH_STARTS_LOST else []
            tries = [self._improved(self._conditions(box)) for box in fresh]
            best = max(filter(self._is_worth_keeping, tries), key=_gain, default=None)
            losses += 1
            if unused:
                box = max(unused, key=lambda box: open_gains[unused[box]].sum())
                spot = self._improved(self._conditions(box))
                if best is None or spot.gain >= 0.97 * best.gain:
                    del unused[box]
                    if self._is_worth_keeping(spot):
                        self._add(spot)
                    continue
            if best:
                self._add(best)
                self._refit(self._touched_by(best))
                # The refit can undo the addition, and that must not count as progress for ever.
                gained = float(self._gains @ (self._covers > 0))
                if gained > most_gained * (1 + LEAST_GAIN):
                    losses, most_gained = 0, gained
        self._weigh(bar)
        for _ in range(2):
            for rule in list(self._rules):
                self._cut_out_gap(rule)
            self._refit(sorted(self._rules, key=_gain))

    def boxes(self) -> list[Box]:
        return [self._box(rule) for rule in self._rules]

    @property
    def dull_share(self) -> float:
        """What the rules lose by the dull points that they cover, as a share of all the gain."""
        return float(np.maximum(-self._gains, 0) @ (self._covers > 0) / (self._total_gain or 1))

    @property
    def merit(self) -> float:
        """Their share of all the gain, less what each rule must add."""
        charges = LEAST_GAIN + MORE_FOR_EACH_RULE * np.arange(len(self._rules))
        return float(self._gains @ (self._covers > 0) / self._total_gain - charges.sum())

    @property
    def _least_gain(self) -> float:
        return float((LEAST_GAIN + MORE_FOR_EACH_RULE * len(self._rules)) * self._total_gain)

    def _weigh(self, worth_covering: float) -> None:
        """Only what a dull point costs depends on the bar, so a doubtful spot is not lost to it."""
        gains = self._cloud.volumes * (self._cloud.sweet - WORTH_COVERING)
        harshness = worth_covering / (1 - worth_covering) * (1 - WORTH_COVERING) / WORTH_COVERING
        self._gains = np.where(gains > 0, gains, harshness * gains)
        self._total_gain = np.maximum(gains, 0).sum()

    def _fresh_starts(self, open_gains: Floats) -> list[Box]:
        """The whole space, and small boxes around sweet points that no rule holds."""
        weights = np.maximum(open_gains, 0)
        if not weights.any():
            return []
        space, starts = self._space, [Box.everything(self._space)]
        for point in self._rng.choice(self._cloud.table, 2, p=weights / weights.sum()):
            box = Box.everything(space)
            for index, column in enumerate(space.columns[: space.parameters]):
                reach = column.width * 0.005 ** (1 / space.parameters) / 2
                if column.choices:
                    box = box.choosing(index, [point[index]])
                else:
                    box = box.between(index, point[index] - reach, point[index] + reach)
            starts.append(box)
        return starts

    def _improved(self, conditions: list[Mask]) -> _Rule:
        gains = self._gains * np.where(self._covers, OVERLAP_GAIN, 1)
        conditions = list(conditions)
        fails = [~kept[bins] for kept, bins in zip(conditions, self._bins, strict=True)]
        failed = np.sum(fails, 0, dtype=np.int16)

        # A rule that adds little to those it overlaps must not buy that with many conditions.
        at_stake = OVERLAP_STAKE * max(self._gains[(failed == 0) & (self._covers > 0)].sum(), 0)

        def best_for(index: int) -> tuple[Mask, float]:
            rows, ruler = np.flatnonzero(failed == fails[index]), self._rulers[index]
            by_bin = np.bincount(self._bins[index][rows], gains[rows], ruler.size)
            return ruler.best(np.asarray(by_bin, float), at_stake)

        order = list(range(len(conditions)))
        if not failed.any():  # from the whole space, the most telling column goes first
            order.sort(key=lambda index: -best_for(index)[1])
        for _ in range(4):
            has_changed = False
            for index in order:
                kept, gain = best_for(index)
                if gain > 0 and not np.array_equal(kept, conditions[index]):
                    failed -= fails[index]
                    conditions[index], fails[index] = kept, ~kept[self._bins[index]]
                    failed += fails[index]
                    has_changed = True
            if not has_changed:
                break
        rows = np.flatnonzero(failed == 0)
        return _Rule(conditions, rows, float(self._gains[rows] @ (self._covers[rows] == 0)))

    def _is_worth_keeping(self, rule: _Rule) -> bool:
        if rule.gain <= 0 or rule.gain >= self._least_gain:
            return rule.gain > 0
        volumes = self._cloud.volumes[rule.rows]
        alone = np.average(self._covers[rule.rows] == 0, weights=volumes)
        sweet = np.average(self._cloud.sweet[rule.rows], weights=volumes)
        return bool(alone > APART and sweet > CONVINCING and len(rule.rows) >= 20)

    def _add(self, rule: _Rule) -> None:
        self._rules.append(rule)
        self._covers[rule.rows] += 1

    def _cut_out_gap(self, rule: _Rule) -> None:
        """A rule that bridges a dull gap gains more than either side, but less than both."""
        rows = rule.rows
        gains = self._gains[rows] * (self._covers[rows] == 1)
        gaps = [
            ruler.worst_gap(np.asarray(np.bincount(bins[rows], gains, ruler.size), float))
            for ruler, bins in zip(self._rulers, self._bins, strict=True)
        ]
        index = max(range(len(gaps)), key=lambda index: gaps[index][0])
        loss, start, end = gaps[index]
        if loss < max(self._least_gain, LEAST_GAP * gains.sum()):
            return
        self._remove(rule)
        places = np.arange(self._rulers[index].size)
        for side in (places < start, places >= end):
            conditions = list(rule.conditions)
            conditions[index] = conditions[index] & side
            inside = rows[side[self._bins[index][rows]]]
            self._add(_Rule(conditions, inside, float(self._gains[inside].sum())))

    def _remove(self, rule: _Rule) -> None:
        self._rules.remove(rule)
        self._covers[rule.rows] -= 1

    def _touched_by(self, new: _Rule) -> list[_Rule]:
        is_inside = np.zeros(len(self._covers), np.bool_)
        is_inside[new.rows] = True
        return [rule for rule in self._rules if is_inside[rule.rows].any()]

    def _refit(self, rules: list[_Rule]) -> None:
        for rule in rules:
            self._remove(rule)
            if self._is_worth_keeping(improved := self._improved(rule.conditions)):
                self._add(improved)

    def _conditions(self, box: Box) -> list[Mask]:
        return [ruler.condition_of(box, index) for index, ruler in enumerate(self._rulers)]

    def _box(self, rule: _Rule) -> Box:
        box = Box.everything(self._space)
        for index, ruler in enumerate(self._rulers):
            box = ruler.applied(box, index, rule.conditions[index])
        return box


def _gain(rule: _Rule) -> float:
    return rule.gain
