"""Hunts on games that only a reacting player wins, and on games with a gainful loop."""

from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from benchmarks.in_process import finish, run_player
from benchmarks.referee_games import hunt_here, true_rate
from uncheese import Scenario
from uncheese.folds import terms
from uncheese.games import open_game
from uncheese.oracles.goal import GoalOracle
from uncheese.report import words
from uncheese.runs import PolicyRule, Purpose
from uncheese.search.evaluator import Evaluator
from uncheese.search.plans import ActionSpace, Plan
from uncheese.search.seeds import Seeds
from uncheese.triage.measurement import Measurement

GAMES = Path(__file__).with_name("reflexes.py")


def scenario_of(game, when, near, length, **setup):
    goal = {"when": when, "near": near} if near else {"when": when}
    return Scenario(
        game={"python": f"{GAMES}:{game}"}, setup=setup, goal=goal, hunt={"length": length}
    )


def boss(**setup):
    return scenario_of("Boss", "boss.hp <= 0", "boss.hp", 50, **setup)


def first_findings(scenario, steps, seeds):
    hunts = (hunt_here(scenario, steps, seed, max_findings=1) for seed in seeds)
    return [results.findings[0] for results in hunts if results.findings]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scenario", "steps", "most_terms"),
    [
        (boss(noise=100), 12_000, 2),
        (scenario_of("Boss", "boss.hp <= 0", None, 50, key="the pose"), 8000, 2),
        (scenario_of("Catch", "caught >= 3", "-caught", 70), 12_000, 2),
    ],
    ids=["among noise", "no hint, and an odd key", "two fields"],
)
def test_most_seeds_find_a_short_true_policy(scenario, steps, most_terms):
    findings = first_findings(scenario, steps, range(3))
    assert all(true_rate(scenario, each.inputs, 100) > 0.8 for each in findings)
    sizes = [terms(each.actions, tuple(each.policy)) for each in findings if each.policy]
    assert sum(size <= most_terms for size in sizes) >= 2


def test_a_policy_reads_as_a_player_would_say_it():
    said = {words.what(each) for each in first_findings(boss(), 6000, range(3))}
    assert said and said <= {
        "each turn: DUCK when boss.pose is 'winds up'; else STRIKE",
        "each turn: STRIKE when boss.pose is not 'winds up'; else DUCK",
    }


def test_nothing_is_claimed_where_no_reaction_helps():
    results = hunt_here(boss(dodge="nothing"), 5000, 0)
    assert not results.findings and results.policies_tried > 20


def test_a_rule_that_looks_into_a_list_is_safe_where_that_is_empty():
    scenario = scenario_of("Runner", "metres >= 60", "-metres", 60)
    findings = first_findings(scenario, 15_000, range(3))
    assert len(findings) >= 2
    assert all(true_rate(scenario, each.inputs, 100) > 0.8 for each in findings)


def test_a_loop_is_found_and_repeated():
    findings = first_findings(scenario_of("Shop", "gold >= 120", "-gold", 50), 6000, range(3))
    assert len(findings) == 3
    assert all(terms(each.actions, tuple(each.policy)) <= 8 for each in findings)


@pytest.mark.parametrize(("price", "gains"), [(20, [8]), (12, [])])
def test_a_loop_that_gains_is_told_though_it_meets_no_goal(price, gains):
    results = hunt_here(scenario_of("Shop", "gold >= 900", "-gold", 50, price=price), 5000, 0)
    assert not results.findings
    assert [gain.changes["gold"] for gain in results.gains[:1]] == gains


def test_a_proof_drops_the_rules_that_changed_none_of_its_runs():
    duck, strike = (
        PolicyRule(condition="boss.pose == 'winds up'", action="DUCK"),
        PolicyRule(action="STRIKE"),
    )
    idle = replace(duck, condition="boss.hp > 9999"), replace(strike, condition="step > 3")
    scenario = boss()
    space = ActionSpace(scenario, open_game(scenario).info)
    evaluator = Evaluator(space, "goal", Purpose.CONFIRM, Seeds(0), Random(0))
    proof = Measurement(GoalOracle(scenario), evaluator, Plan({}, (), (duck, *idle, strike)))
    finish(proof.extend(8), run_player(scenario))
    proof.drop_idle_rules()
    assert proof.finding(proof.wins[0]).policy == [duck, strike]
