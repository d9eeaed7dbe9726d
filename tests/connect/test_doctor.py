import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from uncheese import run_hunt
from uncheese.connect.doctor import examine
from uncheese.scenario.file import scenario_from

PATIENT = [sys.executable, str(Path(__file__).with_name("patient.py"))]
TOPICS = ["answers", "names", "state", "repeats", "reset", "seeds", "snapshots", "goal", "speed"]


def checks_of(ailment, when="x > 5", game=None, **tables):
    table = {"game": {"command": [*PATIENT, ailment], **(game or {})}, "goal": {"when": when}}
    scenario = scenario_from(table | (tables or {"hunt": {"length": 6}}), "test")
    return {check.topic: check for check in examine(scenario)}


def only(status, checks):
    """The text of the one check with that status."""
    (check,) = [check for check in checks.values() if check.status == status]
    return f"{check.topic}: {check.text} {check.remedy}"


def statuses(checks):
    return {check.status for check in checks.values()}


@pytest.mark.parametrize("ailment", ["none", "noisy"])
def test_a_sound_game_passes_every_check(ailment):
    checks = checks_of(ailment)
    assert list(checks) == TOPICS
    assert statuses(checks) == {"ok"}
    assert "Actions: LEFT, RIGHT\nState: x, bag.coins" in checks["names"].text
    assert "Random play reaches it in" in checks["goal"].text
    assert "10,000 runs take" in checks["speed"].text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ailment", "transport", "expected"),
    [
        ("silent", "stdio", ["before it answered hello", "no reply in 3 s", "loading shaders"]),
        ("silent", "tcp", ["before it answered hello", "loading shaders"]),
        ("never connects", "tcp", ["before it connected", "main menu", "start_timeout"]),
        ("exits", "stdio", ["before it answered hello", "status 1", "cannot open level.dat"]),
        ("exits", "tcp", ["before it connected", "status 1", "cannot open level.dat"]),
    ],
)
def test_a_failed_start_gives_its_stage_and_log(ailment, transport, expected):
    problem = only("problem", checks_of(ailment, game={"transport": transport, "start_timeout": 3}))
    assert [words for words in expected if words not in problem] == []


def test_a_missing_program_is_named():
    problem = only("problem", checks_of("none", game={"command": ["./no-such-game"]}))
    assert "while starting" in problem
    assert "./no-such-game" in problem


@pytest.mark.parametrize(
    ("ailment", "cause"), [("broken", "broken JSON"), ("hangs", "no reply in 1 s")]
)
def test_a_failed_step_is_named(ailment, cause):
    problem = only("problem", checks_of(ailment, game={"timeout": 1}))
    assert "stopped at step 3" in problem
    assert cause in problem


def test_a_game_with_no_valid_start_fails():
    assert "no such level" in only("problem", checks_of("invalid"))


def test_misspelt_names_get_a_suggestion():
    assert "Did you mean 'coins'?" in only("problem", checks_of("none", "x > 99 and bag.coin"))
    assert "Did you mean 'RIGHT'?" in only("problem", checks_of("none", map={"script": ["RIGT"]}))


def test_nan_is_a_problem_only_where_the_goal_reads_it():
    assert "x is NaN at step 3" in only("problem", checks_of("nan"))
    assert checks_of("nan", "bag.coins > 9")["state"].status == "remark"


def test_a_dropped_field_is_a_problem_only_where_the_goal_reads_it():
    problem = only("problem", checks_of("drops", "bag.coins > 9"))
    assert "At step 3" in problem
    assert "bag.coins" in problem
    assert "bag.coins goes missing from the state at step 3" in only("remark", checks_of("drops"))


def test_a_leak_names_the_first_step_and_field():
    problem = only("problem", checks_of("leaks"))
    assert problem.startswith("reset: The reset leaks")
    assert "at step 2, in bag.coins (2, then " in problem


def test_a_deterministic_game_gets_a_remark():
    checks = checks_of("fixed seed")
    assert "deterministic" in only("remark", checks)
    assert "problem" not in statuses(checks)


def test_an_unrepeatable_game_gets_a_remark_and_is_not_said_to_leak():
    checks = checks_of("clock seed")
    assert "same process, the same seed and inputs differ at step 1, in x" in checks["repeats"].text
    assert statuses(checks) == {"ok", "remark"}


def test_a_game_may_repeat_only_within_one_process():
    text = checks_of("shows its pid")["repeats"].text
    assert "a seed repeats a run. In a new process, they differ at the reset, in pid" in text


def test_a_goal_that_holds_from_the_start_fails():
    assert "already holds" in only("problem", checks_of("none", "x < 5"))


def test_a_map_is_examined_by_its_script():
    checks = checks_of("none", map={"script": [{"action": "RIGHT", "hold": 5}]})
    assert "The script, from random starts, reaches it" in checks["goal"].text


def doctor_command(folder, ailment, *options):
    command = json.dumps([*PATIENT, ailment])
    (folder / "game.toml").write_text(f'game.command = {command}\ngoal.when = "x > 15"')
    return [sys.executable, "-m", "uncheese", "doctor", str(folder / "game.toml"), *options]


def test_the_command_fails_on_a_problem_and_prints_game_text_safely(tmp_path):
    done = subprocess.run(doctor_command(tmp_path, "broken"), capture_output=True, text=True)
    assert done.returncode == 1
    assert r"\x1b[2J" in done.stdout


def test_an_attached_game_is_examined_in_its_one_process(tmp_path):
    command = doctor_command(tmp_path, "exits", "--attach", "--json")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as doctor:
        given = dict(word.split("=") for word in doctor.stderr.readline().split() if "=" in word)
        subprocess.run([*PATIENT, "none"], env=os.environ | given, check=True, timeout=120)
        document = json.load(doctor.stdout)
    assert (doctor.returncode, document["passed"]) == (0, True)
    assert "A seed repeats a run, in this process." in [each["text"] for each in document["checks"]]


def test_a_run_that_meets_the_goal_by_luck_is_printed_and_kept(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    game = {"python": f"{Path(__file__).parents[1] / 'hunt' / 'opponents.py'}:Casino"}
    goal = {"when": "chips > 50", "kind": "bug"}
    scenario = scenario_from({"game": game, "goal": goal, "hunt": {"length": 4}}, "test")
    (luck,) = [check for check in examine(scenario) if check.topic == "luck"]
    assert "met the goal on seed" in luck.text and luck.text.endswith("LONG.")
    (kept,) = tmp_path.glob("studies/*.json")
    assert kept.name in luck.remedy
    study = run_hunt(scenario, start_from=kept, runs=60, workers=1, max_findings=1)
    assert study.findings[0].seed == json.loads(kept.read_text())["seed"]
