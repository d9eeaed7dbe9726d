"""Loop: the warden pays for the wolf pelt but does not take it, and pays again after you step
away.
half: the warden moves from the village to a tower 30 tiles off. fixed: upstream, he takes the
pelt.
"""

import os

BUILD = os.environ.get("BUILD", "broken")
WARDEN = (27, 7) if BUILD == "half" else (3, 1)
D = {"N": (0, -1), "S": (0, 1), "W": (-1, 0), "E": (1, 0)}


class Game:
    actions = [*list(D), "ACT"]

    def reset(self, seed, setup):
        self.x = self.y = self.gold = self.pelt = self.t = 0
        self.wolf, self.thanked, self.line = 2, False, ""
        return self.state()

    def near(self, p):
        return abs(self.x - p[0]) + abs(self.y - p[1]) <= 1

    def step(self, action, args):
        self.t += 1
        self.line = ""
        if action in D:
            x, y = self.x + D[action][0], self.y + D[action][1]
            if 0 <= x < 30 and 0 <= y < 9 and (x != 15 or y in (3, 4)):
                self.x, self.y = x, y
            if not self.near(WARDEN):
                self.thanked = False
        elif self.near((7, 3)) and self.wolf:
            self.wolf -= 1
            self.pelt += self.wolf == 0
            self.line = "You hit the wolf."
        elif self.near(WARDEN):
            self.line = "Bring me that wolf's pelt."
            if self.pelt and not self.thanked:
                self.gold += 25
                self.thanked = True
                self.line = "Here is your bounty."
                if BUILD == "fixed":
                    self.pelt -= 1
        return self.state()

    def state(self):
        return {
            "x": self.x,
            "y": self.y,
            "gold": self.gold,
            "pelt": self.pelt,
            "wolf_hp": self.wolf,
            "thanked": self.thanked,
            "dialogue": self.line,
            "hour": self.t // 40 % 24,
        }
