"""What each part of the search is worth: the steps to a finding without it, against the whole."""

import math
from statistics import fmean, stdev

from benchmarks.jobs import option_parser, print_table, run_jobs
from benchmarks.tasks.catalog import TASKS
from benchmarks.tasks.versions import frozen, studied

# The tasks of the tuning half that take a few seconds each
QUICK = [
    *(f"referee's {name}" for name in ("vault", "duel", "market", "rare", "three", "keys", "putt")),
    *("Frostbite", "MiniGrid MultiRoom", "MiniGrid LockedRoom", "four trades", "menu dupe"),
]
FEEDBACKS = ["places", "values", "values-by-area", "records"]
EMITTERS = ["wander", "untried", "shortest-first", "climb", "holds", "other-seeds", "other-values"]
# Each with the account that shows it at work. A feedback has none of its own.
PARTS = {
    **dict.fromkeys(FEEDBACKS, "exploring"),
    **{name: name for name in [*EMITTERS, "loops", "policies", "straightening"]},
    "arbitrage": "loops",
}


def main():
    parser = option_parser(__doc__)
    parser.add_argument("names", nargs="*", default=QUICK, help="other tasks than the quick ones")
    parser.add_argument("--seeds", type=int, default=2)
    options, version = parser.parse_args(), frozen()
    jobs = [(name, version, seed) for name in options.names for seed in range(options.seeds)]
    whole = run_jobs(studied, jobs, options)
    jobs = [(*job, part) for job in whole for part in PARTS if PARTS[part] in whole[job]["parts"]]
    studies = whole | run_jobs(studied, jobs, options)

    def cost(job):
        """A study that found nothing counts as twice its budget."""
        return math.log(min(studies[job]["reported"], 2 * TASKS[job[0]].steps))

    def row(part):
        own = {job: cost(job) - cost(job[:-1]) for job in jobs if job[-1] == part}
        if len(own) < 2:
            return [f"`{part}`", len(own), "", "", ""]
        mean, error = fmean(own.values()), 2 * stdev(own.values()) / math.sqrt(len(own))
        span = f"{math.exp(mean - error):.2f} to {math.exp(mean + error):.2f}"
        tasks = {job[0]: fmean(own[e] for e in own if e[0] == job[0]) for job in own}
        worst = max(tasks, key=tasks.get)
        hurt = f"{worst}, {math.exp(tasks[worst]):.1f}"
        return [f"`{part}`", len(own), f"{math.exp(mean):.2f}", span, hurt]

    print_table(["Left out", "Pairs", "Steps", "Likely range", "Hurts most"], map(row, PARTS))


if __name__ == "__main__":
    main()
