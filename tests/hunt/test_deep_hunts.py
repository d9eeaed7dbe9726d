"""Hunts that cross a level with no hint, whatever kind of snapshots the game has."""

import random
from collections import Counter
from pathlib import Path

import pytest

from benchmarks.in_process import run_player
from benchmarks.referee_games import hunt_here
from tests.games.support import answer_of
from uncheese import Move, Scenario, UsageError, resume, run_hunt
from uncheese.connect.doctor import examine
from uncheese.explore.context import HuntConfig
from uncheese.games import open_game
from uncheese.hunt.search import new_hunt
from uncheese.report import words
from uncheese.runner.episode import Host
from uncheese.runs import Inputs, Purpose, Run
from uncheese.search.budget import Budget, Limits
from uncheese.search.scheduler import run_search
from uncheese.study.move_text import inputs_in

DUNGEON = Path(__file__).with_name("dungeon.py")
EXAMPLES = Path(__file__).parents[2] / "examples"
SHORTEST = 57  # steps to the gold


def dungeon(name="Saving", game=None, when="rich", kind="bug", **hunt):
    game = {"python": f"{DUNGEON}:{name}", **(game or {})}
    return Scenario(game=game, goal={"when": when, "kind": kind}, hunt=hunt)


def is_true(scenario, finding):
    return run_player(scenario)(Run(finding.inputs, finding.seed)).success


def hunt(scenario, folder, **options):
    return run_hunt(scenario, out=folder / "study", **{"workers": 1, "seed": 0} | options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "snapshots", "steps"),
    [("Saving", True, 6000), ("Dungeon", True, 6000), ("Dungeon", False, 30_000)],
    ids=["own", "automatic", "off"],
)
def test_most_seeds_cross_the_level_by_a_short_way(name, snapshots, steps):
    scenario = dungeon(name, {"snapshots": snapshots})
    found = [
        f for seed in range(5) for f in hunt_here(scenario, steps, seed, max_findings=1).findings
    ]
    assert len(found) >= 4 and all(is_true(scenario, finding) for finding in found)
    assert sorted(finding.inputs.steps for finding in found)[2] <= 1.3 * SHORTEST


def test_the_same_search_finds_a_long_exploit():
    scenario = dungeon(kind="exploit", length=150)
    found = [hunt_here(scenario, 25_000, seed, max_findings=1).findings for seed in range(3)]
    assert sum(bool(each) and each[0].successes == each[0].trials for each in found) >= 2


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Uncopyable", "Inexact", "Forgetful", "Fragile"])
def test_bad_snapshots_cost_only_steps(name, tmp_path):
    study = hunt(dungeon(name), tmp_path, steps=60_000, max_findings=1)
    (finding,) = study.findings
    assert finding.kind == "bug" and is_true(dungeon(), finding)
    assert any("a save changes" in each for each in study.status.remarks) == (name == "Inexact")


def test_a_hit_that_only_a_snapshot_brings_is_no_finding(tmp_path):
    study = hunt(dungeon("Cheating"), tmp_path, steps=15_000)
    assert (study.findings, study.status.tally.successes) == ([], 0)
    assert any("only in a run that used snapshots" in note for note in study.results.notes)
    assert any("did not always play as the original" in note for note in study.results.notes)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Saving", "Its own play as the original, so a hunt returns to a state in one load"),
        ("Dungeon", "Automatic copies of it play as the original"),
        ("Uncopyable", "cannot be copied automatically"),
        ("Inexact", "inexact, so a hunt does without: a save changes the game"),
    ],
)
def test_the_doctor_says_which_snapshots_a_game_has(name, expected):
    assert expected in next(c.text for c in examine(dungeon(name)) if c.topic == "snapshots")


def test_a_gymnasium_environment_is_copied_after_it_has_been_drawn():
    goal = {"when": "score > 999", "kind": "bug"}
    scenario = Scenario(game={"gymnasium": "CartPole-v1"}, goal=goal)
    text = next(check.text for check in examine(scenario) if check.topic == "snapshots")
    assert "Automatic copies of it play as the original" in text


@pytest.mark.slow
def test_one_seed_gives_one_result_on_any_workers_and_across_a_resume(tmp_path):
    one, three = (hunt(dungeon(), tmp_path / str(n), steps=9000, workers=n) for n in (1, 3))
    assert one.findings and answer_of(one) == answer_of(three)
    # A resume replays the journal, snapshots and all, and must then ask for the same runs.
    more = [resume(each.folder, steps=2000, workers=2) for each in (one, three)]
    assert answer_of(more[0]) == answer_of(more[1]) and more[0].status.steps > 10_000


def test_a_route_of_two_thousand_steps_shrinks_cheaply():
    rng, player = random.Random(0), run_player(dungeon())
    (shortest,) = hunt_here(dungeon(), 10_000, 0, max_findings=1).findings
    undoing = [("UP", "DOWN"), ("LEFT", "RIGHT"), ("WAVE", "WAVE")]
    moves = [Move(move.action) for move in shortest.actions for _ in range(move.hold)]
    while len(moves) < 2000:
        at, detour = rng.randrange(len(moves) - 1), [*map(Move, rng.choice(undoing) * 12)]
        longer = moves[:at] + detour + moves[at:]
        moves = longer if player(Run(Inputs(actions=tuple(longer)), 0)).success else moves
    starts = [Inputs(actions=tuple(moves))]
    (finding,) = hunt_here(dungeon(), 100_000, 0, max_findings=1, starts=starts).findings
    assert finding.inputs.steps <= 1.2 * SHORTEST and len(finding.actions) <= 20


def test_a_length_that_is_too_short_is_pointed_out_in_game_time():
    (note,) = hunt_here(dungeon("Timed", kind="exploit"), 5000, 0).notes
    assert "limit of 20 actions, which is at most 0.02 s of game time" in note
    (note,) = hunt_here(dungeon("Timed", length="0.015s"), 2000, 0).notes
    assert "limit of 0.015 s of game time" in note
    assert not hunt_here(dungeon("Timed", when="turn < 0"), 5000, 0).notes


def test_a_state_with_no_numbers_still_gets_long_runs():
    (finding,) = hunt_here(dungeon("Blank", when="step >= 50"), 6000, 0, max_findings=1).findings
    assert finding.inputs.steps == 50


def test_straightening_surveys_each_version_of_a_route_once():
    scenario, played = dungeon(), Counter()
    game, budget = open_game(scenario), Budget(Limits(steps=40_000))
    host = Host(scenario, game)

    def play(run):
        if run.purpose is Purpose.TRIAGE and run.save_every:
            played[run.inputs.actions] += 1
        return host.play(run)

    hunt = new_hunt("auto", HuntConfig(scenario, game.info, max_findings=1), budget, 0)
    assert run_search(hunt, budget, play).findings
    assert set(played.values()) == {1}


@pytest.mark.slow
def test_an_endless_level_does_not_hide_a_bug_that_needs_another_seed():
    scenario = dungeon("Endless", when="fell")
    hunts = [hunt_here(scenario, 12_000, seed, max_findings=1) for seed in range(10)]
    assert sum(bool(each.findings) for each in hunts) >= 9


def test_a_length_may_be_game_time():
    def is_found(length):
        return bool(hunt_here(dungeon("Timed", when="turn > 30", length=length), 3000, 0).findings)

    assert (is_found("0.03s"), is_found("0.04s")) == (False, True)
    with pytest.raises(UsageError, match="does not say how long a step is"):
        hunt_here(dungeon(length="90s"), 100, 0)


@pytest.mark.parametrize("length", ["soon", "0s", -1, 10_001, 2.5, True])
def test_a_bad_length_is_refused(length):
    with pytest.raises(ValueError, match="length"):
        dungeon(length=length)


@pytest.mark.parametrize("method", ["auto", "paper", "random"])
def test_a_scenario_can_narrow_the_actions_and_hold_them_all(method):
    scenario = dungeon(when="player.x == 5 and player.y > 2", actions=["RIGHT", "DOWN"], hold=2)
    (finding, *_) = hunt_here(scenario, 4000, 0, method).findings
    assert {(move.action, move.hold) for move in finding.actions} == {("RIGHT", 2), ("DOWN", 2)}


def test_buttons_combine(tmp_path):
    scenario = dungeon("Gamepad", {"buttons": [["LEFT", "RIGHT"], "JUMP"]}, when="x == 4")
    study = hunt(scenario, tmp_path, steps=3000, max_findings=1)
    assert study.info.actions == ("LEFT", "RIGHT", "JUMP", "LEFT+JUMP", "RIGHT+JUMP")
    assert study.findings[0].actions[-1].action == "RIGHT+JUMP"
    with pytest.raises(UsageError, match="no action 'JUMB'"):
        hunt(dungeon("Gamepad", {"buttons": ["JUMB"]}, when="x == 4"), tmp_path / "b", steps=99)


def test_holds_and_repeats_have_one_notation_that_reads_back():
    moves = [Move("left", hold=2), Move("left", hold=8), *[Move("1", hold=14)] * 2, Move("up")]
    assert words.actions(moves) == "left x 10, 1 x 28, up"
    assert words.actions(inputs_in("left x 10, 1 x 28, up").actions) == words.actions(moves)


@pytest.mark.slow
def test_the_first_key_of_montezumas_revenge_is_taken(tmp_path):
    pytest.importorskip("ale_py")
    study = hunt(EXAMPLES / "atari/montezuma.toml", tmp_path, steps=30_000, max_findings=1)
    assert is_true(study.scenario, study.findings[0])
