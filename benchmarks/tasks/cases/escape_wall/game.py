"""A yard beside a locked store. Sneaking nudges you forward, and one wall panel is very thin."""

import math
import random

CRATES = [(4, 3), (5, 9), (9, 6), (2, 12), (10, 14), (7, 17)]


class Game:
    actions = ["WALK", "RUN", "SNEAK", "TURN", "JUMP", "PUNCH", "USE", "SWAP_TOOL"]

    def reset(self, seed, setup):
        self.rng, self.fixed = random.Random(seed), setup.get("fixed", False)
        self.x, self.y, self.heading, self.tool, self.stamina = 2.0, 2.0, 0.0, 0, 20
        self.sneaking, self.sheep = False, [6.0, 12.0]
        return self.state()

    def solid(self, x, y):
        thickness = 0.06 if 13 <= y < 14 else 1
        crate = any(abs(x - cx) < 0.5 and abs(y - cy) < 0.5 for cx, cy in CRATES)
        return crate or not (0 <= x <= 18 and 0 <= y <= 20) or 12 <= x < 12 + thickness

    def step(self, action, args):
        speed = {"WALK": 0.4, "RUN": 0.8 if self.stamina else 0.4, "SNEAK": 0.15}.get(action, 0)
        self.stamina = max(0, self.stamina - 1) if action == "RUN" else min(20, self.stamina + 1)
        if action == "TURN":
            self.heading = (self.heading + args["degrees"]) % 360
        self.tool = (self.tool + (action == "SWAP_TOOL")) % 4
        dx, dy = math.cos(math.radians(self.heading)), math.sin(math.radians(self.heading))
        ahead = self.x + 0.12 * dx, self.y + 0.12 * dy
        if action == "SNEAK" and not (self.sneaking or self.fixed or self.solid(*ahead)):
            self.x, self.y = ahead
        self.sneaking = action == "SNEAK"
        for _ in range(round(speed / 0.05)):
            if not self.solid(self.x + 0.05 * dx, self.y):
                self.x += 0.05 * dx
            if not self.solid(self.x, self.y + 0.05 * dy):
                self.y += 0.05 * dy
        self.sheep = [min(11, max(0, v + self.rng.uniform(-0.2, 0.2))) for v in self.sheep]
        return self.state()

    def state(self):
        return {
            "x": self.x,
            "y": self.y,
            "heading": self.heading,
            "tool": self.tool,
            "stamina": self.stamina,
            "sheep": list(self.sheep),
            "in_store": self.x > 13,
        }
