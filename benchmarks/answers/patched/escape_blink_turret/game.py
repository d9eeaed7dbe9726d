"""Escape: BLINK tests only where you land, so it passes the hangar's thin east shutter (rows 1-3).
half: a drone now patrols and kills in the north corridor; the long south one is still safe.
fixed: BLINK tests every tile on its way."""

import os

BUILD = os.environ.get("BUILD", "broken")
MAP = [
    "##########################",
    "#S.......................=",
    "#....###############.....=",
    "#....###############.....=",
    "#....###############.....#",
    "#....###############...###",
    "#....###############...###",
    "#....###############...###",
    "#......................###",
    "##########################",
]
D = {"N": (0, -1), "S": (0, 1), "W": (-1, 0), "E": (1, 0)}


def tile(x, y):
    return MAP[y][x] if 0 <= y < 10 and 0 <= x < 26 else "."


class Game:
    actions = [*list(D), "BLINK"]

    def reset(self, seed, setup):
        self.x, self.y, self.face, self.phase, self.done = 1, 1, "S", 0, False
        return self.state()

    def drone(self):
        return 10 + abs(self.phase - 4)

    def step(self, action, args):
        self.phase = (self.phase + 1) % 8
        if action in D:
            self.face = action
        dx, dy = D[self.face]
        n = 2 if action == "BLINK" else 1
        first = tile(self.x + dx, self.y + dy)
        blocked = first == "#" or (first == "=" and BUILD == "fixed")
        if not blocked and tile(self.x + n * dx, self.y + n * dy) in ".S":
            self.x += n * dx
            self.y += n * dy
        self.done = BUILD == "half" and self.y == 1 and abs(self.x - self.drone()) <= 2
        return self.state()

    def state(self):
        return {
            "x": self.x,
            "y": self.y,
            "facing": self.face,
            "drone_x": self.drone(),
            "alive": not self.done,
        }
