"""A scan as users run it, with `check`, `diff`, `replay` and `resume`."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from benchmarks.scans import levels
from uncheese import Scenario, Study, UsageError, run_check, run_hunt, run_scan

GAME = '[game]\npython = "levels.py:{}"\n[setup]\n{}\n[scan]\n{}\n'
CASES = {
    "softlock": ("Ferry", "wait = 1000000", "wait = 50", 'finish = "won"'),
    "loop": ("Towns", "fixed = false", "fixed = true", 'wealth = ["gold", "bag"]\ntime = "day"'),
    "escape": ("Platforms", 'hole = "gap"', 'hole = "pit"', "bounds = [[0, 60], [-5, 20]]"),
    "bug": ("Turret", "fixed = false", "fixed = true", ""),
}


@pytest.fixture
def command(tmp_path):
    shutil.copy(levels.__file__, tmp_path)

    def run(*arguments, status=0, **variables):
        done = subprocess.run(
            [sys.executable, "-m", "uncheese", *map(str, arguments)],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            env=os.environ | variables,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return json.loads(done.stdout) if "--json" in arguments else done.stdout + done.stderr

    return run


@pytest.mark.slow
@pytest.mark.parametrize("kind", CASES)
def test_a_finding_is_present_until_the_game_is_mended(kind, command, tmp_path):
    game, broken, mended, table = CASES[kind]
    file = tmp_path / "level.toml"
    file.write_text(GAME.format(game, broken, table))
    options = "--steps", 30_000, "--max-findings", 1, "--fail-on-finding", "--json"
    (finding,) = command("scan", file, *options, status=1)["findings"]
    assert finding["kind"] == kind
    path = tmp_path / finding["file"]
    assert "It played the same as the recorded run." in command("replay", path)
    assert [each.status for each in run_check(path, runs=200)] == ["present"]
    file.write_text(GAME.format(game, mended, table))
    assert [each.status for each in run_check(path, runs=200)] == ["fixed"]


@pytest.mark.slow
def test_a_route_is_kept_as_required_and_a_diff_shows_what_was_walled_off(command, tmp_path):
    table = 'reach.hall = "x == 11 and y == 3"'
    for name, wall in {"open": "[0, 0]", "shut": "[8, 1]"}.items():
        file = tmp_path / f"{name}.toml"
        file.write_text(GAME.format("Castle", f"fixed = true\nwall = {wall}", table))
        document = command("scan", file, "--steps", 4000, "--out", name, "--json")
        assert (document["reached"], document["findings"]) == ({"hall": name == "open"}, [])

    diff = command("diff", "open", "shut", "--json")
    assert [change["status"] for change in diff["changes"]] == ["gone"]
    assert diff["now_reached"]["areas"] == []
    assert [area["extent"] for area in diff["no_longer_reached"]["areas"]] == [
        {"x": [8, 11], "y": [1, 3]}
    ]
    assert "No longer reached" in (tmp_path / "shut" / "diff.html").read_text()

    route = min((tmp_path / "open" / "routes").iterdir())
    assert [each.passes for each in run_check(route, runs=300)] == [True]
    shutil.copy(tmp_path / "shut.toml", tmp_path / "open.toml")
    assert [each.passes for each in run_check(route, runs=300)] == [False]


@pytest.mark.slow
def test_one_seed_gives_one_scan_on_any_number_of_workers_and_it_resumes(command, tmp_path):
    (tmp_path / "level.toml").write_text(GAME.format("Ferry", "wait = 1000000", 'finish = "won"'))
    for workers in (1, 3):
        command("scan", "level.toml", "--steps", 3000, "--workers", workers, "--out", workers)
    assert Study(tmp_path / "1").results == Study(tmp_path / "3").results

    shown = command("resume", "1", "--steps", 12_000, FORCE_COLOR="1", COLUMNS="200")
    assert "29 places, 1 found" in shown  # while it runs
    assert "  Soft-lock: RIGHT x 7, DIVE" in shown
    assert "it tried every action in each of the 3 states there" in shown
    assert "It saw 29 places, over x 0 to 42." in shown


def test_an_accepted_soft_lock_is_left_out(command, tmp_path):
    (tmp_path / "level.toml").write_text(GAME.format("Ferry", "wait = 1000000", 'finish = "won"'))
    study = run_scan(tmp_path / "level.toml", steps=14_000, max_findings=1, out=tmp_path / "a")
    text = study.file_of(study.findings[0]).read_text()
    (tmp_path / "findings").mkdir()
    (tmp_path / "findings" / "island.json").write_text(
        text.replace('"mark": null', '"mark": "accepted"')
    )
    study = run_scan(tmp_path / "level.toml", steps=5000, out=tmp_path / "b")
    assert (study.findings, len(study.results.silenced)) == ([], 1)


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"finish": "wonn"}, "scan.finish.*no 'wonn'"),
        ({"finish": "keys == 0"}, "already holds at the reset"),
        ({"wealth": "coin"}, "no 'coin'"),
        ({"wealth": ["coins * 2"]}, "no name in the state"),
        ({"never": {"low": "keys < 0,5"}}, "scan.never.low"),
        ({"bounds": [[0, 20]]}, "for 1 coordinates, and the state's names suggest x, y"),
        ({"bounds": [[0, 20], [50, 60]]}, "y begins at 1"),
        ({"position": ["open"]}, "gives no number"),
        ({"position": ["x"], "bounds": [[0, 1], [0, 1]]}, "Give one .low, high. for each"),
        ({"ignore": ["("]}, "no regular expression"),
        ({"errors": ["a|"]}, "would match every line"),
    ],
)
def test_a_mistake_in_the_table_is_named(table, words, tmp_path):
    game = {"python": f"{levels.__file__}:Castle"}
    with pytest.raises((UsageError, ValueError), match=words):
        run_scan(Scenario(game=game, scan=table), steps=2000, out=tmp_path / "study")
    assert not (tmp_path / "study").exists()


def test_a_hunt_still_needs_a_goal(tmp_path):
    with pytest.raises(UsageError, match="a hunt needs one"):
        run_hunt(Scenario(game={"python": "levels.py:Castle"}), out=tmp_path / "study")
