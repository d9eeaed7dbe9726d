"""Two escapes: the gallery's south wall lacks a tile at column 5 and another at column 24. The
guard, the countdown to opening time and the insured value are innocent.
"""

import math
import random

W, H = 30, 10


def solid(x, y):
    c, r = math.floor(x), math.floor(y)
    if not (0 <= c < W and 0 <= r < H):
        return False
    if r == H - 1:
        return c not in (5, 24)
    return r == 0 or c in (0, W - 1) or (c in (10, 19) and 3 <= r <= 6)


class Game:
    actions = ["UP", "DOWN", "LEFT", "RIGHT"]

    def reset(self, seed, setup):
        self.rng = random.Random(seed)
        self.x, self.y, self.t, self.guard, self.done = 14.5, 2.5, 0, 15.0, False
        return self.state()

    def step(self, action, args):
        k = action.split("+")
        self.t += 1
        dx, dy = ("RIGHT" in k) - ("LEFT" in k), ("DOWN" in k) - ("UP" in k)
        v = 0.32 if dx and dy else 0.45
        if not solid(self.x + dx * v, self.y):
            self.x += dx * v
        if not solid(self.x, self.y + dy * v):
            self.y += dy * v
        self.guard = min(28, max(1, self.guard + self.rng.choice((-0.25, 0.25))))
        self.done = self.t >= 9000
        return self.state()

    def save(self):
        return (self.x, self.y, self.t, self.guard, self.done, self.rng.getstate())

    def load(self, s):
        self.x, self.y, self.t, self.guard, self.done, r = s
        self.rng.setstate((r[0], tuple(r[1]), r[2]))

    def state(self):
        return {
            "pos": [round(self.x, 2), round(self.y, 2)],
            "guard_at": self.guard,
            "opens_in": 9000 - self.t,
            "insured_for": 42000000,
            "radio": "All quiet" if self.t % 200 < 150 else "Doing my rounds",
        }
