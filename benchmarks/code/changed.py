"""Plants an error in a late function of a Godot 4 project, and counts the steps to reach it.

python -m benchmarks.code.changed STUDY... [--seconds 120]

Each STUDY is an earlier scan of a project. Its late function is the one to which it has the longest
way. A copy of the project is then scanned on another seed: plainly, and with `--changed` and
`--from`. A game may open links or call a server, so run this under `unshare -n`.
"""

import argparse
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.jobs import print_table
from uncheese import Study, run_scan
from uncheese.api import Interrupted


class Watcher:
    """Stops a scan once a plain run has got to a block of code."""

    def __init__(self, block):
        self.block, self.steps, self.has_reached = block, 0, False

    def notice(self, text):
        pass

    def progress(self, status, results):
        self.steps, self.has_reached = status.steps, self.block in results.code.plain
        if self.has_reached:
            raise KeyboardInterrupt

    def __str__(self):
        return f"{'' if self.has_reached else 'over '}{self.steps:,}"


def late_function(study):
    depths = {name: moves for way in study.results.ways for name, moves in way.functions.items()}
    return max(study.info.code.functions, key=lambda each: depths.get(each.name, 0))


def plant(project, study, place):
    """Logs an error before a function's first statement, and returns the name of that block."""
    (script,) = (each for each in study.info.code.scripts if each.file == place.file)
    block = next(name for name in script.blocks if study.info.code.places.get(name) == place)
    lines, at = script.lines, script.blocks[block][0] - 1
    statement = lines[at].lstrip()
    lines[at] = f'{lines[at].removesuffix(statement)}push_error("planted"); {statement}'
    (project / place.file).write_text("\n".join(lines))
    return block


def row_of(earlier, seconds):
    study = Study(earlier)
    with TemporaryDirectory() as folder:
        project = shutil.copytree(study.scenario.code_folder, Path(folder, "game"))
        git = ["git", "-C", project, "-c", "user.name=A", "-c", "user.email=a@example.com"]
        for command in (["init", "-q"], ["add", "*.gd"], ["commit", "-qm", "Begin"]):
            subprocess.run([*git, *command], check=True)
        block, watchers = plant(project, study, place := late_function(study)), []
        for aim in ({}, {"changed": "HEAD", "start_from": earlier}):
            watchers.append(listener := Watcher(block))
            options = {
                "out": Path(folder, str(len(aim))),
                "seed": study.spec.seed + 1,
                "workers": 1,
            }
            with suppress(Interrupted):
                run_scan(project, time=seconds, listener=listener, **options, **aim)
    plain, aimed = watchers
    return [place.name, str(plain), str(aimed), f"{aimed.steps / plain.steps:.2f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="+", type=Path)
    parser.add_argument("--seconds", type=int, default=120)
    options = parser.parse_args()
    rows = [row_of(each, options.seconds) for each in options.studies]
    print_table(["Function", "Plain scan", "With --changed", "Ratio"], rows)


if __name__ == "__main__":
    main()
