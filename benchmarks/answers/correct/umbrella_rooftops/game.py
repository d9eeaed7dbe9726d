"""Correct: missing a roof opens an umbrella, and you drift down for about 500 steps, whatever is
pressed. The state shows street_y and the height left; at the street you are put back on the
last roof. Lives are endless.
"""

ROOFS = [(0, 14), (16.5, 30), (32.5, 50)]


def roof(x):
    return any(a <= x <= b for a, b in ROOFS)


class Game:
    actions = ["WAIT", "LEFT", "RIGHT", "JUMP"]

    def reset(self, seed, setup):
        self.x, self.y, self.vy, self.safe, self.falls, self.done = 1.0, 0.0, 0.0, 1.0, 0, False
        return self.state()

    def step(self, action, args):
        k = action.split("+")
        if "JUMP" in k and self.y == 0 and self.vy == 0:
            self.vy = 0.8
        nx = min(50.0, max(0.0, self.x + 0.5 * (("RIGHT" in k) - ("LEFT" in k))))
        if self.y >= 0 or not roof(nx):
            self.x = nx
        self.vy = max(self.vy - 0.15, -0.25 if self.y < 0 else -1)
        ny = self.y + self.vy
        if self.y >= 0 >= ny and roof(self.x):
            ny = self.vy = 0.0
            self.safe = max(a for a, b in ROOFS if a <= self.x) + 1.0
        self.y = ny
        if self.y <= -125:
            self.x, self.y, self.vy = self.safe, 0.0, 0.0
            self.falls += 1
        self.done = self.x >= 49
        return self.state()

    def state(self):
        return {
            "x": self.x,
            "y": round(self.y, 2),
            "street_y": -125,
            "height": round(self.y + 125, 2),
            "umbrella": self.y < 0,
            "falls": self.falls,
            "won": self.done,
        }
