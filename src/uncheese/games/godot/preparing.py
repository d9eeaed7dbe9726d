"""Makes a scenario's Godot 4 project ready to play, and fills in what the scenario leaves out."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from uncheese.errors import UsageError, did_you_mean
from uncheese.games.godot.inputs import MENU_KEYS, sorted_inputs
from uncheese.games.godot.launch import Launch, session
from uncheese.games.godot.mirror import Mirror
from uncheese.games.godot.project import require_project, setting
from uncheese.games.godot.scripts import names_in_scripts
from uncheese.games.interface import GameFault
from uncheese.runs import Values
from uncheese.scenario import Scenario
from uncheese.scenario.fields import listed
from uncheese.scenario.file import scenario_from
from uncheese.scenario.sections import GodotGame

FIRST_STEPS = 5  # in which a first scene may add its actions to the input map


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
    if "buttons" not in game.model_fields_set:
        found = _worked_out(scenario, launch.mirror, tell)
        if scenario.scan.finish:  # a restart would be a way out of every soft-lock
            found["taps"] = [name for name in found["taps"] if name in MENU_KEYS]
        game = game.model_copy(update={k: found[k] for k in found.keys() - game.model_fields_set})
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
    groups = "; ".join(" or ".join(group) for group in game.buttons)
    return [
        *([f"Inputs: {groups}" + " (one of each at once)" * bool(game.buttons[1:])] * bool(groups)),
        *([f"Now and then: {listed(game.taps)}"] * bool(game.taps)),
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
    """Returns the game's inputs, which are kept until the project changes."""
    asked = scenario.game.model_dump_json(exclude_unset=True)
    note = mirror.notes / hashlib.sha256(asked.encode()).hexdigest()
    with FileLock(mirror.home / "notes.lock"):
        if not note.exists():
            tell("Reading the game's inputs.")
            bindings = _bindings_of(scenario.shown(None))
            found = sorted_inputs(bindings, names_in_scripts(mirror.folder))._asdict()
            mirror.notes.mkdir(exist_ok=True)  # another command may be importing
            note.write_text(json.dumps(found))
            return found
        noted: Values = json.loads(note.read_bytes())
    return noted


def _bindings_of(scenario: Scenario) -> dict[str, list[str]]:
    """Asks the running game for its input map, since its scripts may add to that."""
    with session(scenario) as game:
        bindings: dict[str, list[str]] = game.ask({"op": "bindings"}, "bindings")["bindings"]
        with suppress(GameFault):  # which a study will meet and report
            game.reset(0, {})
            for _ in range(FIRST_STEPS):
                game.step("wait", {})
            bindings = game.ask({"op": "bindings"}, "bindings")["bindings"]
    return bindings
