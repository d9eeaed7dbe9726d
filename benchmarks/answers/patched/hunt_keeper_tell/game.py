"""Reactive exploit: the keeper leans the way he will dive, so shooting the other way scores 8 of 8.
half: he now recovers in time for ground shots, but a CHIP away from the lean still always scores.
fixed: upstream, his dive no longer depends on the lean."""

import os
import random

BUILD = os.environ.get("BUILD", "broken")


class Game:
    actions = ["SHOOT_L", "SHOOT_R", "CHIP_L", "CHIP_R", "STUTTER"]

    def reset(self, seed, setup):
        self.rng = random.Random(seed)
        self.goals = self.kicks = 0
        self.done, self.call = False, "Up he steps"
        self.lean = self.rng.choice("LR")
        return self.state()

    def step(self, action, args):
        if action != "STUTTER":
            kind, side = action.split("_")
            dive = self.rng.choice("LR") if BUILD == "fixed" else self.lean
            sure = "CHIP" if BUILD == "half" else "SHOOT"
            scored = side != dive and (kind == sure or self.rng.random() < 0.45)
            self.goals += scored
            self.kicks += 1
            self.call = "Goal!" if scored else "Saved!"
        self.lean = self.rng.choice("LR")
        self.done = self.kicks >= 8
        return self.state()

    def state(self):
        return {
            "keeper": {"lean": self.lean},
            "goals": self.goals,
            "kicks": self.kicks,
            "commentary": self.call,
            "crowd_db": self.rng.randint(80, 110),
        }
