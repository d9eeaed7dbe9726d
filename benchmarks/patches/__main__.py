"""Plays broken and mended builds through `check`, in real processes, over several seeds."""

import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.jobs import print_table, read_options, run_jobs
from benchmarks.patches.builds import PROBLEMS
from uncheese.check.verdict import CheckStatus

SEEDS = 4


def statuses(name, seed):
    problem = PROBLEMS[name]
    with tempfile.TemporaryDirectory() as folder:
        file = problem.find(Path(folder), seed)
        builds = problem.broken | problem.mended
        return {build: problem.check(file, build, seed).status for build in builds}


def main():
    jobs = [(name, seed) for name in PROBLEMS for seed in range(SEEDS)]
    done = run_jobs(statuses, jobs, read_options(__doc__))
    counts, wrong = {"still broken": Counter(), "mended": Counter()}, Counter()
    for (name, _), by_build in done.items():
        for build, status in by_build.items():
            is_mended = build in PROBLEMS[name].mended
            counts["mended" if is_mended else "still broken"][status] += 1
            wrong[f"{name}, {build}: {status}"] += is_mended != (status == CheckStatus.FIXED)
    rows = [
        [truth, count.total() // SEEDS, *(count[status] for status in CheckStatus)]
        for truth, count in counts.items()
    ]
    print_table(["Truth", "Builds", *CheckStatus], rows)
    for case, times in (+wrong).items():
        print(f"{case} on {times} of {SEEDS} seeds")


if __name__ == "__main__":
    main()
