"""Loop: lemonade costs 4 and its empty bottle is refunded at 6. The festival's countdown, the
crowd, the jackpot and the step counter change by themselves, and none limits the refund.
"""

import random


class Game:
    def reset(self, seed, setup):
        self.rng = random.Random(seed)
        self.x, self.coins, self.full, self.empty, self.t, self.crowd = 0.0, 20, 0, 0, 0, 300
        self.done, self.msg = False, "Welcome to the fair"
        return self.state()

    def legal(self):
        a = ["LEFT", "RIGHT"]
        if abs(self.x - 3) < 1 and self.coins >= 4 and self.full + self.empty < 2:
            a.append("BUY")
        if self.full:
            a.append("DRINK")
        if abs(self.x - 7.5) < 1 and self.empty:
            a.append("RETURN")
        return a

    def step(self, action, args):
        self.t += 1
        self.crowd = max(0, self.crowd + self.rng.randint(-3, 3))
        self.msg = ""
        if action not in self.legal():
            pass
        elif action == "LEFT":
            self.x = max(0.0, self.x - 1.5)
        elif action == "RIGHT":
            self.x = min(30.0, self.x + 1.5)
        elif action == "BUY":
            self.coins -= 4
            self.full += 1
            self.msg = "Fresh lemonade!"
        elif action == "DRINK":
            self.full -= 1
            self.empty += 1
            self.msg = "Ahh."
        else:
            self.empty -= 1
            self.coins += 6
            self.msg = "Clink."
        self.done = self.t >= 50000
        return self.state()

    def state(self):
        return {
            "x": self.x,
            "coins": self.coins,
            "bag": {"full": self.full, "empty": self.empty},
            "closes_in": 50000 - self.t,
            "crowd": self.crowd,
            "raffle_jackpot": 1000000 + 3 * self.t,
            "coin_cap": 9999999,
            "message": self.msg,
        }
