"""Experiment 4: where Bootstrap-LV plays on nine rectangles, with and without our correction."""

import numpy as np

from benchmarks.in_process import as_task, finish
from benchmarks.jobs import print_table, read_options, run_jobs
from benchmarks.papers.figures import new_figure, save
from benchmarks.papers.problems import FAMILIES, changed, field_problem
from uncheese.map.paper.accuracy import learning_curve, smoothed

SAMPLERS = ("uniform", "bootstrap-lv", "bootstrap-lv-excess")
SEEDS = range(10)
INITIAL, BATCH, ITERATIONS = 500, 100, 20
NEAR = 0.03  # a point this close to a rectangle helps to place its edge


def sample_nine(sampler, seed):
    scenario, play, truth = field_problem("nine2", seed)
    scenario = changed(scenario, "map", sampler=sampler, initial=INITIAL, batch=BATCH)
    curve, samples = finish(learning_curve(scenario, as_task(play), truth, ITERATIONS, seed))
    return {
        "chosen": samples.table[INITIAL:].round(4).tolist(),
        "true_positive": smoothed(curve.true_positive)[-1],
        "false_positive": smoothed(curve.false_positive)[-1],
    }


def shares_wasted(seed, points):
    """Where the chance is zero, and where it is zero all around as well."""
    field, points = FAMILIES["nine2"](seed), np.array(points)
    around = [points + np.array([x, y]) for x in (-NEAR, NEAR) for y in (-NEAR, NEAR)]
    return np.mean(field.p(points) == 0), np.mean(sum(map(field.p, around)) == 0)


def summary(sampler, results):
    rows = []
    for seed in SEEDS:
        result = results[sampler, seed]
        wasted = shares_wasted(seed, result["chosen"])
        rows.append([*wasted, result["true_positive"], result["false_positive"]])
    errors = np.std(rows, axis=0, ddof=1) / np.sqrt(len(rows))
    return [f"{100 * m:.1f} ± {100 * e:.1f}" for m, e in zip(np.mean(rows, 0), errors, strict=True)]


def draw(results):
    figure, panels = new_figure(1, len(SAMPLERS), (9.6, 3.2), sharey=True)
    grid = (np.indices((300, 300)).reshape(2, -1).T + 0.5) / 300
    chance = FAMILIES["nine2"](0).p(grid).reshape(300, 300).T
    for panel, sampler in zip(panels, SAMPLERS, strict=True):
        shading = panel.imshow(chance, "Oranges", origin="lower", extent=(0, 1, 0, 1), vmax=1)
        panel.scatter(*np.transpose(results[sampler, 0]["chosen"]), s=2, c="black", linewidths=0)
        panel.set_title(sampler)
    figure.colorbar(shading, ax=panels, label="chance of success", shrink=0.8)
    save(figure, "bootstrap-lv")


def main():
    jobs = [(sampler, seed) for sampler in SAMPLERS for seed in SEEDS]
    results = run_jobs(sample_nine, jobs, read_options(__doc__))
    header = ["sampler", "runs at chance 0", "and far from any rectangle", "TP rate", "FP rate"]
    print_table(header, [[f"`{name}`", *summary(name, results)] for name in SAMPLERS])
    draw(results)


if __name__ == "__main__":
    main()
