"""Reads what a project's scripts say about its inputs."""

from collections.abc import Iterator
from pathlib import Path

from uncheese.games.godot.project import ADDON, text_of
from uncheese.games.godot.tokens import tokens_of


def names_in_scripts(folder: Path) -> set[str]:
    """Returns the strings, and the constants for keys and devices, in the game's own scripts."""
    return {
        token.value
        for file in _scripts(folder, but_under="addons")
        for token in tokens_of(text_of(file))
        if token.kind == "string" or token.text.startswith(("KEY_", "JOY_", "MOUSE_"))
    }


def may_add_input(folder: Path, name: str) -> bool:
    """Whether the game adds actions to its input map as it runs, and a script names this one."""
    texts = [text_of(file) for file in _scripts(folder, but_under=ADDON)]
    adds_any = any("add_action" in text or "AddAction" in text for text in texts)
    return adds_any and any(t.value == name for text in texts for t in tokens_of(text))


def _scripts(folder: Path, but_under: str) -> Iterator[Path]:
    for file in (*folder.rglob("*.gd"), *folder.rglob("*.cs")):
        name = file.relative_to(folder)
        if not name.is_relative_to(but_under) and not name.parts[0].startswith("."):
            yield file
