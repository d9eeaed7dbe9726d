"""Correct: sliding down the scree is one-way, but the cable car calls there every 1,600 steps,
stays for 120, and BOARD takes you to the top. Its position is in the state, and moves steadily
towards the station.
"""

import random


class Game:
    def reset(self, seed, setup):
        self.rng = random.Random(seed)
        self.area, self.x, self.t, self.goat, self.done = "ridge", 0.0, 0, 20.0, False
        return self.state()

    def car(self):
        p = self.t % 1600
        return max(0.0, (1480 - p) * 0.75)

    def legal(self):
        a = ["WAIT", "LEFT", "RIGHT"]
        if self.area == "ridge" and 10 <= self.x <= 14:
            a.append("SLIDE")
        if self.area == "valley" and self.x >= 6 and self.car() == 0:
            a.append("BOARD")
        return a

    def step(self, action, args):
        if action not in self.legal():
            action = "WAIT"
        self.t += 1
        self.goat = min(30, max(0, self.goat + self.rng.uniform(-0.5, 0.5)))
        self.x = min(
            40.0 if self.area == "ridge" else 8.0,
            max(0.0, self.x + {"LEFT": -0.8, "RIGHT": 0.8}.get(action, 0)),
        )
        if action == "SLIDE":
            self.area, self.x = "valley", 0.0
        if action == "BOARD":
            self.area, self.x = "ridge", 24.0
        self.done = self.x >= 39
        return self.state()

    def state(self):
        return {
            "area": self.area,
            "x": round(self.x, 1),
            "car": {"metres_away": self.car(), "doors": "open" if self.car() == 0 else "shut"},
            "goat": round(self.goat, 1),
            "summit": self.done,
        }
