"""An Atari run is the same whatever was played before it."""

import random
from contextlib import closing
from dataclasses import replace
from unittest.mock import patch

import pytest

from uncheese import Scenario
from uncheese.games import open_game
from uncheese.runner.episode import Host
from uncheese.runs import Inputs, Move, Purpose, Run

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


@pytest.mark.parametrize("snapshots", [True, False])
def test_a_search_loads_an_earlier_reset_and_a_proof_never_does(snapshots):
    scenario = Scenario(game={"gymnasium": "ALE/Qbert-v5", "snapshots": snapshots})
    moves = tuple(Move(name) for name in random.Random(0).choices("02345", k=150))
    run = Run(Inputs(actions=moves), 1, Purpose.SEARCH, observe=True)
    with closing(open_game(scenario)) as game, patch.object(game, "reset", wraps=game.reset) as spy:
        host = Host(scenario, game)
        first, other, again = (host.play(replace(run, seed=seed)) for seed in (1, 2, 1))
        assert spy.call_count == (2 if snapshots else 3)
        proof = host.play(replace(run, purpose=Purpose.CONFIRM))
        assert spy.call_count == (3 if snapshots else 4)
    first, other, again, proof = (
        e.readings.numbers.tobytes() for e in (first, other, again, proof)
    )
    assert first == again == proof != other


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
