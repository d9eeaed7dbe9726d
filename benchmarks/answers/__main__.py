"""Counts the wrong answers of `scan` and `check` on games whose right answers are known."""

from collections import Counter
from tempfile import TemporaryDirectory

from benchmarks.answers import studies
from benchmarks.jobs import print_table, read_options, run_jobs
from uncheese.check.verdict import CheckStatus

SEEDS = (1, 2)  # the tests use seed 0


def answer(group, name, seed):
    with TemporaryDirectory() as folder:
        if group == "patched":
            return studies.checked(name, folder, seed)
        return studies.scanned(group, name, folder, seed)


def main():
    groups = ("correct", "faulty", "patched")
    jobs = [(g, name, seed) for g in groups for name in studies.games_in(g) for seed in SEEDS]
    scans, checks, wrong = Counter(), Counter(), []
    for job, given in run_jobs(answer, jobs, read_options(__doc__)).items():
        group, name, _ = job
        if group != "patched":
            is_right = given == (studies.expected_of(name) if group == "faulty" else [])
            scans[group, is_right] += 1
        elif given:
            checks.update((build, status) for build, each in given.items() for status in each)
            is_right = "fixed" not in given["half"] and set(given["fixed"]) == {"fixed"}
        else:
            is_right = False
        wrong += [f"{job}: {given}"] * (not is_right)
    rows = [[group, scans[group, True], scans[group, False]] for group in groups[:2]]
    print_table(["Games", "Scans with just the right findings", "Others"], rows)
    rows = [[build, *(checks[build, each] for each in CheckStatus)] for build in ("half", "fixed")]
    print_table(["Build", *CheckStatus], rows)
    print(*wrong, sep="\n")


if __name__ == "__main__":
    main()
