"""uncheese's own CPU time, memory and disk in long hunts of quick games, on one worker."""

import random
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.jobs import print_table
from benchmarks.referee_games import referee_scenario
from uncheese import Scenario, run_hunt
from uncheese.scenario.references import load_reference

BARE_STEPS = 100_000


def long_level(length):
    game = {"python": "benchmarks.hunts.long_level:LongLevel"}
    return Scenario(game=game, goal={"when": "x < 0", "kind": "bug"}, hunt={"length": length})


HUNTS = [
    ("market", referee_scenario("market", 0), 300_000),
    ("market", referee_scenario("market", 0), 1_500_000),
    ("long level, length 2,000", long_level(2000), 1_200_000),
    ("long level, length 10,000", long_level(10_000), 10_000_000),
]


class Peaks:
    """A listener that looks at the study and its workers whenever it hears of progress."""

    def __init__(self, folder):
        self.folder, self.memory, self.disk = folder, 0, 0
        self.cpu_seconds = {}  # by process, since nothing counts them for a worker that has ended

    def notice(self, text):
        print(text)

    def progress(self, status, results):
        with suppress(psutil.Error, OSError):
            processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
            self.memory = max(self.memory, sum(each.memory_info().rss for each in processes))
            self.cpu_seconds |= {each: sum(each.cpu_times()[:2]) for each in processes}
            self.disk = max(self.disk, sum(each.stat().st_size for each in self.folder.rglob("*")))


def bare_seconds_a_step(scenario):
    game, rng = load_reference(scenario.game.python, Path(), "game.python")(), random.Random(0)
    legal, began = getattr(game, "legal", lambda: game.actions), time.process_time()
    for step in range(BARE_STEPS):
        if step % 20 == 0:
            game.reset(step, scenario.setup)
        game.step(rng.choice(legal()), {})
    return (time.process_time() - began) / BARE_STEPS


def measure(name, scenario, steps):
    with tempfile.TemporaryDirectory() as folder:
        peaks, began = Peaks(Path(folder)), time.process_time()
        run_hunt(scenario, steps=steps, workers=1, out=folder, listener=peaks)
        own = (sum(peaks.cpu_seconds.values()) - began) / steps - bare_seconds_a_step(scenario)
    figures = own * 1e6, peaks.memory / 1e6, peaks.disk / 1e6
    return [name, f"{steps:,}", *(f"{each:.0f}" for each in figures)]


def main():
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:  # so that each has its own peak
        rows = list(pool.map(measure, *zip(*HUNTS, strict=True)))
    print_table(["Game", "Steps", "CPU a step, µs", "Peak memory, MB", "Peak disk, MB"], rows)


if __name__ == "__main__":
    main()
