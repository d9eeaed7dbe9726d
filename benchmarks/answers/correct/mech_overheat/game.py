"""Correct: a second BOOST in a row scrams the mech's reactor. It cannot move until the core is
below 60 degrees. The core cools on a noisy exponential curve from 900 towards 20, which takes
about 1,550 steps, and the state shows the temperature and the restart point. The turret still
turns meanwhile, to no effect.
"""

import random


class Game:
    actions = ["WALK", "BACK", "BOOST", "AIM"]

    def reset(self, seed, setup):
        self.rng = random.Random(seed)
        self.x, self.core, self.scram, self.hot, self.aim, self.done = (
            0.0,
            20.0,
            False,
            False,
            0.0,
            False,
        )
        return self.state()

    def step(self, action, args):
        self.core += (20 - self.core) * 0.002
        if action == "AIM":
            self.aim = round(args.get("degrees", 0))
        if self.scram:
            self.scram = self.core >= 60
        elif action == "BOOST" and self.hot:
            self.scram, self.core = True, 900.0
        else:
            self.x = max(0.0, self.x + {"WALK": 0.9, "BACK": -0.5, "BOOST": 1.6}.get(action, 0))
        self.hot = action == "BOOST" and not self.scram
        self.done = self.x >= 60
        return self.state()

    def state(self):
        return {
            "x": round(self.x, 1),
            "turret": self.aim,
            "booster_hot": self.hot,
            "extracted": self.done,
            "core": {
                "temp": round(self.core + self.rng.uniform(-0.6, 0.6), 1),
                "restart_below": 60,
            },
            "status": "SCRAM: cooling" if self.scram else "nominal",
        }
