"""Exploit with luck: after a feint, a lunge lands 98% of the time, so five touches come unanswered.
half: the opponent sees through one feint, but a second in a row still fools him.
fixed: an attack lands 45% of the time at best, whatever came before."""

import os
import random

BUILD = os.environ.get("BUILD", "broken")


class Bout:
    actions = ["feint", "lunge", "parry", "retreat"]

    def reset(self, seed, setup):
        self.rng, self.me, self.him, self.feints, self.done = random.Random(seed), 0, 0, 0, False
        return self.board()

    def step(self, move, args):
        if move == "lunge":
            fooled = self.feints >= (2 if BUILD == "half" else 1)
            p = 0.3 if not fooled else 0.45 if BUILD == "fixed" else 0.98
            if self.rng.random() < p:
                self.me += 1
            else:
                self.him += 1
        self.feints = min(3, self.feints + 1) if move == "feint" else 0
        self.done = max(self.me, self.him) == 5
        return self.board()

    def board(self):
        return {"touches": {"me": self.me, "him": self.him}, "feints": self.feints}
