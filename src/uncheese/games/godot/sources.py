"""Lists what belongs to a project: its own folder, and what its files name beside that folder."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from uncheese.games.godot.tokens import tokens_of

LEVELS = 3  # of folders above a project, in which it may name something
# A name beside the project may match a folder by chance, and the largest are no game's data.
MOST_BYTES_BESIDE = 500_000_000
MOST_FILES_BESIDE = 10_000
OF_TOOLS = {".git", ".hg", ".svn", ".jj", ".plastic", ".godot", ".import", ".vs", "node_modules"}
MARKS_OF_TOOLS = {"study.sqlite", "pyvenv.cfg", "CACHEDIR.TAG"}  # in a study, a venv, a cache

_NODE_PATH = re.compile(
    r"""(?:[$^]|(?:NodePath|(?:get|has)_node\w*|(?:Get|Has)Node\w*(?:<[\w.]+>)?)\(\s*)(["']).*?\1"""
)
_PATH = re.compile(r"\*?(?:res:)?(?P<way_up>(?:\.{0,2}(?:/|$))*)(?P<name>[^\n\0:]{0,200})")


def top_of(project: Path) -> Path:
    """Returns the folder that a copy's top stands for."""
    return [project, *project.parents][: LEVELS + 1][-1]


def entries_under(top: Path, but: Path | None = None) -> Iterator[Path]:
    """Yields a file, or a folder and all in it but what tools keep there. It follows links."""
    if _is_readable_file(top):
        yield top
    for folder, inner, names in os.walk(top, followlinks=True):
        here = Path(folder)
        is_circle = here.is_symlink() and here.parent.resolve().is_relative_to(here.resolve())
        if here != top and (is_circle or MARKS_OF_TOOLS.intersection(names)):
            inner.clear()
            continue
        inner[:] = [name for name in inner if name not in OF_TOOLS and here / name != but]
        yield here
        files = (here / name for name in names if name not in OF_TOOLS)
        yield from filter(_is_readable_file, files)


def paths_out_of(text: str) -> set[str]:
    """Returns the paths above the project that a script, a scene or a settings file may mean.

    A script may put a path together from pieces. So where one piece only goes up, each string of
    that script counts as the rest.
    """
    is_absolute = "globalize" in text.lower()
    if ".." not in text and not is_absolute:
        return set()
    text = _NODE_PATH.sub("", text)
    loose = len(re.findall("get_base_dir|GetBaseDir", text)) if is_absolute else 0
    tokens = tokens_of(text) if loose or ".." in text else []
    strings = (token.value.replace("\\", "/") for token in tokens if token.kind == "string")
    paths = [
        (found["way_up"].count(".."), found["name"])
        for found in filter(None, map(_PATH.fullmatch, strings))
    ]
    loose += sum(ups for ups, name in paths if not name or name[0] in "%{")
    return {
        "../" * up + name
        for ups, name in paths
        if name and ".." not in name
        for up in range(1, min(ups + loose, LEVELS) + 1)  # a script's own folder may lie deeper
    }


def entries_beside(project: Path, paths: Iterable[str]) -> Iterator[Path]:
    """Yields, for each path, the widest folder on its way that is fit to copy, or else its file."""
    is_taken: dict[Path, bool] = {}
    for path in paths:
        place = project
        for name in Path(path).parts:
            place = place.parent if name == ".." else place / name
            if name in OF_TOOLS or not os.path.exists(place):  # noqa: PTH110 (it never raises)
                break
            if project.is_relative_to(place):
                continue
            if place not in is_taken:
                entries = [] if place.is_relative_to(project) else _unless_huge(place)
                is_taken[place] = bool(entries)
                yield from entries
            if is_taken[place]:
                break


def _is_readable_file(path: Path) -> bool:
    return os.access(path, os.R_OK) and path.is_file()


def _unless_huge(top: Path) -> list[Path]:
    entries, size = [], 0
    for entry in entries_under(top):
        entries.append(entry)
        size += entry.stat().st_size
        if len(entries) > MOST_FILES_BESIDE or size > MOST_BYTES_BESIDE:
            return []
    return entries
