"""Writes a first scenario, and the bridge that the game's engine needs."""

import json
import math
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from uncheese.errors import UsageError, did_you_mean
from uncheese.games.godot import project as godot
from uncheese.games.godot.preparing import prepared
from uncheese.paths import BRIDGES
from uncheese.runner.pool import Pool, result_of
from uncheese.runs import Inputs, Run, State, Values
from uncheese.scenario.fields import field_names, fields_of, listed
from uncheese.scenario.file import SCENARIO_FILE, scenario_from

ENGINES = ("godot", "godot4", "godot3", "unity", "csharp", "c", "cpp", "node", "python")

FIRST_RESET_SECONDS = 20

UNITY_PACKAGE = "com.uncheese.bridge"
UNITY_ADAPTER = "Assets/Uncheese/UncheeseAdapter.cs"

# For each key of a Godot 4 project, an example and what it means.
_NOTES = {
    "scene": ('"res://level.tscn"', "in place of the main scene"),
    "start": ('["Play"]', "buttons or inputs that every run begins with"),
    "player": ('"Player"', "the path of its node in the scene"),
    "buttons": ('[["left", "right"], "jump"]', "one of each group can be pressed at once"),
    "taps": ('["pause"]', "inputs that are pressed now and then"),
    "step": ("0.1", "seconds of game time"),
}

TEMPLATE = """\
# A question for uncheese. Check the connection with `uncheese doctor`, then ask it:
#   uncheese scan {file}    what is wrong with this game? Begin here: it needs no goal.
#   uncheese hunt {file}    which inputs reach the goal?
#   uncheese map {file}     from which starts is the goal too easy?
{names}
[game]
{game}
# timeout = 10                 # seconds to wait for one reply

[setup]                        # sent to the game at each reset
# level = "first"                             # a constant
# start_x = {{ min = -5, max = 5 }}             # left open for the search
# weapon = {{ choices = ["sword", "bow"] }}

[scan]                         # all optional; a scan watches for crashes and errors by itself
# finish = "won"               # a player must always be able to get here
# bounds = [[0, 640], [0, 360]]     # of the player's position
# wealth = ["gold"]            # what must not grow for free
# never.in_debt = "gold < 0"   # a bug under its name
# reach.boss_door = "room == 7"     # should be possible

[goal]                         # for a hunt or a map: Python's syntax over the state
when = {when}
# unless = "hp <= 0"           # ends a run as a failure
# near = "distance"            # a hint that speeds up a hunt: lower is nearer
# kind = "bug"                 # once is enough; by default it must happen reliably

[hunt]
# length = 100                 # the most actions in a run: by default 20, and no limit for a bug

# [actions.{action}]
# hold = {{ min = 1, max = 10 }}     # a hunt may hold this action for several steps

# [map]                        # a map also needs a range under [setup]
# script = [{action}]           # played in each run
"""


@dataclass(frozen=True)
class Kit:
    """The files that an engine needs, and the [game] table that starts it."""

    files: dict[str, str | Path]  # each path to write, and its source in BRIDGES
    game: Values
    advice: str  # what the user does next


def kit_for(engine: str, folder: Path) -> Kit:
    match engine:
        case "godot" | "godot3" | "godot4":
            return _godot_kit(engine, folder)
        case "unity":
            return _unity_kit(folder)
        case "csharp":
            return Kit(
                {
                    "Uncheese.cs": "csharp/Uncheese.cs",
                    "UncheeseAdapter.cs": "csharp/Adapters~/Plain.cs",
                },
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
        case "node":
            return Kit(
                {
                    "uncheese.mjs": "node/uncheese.mjs",
                    "uncheese_coverage.mjs": "node/coverage.mjs",
                    "uncheese_adapter.mjs": "node/adapter.mjs",
                },
                _over_tcp("node", "uncheese_adapter.mjs"),
                "Put your game in uncheese_adapter.mjs.",
            )
        case "python":
            return Kit(
                {"uncheese_adapter.py": "python/adapter.py"},
                {"python": "uncheese_adapter.py:Game"},
                "Put your game in uncheese_adapter.py.",
            )
    raise UsageError(f"There is no bridge for {engine!r}. {did_you_mean(engine, ENGINES)}")


def detect_engine(folder: Path) -> str:
    if version := godot.major_version(folder):
        return f"godot{version}"
    if (folder / "Assets").is_dir() and (folder / "ProjectSettings").is_dir():
        return "unity"
    suffixes = {path.suffix for place in (folder, folder / "src") for path in place.glob("*.*")}
    by_suffix = {".csproj": "csharp", ".cs": "csharp", ".cpp": "cpp", ".cc": "cpp", ".c": "c"}
    otherwise = "node" if (folder / "package.json").is_file() else "python"
    return next((engine for suffix, engine in by_suffix.items() if suffix in suffixes), otherwise)


def _godot_kit(engine: str, folder: Path) -> Kit:
    version = godot.major_version(folder)
    if version is None:
        raise UsageError(
            f"There is no project.godot in {folder}. Run this in the project's folder."
        )
    version = int(engine.removeprefix("godot") or version)
    adapter: dict[str, str | Path] = {
        godot.ADAPTER: f"godot/adapter{version}.gd",
        godot.ADAPTER_SCENE: f"godot/adapter{version}.tscn",
    }
    if version == 4:
        advice = f"To add to the state, or to change how it is played, edit {godot.ADAPTER}."
        return Kit({**godot.addon_files(), **adapter}, {"godot": "."}, advice)
    program = next(filter(shutil.which, ["godot3-server", "godot3"]), "godot")
    addon = {
        f"{godot.ADDON}/bridge.gd": "godot/bridge3.gd",
        f"{godot.ADDON}/json.gd": "godot/json.gd",
    }
    rate = godot.physics_rate(folder)
    return Kit(
        {**addon, **adapter},
        _over_tcp(program, "--no-window", "--fixed-fps", rate, f"res://{godot.ADAPTER_SCENE}"),
        f"Fill in state() in {godot.ADAPTER}, and see that game.command names your Godot.",
    )


def _unity_kit(folder: Path) -> Kit:
    # Unity would use these in place of the package's classes, with only a warning.
    old = [f"Assets/Uncheese/{name}.cs" for name in ("Uncheese", "UnityBridge")]
    if found := [name for name in old if (folder / name).exists()]:
        raise UsageError(
            f"The bridge is now a Unity package. Delete {' and '.join(found)}, "
            "keep your adapter, and run this again."
        )
    installed = _unity_packages(folder)
    adapter = "UnityInput" if "com.unity.inputsystem" in installed else "Unity"
    package = {} if UNITY_PACKAGE in installed else _unity_package_files()
    return Kit(
        {**package, UNITY_ADAPTER: f"csharp/Adapters~/{adapter}.cs"},
        _over_tcp("Builds/Game.exe", "-batchmode", "-nographics", "-logFile", "-"),
        f"Fill in {UNITY_ADAPTER}, make a development build, and name it in game.command.",
    )


def _unity_packages(folder: Path) -> set[str]:
    """Returns the packages that a project's manifest names. Unity itself reports a broken one."""
    try:
        return set(json.loads((folder / "Packages/manifest.json").read_bytes())["dependencies"])
    except (OSError, ValueError, KeyError, TypeError):
        return set()


def _unity_package_files() -> dict[str, Path]:
    """Returns the package's files, which are those that have a .meta file, with that file."""
    root = BRIDGES / "csharp"
    files = [file for meta in sorted(root.rglob("*.meta")) for file in (meta.with_suffix(""), meta)]
    return {
        f"Packages/{UNITY_PACKAGE}/{file.relative_to(root).as_posix()}": file
        for file in files
        if file.is_file()
    }


def _over_tcp(*command: str) -> Values:
    return {"command": list(command), "transport": "tcp"}


class FirstReset(NamedTuple):
    """What a game says at its first reset. One that needs a setup shows no state."""

    actions: tuple[str, ...] | None
    state: State
    has_offers: bool = False

    def lines(self) -> list[str]:
        actions = "named by the game at each step" if self.actions is None else listed(self.actions)
        actions += ", and the clicks and drags that each screen offers" * self.has_offers
        names = listed(field_names(self.state)) or "none with an empty [setup]; fill that in"
        return [f"Actions: {actions}", f"State: {names}"]


def copy_kit(kit: Kit, folder: Path) -> Iterator[tuple[str, bool]]:
    """Copies a kit's files, and yields each that is worth naming with whether it was written."""
    for name, source in kit.files.items():
        is_new = write_new(folder / name, (BRIDGES / source).read_text(encoding="utf-8"))
        if not name.endswith(".meta"):
            yield name, is_new


def write_new(file: Path, text: str) -> bool:
    """Writes a file unless it exists, since the user may have edited it."""
    if file.exists():
        return False
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"Cannot write {file}: {error.strerror}. Choose another folder.") from None
    return True


def worked_out(game: Values, folder: Path, tell: Callable[[str], None]) -> Values:
    """Returns a [game] table with what can be worked out about a Godot 4 project."""
    scenario = scenario_from({"game": game}, "init").located(folder.resolve())
    table: Values = prepared(scenario, tell).as_table()["game"]
    return {key: table[key] for key in (*game, *_NOTES) if key in table}


def first_reset(game: Values, folder: Path) -> FirstReset:
    if not folder.is_dir():
        raise UsageError(f"There is no folder {folder}. Name the one in which the game starts.")
    table = {"game": {**game, "start_timeout": FIRST_RESET_SECONDS}}
    with closing(Pool(scenario_from(table, "init").located(folder.resolve()), 1)) as pool:
        info = result_of(pool.start())
        outcome = result_of(pool.submit(Run(Inputs(), seed=0, record=True)))
    moments = outcome.recording.moments if outcome.recording else ()
    return FirstReset(info.actions, moments[0].state if moments else {}, info.has_offers)


def scenario_text(game: Values, seen: FirstReset | None) -> str:
    """Returns a first scenario. With no state seen, it fits the stand-in game of our adapters."""
    action = _toml(seen.actions[0] if seen and seen.actions else "RIGHT")
    return TEMPLATE.format(
        file=SCENARIO_FILE,
        names="".join(f"# {_one_line(line)}\n" for line in seen.lines()) if seen else "",
        game="\n".join(_game_lines(game)),
        when=_toml(_first_goal(seen.state if seen else {"x": 0})) + "   # replace with your own",
        action=action,
    )


def _game_lines(game: Values) -> Iterator[str]:
    notes = _NOTES if "godot" in game else {}
    for key in game | notes:
        example, note = notes.get(key, ("", ""))
        line = f"{key} = {_toml(game[key])}" if key in game else f"# {key} = {example}"
        yield f"{line:30} # {note}" if note else line


def _first_goal(state: State) -> str:
    """Returns a goal that is false at the start, so that the scenario runs as it stands."""
    fields = fields_of(state)
    for name, value in fields.items():
        if value is False:
            return name
    for name, value in fields.items():
        if type(value) in (int, float) and math.isfinite(value):
            lookup = name.removeprefix("state") if name.startswith(("state.", "state[")) else None
            return f"{name} >= start{lookup or '.' + name} + 5"
    return "False"


def _toml(value: object) -> str:
    """Writes a value as TOML. JSON's strings and lists are TOML's too, but for one character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)
