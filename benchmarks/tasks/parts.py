"""What each part of the search is worth: the steps to a finding without it, against with it.

Each study leaves out a random few parts, and a least-squares fit tells their effects apart. So
every study counts towards every part, where leaving out one at a time would take ten times as long.
"""

import math
import random

import numpy as np

from benchmarks.jobs import option_parser, print_table, run_jobs
from benchmarks.tasks.catalog import TASKS
from benchmarks.tasks.versions import frozen, studied

# The tasks of the tuning half that take a few seconds each
QUICK = [
    *(f"referee's {name}" for name in ("corner", "vault", "duel", "market", "rare", "three")),
    *(f"referee's {name}" for name in ("ledge", "keys", "putt")),
    *("Frostbite", "Private Eye", "Ice Hockey", "MiniGrid MultiRoom", "Acrobot-v1"),
    *("four trades", "menu dupe", "pillar dance", "a hidden quest", "a lift that leaves"),
]
FEEDBACKS = ["places", "values", "values-by-area", "records"]
EMITTERS = ["wander", "untried", "shortest-first", "climb", "holds", "other-seeds", "other-values"]
# Each with the account that shows it at work. A feedback has none of its own.
PARTS = {
    **dict.fromkeys(FEEDBACKS, "exploring"),
    **{name: name for name in [*EMITTERS, "rare-code", "loops", "policies", "straightening"]},
    "arbitrage": "loops",
    "families": "policies",
}
LEFT_OUT = 1 / 5  # of the parts; with more, too many studies would find nothing


def left_out(name, seed, parts):
    rng = random.Random(f"{name} {seed}")
    return [part for part in parts if rng.random() < LEFT_OUT]


def cost_of(name, study):
    """A study that found nothing counts as twice its budget."""
    return math.log(min(study["reported"], 2 * TASKS[name].steps))


def effects(studies):
    """Yields a row for each part. A study is its task, the parts that it left out, and its cost."""
    names = list(dict.fromkeys(name for name, _, _ in studies))
    parts = [part for part in PARTS if any(part in without for _, without, _ in studies)]
    design = np.array(
        [
            [*(p in without for p in parts), *(n == name for n in names)]
            for name, without, _ in studies
        ],
        float,
    )
    costs = np.array([cost for _, _, cost in studies])
    fitted = np.linalg.lstsq(design, costs)[0]
    rest = costs - design @ fitted
    variance = rest @ rest / (len(studies) - design.shape[1])
    errors = 2 * np.sqrt(variance * np.diag(np.linalg.pinv(design.T @ design)))
    for part, column, effect, error in zip(parts, design.T, fitted, errors, strict=False):
        own = {name: (design[:, len(parts) + at] * column) > 0 for at, name in enumerate(names)}
        tasks = {name: effect + rest[rows].mean() for name, rows in own.items() if rows.sum() > 1}
        worst = max(tasks, key=tasks.get, default=None)
        span = f"{math.exp(effect - error):.2f} to {math.exp(effect + error):.2f}"
        hurt = worst and f"{worst}, {math.exp(tasks[worst]):.1f}"
        yield [f"`{part}`", int(column.sum()), f"{math.exp(effect):.2f}", span, hurt or ""]


def main():
    parser = option_parser(__doc__)
    parser.add_argument("names", nargs="*", default=QUICK, help="other tasks than the quick ones")
    parser.add_argument("--seeds", type=int, default=12)
    options, version = parser.parse_args(), frozen()
    whole = run_jobs(studied, [(name, version, 0) for name in options.names], options)
    used = {job[0]: [p for p in PARTS if PARTS[p] in each["parts"]] for job, each in whole.items()}
    jobs = [
        (name, version, seed, *left_out(name, seed, parts))
        for name, parts in used.items()
        for seed in range(1, options.seeds)
    ]
    studies = (whole | run_jobs(studied, jobs, options)).items()
    rows = effects([(job[0], job[3:], cost_of(job[0], study)) for job, study in studies])
    print_table(["Left out", "Studies", "Steps", "Likely range", "Hurts most"], rows)


if __name__ == "__main__":
    main()
