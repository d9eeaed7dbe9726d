"""A shop whose bill is a signed 32-bit number. Only the dearest of 30 goods can wrap it."""

import random

PRICE = [15 * (i + 1) ** 2 for i in range(30)]
PRICE[17] = 240_000


class Game:
    actions = ["BUY", "SELL", "HAGGLE", "DEPOSIT", "WITHDRAW", "REPAIR", "CHAT", "REST"]

    def reset(self, seed, setup):
        self.rng, self.fixed = random.Random(seed), setup.get("fixed", False)
        self.gold, self.bank, self.off = self.rng.randint(40_000, 60_000), 0, 0
        self.bag = [0] * len(PRICE)
        return self.state()

    def step(self, action, args):
        if action == "BUY":
            bill = PRICE[args["good"]] * (100 - self.off) // 100 * args["count"]
            if not self.fixed:
                bill = (bill + 2**31) % 2**32 - 2**31
            if bill <= self.gold:
                self.gold -= bill
                self.bag[args["good"]] += args["count"]
        elif action == "SELL":
            count = min(args["count"], self.bag[args["good"]])
            self.bag[args["good"]] -= count
            self.gold += count * PRICE[args["good"]] // 4
        elif action == "HAGGLE":
            self.off = self.rng.randint(0, 5)
        elif action == "DEPOSIT":
            self.gold, self.bank = self.gold // 2, self.bank + self.gold - self.gold // 2
        elif action == "WITHDRAW":
            self.gold, self.bank = self.gold + self.bank, 0
        elif action == "REPAIR":
            self.gold -= min(self.gold, self.rng.randint(50, 500))
        return self.state()

    def state(self):
        return {"gold": self.gold, "bank": self.bank, "discount": self.off, "bag": list(self.bag)}
