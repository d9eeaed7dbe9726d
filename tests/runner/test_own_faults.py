"""An exception in uncheese is never a finding against the game."""

import pytest

from tests.games.support import start_uncheese

# The game shares a process with the worker, so it can plant a fault in uncheese's own code.
GAME = """
import uncheese.runner.readings

class Game:
    actions = ["GO"]

    def reset(self, seed, setup):
        uncheese.runner.readings.Observer.{method} = lambda *arguments: 1 / 0
        return {{"x": 0}}

    def step(self, action, args):
        return {{"x": 1}}
"""


@pytest.mark.parametrize("method", ["see", "readings"], ids=["during a run", "after it"])
def test_a_fault_of_ours_ends_the_study_and_blames_no_game(tmp_path, method):
    (tmp_path / "game.py").write_text(GAME.format(method=method))
    (tmp_path / "scenario.toml").write_text('[game]\npython = "game.py:Game"\n')
    scan = start_uncheese(tmp_path, "scan", ".", "--steps", 5000, "--out", "study")
    said, errors = scan.communicate(timeout=120)
    assert scan.returncode == 3
    assert "uncheese itself failed" in errors and "ZeroDivisionError" in errors
    assert "Crash" not in said and not list(tmp_path.glob("study/findings/*"))
