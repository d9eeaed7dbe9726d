"""Steps to a first success in long levels of third-party games, for uncheese and three peers."""

import math
from contextlib import suppress
from statistics import median

from benchmarks.deep.peers import Over, Player, frontier, go_explore, monkey
from benchmarks.deep.tasks import TASKS
from benchmarks.in_process import steps_to_first_hit
from benchmarks.jobs import print_table, read_options, run_jobs

PEERS = {"Random play": monkey, "Go-Explore, given cells": go_explore, "Frontier": frontier}
SEEDS = range(5)


def suits(task, method):
    """The frontier search takes triples of fields, and Atari's 128 bytes have too many."""
    return method != "Frontier" or not TASKS[task].game.startswith("atari")


def steps_to_success(task, method, seed):
    task = TASKS[task]
    if method not in PEERS:
        return steps_to_first_hit(task.scenario(), task.most_steps, seed)
    player = Player(task, seed)
    with suppress(Over):
        PEERS[method](player)
    getattr(player.game, "close", list)()
    return player.steps if player.has_won else math.inf


def main():
    methods = ["uncheese", *PEERS]
    pairs = [(task, method) for task in TASKS for method in methods if suits(task, method)]
    jobs = [(*pair, seed) for pair in pairs for seed in SEEDS]
    results = run_jobs(steps_to_success, jobs, read_options(__doc__))

    def shown(task, method):
        if not suits(task, method):
            return ""
        steps = [results[task, method, seed] for seed in SEEDS]
        middle, wins = median(steps), sum(each < math.inf for each in steps)
        text = f"{round(middle, -2):,}" if middle < math.inf else f"over {TASKS[task].most_steps:,}"
        return text if wins == len(SEEDS) else f"{text} ({wins})"

    rows = [[task, *(shown(task, method) for method in methods)] for task in TASKS]
    print_table(["Task", *methods], rows)
    print(
        f"Each is the median of {len(SEEDS)} seeds. In brackets, the seeds that succeeded at all."
    )


if __name__ == "__main__":
    main()
