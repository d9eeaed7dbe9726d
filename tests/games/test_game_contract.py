"""One contract for every kind of game, checked through the adapters that a worker uses."""

import copy
import json
import random
from contextlib import chdir, closing
from dataclasses import replace

import pytest

from tests.games.support import GAMES, make_lock
from uncheese import InvalidSetup, Move, Scenario, UsageError
from uncheese.games import open_game
from uncheese.games.interface import GameFault
from uncheese.runner.episode import Host
from uncheese.runner.pool import Pool
from uncheese.runs import Ending, Inputs, Run

LIBRARY_GAMES = {
    "taxi": ("gymnasium", {"gymnasium": "Taxi-v4"}),
    "pendulum": ("gymnasium", {"gymnasium": "Pendulum-v1"}),
    "atari": ("ale_py", {"atari": "breakout", "sticky": 0.25, "start_delay": 5}),
}


def scenario_of(game):
    return Scenario(game=game, goal={"when": "step >= 12"})


def library_game(name):
    module, table = LIBRARY_GAMES[name]
    pytest.importorskip(module)
    return scenario_of(table)


@pytest.fixture(scope="module", params=[*GAMES, *LIBRARY_GAMES])
def scenario(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("a game in café")
    if request.param in LIBRARY_GAMES:
        return library_game(request.param).located(folder)
    return scenario_of(make_lock(folder, request.param).game).located(folder)


def opened(scenario):
    with chdir(scenario.folder):
        return closing(open_game(scenario))


@pytest.fixture(scope="module")
def game(scenario):
    with opened(scenario) as game:
        yield game


def wander(game, seed, steps=60):
    """Each view as it was handed over, and a copy made at that moment."""
    rng = random.Random(0)
    views = [game.reset(seed, {})]
    copies = [copy.deepcopy(views[0])]
    while len(views) <= steps and not views[-1].done:
        action = rng.choice(views[-1].legal)
        ranges = game.info.arguments.get(action, {})
        args = {name: rng.uniform(each["min"], each["max"]) for name, each in ranges.items()}
        views.append(game.step(action, args))
        copies.append(copy.deepcopy(views[-1]))
    return views, copies


def test_it_names_its_actions_and_offers_only_those(game):
    assert game.info.actions and game.info.step_seconds > 0
    for view in wander(game, 1)[0]:
        assert view.done or view.legal
        assert set(view.legal) <= set(game.info.actions)


def test_states_are_plain_json(game):
    for view in wander(game, 1)[0]:
        assert json.loads(json.dumps(view.state)) == view.state
        assert isinstance(view.done, bool)


def test_later_steps_never_change_a_view(game):
    views, copies = wander(game, 1)
    assert views == copies


def test_a_seed_repeats_whatever_was_played_before(scenario, game):
    with opened(scenario) as new:
        first = wander(new, 5)[0]
    wander(game, 6, steps=1500)  # to the game's end, where it has one
    assert wander(game, 5)[0] == first


def test_seeds_differ_up_to_the_largest(game):
    assert len({repr(wander(game, seed)[0]) for seed in (0, 1, 2, 2**31 - 1)}) == 4


def test_a_worker_plays_what_the_adapter_plays(scenario, game):
    run = Run(Inputs(actions=tuple(Move(index=n) for n in range(20))), seed=3, observe=True)
    here = Host(scenario, game).play(run)
    with closing(Pool(scenario, 1)) as pool:
        assert replace(pool.start().result(), code=None) == game.info  # which only a worker traces
        assert replace(pool.submit(run).result(), begun=()) == here
    assert (here.ending, here.steps) == (Ending.GOAL, 12)


def test_recording_a_run_does_not_change_it(scenario, game):
    inputs = Inputs(actions=tuple(Move(index=n) for n in range(3)))
    plain, recorded = (
        Host(scenario, game).play(Run(inputs, 3, record=record)) for record in (False, True)
    )
    assert recorded.digest == plain.digest
    assert [moment.step for moment in recorded.recording.moments] == [0, 1, 2, 3]


@pytest.mark.parametrize("kind", GAMES)
def test_an_invalid_setup_leaves_the_game_usable(tmp_path, kind):
    with opened(make_lock(tmp_path, kind, least_x=0.5)) as game:
        with pytest.raises(InvalidSetup, match="inside a wall"):
            game.reset(1, {"x": 0.1})
        assert game.reset(1, {"x": 0.9}).state["turned"] == 0


def test_taxi_offers_what_its_mask_allows():
    with opened(library_game("taxi")) as game:
        for view in wander(game, 1)[0]:
            mask = view.state["info"]["action_mask"]
            assert list(view.legal) == [str(action) for action in range(6) if mask[action]]
            assert len(view.legal) < 6


def test_pendulum_takes_its_box_as_arguments():
    def after(torque):
        game.reset(1, {})
        return game.step("ACT", {"a0": torque}).state["obs"]

    with opened(library_game("pendulum")) as game:
        assert game.info.arguments == {"ACT": {"a0": {"min": -2, "max": 2}}}
        assert after(-2) != after(2) == after(50)
        with pytest.raises(GameFault, match="Did you mean 'a0'"):
            game.step("ACT", {"a00": 1})


@pytest.mark.parametrize(
    ("module", "table", "remedy"),
    [
        ("ale_py", {"atari": "brekout"}, "Did you mean 'breakout'"),
        ("gymnasium", {"gymnasium": "Pendulm-v1"}, "Pendulum"),
        ("gymnasium", {"gymnasium": "Taxi-v4", "options": {"colour": 1}}, "colour"),
    ],
)
def test_a_mistyped_game_is_named(module, table, remedy):
    pytest.importorskip(module)
    with pytest.raises(UsageError, match=remedy):
        open_game(scenario_of(table))


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("Game = 3", "is not a class"),
        ("class Game: pass", "needs a method reset"),
        ("class Game: reset = step = print", "names no actions"),
        ("class Game: reset = step = print; actions = 'JUMP'", "a list of names"),
        ("class Game: reset = step = print; actions = [1]", "plain strings"),
        ("class Game: reset = step = print; actions = ['A']; step_seconds = '1'", "step_seconds"),
        ("class Game: reset = step = print; actions = ['A']", "must return the state as a dict"),
        (
            "class Game:\n actions = ['A']\n def reset(*_): return {'x': {1}}\n step = reset",
            "a set",
        ),
    ],
)
def test_a_python_game_that_breaks_the_contract_is_told_how(tmp_path, body, complaint):
    (tmp_path / "broken.py").write_text(body)
    with pytest.raises((UsageError, GameFault), match=complaint):
        open_game(scenario_of({"python": "broken.py:Game"}).located(tmp_path)).reset(1, {})
