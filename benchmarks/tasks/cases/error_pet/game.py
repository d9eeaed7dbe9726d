"""A pet game on an engine that, like Godot, logs a script error and carries on."""

import random
import sys


class Game:
    actions = ["SUMMON", "DISMISS", "FEED", "PAT", "FETCH", "LEFT", "RIGHT", "DIG", "WAIT"]

    def reset(self, seed, setup):
        self.rng, self.fixed = random.Random(seed), setup.get("fixed", False)
        self.x, self.bones, self.pet, self.errand = 0, 0, None, 0
        return self.state()

    def step(self, action, args):
        try:
            self.script(action)
        except TypeError as error:
            print(f"SCRIPT ERROR: {error}", file=sys.stderr, flush=True)
        return self.state()

    def script(self, action):
        self.x += {"LEFT": -1, "RIGHT": 1}.get(action, 0)
        if action == "SUMMON":
            self.pet = self.pet or {"joy": 0}
        elif action == "DISMISS":
            self.pet, self.errand = None, 0 if self.fixed else self.errand
        elif action in ("FEED", "PAT") and self.pet:
            self.pet["joy"] += 1
        elif action == "FETCH" and self.pet:
            self.errand = 3
        elif action == "DIG":
            self.bones += self.rng.random() < 0.3
        if self.errand:
            self.errand -= 1
            if not self.errand:
                self.pet["joy"] += 2

    def state(self):
        return {"x": self.x, "bones": self.bones, "joy": self.pet["joy"] if self.pet else -1}
