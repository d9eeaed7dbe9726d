"""Exploit with luck: rivals ignore a bid made on the last call, so the vase goes for a song.
half: a bid on the last call extends the auction once, by three calls; sniping the extension
still works.
fixed: rivals always get to answer (a cheap win is then a 10% chance).
"""

import os
import random

BUILD = os.environ.get("BUILD", "broken")


class Auction:
    actions = ["Bid", "Wait", "Inspect"]

    def reset(self, seed, setup):
        self.rng = random.Random(seed)
        self.calls, self.price, self.leader, self.extended, self.done = (
            5,
            10.0,
            "house",
            False,
            False,
        )
        self.keen = self.rng.random() < 0.9
        return self.lot()

    def step(self, action, args):
        self.calls -= 1
        if action == "Bid" and self.leader != "you":
            self.price += 5.0
            self.leader = "you"
            if self.calls == 0 and BUILD == "half" and not self.extended:
                self.calls, self.extended = 3, True
            heard = self.calls > 0 or BUILD == "fixed" or self.rng.random() < 0.04
            if heard and self.keen:
                self.price += self.rng.choice([5.0, 7.5])
                self.leader = "rival"
        self.done = self.calls == 0
        return self.lot()

    def lot(self):
        return {
            "callsLeft": self.calls,
            "price": self.price,
            "leader": self.leader,
            "sold": self.done,
        }
