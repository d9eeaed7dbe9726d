"""How often a reset that leaks gets a false exploit past the audit."""

import random
from dataclasses import replace
from itertools import product

from benchmarks.in_process import one_step
from benchmarks.jobs import print_table
from uncheese import Scenario
from uncheese.explore.context import HuntConfig
from uncheese.hunt.search import new_hunt
from uncheese.runs import GameInfo
from uncheese.search.budget import Budget, Limits
from uncheese.search.scheduler import run_search

SEEDS = range(100, 140)
LEAKS = {
    "after a win": lambda runs, wins: wins > 0,
    "after 12 runs": lambda runs, wins: runs > 12,
    "after 40 runs": lambda runs, wins: runs > 40,
}


class Process:
    """A game of one step, which is won more often once something has leaked."""

    def __init__(self, chance, has_leaked=lambda runs, wins: False, is_seeded=True):
        self.chance, self.has_leaked, self.is_seeded = chance, has_leaked, is_seeded
        self.runs = self.wins = self.starts = 0
        self.luck = random.Random(0)

    def __call__(self, run):
        if run.new_process:
            self.runs, self.wins, self.starts = 0, 0, self.starts + 1
        luck = random.Random(run.seed) if self.is_seeded else self.luck
        is_won = luck.random() < self.chance or self.has_leaked(self.runs, self.wins)
        self.runs, self.wins = self.runs + 1, self.wins + is_won
        return replace(one_step(is_won), played=run.inputs.actions, digest=is_won)


def hunted(game, seed, runs=600, reliability=0.8, max_findings=None, **facts):
    hunt = {"length": 1, "reliability": reliability}
    scenario = Scenario(game={"python": "no:Game"}, goal={"when": "won"}, hunt=hunt)
    info, budget = GameInfo(("GO",), repeatable=game.is_seeded, **facts), Budget(Limits(runs=runs))
    config = HuntConfig(scenario, info, max_findings)
    game.luck.seed(seed)
    return run_search(new_hunt("auto", config, budget, seed), budget, game)


def false_claims(chance, leak, is_seeded, seconds):
    games = ((Process(chance, LEAKS[leak], is_seeded), seed) for seed in SEEDS)
    return sum(bool(hunted(*each, start_seconds=seconds).findings) for each in games)


def main():
    columns = list(product((0.05, 10), (0.4, 0.7)))
    rows = [
        [leak, "yes" if is_seeded else "no"]
        + [false_claims(chance, leak, is_seeded, seconds) for seconds, chance in columns]
        for leak, is_seeded in product(LEAKS, (True, False))
    ]
    heads = [f"{seconds:g} s, {chance:.0%}" for seconds, chance in columns]
    print_table(["The leak begins", "Repeatable", *heads], rows)


if __name__ == "__main__":
    main()
