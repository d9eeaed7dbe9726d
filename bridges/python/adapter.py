"""Replace `x` with your game. `done`, `legal()`, `render()` and `step_seconds` are optional."""

import random


class Game:
    actions = ["LEFT", "RIGHT"]

    def reset(self, seed, setup):
        self.rng = random.Random(seed)  # draw all chance from this, and forget the last run
        self.x = setup.get("start_x", 0)
        return {"x": self.x}

    def step(self, action, args):
        if self.rng.random() < 0.95:
            self.x += 1 if action == "RIGHT" else -1
        return {"x": self.x}
