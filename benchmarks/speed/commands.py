"""Times the commands that follow a hunt, on a small case and a large one."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.jobs import print_table
from benchmarks.speed.bare import steps_a_second
from benchmarks.speed.scenarios import flock, scenario_text, timed
from uncheese import load_scenario

CASES = {"small": ("Flock", "player.x >= 6"), "large": ("LargeFlock", "player.x >= 60")}
ONE = ["--workers", "1"]


def commands_in(folder):
    yield ["--help"]
    yield ["doctor", "game.toml"]
    yield ["hunt", "game.toml", "--steps", "40000", "--max-findings", "1", "--out", "a", *ONE]
    finding = str(next(folder.glob("a/findings/exploit-*.json")))
    yield ["report", "a"]
    yield ["replay", finding]
    yield ["check", finding, *ONE]
    yield ["diff", "a", "a", *ONE]
    yield ["resume", "a", "--steps", "5000", *ONE]


def times_of(name, goal):
    """Returns each command's seconds, and those that a bare loop takes for its steps."""
    game, _, action = flock("python", name)
    times = {}
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "game.toml").write_text(scenario_text(game, goal, action))
        pace = steps_a_second(load_scenario(folder / "game.toml"), 3)
        for command in commands_in(folder):
            (counts := folder / "steps").write_text("")
            seconds = timed(folder, *command, FLOCK_STEPS=str(counts))
            times[command[0]] = seconds, sum(map(int, counts.read_text().split())) / pace
    return times


def main():
    cases = [times_of(*case) for case in CASES.values()]
    rows = [[name, *(f"{s:.1f}" for times in cases for s in times[name])] for name in cases[0]]
    header = [f"{case}, {what}" for case in CASES for what in ("s", "its steps alone")]
    print_table(["Command", *header], rows)


if __name__ == "__main__":
    main()
