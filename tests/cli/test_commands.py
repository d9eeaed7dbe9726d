import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import uncheese

EXAMPLES = Path(__file__).parents[2] / "examples"
GAME = """
import random

class Pit:
    actions = ["LEFT", "RIGHT", "JUMP"]

    def reset(self, seed, setup):
        self.rng, self.x, self.grip = random.Random(seed), 0, setup["grip"]
        return {"x": 0, "out": False}

    def step(self, action, args):
        self.x += {"LEFT": -1, "RIGHT": 1}.get(action, 0)
        chance = 0.97 if self.grip > 6 else 0.1
        return {"x": self.x, "out": action == "JUMP" and self.x == 2 and self.rng.random() < chance}
"""
SCENARIO = """
[game]
python = "pit.py:Pit"

[setup]
grip = { min = 0, max = 10 }

[goal]
when = "out"
near = "abs(x - 2)"

[hunt]
length = 6

[map]
script = [{ action = "RIGHT", hold = 2 }, "JUMP"]
"""


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "mon jeu é"
    folder.mkdir()
    (folder / "pit.py").write_text(GAME)
    (folder / "pit.toml").write_text(SCENARIO)
    return folder


def run(folder, line):
    command = [sys.executable, "-m", "uncheese", *(line.split() if isinstance(line, str) else line)]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


def answer(folder, line):
    done = run(folder, line)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "key"), [("hunt", "findings"), ("map", "regions"), ("map --method paper", "regions")]
)
def test_one_worker_and_two_give_the_same(folder, line, key):
    line += " pit.toml --steps 4500 --seed 3 --json --workers"
    one, two = answer(folder, f"{line} 1"), answer(folder, f"{line} 2")
    assert one["study"] != two["study"]
    assert 4400 < one["steps"] == two["steps"] <= 4500
    for found in one[key] + two[key]:
        assert (folder / found.pop("file")).is_file()
    assert one[key] == two[key] != []


@pytest.mark.slow
def test_more_workers_than_runs_in_flight_give_the_same_and_say_how_to_use_them(folder):
    line = "map pit.toml --runs 300 --json --workers"
    few, many = answer(folder, f"{line} 1"), run(folder, f"{line} 17")
    assert "--in-flight 34" in many.stderr
    rules = [
        [region["rules"] for region in each["regions"]] for each in (few, json.loads(many.stdout))
    ]
    assert rules[0] == rules[1] != []

    assert answer(folder, f"{line} 1 --in-flight 40 --out wide")["runs"] == 300
    assert uncheese.Study(folder / "wide").spec.in_flight == 40
    assert "keeps 40 runs in flight" in run(folder, "resume wide --in-flight 16").stderr


def test_the_schema_is_written_as_utf8_with_no_shell(folder):
    assert run(folder, "schema --out schema.json").returncode == 0
    assert json.loads((folder / "schema.json").read_text("utf-8")) == answer(folder, "schema")


@pytest.mark.slow
def test_a_players_report_is_shrunk_and_a_nightly_job_fails_on_it(folder):
    (folder / "report.txt").write_bytes("LEFT\r\nRIGHT x 3, JUMP\r\n".encode("utf-8-sig"))
    done = run(folder, "hunt pit.toml --from report.txt --steps 6000 --fail-on-finding --out s")
    assert done.returncode == 1
    assert "1. Exploit: RIGHT x 2, JUMP" in done.stdout

    again = run(folder, "hunt pit.toml --runs 10 --out s")
    assert again.returncode == 2 and "already holds a study" in again.stderr
    assert uncheese.Study(folder / "s").findings


def test_nothing_found_says_what_was_tried_and_how_to_go_on(folder):
    (folder / "pit.toml").write_text(SCENARIO.replace('"out"', '"x > 50"').replace("- 2", "- 50"))
    done = run(folder, "hunt pit.toml --runs 40 --out s")
    assert done.returncode == 0
    assert "too small to confirm anything" in done.stderr
    for said in (
        "No exploit found in 40 runs",
        "up to 6 actions",
        "went from 50 down to",
        "resume s",
    ):
        assert said in done.stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("verb", "old", "new", "status", "message"),
    [
        ("hunt", '"out"', '"x > 0 or ouy"', 2, "no 'ouy'. Did you mean 'out'?"),
        ("hunt", "abs(x", "abs(xx", 2, "goal.near"),
        ("hunt", "[hunt]", "[actions.JUPM]\nhold = 2\n[hunt]", 2, "Did you mean 'JUMP'?"),
        ("hunt", "pit.py:Pit", "pit.py:Pti", 2, "Did you mean 'Pit'?"),
        ("hunt", 'python = "pit.py:Pit"', 'command = ["./gone"]', 3, "no program './gone'"),
        ("hunt", 'python = "pit.py:Pit"', 'atari = "icehockey"', 2, "Did you mean 'ice_hockey'?"),
        ("map", '"JUMP"]', '"jump"]', 2, "map.script: the game has no action 'jump'"),
        ("map", "script =", "# script =", 2, "nothing to play"),
    ],
)
def test_a_mistake_is_one_message_and_leaves_no_study(folder, verb, old, new, status, message):
    (folder / "pit.toml").write_text(SCENARIO.replace(old, new))
    done = run(folder, f"{verb} pit.toml --json --out s")
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr and "Traceback" not in done.stderr
    assert not (folder / "s").exists()


def test_a_missing_extra_names_its_install_command(folder):
    (folder / "ale_py.py").write_text("raise ModuleNotFoundError(name='ale_py')")
    (folder / "pit.toml").write_text(SCENARIO.replace('python = "pit.py:Pit"', 'atari = "pong"'))
    command = [sys.executable, "-m", "uncheese", "hunt", "pit.toml"]
    environment = {**os.environ, "PYTHONPATH": str(folder)}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 2 and 'pip install ".[atari]"' in done.stderr


def test_help_loads_no_numerical_library(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "uncheese", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "uncheese.cli.app" in done.stderr and "--install-completion" in done.stdout
    assert not any(name in done.stderr for name in ("numpy", "scipy", "matplotlib"))
    assert run(tmp_path, "--version").stdout.startswith("uncheese 0.")


@pytest.mark.slow
def test_a_script_can_hunt_its_own_class_and_check_the_finding_later(folder):
    script = """
import uncheese

def is_out(states):
    return states[-1]["out"]

if __name__ == "__main__":
    scenario = uncheese.Scenario(
        game=uncheese.PythonGame(python=Pit),
        setup={"grip": uncheese.Range(min=0, max=10)},
        goal=uncheese.Goal(when=is_out),
        map=uncheese.Map(script=["RIGHT", "RIGHT", "JUMP"]),
    )
    uncheese.run_hunt(scenario, steps=9000, max_findings=1, out="hunt", seed=1)
    study = uncheese.run_map(scenario, runs=500, out="map")
    print(study.predict({"grip": 2}), study.predict({"grip": 9}))
"""
    (folder / "mine.py").write_text(GAME + script)
    done = subprocess.run([sys.executable, "mine.py"], cwd=folder, capture_output=True, text=True)
    assert list(map(float, done.stdout.split())) == pytest.approx([0.1, 0.97], abs=0.12), (
        done.stderr
    )

    clone = folder.rename(folder.with_name("clone"))
    checks = json.loads(run(clone, "check hunt map --json").stdout)["checks"]
    assert [check["status"] for check in checks] == ["present", "present"]


def test_every_public_name_is_there_and_in_the_manual():
    manual = (EXAMPLES.parent / "docs" / "python.md").read_text(encoding="utf-8")
    for name in uncheese.__all__:
        assert getattr(uncheese, name).__name__ == name
        assert f"`{name}" in manual


def test_atari_hunt(tmp_path):
    scenario = (EXAMPLES / "atari" / "ice-hockey.toml").read_text()
    (tmp_path / "hockey.toml").write_text(scenario.replace("[hunt]", "[hunt]\nreliability = 0.3"))
    result = answer(tmp_path, "hunt hockey.toml --steps 4000 --max-findings 1 --json")
    assert result["noise"] == "sticky actions of 0.25"
    assert result["findings"][0]["interval"][0] >= 0.3


@pytest.mark.slow
def test_atari_map(tmp_path):
    scenario = (EXAMPLES / "atari" / "bowling.toml").read_text()
    (tmp_path / "bowling.toml").write_text(scenario.replace(">= 8", ">= 5"))
    (region, *_) = answer(tmp_path, "map bowling.toml --runs 250 --json")["regions"]
    assert "stand" in region["rules"][0]["bounds"]
    assert region["successes"] > 0.4 * region["trials"]
