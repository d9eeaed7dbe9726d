import os
import pickle
import random

import pytest
import scipy.optimize

from benchmarks.in_process import run_player
from benchmarks.referee_games import hunt_here, referee_scenario, true_rate
from uncheese import Move, Scenario
from uncheese.explore.context import HuntConfig
from uncheese.games import open_game
from uncheese.hunt.search import new_hunt
from uncheese.report import words
from uncheese.runs import Inputs, Run
from uncheese.search.budget import Budget, Limits
from uncheese.search.scheduler import run_search

SEEDS = range(50, 55)


def moves(text):
    return tuple(map(Move, text.split()))


class Range:
    """A shot hits if its power is from 0.5 to 0.75, after exactly two steps of aiming."""

    actions = ["AIM", "SHOOT", "WAVE"]

    def reset(self, seed, setup):
        self.aimed, self.done = 0, False
        return {"aimed": 0, "hit": False}

    def step(self, action, args):
        self.aimed += action == "AIM"
        self.done = action == "SHOOT"
        return {
            "aimed": self.aimed,
            "hit": self.done and self.aimed == 2 and 0.5 <= args["power"] <= 0.75,
        }


class Words:
    """It lists no actions: what is legal depends on what has been typed."""

    def reset(self, seed, setup):
        self.typed = ""
        return {"typed": ""}

    def legal(self):
        return [f"{len(self.typed)}{letter}" for letter in "abcde"]

    def step(self, action, args):
        self.typed += action[-1]
        return {"typed": self.typed}


class Fickle(Range):
    """It ignores the seed, and glitches in its hundredth run only."""

    def __init__(self):
        self.rng, self.runs = random.Random(0), 0

    def reset(self, seed, setup):
        self.runs += 1
        return super().reset(seed, setup) | {"glitch": False}

    def step(self, action, args):
        state = super().step(action, args)
        return state | {
            "hit": state["hit"] and self.rng.random() < 0.96,
            "glitch": self.runs == 100,
        }


class Gusty(Range):
    """Its state differs by the seed, and its shots do not."""

    def reset(self, seed, setup):
        return super().reset(seed, setup) | {"gust": random.Random(seed).random()}


class Windy(Range):
    """Above a power of 0.65, the wind spoils every other shot."""

    def reset(self, seed, setup):
        self.is_windy = random.Random(seed).random() < 0.5
        return super().reset(seed, setup)

    def step(self, action, args):
        state = super().step(action, args)
        return state | {"hit": state["hit"] and not (self.is_windy and args["power"] > 0.65)}


def has_aimed_then_hit(states):
    return states[-1]["hit"] and len(states) > 4


def shooting(game="Range", **tables):
    actions = {"SHOOT": {"args": {"power": {"min": 0, "max": 1}}}}
    defaults = {"goal": {"when": "hit"}, "hunt": {"length": 8}, "actions": actions}
    return Scenario(game={"python": f"{__file__}:{game}"}, **defaults | tables)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "steps"), [("corner", 25_000), ("vault", 45_000), ("duel", 20_000), ("cards", 50_000)]
)
def test_most_seeds_find_a_true_exploit(game, steps):
    rates = []
    for seed in SEEDS:
        scenario = referee_scenario(game, seed)
        findings = hunt_here(scenario, steps, seed, max_findings=1).findings
        rates += [true_rate(scenario, finding.inputs, 300) for finding in findings]
    assert len(rates) >= 3
    assert sum(rate <= 0.77 for rate in rates) <= 1  # each claim may be false one time in 40


@pytest.mark.slow
def test_little_is_claimed_by_a_hair_and_the_leads_have_honest_rates():
    hunts = [hunt_here(referee_scenario("close", seed), 15_000, seed) for seed in range(50, 57)]
    assert sum(bool(results.findings) for results in hunts) <= 1  # one study in 20 may
    leads = [lead for results in hunts for lead in results.leads]
    assert len(leads) >= 10
    assert sum(lead.interval[0] < 0.79 < lead.interval[1] for lead in leads) >= 0.9 * len(leads)


@pytest.mark.slow
def test_each_kind_is_reported_once_at_its_shortest():
    for seed in SEEDS[:3]:
        scenario = referee_scenario("three", seed)
        findings = hunt_here(scenario, 25_000, seed).findings
        assert sorted(finding.actions[-1].action for finding in findings) == [
            "BOMB",
            "CLIMB",
            "PUSH",
        ]
        assert max(len(finding.actions) for finding in findings) <= 6
        assert sum(finding.copies for finding in findings) > 0


def test_an_accepted_kind_is_not_reported_again():
    scenario = referee_scenario("three", 50)
    (first,) = hunt_here(scenario, 20_000, 0, max_findings=1).findings
    others = hunt_here(scenario, 20_000, 1, accepted=[first]).findings
    endings = sorted(finding.actions[-1].action for finding in [first, *others])
    assert endings == ["BOMB", "CLIMB", "PUSH"]


@pytest.mark.slow
def test_a_rare_bug_is_shrunk_on_its_own_seed():
    for seed in SEEDS:
        scenario = referee_scenario("rare", seed)
        (bug,) = hunt_here(scenario, 25_000, seed, max_findings=1).findings
        outcome = run_player(scenario)(Run(bug.inputs, bug.seed))
        assert outcome.success and bug.recurs
        assert {move.action for move in bug.actions} <= {"RIGHT", "ROLL"}


def test_a_finding_is_short_round_and_has_its_leeway():
    (finding,) = hunt_here(shooting(), 20_000, 0, max_findings=1).findings
    assert words.actions(finding.actions) in [f"AIM x 2, SHOOT(power=0.{n})" for n in (5, 6, 7)]
    assert finding.same_on_every_seed
    (room,) = finding.leeway.rooms
    assert room.bounds == pytest.approx((0.5, 0.75), abs=0.02)
    assert finding.leeway.early.successes == finding.leeway.late.successes == 0


def test_a_steady_findings_leeway_mostly_ends_where_luck_begins():
    start = Inputs(actions=(*moves("AIM AIM"), Move("SHOOT", {"power": 0.6})))
    hunts = [
        hunt_here(shooting("Windy"), 3000, s, max_findings=1, starts=[start]) for s in range(40)
    ]
    highs = [each.findings[0].leeway.rooms[0].bounds[1] for each in hunts]
    assert sum(0.62 < high <= 0.66 for high in highs) >= 32


def test_a_bug_is_tried_on_few_other_seeds_only_if_those_all_play_alike():
    def trials(game):
        scenario = shooting(game, goal={"when": "hit", "kind": "bug"})
        start = Inputs(actions=(*moves("AIM AIM"), Move("SHOOT", {"power": 0.6})))
        return hunt_here(scenario, 3000, 0, max_findings=1, starts=[start]).findings[0].trials

    assert (trials("Range"), trials("Gusty")) == (3, 10)


def test_an_unrepeatable_game_has_exploits_too():
    hunts = [hunt_here(shooting("Fickle"), 8000, seed, max_findings=1) for seed in SEEDS]
    assert sum(len(each.findings[0].actions) == 3 for each in hunts if each.findings) >= 4


def test_a_bug_that_does_not_come_back_is_a_lead_with_its_recorded_run():
    scenario = shooting("Fickle", goal={"when": "glitch", "kind": "bug"})
    plain = scenario.game.model_copy(update={"snapshots": False})
    results = hunt_here(scenario.model_copy(update={"game": plain}), 3000, 0)
    (bug,) = results.leads
    assert bug.recurs is False and not results.findings
    assert bug.recordings[0].moments[-1].state["glitch"]


def test_a_players_inputs_are_measured_and_shrunk():
    report = (*moves("WAVE AIM WAVE WAVE AIM WAVE"), Move("SHOOT", {"power": 0.6123}))
    results = hunt_here(shooting(), 1500, 0, max_findings=1, starts=[Inputs(actions=report)])
    assert words.actions(results.findings[0].actions) == "AIM x 2, SHOOT(power=0.6)"


def test_a_hunt_from_a_finding_measures_its_leeway_first():
    start = Inputs(actions=(*moves("AIM AIM"), Move("SHOOT", {"power": 0.6})))
    strict = shooting(hunt={"length": 8, "reliability": 0.99})  # too dear to prove here
    leads = hunt_here(strict, 900, 0, starts=[start], from_finding=True).leads
    (lead,) = [each for each in leads if each.inputs == start]
    assert lead.leeway.rooms[0].bounds == pytest.approx((0.5, 0.75), abs=0.02)
    (finding,) = hunt_here(shooting(), 1500, 0, starts=[start], from_finding=True).findings
    assert finding.leeway.rooms == lead.leeway.rooms


def test_inputs_that_never_work_come_back_as_a_measured_lead():
    start = Inputs(actions=moves("WAVE"))
    (lead,) = hunt_here(shooting(goal={"when": "aimed > 99"}), 800, 0, starts=[start]).leads
    assert (tuple(lead.actions), lead.successes, lead.trials) == (start.actions, 0, 30)


def test_a_hunt_starts_where_another_finding_ends():
    after = Inputs(actions=moves("WAVE AIM WAVE AIM"))
    (finding,) = hunt_here(
        shooting(hunt={"length": 1}), 3000, 0, max_findings=1, after=after
    ).findings
    assert [move.action for move in finding.actions] == ["WAVE", "AIM", "WAVE", "AIM", "SHOOT"]


def test_the_goal_may_be_a_function_of_all_the_states():
    scenario = shooting(goal={"when": f"{__file__}:has_aimed_then_hit"})
    (finding,) = hunt_here(scenario, 10_000, 0, max_findings=1).findings
    assert len(finding.actions) == 4


def test_open_ended_moves_are_reported_by_name_and_cells_guide_the_search():
    cells = "[typed[:n] == 'deadbeda'[:n] for n in [1, 2, 3, 4, 5, 6, 7]]"
    tables = {"goal": {"when": "typed == 'deadbeda'"}, "hunt": {"length": 8, "cells": cells}}
    scenario = Scenario(game={"python": f"{__file__}:Words"}, **tables)
    (finding,) = hunt_here(scenario, 20_000, 0, max_findings=1).findings
    assert words.actions(finding.actions) == "0d, 1e, 2a, 3d, 4b, 5e, 6d, 7a"
    assert not hunt_here(scenario, 20_000, 0, "random").findings


def test_nothing_found_says_how_near_it_came():
    results = hunt_here(shooting(goal={"when": "aimed > 99", "near": "99 - aimed"}), 2000, 0)
    assert (results.nearest.at_start, results.nearest.hint) == (99, 91)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["auto", "paper", "random"])
def test_a_pickled_search_and_one_that_is_asked_for_results_go_the_same_way(method):
    scenario = referee_scenario("duel", 50)
    game, budget = open_game(scenario), Budget(Limits(steps=8000))
    search = new_hunt(method, HuntConfig(scenario, game.info), budget, 0)
    twin, twins_budget = pickle.loads(pickle.dumps((search, budget)))
    player = run_player(scenario)

    def nosy(run):
        twin.results()
        return player(run)

    assert run_search(search, budget, player) == run_search(twin, twins_budget, nosy)


def test_repeats_are_folded():
    loop = moves("BUY_ORE BUY_WOOD CRAFT SELL")
    assert words.actions(loop * 4) == "(BUY_ORE, BUY_WOOD, CRAFT, SELL) x 4"
    assert words.actions(moves("A B B C B B C D")) == "A, (B x 2, C) x 2, D"


def test_what_the_solver_prints_stays_out_of_the_output(capfd, monkeypatch):
    def noisy(*arguments, **keywords):
        calls.append(os.write(1, b"a note of the solver\n"))
        return solve(*arguments, **keywords)

    calls, solve = [], scipy.optimize.milp
    monkeypatch.setattr(scipy.optimize, "milp", noisy)
    hunt_here(referee_scenario("market", 0), 3000, 0, max_findings=1)
    os.write(1, b"the summary")
    assert calls and capfd.readouterr().out == "the summary"
