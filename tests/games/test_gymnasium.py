"""What is particular to Gymnasium: its spaces, its masks and its Atari games."""

from contextlib import closing

import numpy as np
import pytest

from uncheese import Scenario, UsageError
from uncheese.buttons import pad_of
from uncheese.games import open_game
from uncheese.games.interface import GameFault, plain

gymnasium = pytest.importorskip("gymnasium")
spaces = gymnasium.spaces


class Echo(gymnasium.Env):
    """Shows the action that it was sent, and refuses one that is outside its space."""

    observation_space = spaces.Discrete(1)

    def __init__(self, space):
        self.action_space = space

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        assert action in self.action_space
        return 0, 0.0, False, False, {"sent": action}


class Masked(Echo):
    def __init__(self, space, mask):
        super().__init__(space)
        self.action_masks = lambda: mask


def opened(name, **options):
    return closing(open_game(Scenario(game={"gymnasium": name, "options": options})))


@pytest.fixture
def game_of():
    def make(kind, *arguments):
        gymnasium.register("Own-v0", lambda: kind(*arguments))
        return opened("Own-v0")

    yield make
    del gymnasium.registry["Own-v0"]


@pytest.mark.parametrize(
    ("space", "count", "action", "args", "sent"),
    [
        (spaces.Discrete(3, start=-1), 3, "-1", {}, -1),
        (spaces.MultiBinary(3), 8, "a0+a2", {}, [1, 0, 1]),
        (spaces.MultiBinary([2, 2]), 16, "none", {}, [[0, 0], [0, 0]]),
        (spaces.MultiDiscrete([2, 3], start=[0, -1]), 6, "a0+a1_1", {}, [1, 1]),
        (spaces.MultiDiscrete([20, 20]), 1, "ACT", {"a0": 19, "a1": 3}, [19, 3]),
        (spaces.MultiBinary(9), 1, "ACT", {"a8": 1}, [0] * 8 + [1]),
    ],
)
def test_each_space_is_played(game_of, space, count, action, args, sent):
    with game_of(Echo, space) as game:
        assert len(game.reset(0, {}).legal) == count
        assert game.step(action, args).state["info"]["sent"] == sent


def test_a_search_sees_a_gamepad_as_buttons(game_of):
    with game_of(Echo, spaces.MultiDiscrete([3, 2])) as game:
        groups = pad_of(game.info.actions).groups
    assert set(map(frozenset, groups)) == {frozenset(["a0_1", "a0_2"]), frozenset(["a1"])}


@pytest.mark.parametrize(
    ("space", "mask", "legal"),
    [
        (spaces.Discrete(3), [True, False, True], ("0", "2")),
        (spaces.MultiDiscrete([3, 2]), [1, 0, 1, 0, 1], ("a1", "a0_2+a1")),
        (spaces.MultiDiscrete([3, 2]), ([1, 0, 0], [1, 1]), ("none", "a1")),
    ],
)
def test_a_mask_decides_what_is_legal(game_of, space, mask, legal):
    with game_of(Masked, space, mask) as game:
        assert game.reset(0, {}).legal == game.step(legal[0], {}).legal == legal


def test_a_mask_of_the_wrong_length_is_named(game_of):
    complaint = pytest.raises(GameFault, match="has 1 flags, and needs 3")
    with game_of(Masked, spaces.Discrete(3), [True]) as game, complaint:
        game.reset(0, {})


def test_an_unknown_name_is_told_how_to_name_its_package():
    with pytest.raises(UsageError, match='"package:Flappy-v0"'):
        open_game(Scenario(game={"gymnasium": "Flappy-v0"}))


def test_another_space_is_refused(game_of):
    with pytest.raises(UsageError, match="Text actions"):
        game_of(Echo, spaces.Text(3))


@pytest.mark.parametrize(("options", "frames"), [({}, 4), ({"frameskip": 1}, 1)])
def test_an_atari_step_lasts_all_its_frames(options, frames):
    pytest.importorskip("ale_py")
    with opened("ALE/Pong-v5", **options) as game:
        assert game.info.step_seconds == frames / 60


@pytest.mark.parametrize("kind", [bool, np.uint8, np.int64, np.float16, np.float32, object, str])
def test_an_array_becomes_plain_lists(kind):
    (row,) = plain(np.ones((1, 2), kind))
    assert type(row) is list
    assert {type(each) for each in row} <= {bool, int, float, str}


def test_a_scenario_names_the_actions_and_the_observations_numbers():
    names = {"actions": ["LEFT", "RIGHT"], "fields": ["x", "speed", "angle", "spin"]}
    with closing(open_game(Scenario(game={"gymnasium": "CartPole-v1", **names}))) as game:
        start = game.reset(0, {})
        assert start.legal == ("LEFT", "RIGHT") and "obs" not in start.state
        assert game.step("RIGHT", {}).state["speed"] > start.state["speed"]


@pytest.mark.parametrize(
    ("names", "said"),
    [
        ({"actions": ["LEFT"]}, "1 names do not fit the actions"),
        ({"fields": ["x", "speed"]}, "2 names do not fit the observation"),
        ({"fields": ["x", "speed", "angle", "score"]}, "already has 'score'"),
    ],
)
def test_names_that_do_not_fit_are_refused(names, said):
    with pytest.raises(UsageError, match=said):
        open_game(Scenario(game={"gymnasium": "CartPole-v1", **names}))
