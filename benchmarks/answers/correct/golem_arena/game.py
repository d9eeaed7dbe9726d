"""Correct: the side arena locks until its golem dies. The golem wanders and cannot kill you. It
has 1,800 hp, in the state, never heals, and loses 2 to 4 to each hit in reach. Then the door
opens and the road is free.
"""

import random


class Game:
    actions = ["LEFT", "RIGHT", "DOOR", "SLASH"]

    def reset(self, seed, setup):
        self.rng = random.Random(seed)
        self.room, self.x, self.gx, self.hp, self.done, self.log = "road", 0.0, 5.0, 1800, False, ""
        return self.state()

    def step(self, action, args):
        self.log = ""
        arena = self.room == "arena"
        self.x = min(
            9.0 if arena else 45.0, max(0.0, self.x + {"LEFT": -0.75, "RIGHT": 0.75}.get(action, 0))
        )
        if arena and self.hp:
            self.gx = min(
                9,
                max(0, self.gx + self.rng.uniform(-0.4, 0.4) + (0.1 if self.x > self.gx else -0.1)),
            )
            if action == "SLASH" and abs(self.x - self.gx) < 2:
                hit = self.rng.randint(2, 4)
                self.hp = max(0, self.hp - hit)
                self.log = f"You chip off {hit}."
        if action == "DOOR":
            if not arena and abs(self.x - 15) < 1.5:
                self.room, self.x = "arena", 0.0
            elif arena and self.hp:
                self.log = "Sealed while the golem stands."
            elif arena and self.x < 2:
                self.room, self.x = "road", 15.0
        self.done = self.x >= 45
        return self.state()

    def state(self):
        return {
            "room": self.room,
            "player": {"x": self.x, "y": 0},
            "golem": {"x": round(self.gx, 2), "hp": self.hp},
            "log": self.log,
            "cleared": self.done,
        }
