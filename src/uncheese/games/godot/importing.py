"""Has Godot's editor import the copy of a project."""

import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from uncheese.errors import GameUnusable
from uncheese.games.godot.blender import write_settings
from uncheese.games.godot.home import make_home
from uncheese.games.godot.project import text_of
from uncheese.programs import startable

IMPORT_SECONDS = 3600
NOT_IMPORTED = (".toml", ".json", ".md", ".txt")  # unless a plugin does
IMPORTED = ".godot/imported"
CLASSES = ".godot/global_script_class_cache.cfg"


def needs_import(changed: Collection[str], project: Path) -> bool:
    """Whether Godot would look at any of these files."""
    seen = [name for name in changed if not re.search(r"(?:^|/)\.(?!gdignore)", name)]
    return any(
        ending not in NOT_IMPORTED or any(project.rglob(f"*{ending}.import"))
        for ending in {Path(name).suffix for name in seen}
    )


def forget_import(file: Path, project: Path) -> None:
    """Deletes what Godot made of a file, since it would go on loading that if the file is gone."""
    settings = file.with_name(f"{file.name}.import")
    listed = re.search(r"^dest_files=(.*)", text_of(settings), re.M) if settings.is_file() else None
    for name in re.findall(r'"res://(.+?)"', listed[1]) if listed else ():
        if ".." not in Path(name).parts and not Path(name).anchor:
            (project / name).unlink(missing_ok=True)


def borrow_imports(assets: Collection[str], own: Path, copy: Path) -> None:
    """Copies what the user's editor has made of some files, which spares the most time.

    Godot tells by a checksum whether a file has changed since, but not whether its options have.
    So a checksum that is older than those is left behind.
    """
    options = {
        hashlib.md5(os.fsencode(f"res://{name}"), usedforsecurity=False).hexdigest(): path
        for name in assets
        if (path := own / f"{name}.import").is_file()
    }
    (copy / IMPORTED).mkdir(parents=True, exist_ok=True)
    for file in (own / IMPORTED).glob("*"):
        found = re.match(r".*-([0-9a-f]{32})\.", file.name)
        if found and found[1] in options:
            (target := copy / IMPORTED / file.name).unlink(missing_ok=True)
            if file.suffix != ".md5" or file.stat().st_mtime >= options[found[1]].stat().st_mtime:
                shutil.copyfile(file, target)


def run_import(program: str, project: Path, blender: str | None, *, is_fenced: bool) -> list[str]:
    """Returns the files that Godot failed to import."""
    # The editor would trust these for each file whose time is the same to the second.
    for cache in (project / CLASSES, *project.glob(".godot/editor/filesystem_*")):
        cache.unlink(missing_ok=True)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        variables = os.environ | make_home(Path(folder), is_fenced=is_fenced)
        if blender:
            write_settings(blender, variables)
        try:
            done = subprocess.run(
                startable([program, "--headless", "--import"], project),
                cwd=project,
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=IMPORT_SECONDS,
            )
        except (OSError, ValueError, subprocess.TimeoutExpired) as error:
            raise GameUnusable(f"Godot could not import the project: {error}") from None
    output = done.stdout.decode(errors="replace")
    # An editor plugin may log errors or crash at the end, with no harm to the game.
    if not (project / CLASSES).exists():
        last = output.strip().splitlines()[-8:]
        raise GameUnusable(
            f"{program} could not import the project. Is it the editor of Godot 4.3 or newer?"
            + "".join(f"\n  | {line}" for line in last)
        )
    return re.findall(r"Error importing 'res://(.+)'", output)
