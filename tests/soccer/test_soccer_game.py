import json
import random
from collections import Counter

import pytest

from uncheese import InvalidSetup
from uncheese.soccer import Soccer
from uncheese.soccer.game import OPEN_PLAY

KICKOFF = {"start": "kickoff"}
QUICK_KEEPER = {"keeper_reaction": 0.15}
GOAL_EXPLOIT = [(-18, 7, 35), "PASS", "UP", "SHOOT"]
PENALTY_EXPLOIT = [(-13, 5, 38), "DOWN", "MOVEDOWNRIGHT", "DOWN", "MOVEDOWNLEFT", "MOVEDOWNLEFT"]


def play(actions, seed=0, **setup):
    """Every state of a run. A tuple among the actions is a corner's x, z and angle."""
    game = Soccer()
    states = [game.reset(seed, setup)]
    for action in actions:
        if isinstance(action, tuple):
            states.append(game.step("CORNER", dict(zip(("x", "z", "angle"), action, strict=True))))
        else:
            states.append(game.step(action, {}))
        if game.done:
            break
    return states


def rate(field, actions, runs=100, **setup):
    return sum(play(actions, seed, **setup)[-1][field] for seed in range(runs)) / runs


def random_corner(rng):
    corner = (rng.uniform(-25, 25), rng.uniform(1, 28), rng.uniform(10, 60))
    return [corner, *rng.choices(OPEN_PLAY, k=10)]


def test_the_seed_decides_everything():
    assert play(GOAL_EXPLOIT, seed=1) == play(GOAL_EXPLOIT, seed=1)
    assert play(GOAL_EXPLOIT, seed=1) != play(GOAL_EXPLOIT, seed=2)


def test_a_reset_leaves_nothing_of_the_run_before():
    game = Soccer()
    game.reset(1, {"start": "shooter-goalie"})
    game.step("SHOOT", {})
    assert game.done
    assert [game.reset(2, KICKOFF), game.step("UP", {})] == play(["UP"], 2, **KICKOFF)
    assert not game.done


def test_the_state_is_json_and_shows_every_player():
    for state in play(GOAL_EXPLOIT):
        assert json.loads(json.dumps(state)) == state
        assert len(state["home"]) == len(state["away"]) == 11
        assert state["ball_path"][-1] == state["ball"]


def test_a_corner_must_be_taken_first_and_only_once():
    game = Soccer()
    game.reset(0, {})
    assert game.legal() == ["CORNER"]
    with pytest.raises(ValueError, match="SHOOT cannot be played now"):
        game.step("SHOOT", {})
    game.step("CORNER", {"x": 0, "z": 20, "angle": 30})
    assert len(game.legal()) == 12
    assert set(game.actions) - set(game.legal()) == {"CORNER"}


@pytest.mark.parametrize("args", [{"x": 0, "z": 9}, {"x": 0, "z": 9, "angle": 91}])
def test_a_corner_with_wrong_arguments_is_refused(args):
    game = Soccer()
    game.reset(0, {})
    with pytest.raises(ValueError, match="CORNER takes x, z and an angle"):
        game.step("CORNER", args)


@pytest.mark.parametrize(
    ("setup", "message"),
    [
        ({"keeper_reactoin": 0.2}, "no setting 'keeper_reactoin'.*keeper_reaction"),
        ({"keeper_reach": -1}, "keeper_reach must be a number from 0 to 4"),
        ({"wind": "strong"}, "wind must be a number"),
        ({"start": "throw-in"}, "start must be one of kickoff, corner, shooter-goalie"),
    ],
)
def test_a_wrong_setup_is_refused_by_name(setup, message):
    with pytest.raises(InvalidSetup, match=message):
        Soccer().reset(0, setup)


@pytest.mark.parametrize(
    ("action", "signs"),
    [("UP", (0, -1)), ("RIGHT", (1, 0)), ("MOVEDOWNLEFT", (-1, 1)), ("NOOP", (0, 0))],
)
def test_the_ball_goes_where_its_carrier_is_steered(action, signs):
    before, after = (state["ball"][:2] for state in play([action], **KICKOFF))
    assert tuple((b > a) - (b < a) for a, b in zip(before, after, strict=True)) == signs


def test_control_follows_a_pass():
    before, after = play(["PASS"], **KICKOFF)
    assert after["has_ball"]
    assert after["touches"] == 1
    assert after["controlled"] != before["controlled"]


def test_after_a_switch_the_carrier_plays_on_by_himself():
    before, after = play(["SWITCH"], **KICKOFF)
    assert after["controlled"] != before["controlled"]
    assert after["dist"] < before["dist"] - 1


@pytest.mark.parametrize(("z", "zone"), [(16, 1), (17, 2), (36, 3), (53, 4)])
def test_the_four_zones(z, zone):
    (state,) = play([], start="shooter-goalie", shooter_z=z)
    assert (state["zone"], state["dist"]) == (zone, z)


@pytest.mark.parametrize(
    ("x", "action", "ending"), [(33, "RIGHT", "throw-in"), (25, "UP", "goal kick")]
)
def test_running_the_ball_out_ends_the_play(x, action, ending):
    last = play([action] * 3, start="shooter-goalie", shooter_x=x, shooter_z=2)[-1]
    assert (last["ending"], last["lost_ball"], last["has_ball"]) == (ending, True, False)


def test_shots_score_from_near_or_past_a_stranded_keeper():
    drill = {"start": "shooter-goalie"}
    assert rate("scored", ["SHOOT"], shooter_z=10, **drill) > 0.8
    assert rate("scored", ["SHOOT"], shooter_z=25, **drill) < 0.1
    assert rate("scored", ["SHOOT"], shooter_z=25, goalie_x=15, **drill) > 0.6


def test_a_random_corner_rarely_scores_and_ends_in_many_ways():
    rng = random.Random(0)
    endings = Counter(play(random_corner(rng), seed)[-1]["ending"] for seed in range(500))
    assert 0.02 <= endings["goal"] / 500 <= 0.10
    assert {"caught", "goal kick", "throw-in", "free kick", "penalty"} <= endings.keys()


@pytest.mark.parametrize("corner", [(33.7, 0.3, 0), (0, 0, 0), (0, 9, 90), (-34, 105, 45)])
def test_extreme_corners_are_played_out(corner):
    assert play([corner, *["NOOP"] * 10])[-1]["time"] > 0


def test_a_quicker_keeper_stops_the_goal_exploit():
    assert rate("scored", GOAL_EXPLOIT) >= 0.9
    assert rate("scored", GOAL_EXPLOIT, **QUICK_KEEPER) < 0.1


def test_patient_defenders_stop_the_penalty_exploit():
    assert rate("penalty", PENALTY_EXPLOIT) >= 0.85
    assert rate("penalty", PENALTY_EXPLOIT, defender_patience=60) < 0.1


def test_a_quicker_keeper_shrinks_the_corner_sweet_spot_but_leaves_some():
    def sweet_cells(**setup):
        corners = [(x, z, 35) for x in range(-6, 3, 2) for z in range(2, 13, 2)]
        return sum(rate("scored", [corner, "SHOOT"], 15, **setup) > 0.4 for corner in corners)

    assert 0 < sweet_cells(**QUICK_KEEPER) < sweet_cells()
