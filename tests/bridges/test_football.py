"""Those marked need what examples/football/build.sh makes, and run only with `-m football`."""

from importlib.util import find_spec

import pytest

from uncheese import UsageError, load_scenario
from uncheese.connect.doctor import examine
from uncheese.games import open_game
from uncheese.runner.episode import Host
from uncheese.runs import Inputs, Run

IS_BUILT = find_spec("gfootball_engine") is not None
built = pytest.mark.football


@pytest.fixture(scope="module")
def shooter(examples):
    return load_scenario(examples / "football/shooter.toml")


@pytest.fixture(scope="module")
def play_shooter(shooter):
    game = open_game(shooter)
    return lambda inputs, seed=0: Host(shooter, game).play(Run(inputs, seed))


@pytest.mark.skipif(IS_BUILT, reason="Google Research Football is built")
def test_without_the_build_the_script_is_named(shooter):
    with pytest.raises(UsageError, match=r"build\.sh"):
        open_game(shooter)


@built
def test_a_close_shot_from_the_side_scores_and_a_long_one_does_not(shooter, play_shooter):
    def goals(x, y):
        inputs = shooter.scripted({"shooter_x": x, "shooter_y": y})
        return sum(play_shooter(inputs, seed).success for seed in range(20))

    assert goals(0.85, 0.06) >= 18
    assert goals(0.6, 0) <= 2


@built
def test_a_wrong_setup_is_refused(play_shooter):
    assert play_shooter(Inputs({"shooter_y": 0.5})).invalid
    with pytest.raises(UsageError, match="Did you mean 'keeper_x'"):
        play_shooter(Inputs({"keper_x": 0.9}))


@built
@pytest.mark.parametrize("name", ["shooter", "corner"])
def test_seeds_matter_and_repeat_and_no_reset_leaks(examples, name):
    checks = examine(load_scenario(examples / "football" / f"{name}.toml"))
    passed = {check.topic for check in checks if check.status == "ok"}
    assert passed >= {"answers", "names", "state", "repeats", "reset", "seeds", "goal"}
