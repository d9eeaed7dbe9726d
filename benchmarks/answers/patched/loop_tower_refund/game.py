"""Loop: an upgraded tower (cost 50 + 30) is refunded at 90.
half: level 2 refunds 70, but the level 3 refund (130, for a cost of 120) is overlooked.
fixed: every refund is 75% of what was paid."""

import os

BUILD = os.environ.get("BUILD", "broken")
COST = [50, 30, 40]
REFUND = {"broken": [0, 40, 90, 130], "half": [0, 40, 70, 130], "fixed": [0, 37, 60, 90]}[BUILD]


class TowerDefence:
    actions = ["next_plot", "build", "upgrade", "demolish"]

    def reset(self, seed, setup):
        self.scrap, self.plots, self.cursor = 150, [0, 0], 0
        return self.ui()

    def step(self, action, args):
        level = self.plots[self.cursor]
        if action == "next_plot":
            self.cursor ^= 1
        elif action == "demolish":
            self.scrap += REFUND[level]
            self.plots[self.cursor] = 0
        elif (level == 0 if action == "build" else level in (1, 2)) and self.scrap >= COST[level]:
            self.scrap -= COST[level]
            self.plots[self.cursor] += 1
        return self.ui()

    def ui(self):
        return {"scrap": self.scrap, "towers": list(self.plots), "cursor": self.cursor}
