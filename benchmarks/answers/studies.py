"""Runs the `uncheese` command on the games in this folder.

- `correct/` has nothing to find.
- `faulty/` has the findings that each `expect.txt` lists.
- `patched/` has one fault, which `command.txt` finds. The variable BUILD then picks a `half` fix,
  after which it can still be reached, or one that is `fixed`.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent
SCAN_STEPS = 30_000


def games_in(group):
    return sorted(path.parent.name for path in FOLDER.glob(f"{group}/*/game.py"))


def expected_of(name):
    return sorted((FOLDER / "faulty" / name / "expect.txt").read_text().split())


def scanned(group, name, folder, seed=0):
    """Returns the kinds of a scan's findings."""
    game = _copy(group, name, folder)
    study = _uncheese(game, "scan", ".", "--steps", SCAN_STEPS, "--out", "study", "--seed", seed)
    return sorted(finding["kind"] for finding in study["findings"])


def checked(name, folder, seed=0):
    """Finds a game's fault, and returns the statuses of its checks on each patched build."""
    game = _copy("patched", name, folder)
    command = (game / "command.txt").read_text().split()
    if not _uncheese(game, *command, "--out", "study", "--seed", seed)["findings"]:
        return None
    checks = {
        build: _uncheese(game, "check", "study/findings", "--seed", seed, BUILD=build)["checks"]
        for build in ("half", "fixed")
    }
    return {build: [check["status"] for check in each] for build, each in checks.items()}


def _copy(group, name, folder):
    return Path(shutil.copytree(FOLDER / group / name, Path(folder, name)))


def _uncheese(folder, *arguments, **variables):
    command = [sys.executable, "-m", "uncheese", *map(str, arguments), "--json", "--workers", "1"]
    done = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True)
    assert done.stdout, done.stderr.decode()
    return json.loads(done.stdout)
