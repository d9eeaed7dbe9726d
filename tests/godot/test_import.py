"""The copy is imported as the user's editor would import it."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from uncheese import load_scenario, run_scan
from uncheese.games.godot.launch import session
from uncheese.games.godot.preparing import prepared

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="8"/>'
SCENE = "levels/" + "a_long_way/" * 6 + "down.tscn"
FILES = {
    "project.godot": f'config_version=5\n[application]\nrun/main_scene="res://{SCENE}"\n',
    "scenario.toml": '[game]\ngodot = "."\nstart = []\nplayer = "."\nbuttons = ["ui_right"]\n',
    SCENE: """[gd_scene format=3]
[ext_resource type="Script" path="res://room.gd" id="1"]
[node name="Room" type="Node2D"]
script = ExtResource("1")
""",
    "room.gd": """extends Node2D
var width: int = load("res://dot.svg").get_width()
var has_old := ResourceLoader.exists("res://old.svg")
var has_model := ResourceLoader.exists("res://model.blend")
func _physics_process(_delta):
	position += Vector2.ONE * Input.get_action_strength("ui_right")
""",
    "dot.svg": SVG.format(4),
    "old.svg": SVG.format(4),
    "model.blend": "BLENDER",
}
MODEL = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{}]}
BLENDER = f"""#!{sys.executable}
import re, sys
print("Blender 4.2.0")
for path in re.findall(r"'filepath': *'(.+?)'", sys.argv[-1]):
    open(path, "w").write({json.dumps(MODEL)!r})
"""

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="it sets where Linux looks"),
]


@pytest.fixture(scope="module")
def project(godot4, tmp_path_factory):
    folder = tmp_path_factory.mktemp("room")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.fixture(autouse=True)
def no_blender(tmp_path, monkeypatch):
    """The first on the PATH does not start."""
    (tmp_path / "blender").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "blender").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))


def level_of(project, tell=lambda _: None):
    with session(prepared(load_scenario(project), tell)) as game:
        return game.reset(0, {}).state["level"]


def test_a_blend_file_blocks_nothing_and_no_import_goes_stale(project):
    told = []
    assert level_of(project, told.append) == {"width": 4, "has_old": True, "has_model": False}
    assert any("no Blender" in line for line in told)
    times = (project / "dot.svg").stat()
    (project / "dot.svg").write_text(SVG.format(6))
    os.utime(project / "dot.svg", ns=(times.st_atime_ns, times.st_mtime_ns))
    (project / "old.svg").unlink()
    assert level_of(project) == {"width": 6, "has_old": False, "has_model": False}


def test_options_that_changed_since_the_editors_import_count(project, godot4, tmp_path):
    own = shutil.copytree(project, tmp_path / "own", ignore=shutil.ignore_patterns("*.blend"))
    (own / "dot.svg").write_text(SVG.format(4))
    subprocess.run([godot4, "--headless", "--import"], cwd=own, capture_output=True, check=True)
    options = own / "dot.svg.import"
    options.write_text(options.read_text().replace("svg/scale=1.0", "svg/scale=2.0"))
    assert level_of(own)["width"] == 8


def test_a_scene_with_a_long_path_gets_its_picture(project, tmp_path):
    study = run_scan(project, out=tmp_path / "study", steps=1000, workers=1)
    assert [level.scene for level in study.pictures.levels] == [SCENE]


def test_a_blend_file_is_imported_by_the_blender_of_the_editors_settings(project, tmp_path):
    blender = tmp_path / "godot/my blender"
    blender.parent.mkdir()
    blender.write_text(BLENDER)
    blender.chmod(0o755)
    setting = f'filesystem/import/blender/blender_path = "{blender}"\n'
    (tmp_path / "godot/editor_settings-4.6.tres").write_text(setting)
    assert level_of(project)["has_model"]
