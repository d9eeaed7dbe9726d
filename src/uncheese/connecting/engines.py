"""The files that each engine needs, and the [game] table that starts it."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from uncheese.errors import UsageError, did_you_mean
from uncheese.runs import Values

ENGINES = ("godot4", "godot3", "unity", "csharp", "c", "cpp", "python")

_PACKAGE = Path(__file__).parents[1]
# The wheel holds a copy of the repository's folder.
BRIDGES = (
    _PACKAGE / "bridges" if (_PACKAGE / "bridges").is_dir() else _PACKAGE.parents[1] / "bridges"
)


@dataclass(frozen=True)
class Kit:
    files: dict[str, str]  # each path to write, and its source in BRIDGES
    game: Values
    advice: str  # what the user does next


def kit_for(engine: str, folder: Path) -> Kit:
    match engine:
        case "godot3" | "godot4":
            return _godot_kit(engine[-1], folder)
        case "unity":
            return Kit(
                {
                    "Assets/Uncheese/Uncheese.cs": "csharp/Uncheese.cs",
                    "Assets/Uncheese/UnityBridge.cs": "csharp/UnityBridge.cs",
                    "Assets/Uncheese/UncheeseAdapter.cs": "csharp/UnityAdapter.cs",
                },
                _over_tcp("Builds/Game.exe", "-batchmode", "-nographics", "-logFile", "-"),
                "Put your game in Assets/Uncheese/UncheeseAdapter.cs, make a development build, "
                "and name it in game.command.",
            )
        case "csharp":
            return Kit(
                {"Uncheese.cs": "csharp/Uncheese.cs", "UncheeseAdapter.cs": "csharp/Adapter.cs"},
                _over_tcp("mono", "UncheeseAdapter.exe"),
                "Put your game in UncheeseAdapter.cs, and build it with your game's sources: "
                "mcs UncheeseAdapter.cs Uncheese.cs",
            )
        case "c" | "cpp":
            source, compiler = f"uncheese_adapter.{engine}", "cc" if engine == "c" else "c++"
            return Kit(
                {"uncheese.h": "c/uncheese.h", source: "c/adapter.c"},
                _over_tcp("./uncheese_adapter"),
                f"Put your game in {source}, and build it with your game's sources: "
                f"{compiler} {source} -o uncheese_adapter",
            )
        case "python":
            return Kit(
                {"uncheese_adapter.py": "python/adapter.py"},
                {"python": "uncheese_adapter.py:Game"},
                "Put your game in uncheese_adapter.py.",
            )
    raise UsageError(f"There is no bridge for {engine!r}. {did_you_mean(engine, ENGINES)}")


def detect_engine(folder: Path) -> str:
    if project := _godot_project(folder):
        return "godot3" if re.search(r"^config_version=[1-4]\s*$", project, re.M) else "godot4"
    if (folder / "Assets").is_dir() and (folder / "ProjectSettings").is_dir():
        return "unity"
    suffixes = {path.suffix for place in (folder, folder / "src") for path in place.glob("*.*")}
    by_suffix = {".csproj": "csharp", ".cs": "csharp", ".cpp": "cpp", ".cc": "cpp", ".c": "c"}
    return next((engine for suffix, engine in by_suffix.items() if suffix in suffixes), "python")


def _godot_kit(version: str, folder: Path) -> Kit:
    project = _godot_project(folder)
    if project is None:
        raise UsageError(
            f"There is no project.godot in {folder}. Run this in the project's folder."
        )
    names = ["godot4", "godot"] if version == "4" else ["godot3-server", "godot3", "godot"]
    program = next(filter(shutil.which, names), "godot")
    rate = re.search(r"^common/physics_(?:fps|ticks_per_second)=(\d+)", project, re.M)
    return Kit(
        {
            "addons/uncheese/bridge.gd": f"godot/bridge{version}.gd",
            "addons/uncheese/json.gd": "godot/json.gd",
            "uncheese_adapter.gd": "godot/adapter.gd",
            "uncheese_adapter.tscn": f"godot/adapter{version}.tscn",
        },
        _over_tcp(
            program,
            "--headless" if version == "4" else "--no-window",
            *("--fixed-fps", rate[1] if rate else "60"),
            "res://uncheese_adapter.tscn",
        ),
        "Fill in state() in uncheese_adapter.gd, and see that game.command names your Godot.",
    )


def _godot_project(folder: Path) -> str | None:
    file = folder / "project.godot"
    return file.read_text(encoding="utf-8", errors="replace") if file.is_file() else None


def _over_tcp(*command: str) -> Values:
    return {"command": list(command), "transport": "tcp"}
