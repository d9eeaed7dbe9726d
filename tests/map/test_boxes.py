import math

import numpy as np
import pytest

from tests.map.map_games import REAL, SQUARE, scenario_of
from uncheese.errors import UsageError
from uncheese.map.boxes import Box, draw_inside, from_rule, rounded, share, to_rule
from uncheese.map.space import Space
from uncheese.map.touching import join, touching
from uncheese.report.words import sentence
from uncheese.results import Rule

MIXED = {"x": REAL, "k": {"min": 0, "max": 1, "step": 0.1}, "w": {"choices": ["bow", 1, True]}}


def box(space, choices=None, **bounds):
    return from_rule(space, Rule(bounds=bounds, choices=choices or {}))


def test_draws_give_each_step_and_choice_an_equal_share_and_exact_values():
    space = Space(scenario_of(MIXED))
    table = space.draw(11_000, np.random.default_rng(0))
    points = space.all_values(table)
    steps, counts = np.unique([point["k"] for point in points], return_counts=True)
    assert steps.tolist() == [tenths / 10 for tenths in range(11)]
    assert counts == pytest.approx(1000, rel=0.1)
    assert {repr(point["w"]) for point in points} == {"'bow'", "1", "True"}
    assert np.allclose(space.table(points), table)


def test_a_range_of_steps_holds_both_its_ends():
    space = Space(scenario_of(MIXED))
    steps = box(space, {"w": ["bow", True]}, k=(0.3, 0.7))
    inside = space.all_values(draw_inside(space, [steps], 200, np.random.default_rng(0)))
    assert {point["k"] for point in inside} == {0.3, 0.4, 0.5, 0.6, 0.7}
    assert share(space, [steps]) == pytest.approx(5 / 11 * 2 / 3)


def test_an_overlap_is_neither_counted_nor_drawn_twice():
    space = Space(scenario_of())
    boxes = [box(space, x=(0, 40)), box(space, x=(20, 60))]
    xs = draw_inside(space, boxes, 6000, np.random.default_rng(0))[:, 0]
    assert np.histogram(xs, [0, 20, 40, 60])[0] == pytest.approx(2000, rel=0.07)
    assert share(space, boxes) == pytest.approx(0.6, rel=0.04)


def test_shares_and_draws_heed_features_and_leave_out_what_is_excluded():
    space = Space(scenario_of(features={"d": "hypot(x, y)"}, exclude="y > x"))
    near = box(space, d=(0, 50))
    x, y, d = draw_inside(space, [near], 500, np.random.default_rng(0)).T
    assert (y <= x).all() and (d <= 50).all() and np.allclose(d, np.hypot(x, y))
    assert share(space, [near]) == pytest.approx(math.pi / 16, rel=0.1)
    assert len(draw_inside(space, [box(space, x=(0, 10), y=(50, 40))], 5, None)) == 0


def test_only_touching_boxes_join_and_the_largest_region_comes_first():
    space = Space(scenario_of(MIXED))
    low, next_step = box(space, k=(0, 0.1)), box(space, k=(0.2, 0.2))
    high = box(space, k=(0.4, 1))
    assert join(space, [low, high, next_step]) == [[high], [low, next_step]]
    assert not touching(space, box(space, {"w": ["bow"]}), box(space, {"w": [1]}))


def test_a_feature_does_not_join_boxes_that_share_no_point():
    space = Space(scenario_of(features={"d": "hypot(x, y)"}))
    assert not touching(space, box(space, d=(0, 20)), box(space, x=(50, 100)))
    assert touching(space, box(space, d=(0, 60)), box(space, x=(50, 100)))


def test_a_rule_reads_in_the_games_units_with_only_the_conditions_that_matter():
    space = Space(scenario_of({**MIXED, "y": REAL}))
    rough = Box.everything(space).narrowed(0, 12.3456, 31.987).narrowed(1, high=0.34)
    tidy = rounded(space, rough.choosing(2, [0, 2]).narrowed(3, -5, 120))
    rule = to_rule(space, tidy)
    assert sentence(rule) == "x is 12.3 to 32, k is at most 0.3 and w is any but 1"
    assert from_rule(space, Rule.model_validate_json(rule.model_dump_json())) == tidy
    assert sentence(Rule()) == "anywhere"


@pytest.mark.parametrize(
    ("setup", "settings", "message"),
    [
        (SQUARE, {"exclude": "x >= 0"}, "map.exclude held at all"),
        (SQUARE, {"exclude": "x[0]"}, "map.exclude: "),
        (MIXED, {"features": {"per": "x / k"}}, "map.features.per must give a finite number"),
        (MIXED, {"features": {"name": "w"}}, "map.features.name must give a finite number"),
    ],
)
def test_a_space_that_cannot_be_mapped_is_refused_at_once(setup, settings, message):
    with pytest.raises(UsageError, match=message):
        Space(scenario_of(setup, **settings))


def test_a_feature_may_fail_where_the_point_is_excluded():
    space = Space(scenario_of(MIXED, features={"per": "x / k"}, exclude="k == 0"))
    assert space.allowed_share == pytest.approx(10 / 11, abs=0.02)


def test_a_rule_from_another_scenario_gets_the_nearest_name():
    with pytest.raises(UsageError, match="Did you mean 'speed'"):
        box(Space(scenario_of({"speed": REAL})), sped=(0, 1))
