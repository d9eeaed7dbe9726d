"""Asks git which lines differ from a revision."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

from uncheese.errors import UsageError
from uncheese.programs import which
from uncheese.source import Code

Ranges = dict[str, list[tuple[int, int]]]  # first and last lines, by file

# No line of a file can pass for one of these, since each has a sign of our choice before it.
_FILE_OR_HUNK = re.compile(r"^(?:\+\+\+ (.+?)\t?$|@@ -\S+ \+(\d+)(?:,(\d+))? @@)", re.M)
_PLAIN_DIFF = (
    *("--unified=0", "--no-prefix", "--no-color", "--no-ext-diff", "--no-textconv"),
    *("--no-relative", "--ignore-space-at-eol", "--find-renames", "--output-indicator-new=>"),
)


def changed_lines(revision: str, folder: Path) -> Ranges:
    """Returns the lines of the working tree that differ, with paths that start at a folder.

    A file that git does not know yet is all new, and a deletion counts as the line before it.
    """
    top = Path(_git(folder, "rev-parse", "--show-toplevel").strip("\r\n"))
    try:
        asked = ("--verify", "--end-of-options", f"{revision}^{{commit}}")
        commit = _git(top, "rev-parse", *asked).strip()
    except UsageError:
        raise UsageError(
            f"--changed: git knows no revision {revision!r} in {top}. A CI job may have to fetch "
            "it first, and name it as in origin/main."
        ) from None
    new = _git(top, "ls-files", "--others", "--exclude-standard", "-z").split("\0")[:-1]
    ranges: Ranges = {name: [(1, sys.maxsize)] for name in new}
    own: list[tuple[int, int]] = []
    for name, first, count in _FILE_OR_HUNK.findall(_git(top, "diff", *_PLAIN_DIFF, commit, "--")):
        if name:
            is_quoted = name.startswith('"')  # as in C
            own = ranges[os.fsdecode(ast.literal_eval(f"b{name}")) if is_quoted else name] = []
        else:
            own.append((int(first), int(first) + max(int(count or 1) - 1, 0)))
    start = folder.resolve()
    return {Path(os.path.relpath(top / name, start)).as_posix(): e for name, e in ranges.items()}


def in_the_code(changed: Ranges, code: Code | None) -> Ranges:
    """Returns those of some changes that are in a game's scripts."""
    if code is None:
        raise UsageError(
            "--changed needs a game that reports which of its code runs, and this one does not. "
            "A Godot 4 project and a Python class do, and other bridges can with a flag."
        )
    return {each.file: changed[each.file] for each in code.scripts if each.file in changed}


def _git(folder: Path, *arguments: str) -> str:
    if not (git := which("git")):
        raise UsageError("--changed needs git, and there is none on the PATH.")
    command = [git, "-c", "core.quotePath=true", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True)
    if done.returncode:
        said = os.fsdecode(done.stderr).strip()
        raise UsageError(f"--changed needs {folder} to be in a git repository. Git says: {said}")
    return done.stdout.decode(errors="replace")
