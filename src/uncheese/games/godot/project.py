"""Reads what a Godot project's folder says about it, and finds the Godot that runs it."""

import os
import plistlib
import re
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from uncheese.errors import GameUnusable, UsageError
from uncheese.paths import BRIDGES
from uncheese.programs import startable, which

PROJECT_FILE = "project.godot"
ADAPTER, ADAPTER_SCENE = "uncheese_adapter.gd", "uncheese_adapter.tscn"
ADDON = "addons/uncheese"
PROGRAM_VARIABLE = "GODOT"
ANSWER_SECONDS = 60


def major_version(folder: Path) -> int | None:
    """Returns 3 or 4 for a project's folder, and None for any other."""
    if not (folder / PROJECT_FILE).is_file():
        return None
    return 3 if setting(folder, "config_version") in ("1", "2", "3", "4") else 4


def require_project(folder: Path) -> None:
    version = major_version(folder)
    if version is None:
        inner = next(folder.glob(f"*/{PROJECT_FILE}"), None)
        remedy = f"Did you mean {inner.parent}?" if inner else "Name a Godot project or a scenario."
        raise UsageError(f"There is no {PROJECT_FILE} in {folder}. {remedy}")
    if version == 3:
        raise UsageError(
            f"{folder} is a Godot 3 project, which needs a short adapter. "
            "Run `uncheese init` in its folder to write one."
        )


def require_dotnet(folder: Path, files: Iterable[Path], program: str) -> None:
    """Refuses a C# project if this Godot cannot run it. C# that only an add-on brings is unused."""
    is_set_up = any(folder.glob("*.csproj")) or '"C#"' in text_of(folder / PROJECT_FILE)
    scripts = (file for file in files if file.suffix == ".cs" and file.is_relative_to(folder))
    if not is_set_up or all(file.is_relative_to(folder / "addons") for file in scripts):
        return
    with suppress(OSError, ValueError, subprocess.TimeoutExpired):  # the import says what is wrong
        if ".mono" not in output_of(program, "--version"):
            raise GameUnusable(
                f"This is a C# project, and {program} is a Godot without .NET. Set the environment "
                f"variable {PROGRAM_VARIABLE} to the .NET edition of Godot."
            )


def text_of(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig", errors="replace")


def output_of(*command: str) -> str:
    done = subprocess.run(
        startable(list(command), Path.cwd()),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=ANSWER_SECONDS,
    )
    return done.stdout.decode(errors="replace")


def setting(folder: Path, key: str) -> str | None:
    """Returns a one-line value from project.godot. `key` is a pattern, without its section."""
    text = text_of(folder / PROJECT_FILE)
    found = re.search(rf"^(?:{key})\s*=\s*(.*?)\s*$", text, re.M)
    return found[1].strip('"') if found else None


def physics_rate(folder: Path) -> str:
    return setting(folder, "common/physics_(?:fps|ticks_per_second)") or "60"


def addon_files() -> dict[str, Path]:
    """Returns the add-on's files, by their paths in a project."""
    source = BRIDGES / "godot/addon4"
    files = {path.relative_to(source).as_posix(): path for path in sorted(source.rglob("*.gd"))}
    files["json.gd"] = BRIDGES / "godot/json.gd"
    return {f"{ADDON}/{name}": path for name, path in files.items()}


def find_program() -> str:
    if named := os.environ.get(PROGRAM_VARIABLE):
        if program := which(_inside_bundle(Path(named).expanduser())):
            return program
        raise GameUnusable(f"{PROGRAM_VARIABLE} is set to {named}, which is no program.")
    if program := which("godot4") or which("godot"):
        return program
    raise GameUnusable(
        f"There is no `godot` on the PATH. Set the environment variable {PROGRAM_VARIABLE} to "
        "your Godot 4 program."
    )


def _inside_bundle(path: Path) -> Path:
    """Returns the program of a macOS bundle such as Godot.app, and any other path as it is."""
    programs, name = path / "Contents/MacOS", "Godot"
    with suppress(OSError, ValueError, KeyError):
        name = plistlib.loads((path / "Contents/Info.plist").read_bytes())["CFBundleExecutable"]
    return programs / name if programs.is_dir() else path
