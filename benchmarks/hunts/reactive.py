"""Steps to a proved and shrunk exploit in Gymnasium's control tasks, which need a policy."""

import math
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.jobs import print_table, read_options, run_jobs
from benchmarks.referee_games import true_rate
from uncheese import Scenario, run_hunt
from uncheese.report import words

# The goal, the hint and the budget in steps
TASKS = {
    "CartPole-v1": ("step >= 200", "-step", 30_000),
    "Acrobot-v1": ("terminated", "obs[0] + obs[0] * obs[2] - obs[1] * obs[3]", 20_000),
    "MountainCar-v0": ("terminated", "-obs[0]", 15_000),
}
SEEDS = range(5)


def reactive_hunt(task, has_hint, seed):
    """Returns the steps and the finding, if a replay bears that out."""
    when, near, steps = TASKS[task]
    goal = {"when": when, "near": near} if has_hint else {"when": when}
    scenario = Scenario(game={"gymnasium": task}, goal=goal, hunt={"length": 200})
    with TemporaryDirectory() as folder:
        study = run_hunt(scenario, out=folder, steps=steps, seed=seed, workers=1, max_findings=1)
        true = [each for each in study.findings if true_rate(scenario, each.inputs, 200) > 0.8]
        return (study.status.steps, words.what(true[0])) if true else (math.inf, "")


def main():
    cases = [(task, has_hint) for task in TASKS for has_hint in (True, False)]
    jobs = [(*case, seed) for case in cases for seed in SEEDS]
    results = run_jobs(reactive_hunt, jobs, read_options(__doc__))
    rows = []
    for task, has_hint in cases:
        steps, texts = zip(*(results[task, has_hint, seed] for seed in SEEDS), strict=True)
        found = [text for text in texts if text]
        shortest = min(found, key=len, default="")
        rows.append([task, has_hint, len(found), f"{round(median(steps), -2):,}", shortest])
    print_table(["Task", "Hint", f"Of {len(SEEDS)}", "Median steps", "Shortest finding"], rows)


if __name__ == "__main__":
    main()
