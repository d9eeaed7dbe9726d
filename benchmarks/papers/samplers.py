"""Experiment 3: six samplers on two soccer scenarios and on 37 boxes in 4 to 10 dimensions."""

from dataclasses import asdict
from itertools import product

import numpy as np

from benchmarks.in_process import as_task, finish
from benchmarks.jobs import print_table, read_options, run_jobs
from benchmarks.papers.figures import new_figure, save
from benchmarks.papers.gold import BLUR, CELLS, load_gold
from benchmarks.papers.problems import changed, field_problem, point_player, soccer_scenario
from uncheese.map.paper.accuracy import learning_curve, smoothed

SAMPLERS = ("uniform", "uncertainty", "bagging", "boosting", "bootstrap-lv", "boundary")
SIZES = {  # the paper's: the first sample, and each iteration's
    "corner-map": (1000, 300),
    "shooter-goalie": (500, 300),
    **{f"box{dimensions}": (500, 100) for dimensions in (4, 6, 8, 10)},
}
ITERATIONS = 20
SEEDS = range(3)
RATES = {"true_positive": "true positive rate", "false_positive": "false positive rate"}


def sample(problem, sampler, seed):
    if problem in CELLS:
        scenario = soccer_scenario(problem)
        play, truth = point_player(scenario, seed), load_gold(problem).truth(BLUR)
    else:
        scenario, play, truth = field_problem(problem, seed)
    initial, batch = SIZES[problem]
    scenario = changed(scenario, "map", sampler=sampler, initial=initial, batch=batch)
    return asdict(finish(learning_curve(scenario, as_task(play), truth, ITERATIONS, seed))[0])


def percentages(curves, problem, sampler, rate):
    """Shape (seeds, iterations)."""
    return 100 * np.array([smoothed(curves[problem, sampler, seed][rate]) for seed in SEEDS])


def report(curves, rate):
    figure, panels = new_figure(2, 3, (9.6, 5.6), sharex=True)
    rows = []
    for problem, panel in zip(SIZES, panels.flat, strict=True):
        rows.append([problem])
        for sampler in SAMPLERS:
            by_seed = percentages(curves, problem, sampler, rate)
            style = {"color": "black", "linestyle": "--"} if sampler == "uniform" else {}
            panel.plot(by_seed.mean(0), label=sampler, **style)
            error = by_seed[:, -1].std(ddof=1) / np.sqrt(len(SEEDS))
            rows[-1].append(f"{by_seed[:, -1].mean():.1f} ± {error:.1f}")
        panel.set(title=problem, ylim=(0, None), xticks=range(0, ITERATIONS + 1, 5))
    figure.supxlabel("iteration")
    figure.supylabel(f"{RATES[rate]} (%)")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=6)
    print_table([RATES[rate], *SAMPLERS], rows)
    save(figure, RATES[rate].replace(" ", "-"))


def main():
    options = read_options(__doc__)
    for name in CELLS:
        load_gold(name)  # stops now if it is missing
    curves = run_jobs(sample, list(product(SIZES, SAMPLERS, SEEDS)), options)
    for rate in RATES:
        report(curves, rate)


if __name__ == "__main__":
    main()
