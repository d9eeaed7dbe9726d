"""Finds the user's Blender, and tells Godot's editor of it."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from uncheese.games.godot.project import output_of, text_of
from uncheese.programs import which

KEY = "filesystem/import/blender/blender_path"
# With no port, Godot starts Blender for each file, and does not call one that an open editor runs.
SETTINGS = """[gd_resource type="EditorSettings" format=3]

[resource]
filesystem/import/blender/rpc_port = 0
{key} = {path}
"""


def find_blender(godot: str) -> str | None:
    """Returns the first that starts: those of the editor's settings, then the one on the PATH."""
    for name in (*_named_in_settings(godot), "blender"):
        path = Path(name)  # of the program, its folder or its bundle
        for program in map(which, (path, path / "blender", path / "Contents/MacOS/Blender")):
            with suppress(OSError, ValueError, subprocess.TimeoutExpired):
                if program and "Blender" in output_of(program, "--version"):
                    return program
    return None


def write_settings(blender: str, variables: Mapping[str, str]) -> None:
    """Writes the settings of an editor that runs with these variables. Any 4.x reads this file."""
    folder = _settings_folder(variables)
    folder.mkdir(parents=True, exist_ok=True)
    text = SETTINGS.format(key=KEY, path=json.dumps(blender, ensure_ascii=False))
    (folder / "editor_settings-4.tres").write_text(text, encoding="utf-8")


def _named_in_settings(godot: str) -> Iterator[str]:
    folders = [
        Path(godot).resolve().parent / "editor_data",  # of a self-contained editor, as Steam's is
        _settings_folder(os.environ),
        *Path(os.environ.get("HOME", "")).glob(".var/app/org.godotengine.*/config/godot"),
    ]
    for folder in folders:
        files = folder.glob("editor_settings-4*.tres")
        for file in sorted(files, key=lambda each: -each.stat().st_mtime):
            for path in re.findall(r'/blender3?_path = "(.+)"', text_of(file)):
                yield path.replace("\\\\", "\\")


def _settings_folder(variables: Mapping[str, str]) -> Path:
    home = Path(variables.get("HOME", ""))
    if sys.platform == "win32":
        return Path(variables.get("APPDATA", ""), "Godot")
    if sys.platform == "darwin":
        return home / "Library/Application Support/Godot"
    return Path(variables.get("XDG_CONFIG_HOME") or home / ".config", "godot")
