"""An armoury. A ring that is swapped for another, and not taken off, leaves its bonus behind."""

import random

RINGS = {"RUBY": 3, "JADE": 1, "PEARL": 0}
WEAPONS = {"SWORD": 6, "AXE": 8, "STAFF": 2}


class Game:
    actions = [*RINGS, *WEAPONS, "TAKE_OFF", "SPAR", "REST", "LEFT", "RIGHT"]

    def reset(self, seed, setup):
        self.rng = random.Random(seed)
        self.ring, self.weapon, self.bonus, self.hp, self.xp, self.x = None, "STAFF", 0, 30, 0, 0
        return self.state()

    def step(self, action, args):
        if action in RINGS and action != self.ring:
            self.ring, self.bonus = action, self.bonus + RINGS[action]
        elif action == "TAKE_OFF":
            self.ring, self.bonus = None, 0
        elif action in WEAPONS:
            self.weapon = action
        elif action == "SPAR":
            self.hp, self.xp = max(self.hp - self.rng.randint(1, 6), 1), self.xp + 1
        elif action == "REST":
            self.hp = min(self.hp + 5, 30)
        self.x = min(max(self.x + {"LEFT": -1, "RIGHT": 1}.get(action, 0), 0), 9)
        return self.state()

    def state(self):
        gear = {"ring": self.ring or "", "weapon": self.weapon}
        attack = WEAPONS[self.weapon] + self.bonus
        return {"attack": attack, "hp": self.hp, "xp": self.xp, "x": self.x, **gear}
