"""Error: striking the brazier again after it has been doused uses its freed flame.
half: the brazier is moved from x=14 to x=58, beyond two walls to jump. fixed: a guard at the
spot.
"""

import os
import sys

BUILD = os.environ.get("BUILD", "broken")
BRAZIER = 58 if BUILD == "half" else 14


def ground(x):
    return 1.2 if 24 <= x < 27 or 41 <= x < 43 else 0.0


class Game:
    actions = ["LEFT", "RIGHT", "JUMP", "STRIKE", "POUR"]

    def reset(self, seed, setup):
        self.x, self.y, self.vy, self.fire, self.t = 1.0, 0.0, 0.0, "cold", 0
        return self.state()

    def step(self, action, args):
        k = action.split("+")
        self.t += 1
        if "JUMP" in k and self.y == ground(self.x):
            self.vy = 0.8
        nx = min(64.0, max(0.0, self.x + 0.5 * (("RIGHT" in k) - ("LEFT" in k))))
        if ground(nx) <= self.y:
            self.x = nx
        self.vy = round(self.vy - 0.15, 2)
        self.y = round(self.y + self.vy, 2)
        if self.y <= ground(self.x):
            self.y, self.vy = ground(self.x), 0.0
        if abs(self.x - BRAZIER) <= 1.5:
            if action == "POUR" and self.fire == "lit":
                self.fire = "doused"
            elif action == "STRIKE":
                if self.fire == "doused" and BUILD != "fixed":
                    print(
                        "ERROR: Brazier.ignite: flame emitter was already freed",
                        file=sys.stderr,
                        flush=True,
                    )
                else:
                    self.fire = "lit"
        return self.state()

    def state(self):
        return {
            "x": self.x,
            "y": self.y,
            "brazier": self.fire,
            "frame": self.t,
            "prompt": "A brazier" if abs(self.x - BRAZIER) <= 1.5 else "",
        }
