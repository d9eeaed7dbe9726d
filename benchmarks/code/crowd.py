"""A game whose step is about a millisecond of plain Python, with a probe every line or two."""

import math
import random


class Walker:
    def __init__(self, rng):
        self.x, self.y, self.rest = rng.uniform(-99, 99), rng.uniform(-99, 99), 0

    def distance_to(self, x, y):
        return math.hypot(self.x - x, self.y - y)

    def update(self, x, y):
        if self.rest:
            self.rest -= 1
            return False
        distance = self.distance_to(x, y)
        if distance < 1:
            self.x, self.rest = self.x + 150, 20
            return True
        speed = 0.5 if distance < 30 else 0.1
        self.x += speed * (x - self.x) / distance
        self.y += speed * (y - self.y) / distance
        return False


class Crowd:
    """A crowd closes in on the player."""

    actions = ["LEFT", "RIGHT"]

    def reset(self, seed, setup):
        rng = random.Random(seed)
        self.x, self.hits, self.walkers = 0, 0, [Walker(rng) for _ in range(3000)]
        return {"x": 0, "hits": 0}

    def step(self, action, args):
        self.x += 1 if action == "RIGHT" else -1
        for walker in self.walkers:
            if walker.update(self.x, 0):
                self.hits += 1
        return {"x": self.x, "hits": self.hits}
