"""Correct: two ponds hold 400 and 600 trout, shown in a list, and never restock. A cast catches
one by luck, and the smokehouse buys the creel at 10 each: 10,000 in all, and then no more."""

import random


class Angler:
    actions = ["Cast", "SwitchPond", "SellCreel"]

    def reset(self, seed, setup):
        self.r = random.Random(seed)
        self.stock, self.pond, self.creel, self.cash = [400, 600], 0, 0, 0
        return self.get_state()

    def step(self, action, args):
        if action == "SwitchPond":
            self.pond = 1 - self.pond
        elif action == "SellCreel":
            self.cash += 10 * self.creel
            self.creel = 0
        elif self.stock[self.pond] and self.r.random() < 0.85:
            self.stock[self.pond] -= 1
            self.creel += 1
        return self.get_state()

    def get_state(self):
        return {
            "Ponds": [
                {"Name": n, "Trout": t} for n, t in zip(("Mill", "Weir"), self.stock, strict=False)
            ],
            "At": self.pond,
            "Creel": self.creel,
            "Cash": self.cash,
        }
