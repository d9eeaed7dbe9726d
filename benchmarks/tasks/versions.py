"""Runs a task's study on a copy of some version of uncheese."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.jobs import CACHE

ROOT = Path(__file__).parents[2]


def frozen(commit=None):
    """Copies a commit's uncheese, or the working one, into the cache. Returns the folder's name.

    So the source may be edited meanwhile, and results are kept for just as long as they hold.
    """
    sources = ["src", "bridges"]
    index = os.environ | {"GIT_INDEX_FILE": str(CACHE / "index")}

    def git(*arguments):
        return subprocess.check_output(["git", *arguments], cwd=ROOT, env=index, text=True).strip()

    CACHE.mkdir(exist_ok=True)
    git("read-tree", commit or "HEAD")
    if not commit:
        git("add", *sources)
    files = git("ls-files", "--stage", *sources)
    name = hashlib.sha256(files.encode()).hexdigest()[:12]
    if not (CACHE / name).exists():
        git("checkout-index", "--all", "--force", f"--prefix={CACHE / 'part'}/")
        shutil.move(CACHE / "part", CACHE / name)
    return name


def studied(name, version, seed, *without):
    command = [sys.executable, "-m", "benchmarks.tasks.study", name, str(seed), *without]
    variables = os.environ | {"PYTHONPATH": str(CACHE / version / "src")}
    return json.loads(subprocess.check_output(command, cwd=ROOT, env=variables).splitlines()[-1])
