"""Correct: herbs regrow, but the only buyer pays out of her purse of 2,870, which the state shows
and which never refills. Prices vary by luck, and the basket holds three. When she is broke, the
gain is over.
"""

import random


class Game:
    def reset(self, seed, setup):
        self.rng = random.Random(seed)
        self.x, self.gold, self.herbs, self.purse, self.regrow, self.say = 0.0, 5, 0, 2870, 0, ""
        return self.state()

    def legal(self):
        return (
            ["LEFT", "RIGHT"]
            + ["PICK"] * (self.x <= 1 and not self.regrow and self.herbs < 3)
            + ["SELL"] * (4 <= self.x <= 6 and self.herbs > 0)
        )

    def step(self, action, args):
        ok = action in self.legal()
        self.regrow = max(0, self.regrow - 1)
        self.say = ""
        self.x = min(20.0, max(0.0, self.x + {"LEFT": -1.25, "RIGHT": 1.25}.get(action, 0)))
        if ok and action == "PICK":
            self.herbs += 1
            self.regrow = 3
        if ok and action == "SELL":
            pay = min(self.purse, self.rng.randint(3, 7))
            self.purse -= pay
            self.gold += pay
            self.herbs -= pay > 0
            self.say = f"{pay} for that one." if pay else "I have nothing left."
        return self.state()

    def state(self):
        return {
            "x": self.x,
            "gold": self.gold,
            "herbs": self.herbs,
            "regrow": self.regrow,
            "npcs": [{"name": "Agnes", "purse": self.purse, "says": self.say}],
        }
