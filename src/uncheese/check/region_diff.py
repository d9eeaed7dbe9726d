"""Compares two maps from their stored samples alone.

Two maps of one build never draw the same edges, so a change in a region's size is no evidence.
Instead, each run of one study in the area is paired with the other's nearest, and a region has
changed only if those pairs differ.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components

from uncheese.check.paired_runs import PairedRuns, ScoredRuns
from uncheese.check.verdict import LEVEL, Change, Shift, Trend
from uncheese.map.boxes import from_rule
from uncheese.map.method import Scoring
from uncheese.map.space import Space
from uncheese.map.touching import touching
from uncheese.results import Region
from uncheese.scenario import Scenario
from uncheese.study.study import Study

MOST_SAMPLES = 50_000

Map = tuple[list[Region], ScoredRuns]


def diff_regions(before: Study, after: Study) -> list[Change]:
    if not before.regions + after.regions:
        return []
    space = Space(after.scenario)
    old, new = ((study.regions, _scored_runs(study, space)) for study in (before, after))
    return diff_maps(after.scenario, old, new)


def diff_maps(scenario: Scenario, before: Map, after: Map) -> list[Change]:
    """Returns a change for each group of regions that touch, whichever map they are of."""
    space, regions, first_new = Space(scenario), before[0] + after[0], len(before[0])
    boxes = [[from_rule(space, rule) for rule in region.rules] for region in regions]
    touches = [
        [any(touching(space, a, b) for a in first for b in second) for second in boxes]
        for first in boxes
    ]
    count, labels = connected_components(np.array(touches), directed=False)
    changes = []
    for label in range(count):
        members = np.flatnonzero(labels == label).tolist()
        area = [box for member in members for box in boxes[member]]
        old = [regions[member] for member in members if member < first_new]
        new = [regions[member] for member in members if member >= first_new]
        pairs = PairedRuns(space, area, before[1], after[1])
        shift, parts = pairs.shift(LEVEL / count), pairs.changed_parts(LEVEL / count)
        trend = _trend(old, new, shift, scenario.map.direction == "below")
        if parts and trend in (Trend.SAME, Trend.UNSURE):
            trend = Trend.SHIFTED
        changes.append(Change(trend, old, new, shift, parts))
    return changes


def _scored_runs(study: Study, space: Space) -> ScoredRuns:
    """Returns a map's runs that have a score, which is in the game's own terms."""
    scoring, samples = Scoring(study.scenario), list(study.samples(MOST_SAMPLES))
    scores = [scoring.flip(scoring.score_of(s.ending, s.success, s.metric)) for s in samples]
    runs = ScoredRuns(space.table([sample.parameters for sample in samples]), np.array(scores))
    return runs.only(~np.isnan(runs.scores))


def _trend(
    old: Sequence[Region], new: Sequence[Region], shift: Shift | None, is_lower_easier: bool
) -> Trend:
    """Says how a region has changed. Its runs must bear out the change in its size."""
    if shift and not shift.interval[0] <= 0 <= shift.interval[1]:
        growth = sum(region.share for region in new) - sum(region.share for region in old)
        is_easier = (shift.mean < 0) == is_lower_easier
        if [*old, *new][0].is_in_band:  # a shift to either side moves the band
            return Trend.SHIFTED if old and new else Trend.NEW if new else Trend.GONE
        if is_easier and growth > 0:
            return Trend.GROWN if old else Trend.NEW
        if not is_easier and growth < 0:
            return Trend.SHRUNK if new else Trend.GONE
    return Trend.SAME if old and new else Trend.UNSURE
