"""The default method, proof included, against plain functions."""

import math
import random
from functools import partial

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from tests.map.map_games import REAL, SQUARE, drained_map, f1, mapped, rules_of, scenario_of
from uncheese.map import predictor
from uncheese.runs import Ending, Outcome

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

LOADOUT = {
    "weapon": {"choices": ["sword", "bow", "axe", "sling"]},
    "skill": {"min": 1, "max": 20, "step": 1},
    "x": REAL,
}


def two_boxes(x, y):
    return (10 < x < 35 and 20 < y < 60) or (x > 70 and y > 75)


def chance_in(is_sweet, inside=0.8, outside=0.1):
    return lambda **setup: inside if is_sweet(**setup) else outside


def maps_of(scenario, chance, runs):
    return [mapped(scenario, chance, runs, seed) for seed in range(3)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("setup", "is_sweet", "runs", "least"),
    [
        (SQUARE, two_boxes, 1000, 0.92),
        (SQUARE, lambda x, y: abs(x - y) < 15, 1500, 0.8),
        (SQUARE, lambda x, y: 22 < math.hypot(x - 50, y - 50) < 38, 2000, 0.8),
        ({f"p{i}": REAL for i in range(30)}, lambda p4, p17, **_: p4 > 60 and p17 < 30, 1200, 0.9),
    ],
    ids=["boxes", "slanted", "ring", "30 parameters"],
)
def test_one_set_of_defaults_maps_each_shape(setup, is_sweet, runs, least):
    scenario = scenario_of(setup)
    studies = maps_of(scenario, chance_in(is_sweet), runs)
    assert np.median([f1(scenario, results, is_sweet) for results in studies]) > least
    assert all(len(rules_of(results)) <= 14 for results in studies)


def test_choices_and_steps_come_out_exactly_and_what_does_not_matter_is_left_out():
    chance = chance_in(lambda weapon, skill, x: weapon in ("bow", "sling") and skill >= 15)
    wanted = [({"skill": (15, 20)}, {"weapon": ["bow", "sling"]})]
    exact = [
        results
        for results in maps_of(scenario_of(LOADOUT), chance, 800)
        if [(rule.bounds, rule.choices) for rule in rules_of(results)] == wanted
    ]
    assert len(exact) >= 2
    assert list(exact[0].importance) == ["skill", "weapon"]


def test_a_feature_turns_a_disc_into_one_condition():
    scenario = scenario_of(features={"dist": "hypot(x - 50, y - 50)"})
    studies = maps_of(scenario, chance_in(lambda x, y: math.hypot(x - 50, y - 50) < 25), 800)
    firsts = [rules_of(results)[0].bounds for results in studies]
    assert sum(list(each) == ["dist"] and abs(each["dist"][1] - 25) < 2 for each in firsts) >= 2


@pytest.mark.parametrize(("threshold", "inside", "outside"), [(0.9, 0.99, 0.7), (0.05, 0.25, 0)])
def test_any_threshold_is_heeded(threshold, inside, outside):
    def is_sweet(x, y):
        return x > 60 and y > 40

    scenario = scenario_of(threshold=threshold)
    studies = maps_of(scenario, chance_in(is_sweet, inside, outside), 1500)
    assert np.median([f1(scenario, results, is_sweet) for results in studies]) > 0.85


@pytest.mark.parametrize("noise", [0, 15])
def test_a_metric_is_mapped_where_its_mean_crosses_the_threshold(noise):
    rng = random.Random(0)

    def seconds(x, y):
        return Outcome(Ending.TERMINATED, metric=1000 + 2 * x + rng.gauss(0, noise))

    scenario = scenario_of(metric="seconds", direction="below", threshold=1050)
    studies = maps_of(scenario, seconds, 600)
    assert np.median([f1(scenario, results, lambda x, y: x < 25) for results in studies]) > 0.93


@pytest.mark.slow
def test_a_small_sharp_spot_is_kept_beside_a_large_smooth_one():
    def chance(x, y, z):
        is_in_spot = 70 < x < 90 and 70 < y < 90 and 40 < z < 65
        return 0.85 if is_in_spot else 0.05 + 0.8 / (1 + math.exp((x + y - 0.3 * z - 45) / 7))

    studies = maps_of(scenario_of({**SQUARE, "z": REAL}), chance, 2000)
    assert sum(len(results.regions) == 2 for results in studies) >= 2


@pytest.mark.slow
def test_a_small_spot_is_found_beside_a_wide_plateau_just_under_the_threshold():
    def chance(x, y, z):
        return 0.8 if 60 < x < 85 and 20 < y < 45 and 50 < z < 70 else 0.33 if x < 40 else 0.03

    studies = [mapped(scenario_of({**SQUARE, "z": REAL}), chance, 2000, seed) for seed in range(5)]
    assert sum(bool(results.regions) for results in studies) >= 4


def test_a_rule_does_not_swallow_a_hole():
    def is_sweet(x, y):
        return not (30 < x < 65 and 40 < y < 75)

    scenario = scenario_of()
    studies = maps_of(scenario, chance_in(is_sweet), 1500)
    assert np.median([f1(scenario, results, is_sweet) for results in studies]) > 0.98


def test_excluded_setups_are_never_played():
    scenario, log = scenario_of(exclude="x + y > 110"), []
    results = mapped(scenario, chance_in(lambda x, y: x > 50), 800, log=log)
    assert all(sum(run.inputs.setup.values()) <= 110 for run, _ in log)
    assert f1(scenario, results, lambda x, y: x > 50) > 0.9


def test_precision_fills_a_narrow_hole_and_sets_a_narrow_spot_aside():
    chance = chance_in(lambda x: 10 < x < 30 or 33 < x < 50 or 80 < x < 83, 0.95, 0.02)
    sharp = mapped(scenario_of({"x": REAL}), chance, 1500)
    blurred = mapped(scenario_of({"x": REAL}, precision={"x": 5}), chance, 1500)
    assert len(sharp.regions) == 3
    assert [rule.bounds["x"] for rule in rules_of(blurred)] == [pytest.approx((10, 50), abs=1)]
    assert [rule.bounds["x"] for rule in blurred.too_small] == [pytest.approx((80, 83), abs=1)]


def test_a_spot_as_large_as_the_stated_limit_is_found():
    scenario = scenario_of()
    nothing = mapped(scenario, lambda x, y: 0.05, 800)
    assert not nothing.regions and 0.002 < nothing.unseen_share < 0.02
    side = 100 * nothing.unseen_share**0.5
    chance = chance_in(lambda x, y: 0 < x - 31 < side and 0 < y - 57 < side, 0.7, 0.05)
    studies = [mapped(scenario, chance, 800, seed) for seed in range(8)]
    assert sum(bool(results.regions or results.region_leads) for results in studies) >= 7


@pytest.mark.parametrize("runs", [1, 7, 300])
@pytest.mark.parametrize(
    "outcome",
    [Outcome(Ending.TERMINATED, metric=0.0), Outcome(Ending.INVALID), Outcome(Ending.CRASH)],
)
@pytest.mark.parametrize("settings", [{}, {"metric": "gold", "threshold": 0}])
def test_a_game_with_nothing_in_it_uses_its_budget_and_claims_nothing(settings, outcome, runs):
    log = []
    results = mapped(scenario_of(LOADOUT, **settings), lambda **_: outcome, runs, log=log)
    assert len(log) == runs
    assert not results.regions


@pytest.mark.parametrize(
    "parameter",
    [{"choices": ["only"]}, {"min": 1e15, "max": 2e15, "step": 1}, {"min": -1e-9, "max": 1e-9}],
)
def test_a_goal_that_is_always_met_is_one_rule_with_no_conditions(parameter):
    (region,) = mapped(scenario_of({"x": parameter}), lambda x: 1, 200).regions
    assert [(rule.bounds, rule.choices) for rule in region.rules] == [({}, {})]
    assert region.share == 1


def test_neither_a_checkpoint_nor_a_look_at_the_results_changes_the_study():
    study = partial(drained_map, scenario_of(), chance_in(two_boxes), runs=700, drained_at=300)
    assert study(is_disturbed=True) == study(is_disturbed=False)


def test_the_number_of_cores_does_not_change_the_study():
    def hill(x, y):
        return 0.8 * math.exp(-(math.hypot(x - 50, y - 50) ** 2) / 800)

    def points_played(threads):
        log = []
        with threadpool_limits(threads):
            mapped(scenario_of(), hill, 4000, seed=1, log=log)
        return [run.inputs.setup for run, _ in log]

    assert points_played(1) == points_played(2)


def test_the_predictor_gives_the_chance_at_any_point():
    scenario, log = scenario_of(), []
    results = mapped(scenario, chance_in(two_boxes), 1000, log=log)
    values = [run.inputs.parameters for run, _ in log]
    chance = predictor(
        scenario, values, [float(each.success) for _, each in log], rules_of(results)
    )
    assert chance({"x": 20, "y": 40}) == pytest.approx(0.8, abs=0.1)
    assert chance.many([{"x": 55, "y": 10}, {"x": 90, "y": 90}]) == pytest.approx(
        [0.1, 0.8], abs=0.1
    )


def test_the_predictor_gives_a_metric_in_its_own_units_and_skips_runs_with_no_score():
    scenario = scenario_of(metric="seconds", direction="below", threshold=50)
    values = [{"x": x, "y": y} for x, y in np.random.default_rng(0).uniform(0, 100, (400, 2))]
    scores = [None if index % 9 == 0 else 20 + each["x"] for index, each in enumerate(values)]
    assert predictor(scenario, values, scores)({"x": 70, "y": 50}) == pytest.approx(90, abs=3)
