"""An Atari run is the same whatever was played before it."""

import random
from contextlib import closing

import pytest

from uncheese import Scenario
from uncheese.games import open_game

pytest.importorskip("ale_py")


def states(game, seed, steps):
    rng, first = random.Random(seed), game.reset(seed, {}).state
    return [first, *(game.step(rng.choice(game.info.actions), {}).state for _ in range(steps))]


@pytest.mark.parametrize(
    "table",
    [
        *({"atari": name} for name in ("qbert", "tetris", "atlantis2")),
        {"gymnasium": "ALE/Qbert-v5", "options": {"obs_type": "ram"}},
    ],
    ids=str,
)
def test_the_first_run_of_a_seed_plays_as_the_later_ones(table):
    with closing(open_game(Scenario(game=table))) as game:
        first = states(game, 1, 100)
        assert states(game, 1, 100) == first
        states(game, 2, 250)
        assert states(game, 1, 100) == first


@pytest.mark.parametrize("name", ["qbert", "tetris"])
def test_a_snapshot_plays_the_same_in_a_new_emulator(name):
    scenario = Scenario(game={"atari": name, "sticky": 0})
    with closing(open_game(scenario)) as used, closing(open_game(scenario)) as new:
        states(used, 1, 20)
        new.reset(1, {})
        new.load(used.save())
        for _ in range(20):
            assert new.step("FIRE", {}).state == used.step("FIRE", {}).state


def test_a_run_that_ends_in_a_half_drawn_frame_leaves_no_trace():
    with closing(open_game(Scenario(game={"atari": "tic_tac_toe_3d", "sticky": 0}))) as game:
        first = states(game, 1, 30)
        states(game, 0, 17)  # the console draws nothing while it thinks about its move
        assert states(game, 1, 30) == first
