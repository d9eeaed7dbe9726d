"""A project with no adapter: what is worked out, and that resets and snapshots are true."""

import random
import shutil
from contextlib import suppress

import pytest

from uncheese import GameUnusable, UsageError, load_scenario, run_scan
from uncheese.connect.init import copy_kit, kit_for
from uncheese.games.buttons import with_buttons
from uncheese.games.godot.launch import session
from uncheese.games.godot.preparing import in_scene, prepared
from uncheese.games.interface import NotNow

pytestmark = pytest.mark.slow

TO_THE_NAIL = ["right"] * 14


@pytest.fixture(scope="module")
def workshop(copy_of):
    scenario = prepared(load_scenario(copy_of("workshop")))
    spec = scenario.game.model_copy(update={"start": ["ui_accept"], "player": "Hero"})
    return scenario.model_copy(update={"game": spec})


@pytest.fixture(scope="module")
def game(workshop):
    with session(workshop) as wire:
        yield with_buttons(wire, workshop.game)


def play(game, actions, seed=None):
    if seed is not None:
        game.reset(seed, {})
    return [game.step(action, {}).state for action in actions]


def wandering(game, seed):
    rng = random.Random(seed)
    return ["wait", "throw", "wait", *TO_THE_NAIL, *rng.choices(game.info.actions, k=40)]


def test_it_finds_the_inputs_and_a_player_behind_the_title(copy_of):
    scenario = prepared(load_scenario(copy_of("workshop")))
    held = [name for group in scenario.game.buttons for name in group]
    assert ["left", "right"] in scenario.game.buttons
    assert {"KEY_SPACE", "sprint", "throw"} <= set(held)
    with session(scenario) as game:
        title = game.reset(0, {}).state
        floor = play(game, ["wait"] * 15 + ["press ui_accept"] + ["right"] * 5)[-1]
    assert title["in_menu"] and title["alive"] and "player" not in title
    assert not floor["in_menu"] and floor["player"]["velocity"]["x"] > 0


def test_the_state_has_the_player_the_scene_and_the_autoloads(game):
    state = play(game, TO_THE_NAIL + ["wait"] * 4, seed=1)[-1]
    assert (state["scene"], state["alive"], state["in_bounds"]) == ("floor.tscn", True, True)
    assert state["player"]["position"]["x"] == pytest.approx(380, abs=5)
    assert state["player"]["on_floor"] and state["Ledger"]["bag"]["nails"] == 1
    assert state["level"] == {"chimes": 1, "sightings": 1}


def test_a_run_owes_nothing_to_earlier_ones_and_its_luck_to_its_seed(game):
    actions = wandering(game, 0)
    first = play(game, actions, seed=1)
    other = play(game, actions, seed=2)
    assert play(game, actions, seed=1) == first
    assert (first[-1]["player"]["number"], first[-1]["Ledger"]["log_size"]) == (1, 1)
    assert first[0]["player"]["luck"] != other[0]["player"]["luck"]
    assert first[-1]["Ledger"]["roll"] != other[-1]["Ledger"]["roll"]


@pytest.mark.parametrize("seed", [1, 2])
def test_a_snapshot_plays_on_as_the_original_in_another_process(workshop, game, seed):
    actions, snapshots = wandering(game, seed), {}
    plain = play(game, actions, seed)
    game.reset(seed, {})
    for step, action in enumerate(actions):
        assert game.step(action, {}).state == plain[step]
        with suppress(NotNow):
            snapshots[step] = game.save()
    assert len(snapshots) > 15
    assert not any(plain[step]["player"]["is_busy"] for step in snapshots)
    with session(workshop) as other:
        other.reset(seed, {})
        for step in random.Random(0).sample(list(snapshots), len(snapshots)):
            other.load(snapshots[step])
            assert play(other, actions[step + 1 : step + 16]) == plain[step + 1 : step + 16]


def test_the_users_project_and_saves_are_left_alone(copy_of, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    save = tmp_path / "godot/app_userdata/Workshop/log"
    save.parent.mkdir(parents=True)
    save.write_text("the player's own")
    folder = copy_of("workshop")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with session(prepared(in_scene(load_scenario(folder), "floor.tscn"))) as game:
        assert play(game, TO_THE_NAIL, seed=0)[-1]["Ledger"]["log_size"] == 1
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [save]
    assert save.read_text() == "the player's own"


def test_an_adapter_overrides_what_was_worked_out_and_its_mistakes_are_shown(workshop, copy_of):
    folder = copy_of("workshop")
    list(copy_kit(kit_for("godot", folder), folder))
    adapter, scenario = folder / "uncheese_adapter.gd", workshop.located(folder)
    text = adapter.read_text().replace("return values", 'return values.merged({"mine": 7})')
    adapter.write_text(text + '\n\nfunc _init():\n\tactions = ["right"]\n')
    with session(prepared(scenario)) as wire:
        game = with_buttons(wire, scenario.game)
        assert game.info.actions == ("right",)
        assert game.reset(0, {}).state.keys() >= {"mine", "player"}
    adapter.write_text(text + "\n\nfunc step(_action, _args):\n\tpass\n")
    spec = scenario.game.model_copy(update={"buttons": [["no input"]]})
    with session(prepared(scenario.model_copy(update={"game": spec}))) as game:
        assert game.info.actions == ("wait", "no input")
    adapter.write_text(text + "nonsense\n")
    with (
        pytest.raises(GameUnusable, match=r"uncheese_adapter\.gd:\d+"),
        session(prepared(scenario)),
    ):
        pass


def test_a_script_that_does_not_compile_is_a_finding_and_no_refusal(copy_of, tmp_path):
    folder = copy_of("workshop")
    (folder / "player.gd").write_text("extends CharacterBody2D\nnonsense\n")
    study = run_scan(folder, out=tmp_path / "study", steps=1200, workers=1)
    assert any(each.signature.code.startswith("player.gd:2") for each in study.findings)


def test_a_wrong_folder_or_godot_is_named(copy_of, tmp_path, monkeypatch):
    shutil.copytree(copy_of("workshop"), tmp_path / "inner")
    with pytest.raises(UsageError, match=r"no project\.godot.*Did you mean .*inner"):
        prepared(load_scenario(tmp_path))
    with pytest.raises(UsageError, match="Godot 3 project"):
        prepared(load_scenario(_without_scenario(copy_of("godot"))))
    monkeypatch.setenv("GODOT", str(tmp_path / "nowhere"))
    with pytest.raises(GameUnusable, match="GODOT is set to"):
        prepared(load_scenario(tmp_path / "inner"))


def _without_scenario(folder):
    (folder / "scenario.toml").unlink()
    return folder


def test_a_reset_does_not_leak_through_the_3d_physics_world(copy_of):
    yard = prepared(load_scenario(copy_of("godot4-3d")))
    into_the_ball = ["right+forward"] * 30 + ["left"] * 10 + ["right+back"] * 20
    with session(yard) as game:
        assert len({str(play(game, into_the_ball, seed=0)) for _ in range(4)}) == 1
