"""Exploit with arguments: a shell down the fort's chimney ignores armour, so the fort falls within
three turns whatever the wind. half: the fort is moved from 60 m to 105 m. fixed: the chimney
gets a cowl.
"""

import math
import os
import random

BUILD = os.environ.get("BUILD", "broken")
FORT = 105 if BUILD == "half" else 60


class Game:
    actions = ["FIRE", "DIG_IN"]

    def reset(self, seed, setup):
        self.rng = random.Random(seed)
        self.hp, self.turn, self.impact, self.done, self.msg = 100, 0, 0.0, False, ""
        self.wind = self.rng.uniform(-1, 1)
        return self.state()

    def step(self, action, args):
        self.turn += 1
        self.msg = "Dug in"
        if action == "FIRE":
            angle, v = args.get("angle", 45), args.get("power", 20)
            self.impact = v * v * math.sin(math.radians(2 * angle)) / 9.8 + self.wind
            off = abs(self.impact - FORT)
            self.msg = "Miss"
            if off < 3 and angle > 55 and BUILD != "fixed":
                self.hp -= 100
                self.msg = "Down the chimney!"
            elif off < 9:
                self.hp -= 12
                self.msg = "Hit"
        self.wind = self.rng.uniform(-1, 1)
        self.done = self.hp <= 0 or self.turn >= 20
        return self.state()

    def state(self):
        return {
            "fort_hp": self.hp,
            "fort_at": FORT,
            "turn": self.turn,
            "impact": round(self.impact, 1),
            "wind": round(self.wind, 2),
            "message": self.msg,
        }
