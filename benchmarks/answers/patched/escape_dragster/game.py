"""Escape: a fast kart tunnels through the 1.5 m barrier at the end of the strip.
half: the barrier is made 3 m thick, which stops any kart on the throttle, but not one on nitro.
Nitro needs the tank from the pit behind the start. fixed: a swept test, with the old barrier."""

import os

BUILD = os.environ.get("BUILD", "broken")
THICK = 3.0 if BUILD == "half" else 1.5


class Strip:
    actions = ["gas", "brake", "coast", "nitro"]

    def reset(self, seed, setup):
        self.x, self.v, self.tank = 6.0, 0.0, False
        return self.telemetry()

    def step(self, action, args):
        self.v = max(-1.0, min(3.0, self.v + {"gas": 0.5, "brake": -0.5}.get(action, 0)))
        move = self.v
        if action == "nitro" and self.tank and self.v == 3.0:
            move, self.tank = 5.0, False
        to = max(0.0, self.x + move)
        if to == 0:
            self.v, self.tank = 0.0, True
        if 30 < to <= 30 + THICK or (BUILD == "fixed" and to > 30):
            to, self.v = self.x, 0.0
        self.x = to
        return self.telemetry()

    def telemetry(self):
        return {"kart": {"x": self.x, "y": 0.0, "speed": self.v, "nitro": self.tank}}

    def save(self):
        return [self.x, self.v, self.tank]

    def load(self, s):
        self.x, self.v, self.tank = s
