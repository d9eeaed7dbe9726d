"""Small games, and the parts of a search set up around one of them inside this process."""

import random

from benchmarks.in_process import checked_info, finish
from uncheese import Move, Scenario
from uncheese.explore.context import HuntConfig
from uncheese.explore.explorer import Explorer, general_emitters
from uncheese.games import open_game
from uncheese.hunt.random import RandomPlay
from uncheese.hunt.search import new_search
from uncheese.runner.episode import Host
from uncheese.search.budget import Budget, Limits
from uncheese.search.plans import Plan


class Line:
    """A walk along a line, on which a dive is deadly."""

    actions = ("L", "R", "J", "W", "D")

    def reset(self, seed, setup):
        self.x = 0
        return {"x": 0, "dead": False}

    def step(self, action, args):
        self.x += {"L": -1, "R": 1, "J": 2}.get(action, 0)
        return {"x": self.x, "dead": action == "D"}


class Yard:
    """Has a field of each role: a place, a key that is seldom taken, a clock and noise."""

    actions = ("N", "S", "E", "W", "TAKE")

    def reset(self, seed, setup):
        self.rng, self.east, self.north, self.key, self.time = random.Random(seed), 0, 0, False, 0
        return self.state()

    def step(self, action, args):
        self.east = min(max(self.east + (action == "E") - (action == "W"), 0), 19)
        self.north = min(max(self.north + (action == "N") - (action == "S"), 0), 19)
        self.key |= action == "TAKE" and self.east > 9
        self.time += 1
        return self.state()

    def state(self):
        place = {"east": self.east, "north": self.north}
        return place | {"key": self.key, "time": self.time, "wind": self.rng.random()}


class Rig:
    """A hunt's context for a game, whose tasks a test plays one by one."""

    def __init__(self, game, seed=0, without=(), **tables):
        scenario = Scenario(game={"python": game}, **tables)
        self._host, self.budget = Host(scenario, open_game(scenario)), Budget(Limits(steps=10**6))
        info = checked_info(scenario, self._host, self.budget, seed)
        config = HuntConfig(scenario, info, without=without)
        new_search(self._method, config, self.budget, seed, None, is_default=True)

    def _method(self, context):
        self.context, self.explorer = context, Explorer(context, general_emitters(context))
        return RandomPlay(context)

    def play(self, run):
        outcome = self._host.play(run)
        self.budget.steps += outcome.steps
        self.budget.runs += 1
        return outcome

    def trace(self, actions):
        plan = Plan({}, tuple(map(Move, actions)))
        return finish(self.context.play([plan], [0]), self.play)[0]

    def explore(self, steps):
        while self.budget.steps < steps:
            finish(self.explorer.next_task(), self.play)
        return self.explorer
