import json
import subprocess
import sys

import pytest

GAME = """
class Range:
    actions = ["SHOOT"]

    def reset(self, seed, setup):
        self.setup = setup
        return {"hit": False}

    def step(self, action, args):
        return {"hit": self.setup["x"] < 5 and self.setup["y"] > 6}
"""
SCENARIO = """
[game]
python = "range.py:Range"
[setup]
x = {{ min = 0, max = 10 }}
y = {{ min = 0, max = 10 }}
[goal]
when = "{when}"
[map]
script = ["SHOOT"]
paper = {{ initial = 100, batch = 40 }}
"""
SMALL = ["--cells", "10", "--repeats", "1", "--iterations", "2"]


@pytest.fixture
def accuracy(tmp_path):
    def run(*arguments, when="hit"):
        (tmp_path / "range.py").write_text(GAME)
        (tmp_path / "range.toml").write_text(SCENARIO.format(when=when))
        command = [sys.executable, "-m", "uncheese", "accuracy", "range.toml", "--workers", "1"]
        return subprocess.run([*command, *arguments], cwd=tmp_path, capture_output=True, text=True)

    return run


def test_rates_each_sampler_on_a_users_game(accuracy):
    done = accuracy(*SMALL, "--sampler", "uniform", "--sampler", "boundary", "--json")
    document = json.loads(done.stdout)
    assert (document["grid"], document["positive_cells"]) == ([10, 10], 5 * 4)
    assert list(document["samplers"]) == ["uniform", "boundary"]
    rows = document["samplers"]["boundary"]
    assert [row["runs"] for row in rows] == [100, 140, 180]
    assert (rows[-1]["true_positive"], rows[-1]["false_positive"]) == (1, 0)


def test_a_game_with_no_sweet_spot_has_no_true_positive_rate(accuracy):
    lines = accuracy(*SMALL, when="hit and x > 7").stdout.splitlines()
    assert lines[0].startswith("0 of 100 cells")
    assert lines[-1].split() == ["2", "180", "-", "0.0%", "-", "0.0%"]


@pytest.mark.parametrize(
    ("arguments", "when", "remedy"),
    [
        (["--sampler", "baging"], "hit", "bagging"),
        (["--cells", "5000"], "hit", "lower --cells"),
        (SMALL, "hitt", "'hit'"),
    ],
)
def test_bad_input_gets_one_message(accuracy, arguments, when, remedy):
    done = accuracy(*arguments, when=when)
    assert done.returncode == 2
    assert remedy in done.stderr and "Traceback" not in done.stderr
