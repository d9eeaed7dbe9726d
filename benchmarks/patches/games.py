"""Small games that read their patch from build.json, in the folder where they are started."""

import json
import random
import time
from pathlib import Path


class Patched:
    """A game whose class attributes are the unpatched build."""

    loads = True
    unseeded = False

    def __init__(self):
        vars(self).update(json.loads(Path("build.json").read_text()))
        self.resets = self.wins = 0  # what a careless reset leaves behind

    def reset(self, seed, setup):
        self.rng = random.Random(None if self.unseeded else seed)
        self.resets, self.done, self.last = self.resets + 1, not self.loads, ""
        self.begin(setup)
        return self.state()

    def step(self, action, args):
        self.play(action)
        self.last = action
        return self.state()


class Shop(Patched):
    """Ore sells for more than it costs. It lists no actions, so only `legal` tells them."""

    price, sell, delay, stock, field = 30, "SELL", 0, 99, "gold"
    buys_back_at_once, paid_sales = True, 10**9

    def begin(self, setup):
        self.gold, self.ore, self.timer, self.bought = 100, 0, 0, 0

    def legal(self):
        if self.timer:
            return ["WAIT"]
        may_sell = self.ore and self.sell and (self.buys_back_at_once or self.last != "BUY")
        return [
            "WAIT",
            *["BUY"] * (not self.ore and self.bought < self.stock),
            *[self.sell] * bool(may_sell),
        ]

    def play(self, action):
        if action == "BUY":
            self.gold, self.ore, self.bought = self.gold - 10, 1, self.bought + 1
        elif action == self.sell:
            self.ore, self.timer = 0, self.delay + 1
        if self.timer:
            self.timer -= 1
            self.wins += not self.timer
            self.gold += self.price * (not self.timer and self.wins <= self.paid_sales)

    def state(self):
        return {self.field: self.gold, "ore": self.ore, "timer": self.timer}


class Wall(Patched):
    """One stretch of a wall can be climbed."""

    gap, chance, climb, tunnel, needs_rest = 3, 0.97, "CLIMB", None, False
    is_guarded, after_a_win, worn_after, worn = False, None, 10**9, 0
    step_seconds, sentry_seconds, ladder_seconds = None, 10**9, 0

    @property
    def actions(self):
        return ["LEFT", "RIGHT", "WAIT", "DIG", *filter(None, [self.climb])]

    def legal(self):
        is_refused = self.is_guarded and self.x == self.gap
        return [each for each in self.actions if each != self.climb or not is_refused]

    def begin(self, setup):
        self.x, self.won, self.began = 0, False, time.monotonic()

    def play(self, action):
        self.x += (action == "RIGHT") - (action == "LEFT")
        if action == "DIG" and self.x == self.tunnel:
            self.won = self.done = True
        if action == self.climb and self.x == self.gap:
            chance = self.worn if self.resets > self.worn_after else self.chance
            chance = self.after_a_win if self.wins and self.after_a_win is not None else chance
            is_in_time = self.ladder_seconds <= time.monotonic() - self.began < self.sentry_seconds
            is_rested = self.last == "WAIT" or not self.needs_rest
            self.won, self.done = self.rng.random() < chance and is_in_time and is_rested, True
            self.wins += self.won

    def state(self):
        return {"x": self.x, "won": self.won}


class Mine(Patched):
    """A bomb crashes the game on one tile, and on another it drops the player through the floor."""

    actions = ("LEFT", "RIGHT", "BOMB")
    trigger = "BOMB"
    crash_at, hole_at, chance, draws, words = 2, -2, 1.0, 0, "no such tile"

    def begin(self, setup):
        self.x, self.fell = 0, False
        self.is_unlucky = [self.rng.random() for _ in range(self.draws + 1)][-1] < self.chance

    def play(self, action):
        self.x += (action == "RIGHT") - (action == "LEFT")
        if action == self.trigger and self.is_unlucky:
            self.fell = self.x == self.hole_at
            if self.x == self.crash_at:
                raise IndexError(self.words)

    def state(self):
        return {"x": self.x, "fell": self.fell}


class Chest(Patched):
    """Chests in one stretch of a corridor open too easily, and pay too well."""

    actions = ("OPEN",)
    spot, chance, jackpot, jackpot_chance, worn_after, worn = (2, 5), 0.7, 0, 0, 10**9, 0

    def begin(self, setup):
        self.is_in_spot = self.spot[0] < setup["x"] < self.spot[1]
        self.won, self.gold = False, 0

    def play(self, action):
        chance = self.worn if self.resets > self.worn_after else self.chance
        self.won = self.rng.random() < (chance if self.is_in_spot else 0.05)
        is_lucky = self.is_in_spot and self.rng.random() < self.jackpot_chance
        self.gold = self.jackpot if is_lucky else self.rng.randint(0, 2)

    def state(self):
        return {"won": self.won, "gold": self.gold}
