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
OVERLAP_GAIN = 0.1  # a fat rule is cheaper to prove than a thin one, so overlap is welcome
LEAST_GAIN = 0.004  # of all there is to gain, for a rule that only trims another
APART, CONVINCING = 0.8, 0.7  # but a rule this much alone, and this surely sweet, always stays
FRESH_STARTS_LOST = 3  # in a row to the box model's spots, after which only those are tried
MOST_RULES = 100


@dataclass(eq=False)
class _Rule:
    conditions: list[Mask]
    rows: Indexes  # the points inside
    gain: float


def fit_rules(
    space: Space, cloud: Cloud, starts: Sequence[Box], rng: np.random.Generator
) -> list[Box]:
    return _Fitter(space, cloud, rng).fit(starts)


class _Fitter:
    def __init__(self, space: Space, cloud: Cloud, rng: np.random.Generator) -> None:
        self._space, self._cloud, self._rng = space, cloud, rng
        self._rulers = [Ruler(column) for column in space.columns]
        self._bins = [ruler.bins(cloud.table[:, i]) for i, ruler in enumerate(self._rulers)]
        self._weigh(WORTH_AT_FIRST)
        self._covers = np.zeros(len(self._gains), np.intp)  # how many rules hold each point
        self._rules: list[_Rule] = []

    def fit(self, starts: Sequence[Box]) -> list[Box]:
        unused = {box: np.flatnonzero(box.contains(self._cloud.table)) for box in starts}
        losses = 0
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
                losses = 0
        self._weigh(WORTH_COVERING)
        for _ in range(2):
            self._refit(sorted(self._rules, key=_gain))
        return [self._box(rule) for rule in self._rules]

    def _weigh(self, worth_covering: float) -> None:
        """Only what a dull point costs depends on the bar, so a doubtful spot is not lost to it."""
        gains = self._cloud.volumes * (self._cloud.sweet - WORTH_COVERING)
        harshness = worth_covering / (1 - worth_covering) * (1 - WORTH_COVERING) / WORTH_COVERING
        self._gains = np.where(gains > 0, gains, harshness * gains)
        self._least_gain = LEAST_GAIN * np.maximum(gains, 0).sum()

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

        def best_for(index: int) -> tuple[Mask, float]:
            rows, ruler = np.flatnonzero(failed == fails[index]), self._rulers[index]
            return ruler.best(np.bincount(self._bins[index][rows], gains[rows], ruler.size))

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

    def _touched_by(self, new: _Rule) -> list[_Rule]:
        is_inside = np.zeros(len(self._covers), np.bool_)
        is_inside[new.rows] = True
        return [rule for rule in self._rules if is_inside[rule.rows].any()]

    def _refit(self, rules: list[_Rule]) -> None:
        for rule in rules:
            self._rules.remove(rule)
            self._covers[rule.rows] -= 1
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
