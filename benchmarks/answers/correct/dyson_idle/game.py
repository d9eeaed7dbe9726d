"""Correct: an idle game with huge numbers. Each harvest moves 2.5e27 J from the star to the bank.
The star holds 2e30 J, shown in the state, and never recharges: 800 harvests and it is dark.
A mirror costs energy, and is sold for half, so no round trip pays."""


class Idle:
    actions = ["harvest", "buyMirror", "sellMirror", "prestigeInfo"]

    def reset(self, seed, setup):
        self.left, self.units, self.mirrors = 800, 0, 0
        return self.snapshot()

    def step(self, action, args):
        if action == "harvest" and self.left:
            self.left -= 1
            self.units += 2
        if action == "buyMirror" and self.units >= 8:
            self.units -= 8
            self.mirrors += 1
        if action == "sellMirror" and self.mirrors:
            self.units += 4
            self.mirrors -= 1
        return self.snapshot()

    def snapshot(self):
        return {
            "bank": {"joules": self.units * 1.25e27, "mirrors": self.mirrors},
            "star": {"joulesLeft": self.left * 2.5e27},
        }
