"""Soft-lock: you can drop off the ledge without the windlass, cannot climb back, and the lock gate
needs it.
half: the windlass now lies on the path, so it is picked up by walking, but the level gains a
second ledge and a second windlass (on a hook) at its end. fixed: upstream, a turnstile before
the ledge wants the windlass.
"""

import os

BUILD = os.environ.get("BUILD", "broken")
# (windlass, ledge, gate)
PARTS = [(5, 12, 20), (34, 44, 52)] if BUILD == "half" else [(5, 12, 20)]


def ground(x):
    return -4.0 * sum(x >= p[1] for p in PARTS)


class Game:
    actions = ["LEFT", "RIGHT", "USE"]

    def reset(self, seed, setup):
        self.x, self.y, self.vy, self.held, self.gates, self.t, self.done = (
            0.0,
            0.0,
            0.0,
            False,
            0,
            0,
            False,
        )
        return self.state()

    def step(self, action, args):
        self.t += 1
        nx = max(0.0, self.x + {"LEFT": -0.5, "RIGHT": 0.5}.get(action, 0))
        if self.gates < len(PARTS):
            item, ledge, gate = PARTS[self.gates]
            if abs(self.x - item) <= 1 and (
                action == "USE" or (BUILD == "half" and self.gates == 0)
            ):
                self.held = True
            if BUILD == "fixed" and not self.held:
                nx = min(nx, ledge - 1.0)
            nx = min(nx, gate - 0.5)
            if action == "USE" and self.held and self.x >= gate - 1.5:
                self.held = False
                self.gates += 1
        if ground(nx) <= self.y:
            self.x = nx
        self.vy -= 0.5
        self.y += self.vy
        if self.y <= ground(self.x):
            self.y, self.vy = ground(self.x), 0.0
        self.done = self.x >= PARTS[-1][2] + 2
        return self.state()

    def state(self):
        return {
            "x": self.x,
            "y": self.y,
            "windlass": self.held,
            "gates_open": self.gates,
            "home": self.done,
            "seconds": self.t // 10,
        }
