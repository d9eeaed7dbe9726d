"""Rules that bound a weighted sum."""

import numpy as np
import pytest

from benchmarks.maps.balance import slanted_map
from tests.map.map_games import REAL, f1, mapped, rules_of, scenario_of
from uncheese import UsageError
from uncheese.map.boxes import draw_inside, from_rule, share, to_rule
from uncheese.map.space import Space
from uncheese.map.touching import can_be_hit, touching
from uncheese.report.maps import trade_offs
from uncheese.results import Rule

SPACE = Space(scenario_of({"x": REAL, "boss": {"y": REAL}, "gun": {"choices": ["bow", "axe"]}}))


def slanted(text, low, high):
    return from_rule(SPACE, Rule(bounds={text: (low, high)}))


def test_a_sum_is_drawn_from_measured_and_written_back():
    box = slanted("x - 0.5*boss.y", 0, 20)
    x, y, _ = draw_inside(SPACE, [box], 500, np.random.default_rng(0)).T
    assert len(x) == 500 and np.all(np.abs(x - y / 2 - 10) <= 10)
    assert share(SPACE, [box]) == pytest.approx(0.2, abs=0.015)
    assert to_rule(SPACE, box).bounds == {"x - 0.5 * boss.y": (0, 20)}


def test_an_open_end_is_written_as_the_end_of_the_sums_range():
    rule = Rule(bounds={"x - 2 * boss.y": (-200, 5)}, unbounded={"x - 2 * boss.y": "below"})
    assert to_rule(SPACE, from_rule(SPACE, rule)) == rule


@pytest.mark.parametrize("text", ["x + z", "x * boss.y", "x + gun", "x + 1", "x +", "x + 0 * x"])
def test_what_is_no_sum_of_the_numbers_is_refused(text):
    with pytest.raises(UsageError, match="which the scenario lacks"):
        slanted(text, 0, 1)


def test_slanted_rules_touch_only_where_they_meet_and_may_be_too_thin():
    low, high = slanted("x + boss.y", 40, 60), slanted("x + boss.y", 120, 124)
    assert not touching(SPACE, low, high) and touching(SPACE, low, slanted("x - boss.y", 0, 5))
    assert can_be_hit(SPACE, {"x": 10}, low, []) and not can_be_hit(SPACE, {"x": 10}, high, [])


def test_the_trade_off_is_said_in_round_steps():
    rule = Rule(bounds={"hp + 0.7 * damage - 2 * speed": (0.7, 0.95), "boss-level": (1, 2)})
    assert trade_offs(rule) == [
        "The trade-off: for each 0.1 more hp, 0.14 less damage or 0.05 more speed."
    ]


def test_a_sum_that_only_cuts_a_corner_off_a_strip_is_no_trade_off():
    bounds = {"hp + 0.7 * damage": (1.9, 3.4), "hp": (0.9, 1.0)}
    assert not trade_offs(Rule(bounds=bounds, unbounded={"hp + 0.7 * damage": "above"}))
    assert trade_offs(Rule(bounds=bounds))


def test_a_slanted_edge_takes_one_rule_and_a_box_keeps_to_its_parameters():
    def is_sweet(x, y):
        return x + 0.5 * y > 90

    scenario = scenario_of()
    studies = [mapped(scenario, lambda x, y: 0.1 + 0.7 * is_sweet(x, y), 700, s) for s in range(3)]
    assert sum(len(rules_of(r)) == 1 and f1(scenario, r, is_sweet) > 0.93 for r in studies) >= 2
    corner = mapped(scenario, lambda x, y: 0.1 + 0.7 * (x > 50 and y > 50), 700)
    assert {name for rule in rules_of(corner) for name in rule.bounds} == {"x", "y"}


def test_a_parameter_that_does_nothing_is_in_no_sum():
    scenario = scenario_of(threshold=0.7)
    studies = [mapped(scenario, lambda x, y: 0.6 + 0.006 * x, 600, seed) for seed in range(4)]
    rules = [rule for each in studies for rule in rules_of(each)]
    assert rules and not any(map(trade_offs, rules))


@pytest.mark.slow
def test_three_rules_hold_half_of_a_slanted_band_and_keep_near_it():
    studies = [slanted_map("boss, by a sum", 4000, seed) for seed in range(20, 25)]
    assert sum(each["held"] >= 0.5 and each["near"] >= 0.85 for each in studies) >= 4
    assert sum(each["estimated"] == pytest.approx(each["share"], rel=0.2) for each in studies) >= 4
