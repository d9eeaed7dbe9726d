"""Crash: reaching the flag while carrying the hen looks up a bonus that does not exist.
half: the level grows at its end, from 24 m to 66 m, with fences and a ditch that kills.
fixed: upstream, the hen flies home at the farm gate, so she never gets to the flag."""

import os

BUILD = os.environ.get("BUILD", "broken")
FLAG = 66 if BUILD == "half" else 24
BONUS = {"": 0}


def ground(x):
    if 45 <= x < 47:
        return -9.0
    return 1.0 if int(x) in (12, 33, 56) else 0.0


class Game:
    actions = ["LEFT", "RIGHT", "JUMP", "GRAB"]

    def reset(self, seed, setup):
        self.x, self.y, self.vy, self.carrying, self.t, self.score, self.done = (
            0.0,
            0.0,
            0.0,
            "",
            0,
            0,
            False,
        )
        return self.state()

    def step(self, action, args):
        k = action.split("+")
        self.t += 1
        if action == "GRAB":
            self.carrying = "hen" if not self.carrying and abs(self.x - 6) <= 1.5 else ""
        if "JUMP" in k and self.y == ground(self.x):
            self.vy = 0.8
        nx = max(0.0, self.x + 0.5 * (("RIGHT" in k) - ("LEFT" in k)))
        if ground(nx) <= self.y:
            self.x = nx
        self.vy = round(self.vy - 0.15, 2)
        self.y = round(self.y + self.vy, 2)
        if self.y <= ground(self.x):
            self.y, self.vy = ground(self.x), 0.0
        if BUILD == "fixed" and self.x > 18:
            self.carrying = ""
        if self.x >= FLAG:
            self.score = 1000 + BONUS[self.carrying]
        self.done = self.x >= FLAG or self.y < -4
        return self.state()

    def state(self):
        return {
            "x": self.x,
            "y": self.y,
            "carrying": self.carrying,
            "score": self.score,
            "ticks": self.t,
        }
