"""Correct: a wingsuit dive in 3D. After the ledge z gains speed all the way, whatever is pressed,
but z is the height above the ground and heads for 0, where the run ends, about 900 steps later.
The ground is everywhere.
"""

import math
import random


class Game:
    actions = ["WAIT", "GO", "BANK_L", "BANK_R"]

    def reset(self, seed, setup):
        self.rng = random.Random(seed)
        self.x, self.y, self.z, self.vz, self.yaw, self.wind, self.done = (
            0.0,
            0.0,
            1850.0,
            0.0,
            0.0,
            0.0,
            False,
        )
        return self.state()

    def step(self, action, args):
        self.wind = 0.95 * self.wind + self.rng.uniform(-0.05, 0.05)
        if self.x < 12 and self.z == 1850:
            self.x += 0.4 * (action == "GO")
        else:
            self.yaw = max(-1, min(1, self.yaw + {"BANK_L": 0.05, "BANK_R": -0.05}.get(action, 0)))
            self.x += 2 * math.cos(self.yaw)
            self.y += 2 * math.sin(self.yaw) + self.wind
            self.vz += (-3.2 - self.vz) * 0.003
            self.z = max(0.0, self.z + self.vz)
        self.done = self.z == 0
        return self.state()

    def state(self):
        return {
            "player": {"position": [round(self.x, 2), round(self.y, 2), round(self.z, 3)]},
            "vz": round(self.vz, 4),
            "wind": round(self.wind, 2),
            "altimeter": f"{self.z:.0f} m",
            "ground_z": 0,
        }
