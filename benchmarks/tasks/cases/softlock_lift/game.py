"""A side-scroller with a cellar. Its lift leaves once, and never returns for one who steps off."""

import random


class Game:
    actions = ["LEFT", "RIGHT", "JUMP", "DUCK", "USE", "FIRE", "WAIT"]

    def reset(self, seed, setup):
        self.rng, self.fixed = random.Random(seed), setup.get("fixed", False)
        self.x, self.cellar, self.lift, self.rising = 0, False, 0, False
        self.coins, self.taken, self.bat, self.done = 0, set(), self.rng.randint(8, 14), False
        return self.state()

    def step(self, action, args):
        riding = self.cellar and self.x == 4 and self.rising and self.aboard
        self.x = min(
            4 if self.cellar else 16, max(0, self.x + {"LEFT": -1, "RIGHT": 1}.get(action, 0))
        )
        self.aboard = riding and self.x == 4
        if action == "DUCK" and not self.cellar and self.x == 5:
            self.cellar, self.x = True, 0
        elif action == "USE" and self.cellar and self.x == 4 and self.lift == 0:
            self.rising = self.aboard = True
        elif action == "JUMP" and self.x % 3 == 1 and (self.cellar, self.x) not in self.taken:
            self.taken.add((self.cellar, self.x))
            self.coins += self.rng.randint(1, 3)
        elif action == "FIRE" and not self.cellar and 0 < self.bat - self.x < 4:
            self.bat = -9
        if self.rising:
            self.lift += 1
            if self.lift == 4:
                self.rising = False
                if self.aboard:
                    self.cellar, self.x = False, 9
                if self.aboard or self.fixed:
                    self.lift = 0
        if self.bat > 0:
            self.bat = min(15, max(7, self.bat + self.rng.choice((-1, 1))))
        self.done = not self.cellar and self.x == 16
        return self.state()

    def state(self):
        return {
            "x": self.x,
            "cellar": self.cellar,
            "lift": self.lift,
            "coins": self.coins,
            "bat": self.bat,
            "finished": self.done,
        }
