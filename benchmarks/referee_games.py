"""Scenarios for the referee's games, and hunts inside this process."""

import tomllib

from benchmarks.in_process import run_player
from benchmarks.referee_classes import GAMES
from uncheese import Scenario
from uncheese.games import open_game
from uncheese.hunt.search import HuntConfig, new_hunt
from uncheese.runner.episode import Host
from uncheese.runs import Run
from uncheese.search.budget import Budget, Limits
from uncheese.search.scheduler import run_search


def referee_scenario(name, variant, **setup):
    tables = tomllib.loads(GAMES[name](variant).scenario)
    tables["setup"] = {**tables.get("setup", {}), "game": name, "variant": variant, **setup}
    return Scenario(game={"python": f"benchmarks.referee_classes:{name}"}, **tables)


def hunt_here(scenario, steps, seed, method="auto", **config):
    """A whole hunt inside this process. Returns its results."""
    game, budget = open_game(scenario), Budget(Limits(steps=steps))
    search = new_hunt(method, HuntConfig(scenario, game.info, **config), budget, seed)
    return run_search(search, budget, Host(scenario, game).play)


def true_rate(scenario, inputs, runs=500):
    player = run_player(scenario)
    return sum(player(Run(inputs, seed)).success for seed in range(runs)) / runs
