"""The referee's games as uncheese's Python games, which spares them the cost of a pipe."""

import sys
import tomllib
from pathlib import Path

from benchmarks.in_process import run_player
from uncheese import Scenario
from uncheese.games import open_game
from uncheese.hunt.context import HuntConfig
from uncheese.hunt.search import new_hunt
from uncheese.runner.episode import Host
from uncheese.runs import Run
from uncheese.search.budget import Budget, Limits
from uncheese.search.scheduler import run_search

REFEREE = Path(__file__).with_name("referee")
sys.path.append(str(REFEREE))  # its modules are plain scripts

import more_games  # noqa: E402
from games import GAMES as REFEREE_GAMES  # noqa: E402

MORE_GAMES = (more_games.Ledge, more_games.Keys, more_games.Cards, more_games.Putt)
GAMES = REFEREE_GAMES | {game.__name__.lower(): game for game in MORE_GAMES}


class Referee:
    """The setup names the game and its variant, and for the vault, what became of its wall."""

    game = None

    def reset(self, seed, setup):
        if self.game is None:
            self.game = GAMES[setup["game"]](setup["variant"])
            if wall := setup.get("wall"):
                x, y = self.game.fault
                self.game.fault = (x, y + 1 if y < 8 else y - 1) if wall == "moved" else None
        self.game.reset(seed, setup)
        return self.game.state()

    def step(self, action, args):
        self.game.step(action, args)
        return self.game.state()

    def legal(self):
        return self.game.legal()

    def done(self):
        return self.game.done


def __getattr__(name):
    """`benchmarks.referee_games:vault` is a class with the vault's actions."""
    if name not in GAMES:
        raise AttributeError(name)
    return type(name, (Referee,), {"actions": GAMES[name].actions})


def referee_scenario(name, variant, **setup):
    tables = tomllib.loads(GAMES[name](variant).scenario)
    tables["setup"] = {**tables.get("setup", {}), "game": name, "variant": variant, **setup}
    return Scenario(game={"python": f"{__name__}:{name}"}, **tables)


def hunt_here(scenario, steps, seed, method="auto", **config):
    """A whole hunt inside this process. Returns its results."""
    game, budget = open_game(scenario), Budget(Limits(steps=steps))
    search = new_hunt(method, HuntConfig(scenario, game.info, **config), budget, seed)
    return run_search(search, budget, Host(scenario, game).play)


def true_rate(scenario, inputs, runs=500):
    player = run_player(scenario)
    return sum(player(Run(inputs, seed)).success for seed in range(runs)) / runs
