"""Turns boxes and their runs into the regions that a study stores."""

from collections.abc import Callable, Sequence

import numpy as np

from uncheese.map.boxes import (
    HITS_FOR_A_SHARE,
    PLAIN_CONDITIONS,
    PLAIN_INSIDE,
    Box,
    draw_inside,
    from_rule,
    inside_any,
    share,
    to_rule,
)
from uncheese.map.doubts import doubts_in
from uncheese.map.holdout import FreshRun
from uncheese.map.hypothesis import betting_test_for
from uncheese.map.method import Samples, Scoring
from uncheese.map.settings import SETTINGS
from uncheese.map.space import Space
from uncheese.results import Interval, Measure, Region, Rule
from uncheese.runs import Recording
from uncheese.stats.arrays import Floats
from uncheese.stats.rates import INTERVAL_TAIL

# Two tests can each rule out a rate under the threshold: the proof, and the interval's own. They
# share the interval's lower tail, or it would miss more often than it says.
CUT_LEVEL = INTERVAL_TAIL / 2


class RegionBuilder:
    """Makes regions from boxes and the runs in them."""

    def __init__(self, space: Space, samples: Samples, scoring: Scoring) -> None:
        self.space, self.samples, self._scoring = space, samples, scoring
        self._shares: dict[tuple[Box, ...], float] = {}
        self._insides: dict[tuple[Box, ...], Floats] = {}  # even points of a region
        self._doubts: dict[Box, list[Box]] = {}
        self._importance: tuple[tuple[Box, ...], dict[str, float]] = (), {}

    def share(self, boxes: tuple[Box, ...]) -> float:
        if boxes not in self._shares:
            self._shares[boxes] = share(self.space, boxes)
        return self._shares[boxes]

    def shared_by(self, regions: Sequence[Region]) -> float | None:
        """Returns the share that regions cover together, if they overlap enough to matter."""
        apart = sum(region.share for region in regions)
        together = self.share(self._boxes_of(regions)) if regions[1:] else apart
        return together if together < 0.97 * apart else None  # less may be a share's own error

    def importance_in(self, regions: Sequence[Region]) -> dict[str, float]:
        if (boxes := self._boxes_of(regions)) != self._importance[0]:
            self._importance = boxes, importance(self.space, boxes)
        return self._importance[1]

    def find_doubts(self, boxes: Sequence[Box], chance_sweet: Callable[[Floats], Floats]) -> None:
        """Notes where each of these rules may fall short, for the regions that have it."""
        self._doubts |= {box: doubts_in(self.space, box, boxes, chance_sweet) for box in boxes}

    def measured(
        self,
        boxes: tuple[Box, ...],
        runs: list[FreshRun],
        recordings: list[Recording],
        is_well_proved: bool,
    ) -> Region:
        """Makes a region from fresh runs.

        `is_well_proved` if these very runs ruled out all up to the threshold, at `CUT_LEVEL`.
        """
        scores, threshold = _scored(np.array([run.score for run in runs])), self.samples.threshold
        test = betting_test_for(boxes, self.samples)
        low, high = test.interval(scores, INTERVAL_TAIL if is_well_proved else CUT_LEVEL)
        low = max(low, threshold) if is_well_proved else low
        region = self._region(boxes, scores, (low, high))
        region.faults = sum(run.faulted for run in runs)
        region.recordings = recordings
        return region

    def examples(self, runs: Sequence[FreshRun]) -> list[Recording]:
        """Picks a recorded run above the threshold, then one that is not, then a few more."""
        recorded, threshold = [run for run in runs if run.recording], self.samples.threshold
        above = [run.recording for run in recorded if run.score > threshold]
        below = [run.recording for run in recorded if run.score <= threshold]
        in_order = [*above[:1], *below[:1], *above[1:], *below[1:]]
        # Pictures are large, and two runs of them show enough.
        has_frames = any(moment.frame for each in in_order[:1] if each for moment in each.moments)
        return list(filter(None, in_order))[: 2 if has_frames else SETTINGS.recorded_runs]

    def searched(self, box: Box) -> Region:
        """Makes a lead from the search's own runs, which are not even and so give no interval."""
        scores = _scored(self.samples.scores[box.contains(self.samples.table)])
        return self._region((box,), scores, betting_test_for([box], self.samples).span)

    def region(self, boxes: Sequence[Box], measure: Measure) -> Region:
        rules = list(map(self._rule, boxes))
        return Region(rules=rules, share=self.share(tuple(boxes)), **vars(measure))

    def summarised(self, region: Region, boxes: tuple[Box, ...], others: list[Box]) -> Region:
        """Gives a region the plainest of its rules, or of these others, that holds most of it."""
        if not region.share or (len(boxes) == 1 and not others):
            return region
        if boxes not in self._insides:
            self._insides[boxes] = draw_inside(
                self.space, boxes, HITS_FOR_A_SHARE, np.random.default_rng(0)
            )
        covers = {
            box: float(box.contains(self._insides[boxes]).mean()) for box in (*boxes, *others)
        }
        least = SETTINGS.least_plain_rule * max(covers[box] for box in boxes)

        def merit(box: Box) -> tuple[bool, float]:
            is_own = box in boxes or self.share((box,)) * PLAIN_INSIDE < covers[box] * region.share
            is_plain = box.conditions <= PLAIN_CONDITIONS and covers[box] >= least
            return is_own and is_plain, covers[box] * is_own

        best = max(covers, key=merit)
        if (best,) != boxes:
            region.summary, region.summary_covers = self._rule(best), round(covers[best], 2)
        return region

    def _rule(self, box: Box) -> Rule:
        doubts = [to_rule(self.space, doubt) for doubt in self._doubts.get(box, ())]
        return to_rule(self.space, box).model_copy(update={"doubts": doubts})

    def _boxes_of(self, regions: Sequence[Region]) -> tuple[Box, ...]:
        return tuple(from_rule(self.space, rule) for region in regions for rule in region.rules)

    def _region(self, boxes: tuple[Box, ...], scores: Floats, interval: Interval) -> Region:
        return self.region(boxes, self._scoring.measure(scores, interval, self.samples.span))


def importance(space: Space, boxes: Sequence[Box]) -> dict[str, float]:
    """Returns, for each parameter that matters, how often redrawing it leaves the regions."""
    rng = np.random.default_rng(0)
    inside = draw_inside(space, boxes, HITS_FOR_A_SHARE, rng)[:, : space.parameters]
    named = {space.columns[index].name for box in boxes for index in box.named}
    leaving = {}
    for name, places in space.places.items():
        if name in named or name in space.read_by_formulas:
            moved = inside.copy()
            moved[:, places] = rng.choice(space.reference[:, places], len(moved))
            table = space.complete(moved)
            outside = ~inside_any(boxes, table[space.allowed(table)])
            if outside.any():
                leaving[name] = round(float(outside.mean()), 3)
    return dict(sorted(leaving.items(), key=lambda pair: -pair[1]))


def _scored(scores: Floats) -> Floats:
    return scores[~np.isnan(scores)]
