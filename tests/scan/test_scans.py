"""What a scan finds and leaves alone, by the share of seeds, inside this process."""

import pickle
from pathlib import Path

import pytest

from benchmarks.in_process import run_player, scan_here
from benchmarks.scans.levels import BOUNDS, WEALTH, Castle, level
from uncheese import load_scenario
from uncheese.explore.context import HuntConfig
from uncheese.games import open_game
from uncheese.report import words
from uncheese.runs import Ending, Inputs, Move, Run
from uncheese.scan.search import new_scan
from uncheese.search.budget import Budget, Limits
from uncheese.search.scheduler import Scheduler, run_search

SOKOBAN = Path(__file__).parents[2] / "examples" / "sokoban" / "scenario.toml"


def first_findings(scenario, steps, seeds=range(3)):
    """Returns the finding of each seed that has one."""
    scans = (scan_here(scenario, steps, seed, max_findings=1) for seed in seeds)
    return [finding for results in scans for finding in results.findings]


def last_state(scenario, finding, *more):
    inputs = Inputs(finding.setup, (*finding.actions, *more))
    return run_player(scenario)(Run(inputs, finding.seed, record=True)).recording.moments[-1].state


@pytest.mark.slow
def test_a_wasted_key_is_a_soft_lock_at_the_move_that_wastes_it():
    scenario = level("Castle", finish="won")
    found = first_findings(scenario, 50_000)
    assert len(found) >= 2
    for finding in found:
        assert (finding.kind, finding.actions[-1].action) == ("softlock", "USE")
        assert last_state(scenario, finding)["open"] == {"exit": False, "cupboard": True}
        earlier = finding.model_copy(update={"actions": finding.actions[:-1]})
        assert last_state(scenario, earlier, *finding.search.way_before)["won"]
    assert min(len(finding.actions) for finding in found) <= 12  # the shortest has 10


@pytest.mark.slow
def test_a_well_is_a_soft_lock_that_no_search_can_exhaust():
    scenario = level("Platforms", {"hole": "well"}, finish="won")
    found = first_findings(scenario, 50_000)
    assert len(found) >= 2
    for finding in found:
        assert last_state(scenario, finding, Move("WAIT", hold=30))["player"]["y"] == -9
        assert not finding.search.is_exhaustive


@pytest.mark.parametrize("setup", [{}, {"limit": 150}])
def test_an_island_with_no_ferry_is_one_exhausted_soft_lock(setup):
    results = scan_here(level("Ferry", {"wait": 10**9} | setup, finish="won"), 14_000, 0)
    (finding,) = results.findings
    assert words.what(finding) == "RIGHT x 7, DIVE"
    assert (finding.search.states, finding.search.is_exhaustive) == (3, True)
    assert results.scan_effort.way_out_steps <= 14_000 / 3


@pytest.mark.slow
def test_a_push_loses_a_level_of_a_sokoban_that_we_did_not_write():
    scenario = load_scenario(SOKOBAN)
    found = first_findings(scenario, 20_000)
    assert len(found) >= 2
    for finding in found:
        ((x, y),) = last_state(scenario, finding)["boxes"]
        assert x == 1 or y != 2  # against a wall that the goal is not on


@pytest.mark.slow
@pytest.mark.parametrize(
    "scenario",
    [
        level("Castle", {"fixed": True}, finish="won"),
        level("Ferry", {"wait": 400}, finish="won"),  # slow
        level("Ferry", {"wait": 200, "drowns": True}, finish="won"),  # dying
        level("Ferry", {"wait": 3, "limit": 60}, finish="won"),  # too late
        level("Platforms", {"hole": "dip"}, finish="won"),
        level("Platforms", {"hole": "pit"}, finish="won", bounds=BOUNDS),
        level("Towns", {"fixed": True}, **WEALTH),  # honest work, and a chest that runs out
        level("Stash", {"fixed": True}, wealth=["gems", "gold"]),
        level("Turret", {"fixed": True}),  # an infinity that it begins with
    ],
    ids=lambda scenario: f"{scenario.game.python.rpartition(':')[2]} {scenario.setup}",
)
def test_what_only_looks_wrong_is_no_finding(scenario):
    results = scan_here(scenario, 14_000, 0)
    assert results.findings == []
    assert all(results.reached.values())
    assert results.scan_effort.way_out_steps <= 14_000 / 3


def test_with_no_finish_a_small_closed_place_is_a_lead():
    results = scan_here(level("Ferry", {"wait": 10**9}), 25_000, 0)
    assert results.findings == []
    assert [(lead.kind, words.what(lead)) for lead in results.leads] == [
        ("softlock", "RIGHT x 7, DIVE")
    ]


@pytest.mark.parametrize("scan", [{}, {"bounds": BOUNDS}])
def test_a_gap_with_no_bottom_is_one_escape(scan):
    scenario = level("Platforms", {"hole": "gap"}, **scan)
    (finding,) = scan_here(scenario, 15_000, 0).findings
    assert finding.kind == "escape"
    assert last_state(scenario, finding)["player"]["y"] < -100


def test_a_pit_is_followed_until_it_respawns():
    play = run_player(level("Platforms", {"hole": "pit"}, bounds=BOUNDS))
    moves = Move("JUMP_RIGHT", hold=40), Move("RIGHT", hold=25)
    outcome = play(Run(Inputs({"hole": "pit"}, moves), 0, record=True))
    heights = [moment.state["player"]["y"] for moment in outcome.recording.moments]
    assert heights[65] < -5
    assert (outcome.hits, outcome.ending, heights[-1]) == ((), Ending.TRUNCATED, 0)


@pytest.mark.slow
def test_a_trade_between_two_towns_is_one_loop_with_its_gain():
    scenario = level("Towns", **WEALTH)
    (finding,) = scan_here(scenario, 25_000, 0).findings
    assert (finding.kind, finding.signature.actions) == ("loop", ("BUY", "SELL"))
    assert len(finding.loop) <= 18
    assert finding.successes == finding.trials > 0
    before, after = (last_state(scenario, finding, *finding.loop * rounds) for rounds in (0, 50))
    assert after["gold"] - before["gold"] == 50 * finding.gain["gold"] > 0
    assert after["day"] == before["day"]


def test_a_copy_that_no_field_shows_is_found_in_the_runs():
    found = first_findings(level("Stash", wealth=["gems", "gold"]), 40_000)
    assert len(found) >= 2
    assert all({"OFFER", "WITHDRAW", "CANCEL"} <= {m.action for m in each.loop} for each in found)


def test_each_rule_that_breaks_and_each_nan_is_one_bug():
    never = {"far": "x + y > 10", "outside": "x > 6", "both": "x == 6 and y == 6"}
    results = scan_here(level("Turret", never=never), 10_000, 0)
    lengths = {finding.name: len(finding.actions) for finding in results.findings}
    assert lengths == {None: 8, "far": 11, "both": 12}
    assert [each.kind for each in results.findings] == ["bug"] * 3


@pytest.mark.slow
def test_what_should_be_possible_comes_with_different_routes_or_as_not_reached():
    scenario = level("Turret", {"fixed": True}, reach={"corner": "x == y == 6", "beyond": "x > 6"})
    results = scan_here(scenario, 15_000, 0)
    assert results.reached == {"corner": True, "beyond": False}
    assert results.findings == []
    assert 2 <= len({words.what(route) for route in results.routes}) == len(results.routes) <= 3
    for route in results.routes:
        assert (route.name, len(route.actions)) == ("corner", 12)
        assert last_state(scenario, route)["y"] == 6


def test_coverage_gives_the_places_the_values_and_the_idle_actions():
    coverage = scan_here(level("Castle", {"fixed": True}), 8000, 0).coverage
    floor = {
        (x, y) for y, row in enumerate(Castle.PLAN) for x, tile in enumerate(row) if tile != "#"
    }
    assert (coverage.axes, coverage.widths) == (["x", "y"], [1, 1])
    assert {(x, y) for x, y, _ in coverage.rooms[0].places} == floor
    assert not coverage.is_growing
    fields = {field.name: field for field in coverage.fields}
    assert (fields["keys"].values, fields["x"].range) == ([0, 1], (1, 11))
    assert fields["won"].values[1] is True
    assert coverage.idle_actions == ["SING"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "scenario", [level("Castle", finish="won", reach={"key": "keys"}), level("Towns", **WEALTH)]
)
def test_a_scan_goes_on_from_a_checkpoint_as_it_would_have(scenario):
    play, budget = run_player(scenario), Budget(Limits(steps=12_000))
    search = new_scan(HuntConfig(scenario, open_game(scenario).info), budget, 0)
    scheduler = Scheduler(search, budget)
    while scheduler.ask() or not scheduler.at_rest:
        scheduler.tell(play(scheduler.oldest))
        scheduler.draining = budget.steps > 7000
    copy = pickle.loads(pickle.dumps((search, budget)))
    assert run_search(*copy, play) == run_search(search, budget, play)
