import re
import shlex
import sys
from pathlib import Path

import pytest

from uncheese.cli.setup import init
from uncheese.connect.doctor import examine
from uncheese.connect.init import ENGINES, copy_kit, detect_engine, kit_for
from uncheese.errors import GameUnusable, UsageError
from uncheese.scenario.file import load_scenario

ODD_GAME = """
class Game:
    actions = ['say "{hi}"\\n[goal]\\x7f']
    def reset(self, seed, setup):
        return {"step": 0, "hit points": 3, "foes": [{"hp": 1}, {"hp": 2}]}
    def step(self, action, args):
        return self.reset(0, {})
"""


def problems(folder):
    checks = examine(load_scenario(folder / "scenario.toml"))
    return [check for check in checks if check.status == "problem"]


@pytest.mark.parametrize(
    ("files", "engine"),
    [
        ({}, "python"),
        ({"project.godot": "config_version=4\n", "Player.cs": ""}, "godot3"),
        ({"project.godot": "config_version=5\n"}, "godot4"),
        ({"Assets/a": "", "ProjectSettings/a": "", "Game.csproj": ""}, "unity"),
        ({"Game.csproj": ""}, "csharp"),
        ({"package.json": "{}"}, "node"),
        ({"src/main.cpp": "", "src/zlib.c": ""}, "cpp"),
    ],
)
def test_the_engine_is_told_from_the_folder(tmp_path, files, engine):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert detect_engine(tmp_path) == engine


@pytest.mark.slow
@pytest.mark.parametrize("engine", ENGINES)
def test_each_scenario_loads_also_with_its_comments_switched_on(tmp_path, engine, monkeypatch):
    monkeypatch.setenv("PATH", "")  # no engine is started
    (tmp_path / "project.godot").write_text("[physics]\ncommon/physics_ticks_per_second=120\n")
    init(engine, folder=tmp_path)
    file = tmp_path / "scenario.toml"
    assert ('"--fixed-fps", "120"' in file.read_text()) == (engine == "godot3")
    # The user is about to rename the actions, so nothing may depend on them.
    assert not load_scenario(file).script_lines
    assert not load_scenario(file).actions
    file.write_text(re.sub(r"^# (\w+ = |\[)", r"\1", file.read_text(), flags=re.M))
    assert load_scenario(file).goal.kind == "bug"


def test_an_empty_folder_gets_a_game_that_works(tmp_path):
    init(folder=tmp_path / "new")
    assert problems(tmp_path / "new") == []


def test_no_file_is_replaced(tmp_path):
    for name in ("scenario.toml", "uncheese_adapter.c"):
        (tmp_path / name).write_text("mine")
    init("c", folder=tmp_path)
    with pytest.raises(UsageError, match="exists already"):
        init(python="game.py:Game", folder=tmp_path)
    assert {path.name: path.read_text() == "mine" for path in tmp_path.iterdir()} == {
        "scenario.toml": True,
        "uncheese_adapter.c": True,
        "uncheese.h": False,
    }


@pytest.mark.parametrize(
    ("manifest", "base", "has_package"),
    [
        ("{", "Adapter", True),
        ('\ufeff{"dependencies": {"com.unity.inputsystem": "1.11.2"}}', "InputAdapter", True),
        ('{"dependencies": {"com.uncheese.bridge": "file:../uncheese"}}', "Adapter", False),
    ],
)
def test_unity_gets_what_its_manifest_calls_for(tmp_path, manifest, base, has_package):
    (tmp_path / "Packages").mkdir()
    (tmp_path / "Packages/manifest.json").write_text(manifest, encoding="utf-8")
    list(copy_kit(kit_for("unity", tmp_path), tmp_path))
    adapter = (tmp_path / "Assets/Uncheese/UncheeseAdapter.cs").read_text()
    assert f"class UncheeseAdapter : {base}\n" in adapter
    assert (tmp_path / "Packages/com.uncheese.bridge/package.json.meta").exists() == has_package


def test_unity_gets_no_package_beside_a_bridge_that_would_hide_it(tmp_path):
    (tmp_path / "Assets/Uncheese").mkdir(parents=True)
    (tmp_path / "Assets/Uncheese/UnityBridge.cs").touch()
    with pytest.raises(UsageError, match=r"Delete Assets/Uncheese/UnityBridge\.cs, keep your"):
        init("unity", folder=tmp_path)
    assert not (tmp_path / "Packages").exists()


def test_a_game_that_answers_has_its_names_listed_however_odd(tmp_path):
    (tmp_path / "game.py").write_text(ODD_GAME)
    init(python="game.py:Game", folder=tmp_path)
    text = (tmp_path / "scenario.toml").read_text()
    assert '# State: state.step, state["hit points"], foes[0].hp\n' in text
    assert problems(tmp_path) == []


def test_the_bridge_on_the_protocol_page_works(tmp_path, capsys):
    page = (Path(__file__).parents[2] / "docs/protocol.md").read_text(encoding="utf-8")
    (tmp_path / "bridge.py").write_text(re.search(r"```python\n(.*?)```", page, re.S)[1])
    init(command=shlex.join([sys.executable, "bridge.py"]), tcp=True, folder=tmp_path)
    assert "Actions: LEFT, RIGHT\nState: x\n" in capsys.readouterr().out
    assert problems(tmp_path) == []


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"engine": "unty"}, UsageError, "Did you mean 'unity'"),
        ({"engine": "godot4"}, UsageError, "no project.godot"),
        ({"engine": "c", "atari": "pong"}, UsageError, "only one"),
        ({"command": "./game 'open"}, UsageError, "quotes"),
        ({"command": "./no-such-game"}, GameUnusable, "no program"),
    ],
)
def test_a_wrong_request_writes_nothing(tmp_path, options, error, message):
    with pytest.raises(error, match=message):
        init(**options, folder=tmp_path)
    assert list(tmp_path.iterdir()) == []
