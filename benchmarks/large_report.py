"""Times `uncheese report` on a map of a million runs: python -m benchmarks.large_report

The study is a small real one, whose runs are repeated in its store until there are a million.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import closing
from importlib.resources import files
from itertools import cycle
from pathlib import Path

from uncheese import run_map
from uncheese.study.store import Store

RUNS = 1_000_000
SCENARIO = files("uncheese.soccer") / "scenarios" / "shooter-goalie.toml"


def main():
    with tempfile.TemporaryDirectory() as parent:
        folder = Path(parent, "study")
        study = run_map(str(SCENARIO), out=folder, runs=2000, workers=1)
        numbered = zip(range(1, RUNS + 1), cycle(list(study.samples())))
        study.status.runs = study.status.tally.runs = RUNS
        with closing(Store(folder, writable=True)) as store, store.transaction():
            store.add_samples([sample._replace(number=number) for number, sample in numbered])
            store.put(status=study.status)
        began = time.monotonic()
        subprocess.run([sys.executable, "-m", "uncheese", "report", folder], check=True)
        seconds, size = time.monotonic() - began, (folder / "report.html").stat().st_size
    print(f"{RUNS:,} runs: {size / 1e6:.2f} MB in {seconds:.1f} s, start-up included")


if __name__ == "__main__":
    main()
