"""The game that is tested is the user's game, and it touches nothing of the user's."""

import os
import select
import shutil
import socket
from contextlib import closing, contextmanager
from tempfile import TemporaryFile
from types import SimpleNamespace

import psutil
import pytest

from uncheese import GameUnusable, load_scenario
from uncheese.games.godot.launch import Launch, open_godot
from uncheese.games.godot.preparing import prepared

CANT_RESOLVE = {"request": 3, "client": 2}
CLEAN = {
    "texts": {"new": "", "hidden": "1.0", "beside": "axe", "documents": "", "home": "", "user": ""},
    "found": {"mods": True, "saves": False, "notes": True, "started": True},
}

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.name == "nt", reason="its stand-in programs are shell scripts"),
]


def write_program(file, lines):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"#!/bin/sh\n{lines}\n")
    file.chmod(0o755)
    return file


@pytest.fixture(scope="module")
def user(copy_of, godot4, tmp_path_factory):
    """Someone with a project, a home, a browser and a server. Their Godot is like Flatpak's."""
    project, home = copy_of("attic"), tmp_path_factory.mktemp("home")
    (project / "mods").mkdir()
    (project / ".version").write_text("1.0")
    (project.parent / "data").mkdir()
    (project.parent / "data/items.txt").write_text("axe")
    (home / "Documents").mkdir()
    (home / "Documents/attic.sav").write_text("40 hours")
    program = write_program(home / "bin/xdg-open", f"touch {home}/opened")
    godot = write_program(home / "bin/godot", f'XDG_DATA_HOME={home}/data exec {godot4} "$@"')
    with socket.create_server(("127.0.0.1", 0)) as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        patch.setenv("GODOT", str(godot))
        patch.setenv("PATH", str(program.parent), prepend=os.pathsep)
        patch.setenv("ATTIC_PROGRAM", str(program))
        patch.setenv("ATTIC_SERVER", f"http://127.0.0.1:{server.getsockname()[1]}")
        files = files_under(home, project.parent)
        scenario = prepared(load_scenario(project))
        yield SimpleNamespace(
            project=project, home=home, server=server, files=files, scenario=scenario
        )


def files_under(*folders):
    return {path: path.read_bytes() for top in folders for path in top.rglob("*") if path.is_file()}


@contextmanager
def playing(scenario):
    """Yields the game, and then sees that it logged no error."""
    with TemporaryFile("a+") as log:
        with closing(open_godot(scenario, Launch.of(scenario), log=log)) as game:
            yield game
        log.seek(0)
        assert "ERROR" not in (text := log.read()), text


@pytest.fixture(scope="module")
def game(user):
    with playing(user.scenario) as game:
        yield game


def play(game, *actions, seed=None):
    if seed is not None:
        game.reset(seed, {})
    return [game.step(action, {}).state for action in actions][-1]


def files_in(state):
    files = state["level"]["Files"]
    return {key: {name: files[key][name] for name in CLEAN[key]} for key in CLEAN}


def with_keys(scenario, **keys):
    return scenario.model_copy(update={"game": scenario.game.model_copy(update=keys)})


def test_rewritten_scripts_keep_their_own_methods_and_strings_and_take_luck_from_the_seed(game):
    first, other, again = (play(game, "wait", seed=seed)["level"] for seed in (1, 2, 1))
    calls = first["Calls"]
    assert calls["own"] == {"size": 4, "face": 7, "word": "mine", "again": "mine", "items": 1}
    assert calls["is_level_alike"] and calls["lines"] == "one\nrandomize()"
    assert first["BuiltIn"]["text"] == 'randomize() " \\' and first["luck"] == 7
    assert first == again
    assert all(first[node]["roll"] != other[node]["roll"] for node in ("Calls", "BuiltIn"))


def test_is_on_screen_follows_the_cameras(game):
    sight = play(game, "wait", seed=0)["level"]["sight"]
    assert (sight["hero"], sight["ahead"], sight["behind"]) == (True, True, False)
    assert not play(game, *["right"] * 12)["level"]["sight"]["hero"]


def test_walking_out_of_a_door_is_no_escape(game):
    state = play(game, *["right"] * 3, seed=0)
    assert state["player"]["position"]["x"] > 200 and state["in_bounds"]


def test_a_long_path_is_shown_whole(game):
    assert play(game, "wait", seed=0)["level"]["next_scene"].endswith("/down.tscn")


def test_a_reset_leaves_nothing_of_the_last_run_and_logs_nothing(user):
    with playing(user.scenario) as game:
        first, *others = (play(game, *["wait"] * 6, "meddle", seed=0) for _ in range(3))
    assert others == [first, first]
    assert (first["level"]["price"], first["level"]["tool"]) == (1, "saw")
    assert (first["Hub"]["rings"], first["Hub"]["marks"]["size"]) == (1, 2)
    assert first["Hub"]["stock"]["nails"] == 3


def test_files_are_put_back_by_a_reset_a_snapshot_and_a_new_process(user, game):
    assert files_in(play(game, "wait", seed=0)) == CLEAN
    before = game.save()
    written = files_in(play(game, "write"))
    assert set(written["texts"].values()) == {"new"} and not written["found"]["mods"]
    with playing(user.scenario) as other:
        assert files_in(play(other, "wait", seed=0)) == CLEAN
    game.load(before)
    assert files_in(play(game, "wait")) == CLEAN
    play(game, "write")
    assert files_in(play(game, "wait", seed=0)) == CLEAN


def test_a_killed_game_leaves_its_files_to_no_other(user):
    known = set(psutil.Process().children())
    with playing(user.scenario) as doomed:
        play(doomed, "write", seed=0)
        (process,) = set(psutil.Process().children()) - known
        process.kill()
    with playing(user.scenario) as other:
        assert files_in(play(other, "wait", seed=0)) == CLEAN


def test_a_snapshot_takes_its_files_to_another_process(user):
    with playing(user.scenario) as one, playing(user.scenario) as other:
        written, snapshot = files_in(play(one, "write", seed=0)), one.save()
        one.reset(0, {})
        other.reset(0, {})
        other.load(snapshot)
        assert files_in(play(other, "wait")) == written


def test_the_game_is_offline_and_touches_nothing_of_the_users(user, game):
    first, again = (play(game, "write", "reach", "wait", seed=0) for _ in range(2))
    results = first["level"]["Outside"]["results"]
    harmless = {"status": 0, "output": "", "is_started": True, "link": 0, "uri": ""}
    assert results.items() >= (harmless | CANT_RESOLVE).items() and first == again
    assert first["Hub"]["answer"] == CANT_RESOLVE["request"]
    assert not select.select([user.server], [], [], 0)[0]
    assert files_under(user.home, user.project.parent) == user.files


def test_one_key_takes_the_fence_down(user, tmp_path, monkeypatch):
    program = write_program(tmp_path / "xdg-open", f"echo ran; touch {tmp_path}/opened")
    scenario = prepared(with_keys(user.scenario, fence=False))
    with socket.create_server(("127.0.0.1", 0)) as server:
        monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
        monkeypatch.setenv("ATTIC_PROGRAM", str(program))
        monkeypatch.setenv("ATTIC_SERVER", f"http://127.0.0.1:{server.getsockname()[1]}")
        with TemporaryFile("a+") as log:
            game = open_godot(scenario, Launch.of(scenario), log=log)
            with closing(game):
                state = play(game, "reach", seed=0)
        assert state["level"]["Outside"]["results"]["output"] == "ran\n"
        assert select.select([server], [], [], 0)[0]


def test_an_input_that_does_not_exist_is_named_with_the_nearest(user):
    scenario = with_keys(user.scenario, buttons=[["KEY_W", "left"], ["wrote"]])
    with pytest.raises(GameUnusable, match=r"'wrote' is neither.*Did you mean 'write'"):
        open_godot(scenario, Launch.of(scenario))


def test_csharp_needs_the_dotnet_edition_and_godot_may_be_a_bundle(user, tmp_path, monkeypatch):
    project = shutil.copytree(user.project, tmp_path / "sharp")
    (project / "Sharp.csproj").touch()
    (project / "Hero.cs").touch()
    write_program(tmp_path / "Godot.app/Contents/MacOS/Godot", "echo 4.6.stable.official")
    monkeypatch.setenv("GODOT", str(tmp_path / "Godot.app"))
    with pytest.raises(GameUnusable, match=r"C# project.*MacOS/Godot is a Godot without \.NET"):
        prepared(load_scenario(project))
