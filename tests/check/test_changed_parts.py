"""Where a diff of two maps says that the rate has changed."""

from functools import cache
from itertools import combinations, product

import numpy as np
import pytest
from scipy.special import expit

from tests.map.map_games import REAL, mapped, scenario_of
from uncheese.check.paired_runs import ScoredRuns
from uncheese.check.region_diff import diff_maps
from uncheese.map.boxes import from_rule, inside_any
from uncheese.map.space import Space

pytestmark = pytest.mark.slow

SCENARIO = scenario_of(dict.fromkeys("xyz", REAL))
SPACE = Space(SCENARIO)


def usual(x, y, z):
    return 0.05 + 0.85 * expit((60 - np.hypot(x, y / 2) + abs(z - 50) / 4) / 4)


def harder(x, y, z):
    return usual(x, y, z) * np.where(y < 40, 0.3, 1)


def moved(x, y, z):
    return usual(x, 100 - y, z)


@cache
def map_of(chance, seed):
    log = []
    regions = mapped(SCENARIO, chance, 1200, seed, log).regions
    table = SPACE.table([run.inputs.parameters for run, _ in log])
    return regions, ScoredRuns(table, np.array([float(outcome.success) for _, outcome in log]))


def parts_of(before, after):
    """Each changed part, with its true rates and the points that it paints."""
    for change in diff_maps(SCENARIO, map_of(*before), map_of(*after)):
        area = [from_rule(SPACE, r) for each in change.before + change.after for r in each.rules]
        for part in change.parts:
            table = SPACE.reference[inside_any(area, SPACE.reference)]
            table = table[from_rule(SPACE, part.where).contains(table)]
            yield part, [chance(*table.T).mean() for chance, _ in (before, after)], table


def test_two_maps_of_one_build_seldom_have_a_changed_part():
    pairs = combinations(range(5), 2)
    assert sum(bool(list(parts_of((usual, a), (usual, b)))) for a, b in pairs) <= 1


def test_a_harder_patch_is_placed_with_both_rates_and_nothing_rises():
    found = [list(parts_of((usual, a), (harder, b))) for a, b in product(range(3), (5, 6, 7))]
    assert all(part.after < part.before for parts in found for part, _, _ in parts)
    good = [
        np.allclose((part.before, part.after), rates, atol=0.12) and (table[:, 1] < 40).mean() > 0.8
        for parts in found
        for part, rates, table in parts[:1]
    ]
    assert sum(good) >= 8


def test_a_spot_that_moved_rose_in_one_part_and_fell_in_another():
    found = [list(parts_of((usual, seed), (moved, 8))) for seed in range(3)]
    assert sum({part.after > part.before for part, _, _ in own} == {0, 1} for own in found) >= 2
    for part, (before, after), _ in (each for own in found for each in own):
        assert (part.after > part.before) == (after > before)
