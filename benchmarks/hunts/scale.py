"""Time, memory and disk for a hunt of one million steps and of ten million."""

import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.jobs import print_table
from benchmarks.referee_games import referee_scenario
from uncheese import run_hunt


class Peaks:
    """A listener that looks at the study and its workers whenever it hears of progress."""

    def __init__(self, folder):
        self.folder, self.memory, self.disk = folder, 0, 0

    def notice(self, text):
        print(text)

    def progress(self, status, results):
        with suppress(psutil.Error, OSError):
            processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
            self.memory = max(self.memory, sum(each.memory_info().rss for each in processes))
            self.disk = max(self.disk, sum(each.stat().st_size for each in self.folder.rglob("*")))


def measure(steps):
    with tempfile.TemporaryDirectory() as folder:
        peaks, began, cpu = (
            Peaks(Path(folder)),
            time.perf_counter(),
            sum(psutil.Process().cpu_times()),
        )
        run_hunt(referee_scenario("vault", 0), steps=steps, workers=1, out=folder, listener=peaks)
        seconds = time.perf_counter() - began, sum(psutil.Process().cpu_times()) - cpu
    return *seconds, peaks.memory / 1e6, peaks.disk / 1e6


def main():
    rows = {steps: measure(steps) for steps in (1_000_000, 10_000_000)}
    print_table(
        ["Steps", "Seconds", "CPU seconds", "Peak memory, MB", "Peak disk, MB"],
        [[f"{steps:,}", *(f"{each:.0f}" for each in row)] for steps, row in rows.items()],
    )
    small, large = rows.values()
    print(f"{large[0] / small[0]:.1f} times the time, {large[1] / small[1]:.1f} times the CPU")


if __name__ == "__main__":
    main()
