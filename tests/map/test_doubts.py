"""A rule is proved on average, so it says where it may fall short."""

import numpy as np

from tests.map.map_games import REAL, mapped, rules_of, scenario_of
from uncheese.map.boxes import from_rule, inside_any
from uncheese.map.doubts import doubts_in
from uncheese.map.space import Space
from uncheese.report.maps import first_sentence
from uncheese.results import Rule


def test_a_weak_corner_is_named_by_both_its_factors():
    space = Space(scenario_of(dict.fromkeys("xyz", REAL)))
    box, other = (from_rule(space, Rule(bounds={name: (0, 40)})) for name in "xz")

    def chance_sweet(table):
        return np.where((table[:, 0] > 30) & (table[:, 2] < 25), 0.1, 0.95)

    (doubt,) = doubts_in(space, box, [box, other], chance_sweet)
    table = space.reference[box.contains(space.reference)]
    assert doubt.bounded == [0, 2]
    assert (doubt.contains(table) == (chance_sweet(table) < 0.5)).mean() > 0.98
    assert doubts_in(space, box, [box, other], lambda table: np.full(len(table), 0.6)) == []


def test_the_first_sentence_of_a_round_spot_holds_or_names_the_corner_that_does_not():
    def is_sweet(x, y):
        return np.hypot(x - 50, y - 50) < 30

    scenario, held, named = scenario_of(), [], []
    space = Space(scenario)
    for seed in range(4):
        region = mapped(scenario, lambda x, y: 0.05 + 0.85 * is_sweet(x, y), 800, seed).regions[0]
        lead = region.summary or region.rules[0]
        table = space.reference[from_rule(space, lead).contains(space.reference)]
        is_doubted = inside_any([from_rule(space, doubt) for doubt in lead.doubts], table)
        held.append(is_sweet(*table[~is_doubted].T).mean() > 0.96)
        if "but less surely where" in first_sentence(region):
            named.append(is_sweet(*table[is_doubted].T).mean() < 0.5)
    assert sum(held) >= 3 and named and all(named)


def test_a_sharp_box_has_no_doubts():
    def chance(x, y):
        return 0.9 if x > 60 and y < 50 else 0.05

    studies = [mapped(scenario_of(), chance, 600, seed) for seed in range(3)]
    assert sum([rule.doubts for rule in rules_of(each)] == [[]] for each in studies) >= 2
