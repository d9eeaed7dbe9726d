"""One escape: a round floating island, z up, with no rail and no kill plane. Its whole rim is one
opening. The sun, a gull, the count to the next airship and the draw distance are innocent.
"""

import math


class Game:
    actions = ["WAIT", "FORWARD", "TURN_L", "TURN_R", "HOP"]

    def reset(self, seed, setup):
        self.x = self.y = self.vz = 0.0
        self.z = self.height()
        self.yaw, self.t, self.ground = 0, 0, True
        self.gull = seed % 360
        return self.state()

    def height(self):
        r = math.hypot(self.x, self.y)
        return 200 + 3 * math.cos(r / 14) if r < 22 else None

    def step(self, action, args):
        self.t += 1
        self.yaw = (self.yaw + {"TURN_L": 30, "TURN_R": -30}.get(action, 0)) % 360
        if action == "FORWARD":
            self.x += 0.5 * math.cos(math.radians(self.yaw))
            self.y += 0.5 * math.sin(math.radians(self.yaw))
        if action == "HOP" and self.ground:
            self.vz = 0.6
        self.vz -= 0.1
        h, old = self.height(), self.z
        self.z += self.vz
        self.ground = h is not None and self.z <= h <= old + 0.4
        if self.ground:
            self.z, self.vz = h, 0.0
        return self.state()

    def state(self):
        return {
            "player": {"x": round(self.x, 2), "y": round(self.y, 2), "z": round(self.z, 2)},
            "yaw": self.yaw,
            "grounded": self.ground,
            "sun": round(self.t * 0.05 % 360, 2),
            "gull_bearing": (self.gull + 2 * self.t) % 360,
            "airship_in": 2000 - self.t % 2000,
            "draw_distance": 20000,
            "world_min": -1000000,
        }
