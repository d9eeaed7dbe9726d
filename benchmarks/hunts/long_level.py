"""A game with a small state and no end, in which routes grow as long as a hunt allows."""


class LongLevel:
    """A corridor of three lanes, with a pillar in one of them every few tiles."""

    actions = ["RIGHT", "LEFT", "UP", "DOWN"]

    def reset(self, seed, setup):
        self.x = self.y = 0
        return {"x": 0, "y": 0}

    def step(self, action, args):
        x = max(self.x + (action == "RIGHT") - (action == "LEFT"), 0)
        y = min(max(self.y + (action == "UP") - (action == "DOWN"), 0), 2)
        if x % 20 != 19 or y != x // 20 % 3:
            self.x, self.y = x, y
        return {"x": self.x, "y": self.y}
