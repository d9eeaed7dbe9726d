"""Times whole commands on each kind of game, beside a bare loop over the same game.

python -m benchmarks.speed [--seconds 60] [--games NAME...] [--commands NAME...] [--godot FOLDER]
"""

import argparse
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.jobs import print_table
from benchmarks.speed.bare import steps_a_second
from benchmarks.speed.scenarios import GAMES, scenario_text, timed
from uncheese import Study, load_scenario

BARE_SECONDS = 5
COMMANDS = ("scan", "hunt", "map")


def row_of(name, text, commands, seconds):
    ratios = []
    with TemporaryDirectory() as folder:
        Path(folder, "game.toml").write_text(text)
        scenario = load_scenario(Path(folder, "game.toml"))
        bare = steps_a_second(scenario, BARE_SECONDS)
        for command in commands:
            budget = ["--time", f"{seconds}s", "--workers", "1"]
            spent = timed(folder, command, "game.toml", *budget, "--out", command)
            ratios.append(f"{Study(Path(folder, command)).status.steps / spent / bare:.0%}")
    row = [name, f"{1000 / bare:.1f}", *ratios]
    print(*row, file=sys.stderr)
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--games", nargs="*", choices=GAMES, default=GAMES)
    parser.add_argument("--commands", nargs="+", choices=COMMANDS, default=COMMANDS)
    parser.add_argument("--godot", type=Path, nargs="+", default=[], help="Godot 4 projects")
    options = parser.parse_args()
    games = {name: GAMES[name] for name in options.games}
    for project in options.godot:
        section = f"godot = {json.dumps(str(project.resolve()))}"
        games[project.name] = section, "step > 9000", "wait"
    rows = [
        row_of(name, scenario_text(*game), options.commands, options.seconds)
        for name, game in games.items()
    ]
    print_table(["Game", "Bare step, ms", *options.commands], rows)


if __name__ == "__main__":
    main()
