"""Escape: the shop's awning bounces you over the 6 m wall at the street's east end.
half: the street grows by 40 m, with two bollards, at its start. fixed: upstream, the awning is
less springy.
"""

import os

BUILD = os.environ.get("BUILD", "broken")
START = -39.0 if BUILD == "half" else 1.0
BOUNCE = 1.0 if BUILD == "fixed" else 1.7


def ground(x):
    if 30 <= x < 31:
        return 6.0
    if 25 <= x < 28:
        return 1.5
    return 1.0 if 10 <= x < 11 or -25 <= x < -24 or -9 <= x < -8 else 0.0


class Game:
    actions = ["WAIT", "LEFT", "RIGHT", "JUMP"]

    def reset(self, seed, setup):
        self.x, self.y, self.vy, self.t = START, 0.0, 0.0, 0
        return self.state()

    def step(self, action, args):
        k = action.split("+")
        self.t += 1
        if "JUMP" in k and self.y == ground(self.x) and self.vy == 0:
            self.vy = 1.0
        nx = max(START - 1, self.x + 0.5 * (("RIGHT" in k) - ("LEFT" in k)))
        if ground(nx) <= self.y:
            self.x = nx
        self.vy = round(self.vy - 0.2, 2)
        self.y = round(self.y + self.vy, 2)
        if self.y <= ground(self.x):
            self.y = ground(self.x)
            self.vy = BOUNCE if self.y == 1.5 else 0.0
        return self.state()

    def save(self):
        return [self.x, self.y, self.vy, self.t]

    def load(self, s):
        self.x, self.y, self.vy, self.t = s

    def state(self):
        return {"x": self.x, "y": self.y, "vy": self.vy, "tram_x": self.t * 2 % 90}
