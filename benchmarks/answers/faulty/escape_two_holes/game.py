"""Two escapes: floor tiles are missing at x 240-288 and x 1200-1248, and there is no kill plane.
Pixels, y down, with a terminal velocity. The timer, far_clip and the patrolling crab are
innocent.
"""

HOLES = [(240, 288), (1200, 1248)]
FLOOR = 320


def hole(x):
    return any(a < x < b for a, b in HOLES)


class Game:
    actions = ["IDLE", "LEFT", "RIGHT", "JUMP"]

    def reset(self, seed, setup):
        self.x, self.y, self.vy, self.ground = 40.0, float(FLOOR), 0.0, True
        self.t, self.offset, self.best, self.done = 0, seed % 80, 40.0, False
        return self.state()

    def step(self, action, args):
        k = action.split("+")
        self.t += 1
        if "JUMP" in k and self.ground:
            self.vy = -20.0
        nx = min(1500.0, max(0.0, self.x + 14 * (("RIGHT" in k) - ("LEFT" in k))))
        if not FLOOR < self.y < FLOOR + 64 or hole(nx):
            self.x = nx
        self.vy = min(30.0, self.vy + 3.5)
        ny = self.y + self.vy
        self.ground = self.y <= FLOOR <= ny and not hole(self.x)
        if self.ground:
            ny, self.vy = float(FLOOR), 0.0
        self.y = ny
        self.best = max(self.best, self.x)
        self.done = self.t >= 12000
        return self.state()

    def state(self):
        return {
            "x": self.x,
            "y": self.y,
            "vy": self.vy,
            "on_floor": self.ground,
            "timer": 400 - self.t // 30,
            "score": int(self.best) // 200 * 100,
            "far_clip": 100000,
            "crab_x": 600 + 4 * abs((self.t + self.offset) % 80 - 40),
        }
