"""Lists the shortcuts that the add-on can take in a project."""

import re
from pathlib import Path

from uncheese.games.godot.project import text_of
from uncheese.offers import GO_TO, SHORTCUT
from uncheese.source import Code

AIDS = (
    "hold the player's health",
    "weaken the player",
    "weaken the enemies",
    "be rich",
    "speed up time",
)

_ROOT = re.compile(r'^\[node name="[^"]*"(?: type="(\w+)")?(.*?)(?=^\[|\Z)', re.M | re.S)
_OF_A_LEVEL = re.compile(r'type="(?:TileMap|TileMapLayer|GridMap|Camera[23]D|WorldEnvironment)"')
_FILLS_THE_SCREEN = re.compile(r"^anchor_right = 1\.0$", re.M)


def shortcuts_in(project: Path, code: Code, *, is_fenced: bool) -> dict[str, str]:
    """Returns each shortcut with its scene. A level or a screen is gone to, and a thing added."""
    shortcuts = {f"{SHORTCUT} {aid}": "" for aid in AIDS}
    # A scene that no player reaches may be a tool, which does things to the user's files.
    for scene in code.scenes if is_fenced else ():
        text = text_of(project / scene)
        root = _ROOT.search(text)
        is_a_body = root and (root[1] or "").endswith(("Body2D", "Body3D", "Area2D", "Area3D"))
        is_whole = _OF_A_LEVEL.search(text) or (root and _FILLS_THE_SCREEN.search(root[2]))
        shortcuts[f"{GO_TO if is_whole and not is_a_body else f'{SHORTCUT} add'} {scene}"] = scene
    return shortcuts
