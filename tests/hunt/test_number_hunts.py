"""Hunts for what beats normal play, with rules over families of actions and with a bot."""

from pathlib import Path
from statistics import fmean

import pytest

from benchmarks.in_process import run_player
from benchmarks.referee_games import hunt_here, true_rate
from uncheese import Scenario
from uncheese.report import words
from uncheese.runs import Inputs, PolicyRule, Run

GAMES = Path(__file__).with_name("opponents.py")


def scenario_of(game, length=20, bot=None, setup=None, **goal):
    hunt = {"length": length} | ({"player": f"{GAMES}:{bot}"} if bot else {})
    return Scenario(game={"python": f"{GAMES}:{game}"}, setup=setup or {}, goal=goal, hunt=hunt)


def true_mean(scenario, finding, runs=300):
    play = run_player(scenario)
    return fmean(play(Run(finding.inputs, seed)).metric for seed in range(runs))


def best_of(scenario, steps, seeds=range(3)):
    hunts = [hunt_here(scenario, steps, seed) for seed in seeds]
    return [results.findings[0] for results in hunts if results.findings]


def test_it_finds_the_answer_to_a_favourite_and_no_rule_more():
    scenario = scenario_of("Showdown", maximize="lead")
    findings = best_of(scenario, 6000)
    assert len(findings) == 3
    for finding in findings:
        assert set(finding.inputs.action_names) == {"PAPER"} and len(finding.policy) < 2
        assert finding.interval[0] < true_mean(scenario, finding) < finding.interval[1]
        assert finding.baseline.interval[0] < 0 < finding.baseline.interval[1]
        assert finding.advantage.interval[0] > 0


def test_minimize_goes_the_other_way():
    (finding,) = best_of(scenario_of("Showdown", minimize="lead"), 6000, [0])
    assert finding.inputs.action_names == ["SCISSORS"]
    assert finding.mean < -5 and finding.advantage.mean > 5


@pytest.mark.slow
def test_with_no_luck_it_finds_the_best_script_and_stops_where_that_is_best():
    findings = best_of(scenario_of("Bakery", 7, maximize="coins"), 5000)
    assert [each.mean for each in findings] == [22] * 3
    assert all(each.same_on_every_seed and len(each.actions) <= 6 for each in findings)


@pytest.mark.slow
def test_one_rule_ties_a_word_of_thirty_actions_to_the_state():
    scenario = scenario_of("Bazaar", maximize="cards")
    findings = best_of(scenario, 12_000)
    tied = [each for each in findings if each.policy and each.policy[0].like == "GIVE_*_GET_{x}"]
    assert len(tied) >= 2
    assert all(true_mean(scenario, each) > 10 for each in tied)  # random play gets -8


@pytest.mark.slow
def test_a_hunt_for_a_goal_takes_such_a_rule_too():
    scenario = scenario_of("Bazaar", 30, when="cards >= 10")
    hunts = (hunt_here(scenario, 20_000, seed, max_findings=1) for seed in range(3))
    findings = [results.findings[0] for results in hunts if results.findings]
    assert len(findings) >= 2
    assert all(true_rate(scenario, each.inputs, 100) > 0.8 for each in findings)


def test_it_changes_the_bot_by_one_rule():
    scenario = scenario_of("Tower", 80, "climber", maximize="floor")
    said = [words.what(each) for each in best_of(scenario, 8000)]
    assert said == ["each turn: TAKE_ARMOUR; else as the bot plays"] * 3


def test_a_hunt_for_a_goal_changes_the_bot_too():
    scenario = scenario_of("Tower", 200, "climber", when="floor >= 45")
    hunts = (hunt_here(scenario, 30_000, seed, max_findings=1) for seed in range(3))
    findings = [results.findings[0] for results in hunts if results.findings]
    assert sum(bool(each.player) and len(each.policy) == 1 for each in findings) >= 2
    assert all(true_rate(scenario, each.inputs, 50) > 0.8 for each in findings)


@pytest.mark.parametrize(("bot", "found"), [("guide", 3), (None, 0)])
def test_the_bot_leads_the_way_to_a_deep_bug(bot, found):
    scenario = scenario_of("Stairs", 200, bot, when="rope < 0", kind="bug")
    hunts = [hunt_here(scenario, 4000, seed, max_findings=1) for seed in range(3)]
    assert sum(bool(results.findings) for results in hunts) == found


@pytest.mark.slow
@pytest.mark.parametrize(
    "scenario",
    [
        scenario_of("Showdown", setup={"favourite": "none"}, maximize="lead"),
        scenario_of("Casino", 10, maximize="chips"),
    ],
    ids=["an even game", "fair bets with long odds"],
)
def test_where_nothing_beats_normal_play_hardly_any_study_claims_it(scenario):
    hunts = [hunt_here(scenario, 4000, seed) for seed in range(12)]
    assert sum(bool(results.findings) for results in hunts) <= 1
    assert all(results.baseline and results.policies_tried > 5 for results in hunts)


@pytest.mark.slow
def test_walking_away_from_a_game_that_must_be_finished_is_no_strategy():
    assert not best_of(scenario_of("Toll", setup={"side_door": False}, minimize="paid"), 3000)
    scenario = scenario_of("Toll", minimize="paid")
    findings = best_of(scenario, 8000)
    assert len(findings) >= 2
    assert all(24 < true_mean(scenario, each) < 27 for each in findings)  # 36 less 3 x 3.6


def test_a_small_gain_that_the_user_gives_is_kept_and_measured():
    start = Inputs(policy=(PolicyRule(action="SIDE"),))
    scenario = scenario_of("Toll", minimize="paid")
    results = hunt_here(scenario, 5000, 0, starts=[start], without=["families"])
    assert results.findings[0].policy[0] == start.policy[0]
    assert results.notes[0].startswith("The inputs that it started from had a mean of 2")


@pytest.mark.parametrize(("game", "length", "is_said"), [("Tower", 80, True), ("Toll", 20, False)])
def test_it_says_if_length_cuts_off_only_the_games_of_a_strategy(game, length, is_said):
    goal = {"maximize": "floor"} if game == "Tower" else {"minimize": "paid"}
    results = hunt_here(scenario_of(game, length, "climber" * is_said, **goal), 8000, 0)
    assert results.findings and any("cut off" in note for note in results.notes) == is_said


def test_a_number_that_never_changes_is_pointed_out():
    results = hunt_here(scenario_of("Stairs", 3, maximize="storey"), 500, 0)
    assert "never changed" in results.notes[-1]
