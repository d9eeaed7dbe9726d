"""Builds the gold standards of the corner and the shooter against the goalie."""

import json
import sys

import numpy as np

from benchmarks.in_process import as_task, finish
from benchmarks.jobs import cache_file, print_table, read_options, run_jobs
from benchmarks.papers.problems import point_player, soccer_scenario
from uncheese.map.paper.accuracy import GoldStandard, gold_standard
from uncheese.map.space import Space

CELLS = {"corner-map": 50, "shooter-goalie": 10}  # along each parameter
REPEATS = {"corner-map": 20, "shooter-goalie": 10}  # runs of each cell in each half
HALVES = (0, 1)  # played apart, so that their disagreement shows the gold standard's own noise
FIRST_SEED = 1000  # the experiments count theirs from 0
BLUR = 4  # cells


def play_grid(name, half):
    scenario = soccer_scenario(name)
    play = as_task(point_player(scenario, FIRST_SEED + half))
    gold = finish(gold_standard(scenario, play, CELLS[name], REPEATS[name]))
    return (gold.means * REPEATS[name]).round().tolist()


def load_gold(name, halves=HALVES):
    files = [cache_file(play_grid, (name, half)) for half in halves]
    if not all(file.exists() for file in files):
        sys.exit("Build the gold standards first: python -m benchmarks.papers.gold")
    goals = sum(np.array(json.loads(file.read_text())["result"]) for file in files)
    scenario = soccer_scenario(name)
    return GoldStandard(
        Space(scenario), scenario.map.threshold, goals / (REPEATS[name] * len(halves))
    )


def summary(name):
    gold = load_gold(name)
    first, second = (load_gold(name, [half]).labels(BLUR) for half in HALVES)
    agreement = 2 * (first & second).sum() / (first.sum() + second.sum())
    shares = np.nanmean(gold.means), gold.labels().mean(), gold.labels(BLUR).mean()
    grid = " x ".join(map(str, gold.means.shape))
    return [name, grid, *(f"{share:.1%}" for share in shares), f"{agreement:.2f}"]


def main():
    run_jobs(play_grid, [(name, half) for name in CELLS for half in HALVES], read_options(__doc__))
    header = ["scenario", "grid", "goals", "positive cells", "blurred", "F1 between halves"]
    print_table(header, map(summary, CELLS))


if __name__ == "__main__":
    main()
