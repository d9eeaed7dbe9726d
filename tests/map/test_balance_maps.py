"""Loadouts, tables of choices, target bands and plain rates, against plain functions."""

import math
import random
from collections import Counter
from functools import partial
from itertools import combinations

import numpy as np
import pytest
from scipy.special import expit

from tests.map.map_games import REAL, SQUARE, drained_map, mapped, player, rules_of, scenario_of
from uncheese.map import new_map, predictor
from uncheese.map.boxes import draw_inside, from_rule, share, to_rule
from uncheese.map.space import Space
from uncheese.report import words
from uncheese.results import Rule
from uncheese.runs import Ending, GameInfo, Outcome
from uncheese.search.budget import Budget, Limits
from uncheese.search.scheduler import run_search

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

CARDS = [f"c{index}" for index in range(24)]
DECK = {"deck": {"choices": CARDS, "pick": 4}}
HEROES = {"hero": {"choices": list(range(60))}, "level": REAL}
BAND = [0.4, 0.6]


def one_strong_pair(deck):
    return 0.85 if {"c3", "c17"} <= set(deck) else 0.2


def slope(x, y):
    return expit((x + y - 100) / 25)


@pytest.mark.parametrize(
    "groups",
    [[], [["c1"], ["c2", "c3"]], [["c1", "c2", "c3"], ["c3", "c4"]], [["c0"], ["c1"], ["c2"]]],
    ids=["any", "apart", "overlapping", "triple"],
)
def test_a_rules_loadouts_are_drawn_evenly_and_counted(groups):
    space = Space(scenario_of({"deck": {"choices": CARDS[:8], "pick": 3}}))
    box = from_rule(space, Rule(has={"deck": groups} if groups else {}))
    every = list(combinations(CARDS[:8], 3))
    wanted = [deck for deck in every if all(set(group) & set(deck) for group in groups)]
    table = draw_inside(space, [box], 300 * len(wanted), np.random.default_rng(0))
    drawn = Counter(tuple(values["deck"]) for values in space.all_values(table))
    assert sorted(drawn) == wanted
    assert min(drawn.values()) > 230 and max(drawn.values()) < 370
    assert share(space, [box]) == pytest.approx(len(wanted) / len(every), rel=0.08)


def test_a_pair_that_is_strong_only_together_is_one_short_rule():
    scenario = scenario_of(DECK, threshold=0.5)
    studies = [mapped(scenario, one_strong_pair, 900, seed) for seed in range(4)]
    wanted = [{"deck": [["c3"], ["c17"]]}]
    exact = [each for each in studies if [rule.has for rule in rules_of(each)] == wanted]
    assert len(exact) >= 3
    assert [pair.picks for pair in exact[0].pairs] == [[("deck", "c3"), ("deck", "c17")]]
    assert words.sentence(rules_of(exact[0])[0]) == "deck has c3 and c17"


def test_alone_means_without_the_partner():
    scenario = scenario_of({"deck": {"choices": CARDS[:8], "pick": 4}}, threshold=0.5)
    results = mapped(scenario, lambda deck: {"c1", "c2"} <= set(deck), 400)
    assert [(pair.estimate, pair.alone) for pair in results.pairs] == [(1, [0, 0])]


def test_a_triple_is_found_though_its_pairs_are_weak():
    def chance(deck):
        return 0.9 if {"c1", "c5", "c9"} <= set(deck) else 0.1

    scenario = scenario_of({"deck": {"choices": CARDS[:16], "pick": 5}}, threshold=0.5)
    found = [rules_of(mapped(scenario, chance, 1000, seed)) for seed in range(3)]
    wanted = [{"deck": [["c1"], ["c5"], ["c9"]]}]
    assert sum([rule.has for rule in rules] == wanted for rules in found) >= 2


def test_a_table_is_fair_to_the_other_parameters_though_the_search_steers():
    def chance(hero, level):
        return 0 if hero >= 54 else expit((level - 50) / 12 + (2.5 if hero < 5 else -1))

    results = mapped(scenario_of(HEROES, threshold=0.6), chance, 2500)
    truth = [np.mean([chance(hero, level + 0.5) for level in range(100)]) for hero in range(60)]
    table = results.rankings["hero"]
    assert {each.choice for each in table[:5]} == set(range(5))
    assert (
        sum(low <= truth[each.choice] <= high for each in table for low, high in [each.interval])
        >= 58
    )
    assert results.overall.interval[0] < np.mean(truth) < results.overall.interval[1]
    weak = {each.choice for each in table if each.never_worth_taking}
    assert len(weak) >= 4 and weak <= set(range(54, 60))
    lists = (rule.any_but.get("hero", rule.choices.get("hero", [])) for rule in rules_of(results))
    assert max(map(len, lists)) <= 12


def test_a_metrics_table_puts_the_easy_side_first():
    rng = random.Random(0)

    def seconds(hero, level):
        return Outcome(Ending.TERMINATED, metric=(20 if hero == 7 else 50) + rng.gauss(0, 5))

    scenario = scenario_of(HEROES, metric="seconds", direction="below", threshold=35)
    results = mapped(scenario, seconds, 700)
    best = results.rankings["hero"][0]
    assert (best.choice, best.mean) == (7, pytest.approx(20, abs=3))
    assert [rule.choices for rule in rules_of(results)] == [{"hero": [7]}]


def test_rules_say_any_but_and_read_a_flag_as_one():
    space = Space(
        scenario_of({"gun": {"choices": list("abcde")}, "shield": {"choices": [True, False]}})
    )
    box = from_rule(space, Rule(choices={"gun": list("abde"), "shield": [False]}))
    rule = to_rule(space, box)
    assert words.sentence(rule) == "gun is any but c and shield is off"
    assert rule.choices["gun"] == list("abde")


def test_a_region_leads_with_a_plain_rule_that_holds_much_of_it():
    def chance(a, b, c, d, e):
        return 0.85 if a > 40 + 0.12 * (b + c + d + e - 200) else 0.1

    scenario = scenario_of(dict.fromkeys("abcde", REAL))
    regions = [mapped(scenario, chance, 1200, seed).regions[0] for seed in range(3)]
    assert all(len(each.summary.bounds) <= 3 and each.summary_covers > 0.5 for each in regions)


def test_the_overall_rate_is_not_bent_by_a_search_that_plays_in_the_sweet_spot():
    def chance(x, y):
        return 0.95 if x > 50 else 0.05

    studies = [mapped(scenario_of(), chance, 700, seed) for seed in range(5)]
    assert np.mean([each.overall.estimate for each in studies]) == pytest.approx(0.5, abs=0.05)


def test_recommended_settings_and_regions_lie_in_the_band():
    scenario = scenario_of(threshold=BAND)
    results, space = mapped(scenario, slope, 4000), Space(scenario)
    rates = [slope(**each.parameters) for each in results.recommended]
    assert len(rates) == 10 and sum(0.4 <= rate <= 0.6 for rate in rates) >= 9
    assert results.regions
    for rule in rules_of(results):
        inside = slope(
            *draw_inside(space, [from_rule(space, rule)], 500, np.random.default_rng(0)).T
        )
        assert ((inside > 0.38) & (inside < 0.62)).mean() > 0.7
    low, _, high = results.courses["x"]
    assert low < 0.3 and high > 0.7


@pytest.mark.slow
@pytest.mark.parametrize(
    "chance",
    [lambda x, y: 0.25 + 0.5 * (x * 7 % 2 > 1), lambda x, y: 0.2 + 0.6 * (x > y)],
    ids=["stripes", "cliff"],
)
def test_an_easy_half_and_a_hard_half_do_not_pass_as_fair(chance):
    results = mapped(scenario_of(threshold=BAND), chance, 1400)
    assert not results.regions and not results.recommended


def test_a_band_of_a_metric_over_loadouts():
    rng = random.Random(0)

    def turns(deck):
        return Outcome(Ending.TERMINATED, metric=sum(map(CARDS.index, deck)) + rng.gauss(0, 4))

    results = mapped(scenario_of(DECK, metric="turns", threshold=[60, 70]), turns, 900)
    sums = [sum(map(CARDS.index, each.parameters["deck"])) for each in results.recommended]
    assert len(sums) == 10 and all(60 <= each <= 70 for each in sums)


@pytest.mark.slow
def test_with_nothing_to_find_nothing_is_claimed():
    studies = [
        mapped(scenario_of(DECK, threshold=0.5), lambda deck: 0.49, 500, seed) for seed in range(8)
    ]
    weak = [each.never_worth_taking for results in studies for each in results.rankings["deck"]]
    assert not any(each.regions or each.pairs for each in studies) and not any(weak)


def test_a_map_with_nothing_to_vary_gives_just_its_rate():
    log = []
    results = mapped(scenario_of({}), lambda: 0.554, 3000, log=log)
    assert 0.5 < results.overall.interval[0] < 0.554 < results.overall.interval[1]
    assert results.overall.trials > 2950 and len(log) == 3000 and not results.regions


def test_a_plain_rate_is_that_of_a_new_process_where_the_reset_leaks():
    age, fair = 0, player(lambda: 0.3)

    def play(run):
        nonlocal age
        age = 0 if run.new_process else age + 1
        return player(lambda: 1)(run) if age > 100 else fair(run)

    budget = Budget(Limits(runs=1500))
    results = run_search(new_map("auto", scenario_of({}), GameInfo(), budget, 0), budget, play)
    assert results.leaks and results.overall.interval[1] < 0.4


@pytest.mark.parametrize("runs", [1, 7, 250])
@pytest.mark.parametrize(
    "outcome", [Outcome(Ending.TERMINATED, metric=0.0), Outcome(Ending.INVALID)]
)
@pytest.mark.parametrize(
    ("setup", "settings"),
    [
        (DECK, {}),
        ({"deck": {"choices": ["a", "b"], "pick": 2}}, {"metric": "gold", "threshold": 0}),
        (SQUARE, {"threshold": BAND}),
        (HEROES, {"metric": "gold", "threshold": [1, 2]}),
        ({}, {"metric": "gold", "threshold": 1}),
    ],
    ids=["loadout", "all picked", "band", "band of heroes", "plain"],
)
def test_a_game_with_nothing_in_it_uses_its_budget(setup, settings, outcome, runs):
    log = []
    results = mapped(scenario_of(setup, **settings), lambda **_: outcome, runs, log=log)
    assert len(log) == runs and not results.regions and not results.recommended


@pytest.mark.parametrize(
    ("scenario", "chance"),
    [(scenario_of(DECK, threshold=0.5), one_strong_pair), (scenario_of(threshold=BAND), slope)],
    ids=["loadout", "band"],
)
def test_neither_a_checkpoint_nor_a_look_at_the_results_changes_the_study(scenario, chance):
    study = partial(drained_map, scenario, chance, runs=800, drained_at=450)
    assert study(is_disturbed=True) == study(is_disturbed=False)


def test_excluded_loadouts_are_never_played_and_the_predictor_knows_the_pair():
    scenario, log = scenario_of(DECK, threshold=0.5, exclude="'c0' in deck and 'c1' in deck"), []
    mapped(scenario, one_strong_pair, 900, log=log)
    decks = [run.inputs.parameters for run, _ in log]
    assert not any({"c0", "c1"} <= set(each["deck"]) for each in decks)
    chance = predictor(scenario, decks, [float(outcome.success) for _, outcome in log])
    assert math.isclose(chance({"deck": ["c17", "c3", "c5", "c6"]}), 0.85, abs_tol=0.12)
    assert math.isclose(chance({"deck": ["c4", "c3", "c5", "c6"]}), 0.2, abs_tol=0.12)
