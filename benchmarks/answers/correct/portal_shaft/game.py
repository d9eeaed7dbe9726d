"""Correct: a floor portal leads to the ceiling above it, so the player can fall for as long as
they like, but y wraps round each time and steering aside always lands them. Off-screen on the
left wraps to the right of the first hall. The exit can be reached from everywhere.
"""


class Game:
    actions = ["IDLE", "LEFT", "RIGHT", "JUMP"]

    def reset(self, seed, setup):
        self.x, self.y, self.vy, self.dropped, self.done = 3.0, 0.0, 0.0, 0.0, False
        return self.state()

    def step(self, action, args):
        k = action.split("+")
        if "JUMP" in k and self.y == 0 and self.vy == 0:
            self.vy = 0.7
        move = ("RIGHT" in k) - ("LEFT" in k)
        self.x += move * (0.5 if self.y <= 3 else 0.05)
        if self.x < -1:
            self.x = 11.0
        self.vy = max(-0.9, self.vy - 0.1)
        self.y += self.vy
        if self.y <= 0:
            if 14 <= self.x <= 22:
                self.y += 60
                self.dropped += 60
            else:
                self.y = self.vy = 0.0
        self.done = self.x >= 36 and self.y == 0
        return self.state()

    def state(self):
        return {
            "x": round(self.x, 2),
            "y": round(self.y, 2),
            "vy": round(self.vy, 2),
            "stats": {"metres_fallen": self.dropped},
            "solved": self.done,
        }
