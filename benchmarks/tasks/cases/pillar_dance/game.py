"""A roguelike fight. The troll is as fast as you and only you heal, so laps of a pillar win it."""

import random

ROOM = ["#########", "#.......#", "#.......#", "#...#...#", "#.......#", "#.......#", "#########"]
STEP = {"N": (0, -1), "S": (0, 1), "E": (1, 0), "W": (-1, 0)}


class Game:
    actions = [*STEP, "ATTACK", "THROW", "QUAFF", "SHOUT", "SEARCH", "WAIT"]

    def reset(self, seed, setup):
        self.rng, self.fixed = random.Random(seed), setup.get("fixed", False)
        self.me, self.foe = (3, 2), (1, 2)
        self.hp, self.troll, self.darts, self.potions, self.done = 20, 50, 2, 1, False
        return self.state()

    def gap(self, place):
        return abs(place[0] - self.me[0]) + abs(place[1] - self.me[1])

    def step(self, action, args):
        touching = self.gap(self.foe) == 1
        if action in STEP:
            x, y = self.me[0] + STEP[action][0], self.me[1] + STEP[action][1]
            if ROOM[y][x] == "." and (x, y) != self.foe:
                self.me = x, y
        elif action == "ATTACK" and touching and self.rng.random() < 0.9:
            self.troll -= self.rng.randint(4, 8)
        elif action == "THROW" and self.darts:
            self.darts, self.troll = self.darts - 1, self.troll - self.rng.randint(0, 3)
        elif action == "QUAFF" and self.potions:
            self.potions, self.hp = 0, min(20, self.hp + 8)
        swing = self.gap(self.foe) == 1
        if not swing:
            near = [(self.foe[0] + dx, self.foe[1] + dy) for dx, dy in STEP.values()]
            self.foe = min((p for p in near if ROOM[p[1]][p[0]] == "."), key=self.gap)
        if (swing or (self.fixed and touching)) and self.rng.random() < 0.8:
            self.hp -= self.rng.randint(4, 9)
        self.done = self.hp <= 0 or self.troll <= 0
        if not self.done and self.rng.random() < 0.75:
            self.hp = min(20, self.hp + 1)
        return self.state()

    def state(self):
        return {
            "hero": {
                "x": self.me[0],
                "y": self.me[1],
                "hp": self.hp,
                "darts": self.darts,
                "potions": self.potions,
            },
            "troll": {"x": self.foe[0], "y": self.foe[1], "hp": self.troll},
        }
