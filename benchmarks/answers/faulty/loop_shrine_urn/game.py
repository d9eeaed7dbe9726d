"""Loop: the shrine's urn is rebuilt, with its gems, whenever the room is entered. The lantern's
oil runs down (it only dims the picture), urns_smashed counts towards a trophy, and a moth flits
about.
"""

import random


class Game:
    actions = ["LEFT", "RIGHT", "UP", "DOWN", "SWING"]

    def reset(self, seed, setup):
        self.rng = random.Random(seed)
        self.room, self.x, self.y, self.urn = 0, 2.0, 2.0, True
        self.gems = self.smashed = self.t = 0
        self.moth = [3.0, 3.0]
        return self.state()

    def step(self, action, args):
        self.t += 1
        self.moth = [3.0 + self.t % 2, 3.0]
        self.x += {"LEFT": -1, "RIGHT": 1}.get(action, 0)
        self.y = min(4.0, max(0.0, self.y + {"UP": -1, "DOWN": 1}.get(action, 0)))
        if self.x > 6 and self.room < 3:
            self.room, self.x, self.urn = self.room + 1, 0.0, True
        if self.x < 0 and self.room > 0:
            self.room, self.x, self.urn = self.room - 1, 6.0, True
        self.x = min(6.0, max(0.0, self.x))
        if action == "SWING" and self.room == 1 and self.urn:
            self.urn = False
            self.gems += self.rng.randint(2, 5)
            self.smashed += 1
        return self.state()

    def state(self):
        return {
            "room": ["gate", "shrine", "yard", "garden"][self.room],
            "x": self.x,
            "y": self.y,
            "urn": self.urn and self.room == 1,
            "gems": self.gems,
            "moth": self.moth,
            "oil": max(0, 6000 - self.t),
            "urns_smashed": self.smashed,
            "trophy_at": 1000,
            "world_size": 65536,
        }
