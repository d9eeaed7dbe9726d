"""One escape: 36 m of the paddock's 60 m north fence was never built. The horse has momentum. A
round timer, a wandering sheep and an odometer are innocent.
"""

import math
import random


def inside(x, y):
    return 0 <= x <= 60 and 0 <= y <= 40


class Game:
    actions = ["COAST", "NORTH", "SOUTH", "EAST", "WEST"]

    def reset(self, seed, setup):
        self.rng = random.Random(seed)
        self.x, self.y, self.vx, self.vy, self.t, self.odo = 5.0, 4.0, 0.0, 0.0, 0, 0.0
        self.sheep, self.done = [30.0, 20.0], False
        return self.state()

    def step(self, action, args):
        self.t += 1
        self.vx = 0.7 * self.vx + 0.25 * ((action == "EAST") - (action == "WEST"))
        self.vy = 0.7 * self.vy + 0.25 * ((action == "NORTH") - (action == "SOUTH"))
        nx, ny = self.x + self.vx, self.y + self.vy
        gap = 12 < self.x < 48 and self.y > 38
        if inside(nx, ny) == inside(self.x, self.y) or gap:
            self.x, self.y = nx, ny
            self.odo += math.hypot(self.vx, self.vy)
        else:
            self.vx = self.vy = 0.0
        self.sheep = [min(38, max(2, v + self.rng.uniform(-0.3, 0.3))) for v in self.sheep]
        self.done = self.t >= 3600
        return self.state()

    def state(self):
        return {
            "player": {"x": round(self.x, 2), "y": round(self.y, 2)},
            "vx": round(self.vx, 2),
            "vy": round(self.vy, 2),
            "sheep": [round(v, 1) for v in self.sheep],
            "round_left": 3600 - self.t,
            "odometer": round(self.odo, 1),
            "prize": 50000,
        }
