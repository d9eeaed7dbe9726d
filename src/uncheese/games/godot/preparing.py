"""Makes a scenario's Godot 4 project ready to play, and fills in what the scenario leaves out."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from uncheese.errors import UsageError, did_you_mean
from uncheese.games.godot.launch import Launch
from uncheese.games.godot.mirror import Mirror
from uncheese.games.godot.probe import Probe
from uncheese.games.godot.project import require_project, setting
from uncheese.games.godot.scripts import names_in_scripts
from uncheese.runs import Values
from uncheese.scenario import Scenario
from uncheese.scenario.file import scenario_from
from uncheese.scenario.sections import GodotGame

WORKED_OUT = ("start", "player", "buttons")


def prepared(scenario: Scenario, tell: Callable[[str], None] = lambda _: None) -> Scenario:
    """Returns a scenario whose game can be started. Any but a Godot 4 project's is so already."""
    game = scenario.game
    if isinstance(game, GodotGame):
        require_project(scenario.folder / game.godot)
    launch = Launch.of(scenario)
    if launch is None or launch.mirror is None:
        return scenario
    launch.mirror.update(tell)
    if not isinstance(game, GodotGame):
        return scenario
    _require_scene(game, launch.mirror)
    if not (missing := [key for key in WORKED_OUT if key not in game.model_fields_set]):
        return scenario
    found = _worked_out(scenario, launch.mirror, tell)
    game = game.model_copy(update={key: found[key] for key in missing})
    for line in in_words(game):
        tell(line)
    return scenario.model_copy(update={"game": game})


def in_scene(scenario: Scenario, scene: str | None) -> Scenario:
    """Returns a scenario that starts in a scene, which may also be named by its path from here."""
    if scene is None:
        return scenario
    if not isinstance(scenario.game, GodotGame):
        raise UsageError("--scene is for a Godot 4 project, and this scenario names none.")
    project, path = (scenario.folder / scenario.game.godot).resolve(), Path(scene).resolve()
    if path.is_file() and path.is_relative_to(project):
        scene = path.relative_to(project).as_posix()
    table = scenario.as_table()
    table["game"].pop("start", None)  # which was for another scene
    table["game"]["scene"] = scene.replace("\\", "/")
    # It is no longer what its file says, so its findings will carry it with them.
    return scenario_from(table, "--scene").located(scenario.folder)


def in_words(game: GodotGame) -> list[str]:
    presses = ", then ".join(game.start or ())
    groups = "; ".join(" or ".join(group) for group in game.buttons)
    return [
        *([f"Start: {presses}"] if presses else []),
        f"Player: {game.player or 'none'}",
        f"Inputs: {groups}" + (" (one of each at once)" if game.buttons[1:] else ""),
    ]


def _require_scene(game: GodotGame, mirror: Mirror) -> None:
    if game.scene is None:
        if not setting(mirror.folder, "run/main_scene"):
            raise UsageError("The project has no main scene. Name one with --scene.")
    elif not game.scene.startswith("uid://"):
        name = game.scene.removeprefix("res://")
        if not (mirror.folder / name).is_file():
            scenes = (
                p.relative_to(mirror.folder).as_posix() for p in mirror.folder.rglob("*.tscn")
            )
            raise UsageError(f"The project has no scene {name}. {did_you_mean(name, scenes)}")


def _worked_out(scenario: Scenario, mirror: Mirror, tell: Callable[[str], None]) -> Values:
    """Probes the game, unless that was done since the project last changed."""
    asked = scenario.game.model_dump_json(exclude_unset=True)
    note = mirror.notes / hashlib.sha256(asked.encode()).hexdigest()
    with FileLock(mirror.home / "probe.lock"):
        if not note.exists():
            tell("Trying the game's inputs.")
            with Probe(scenario.shown(None), names_in_scripts(mirror.folder)) as probe:
                found = probe.work_out()
            mirror.notes.mkdir(exist_ok=True)  # another command may be importing
            note.write_text(json.dumps(found))
            return found
        noted: Values = json.loads(note.read_bytes())
    return noted
