"""Correct: a top-down river. The current carries the raft along y at a steady pace that nothing
slows, but the river is 2,600 long, the state shows progress in percent, and the run is won at
its end after 1,300 steps. Each buoy pays once, and buoys_left counts them down.
"""

import math


class Game:
    actions = ["DRIFT", "PADDLE"]

    def reset(self, seed, setup):
        self.x = self.y = 0.0
        self.score, self.next, self.done, self.phase = 0, 1, False, seed % 7
        return self.state()

    def step(self, action, args):
        self.y += 2.0
        self.x = min(
            8,
            max(
                -8,
                self.x
                + 0.2 * math.sin(self.y / 40 + self.phase)
                + (args.get("side", 0) if action == "PADDLE" else 0),
            ),
        )
        if self.y >= self.next * 10:
            self.score += 10 if abs(self.x) < 5 else 2
            self.next += 1
        self.done = self.y >= 2600
        return self.state()

    def save(self):
        return dict(vars(self))

    def load(self, s):
        vars(self).update(s)

    def state(self):
        return {
            "x": round(self.x, 2),
            "y": self.y,
            "progress": round(self.y / 26, 1),
            "score": self.score,
            "buoys_left": 261 - self.next,
            "landed": self.done,
        }
