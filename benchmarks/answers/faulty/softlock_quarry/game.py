"""Soft-lock: the quarry shaft is 5 m deep and a jump rises under 2 m. The shift timer, the bat, the
dripping water and the score all keep changing down there, and none of them helps."""

import math
import random


def ground(x):
    if 12 <= x < 14:
        return -5.0
    return 1.0 if 22 <= x < 27 else 0.0


class Game:
    actions = ["WAIT", "LEFT", "RIGHT", "JUMP"]

    def reset(self, seed, setup):
        self.phase = random.Random(seed).uniform(0, 6)
        self.x, self.y, self.vy, self.t, self.done, self.won = 1.0, 0.0, 0.0, 0, False, False
        return self.state()

    def step(self, action, args):
        keys = action.split("+")
        self.t += 1
        if "JUMP" in keys and self.y == ground(self.x):
            self.vy = 0.7
        nx = min(36.0, max(0.0, self.x + 0.5 * (("RIGHT" in keys) - ("LEFT" in keys))))
        if ground(nx) <= self.y:
            self.x = nx
        self.vy -= 0.12
        self.y += self.vy
        if self.y <= ground(self.x):
            self.y, self.vy = ground(self.x), 0.0
        self.won = self.x >= 34
        self.done = self.won or self.t >= 18000
        return self.state()

    def state(self):
        return {
            "x": self.x,
            "y": round(self.y, 2),
            "vy": round(self.vy, 2),
            "won": self.won,
            "time_left": 18000 - self.t,
            "score": self.t // 50 * 10,
            "hi_score": 250000,
            "bat": {"x": round(18 + 9 * math.sin(self.t / 23 + self.phase), 2), "y": 9},
            "hud": "Reach the lorry" if self.y >= 0 else "It is damp down here",
        }
