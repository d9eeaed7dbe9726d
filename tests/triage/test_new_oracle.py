"""A new oracle is one class in one file: this drops two into a copy of the package."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import uncheese

ORACLE = """
from uncheese.oracles.base import Oracle
from uncheese.oracles.positions import signature_here


class Watch(Oracle):
    name = kind = "{name}"
    threshold = {threshold}

    def after_step(self, reader, played):
        return signature_here(reader, played) if reader.state["{name}"] else None
"""
GAME = """
import random

class Game:
    actions = ["BUY", "SELL", "BET", "WAIT"]

    def reset(self, seed, setup):
        self.rng, self.last = random.Random(seed), ""
        return {{"debt": False, "streak": False, "won": False}}

    def step(self, action, args):
        pair, self.last = (self.last, action), action
        return {{
            "debt": {broken} and pair == ("BUY", "BUY"),
            "streak": pair == ("SELL", "BET") and self.rng.random() < (0.95 if {broken} else 0.1),
            "won": False,
        }}
"""
SCENARIO = """
[game]
python = "game.py:Game"
[setup]
purse = { min = 0, max = 9 }
[goal]
when = "won"
[hunt]
length = 5
[map]
script = ["WAIT", "BUY", "BUY", "WAIT"]
"""


@pytest.fixture
def command(tmp_path):
    package = shutil.copytree(Path(uncheese.__file__).parent, tmp_path / "copy" / "uncheese")
    for name, threshold in {"debt": None, "streak": 0.7}.items():
        (package / "oracles" / f"{name}.py").write_text(
            ORACLE.format(name=name, threshold=threshold)
        )
    (tmp_path / "game.py").write_text(GAME.format(broken=True))
    (tmp_path / "s.toml").write_text(SCENARIO)

    def run(line):
        done = subprocess.run(
            [sys.executable, "-m", "uncheese", *line.split()],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(package.parent)},
            capture_output=True,
            text=True,
        )
        assert done.returncode in (0, 1) and "Traceback" not in done.stderr, done.stderr
        return json.loads(done.stdout) if "--json" in line else done.stdout

    return run


def found(answer):
    return {f["kind"]: [move["action"] for move in f["actions"]] for f in answer["findings"]}


@pytest.mark.slow
def test_its_hits_are_triaged_stored_reported_checked_and_compared(command, tmp_path):
    answer = command("hunt s.toml --runs 1500 --workers 1 --out old --json")
    assert len(answer["findings"]) == 2
    assert found(answer) == {"debt": ["BUY", "BUY"], "streak": ["SELL", "BET"]}
    study = uncheese.Study(tmp_path / "old")
    assert study.results.error_spent["streak"] > study.results.error_spent["goal"] == 0
    assert any("debt" in sample.hits for sample in study.samples())
    assert re.search(r"Debt \d", (tmp_path / "old" / "report.html").read_text("utf-8"))
    debt = next(each["file"] for each in answer["findings"] if each["kind"] == "debt")
    assert "At step 2: debt." in command(f"replay {debt}")
    assert found(command("map s.toml --runs 200 --workers 1 --json")) == {"debt": ["BUY", "BUY"]}

    def statuses():
        checks = command("check old/findings --runs 300 --workers 1 --json")["checks"]
        return [check["status"] for check in checks]

    assert statuses() == ["present", "present"]
    (tmp_path / "game.py").write_text(GAME.format(broken=False))
    assert statuses() == ["fixed", "fixed"]
    command("hunt s.toml --runs 100 --workers 1 --out new")
    changes = command("diff old new --workers 1 --json")["changes"]
    assert [change["status"] for change in changes] == ["gone", "gone"]
