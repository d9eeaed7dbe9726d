"""Small games on which a scan or a check is tempted to give a wrong answer. Setups patch them."""

import random
import sys


class Game:
    done = False

    def reset(self, seed, setup):
        self.rng, self.done = random.Random(seed), False
        vars(self).update(setup)
        self.begin()
        return self.state()

    def step(self, action, args):
        self.play(action)
        return self.state()


class Apothecary(Game):
    """Each potion costs one gold, however much gold there is."""

    actions = ["BUY", "WAIT"]

    def begin(self):
        self.gold, self.potions = 2 * 10**self.zeros, 0

    def play(self, action):
        self.gold, self.potions = self.gold - (action == "BUY"), self.potions + (action == "BUY")

    def state(self):
        return {"gold": self.gold, "potions": self.potions}


class Vein(Game):
    """Holds `nuggets` of `worth` each. A purse holds at most `purse`."""

    actions = ["MINE", "REST"]
    purse, is_shown = 10**12, True

    def begin(self):
        self.left, self.gold = self.nuggets, 0

    def play(self, action):
        if action == "MINE" and self.left:
            self.left, self.gold = self.left - 1, min(self.gold + self.worth, self.purse)

    def state(self):
        return {"gold": self.gold} | ({"left": self.left} if self.is_shown else {})


class Room(Game):
    """Seven tiles by seven, with `doors` in its walls. Outside, the player stays put."""

    actions = ["LEFT", "RIGHT", "UP", "DOWN"]

    def begin(self):
        self.x, self.y = 1, 1

    def play(self, action):
        x = self.x + (action == "RIGHT") - (action == "LEFT")
        y = self.y + (action == "DOWN") - (action == "UP")
        if self.is_inside(self.x, self.y) and (self.is_inside(x, y) or [x, y] in self.doors):
            self.x, self.y = x, y

    def is_inside(self, x, y):
        return 0 <= x <= 6 and 0 <= y <= 6

    def state(self):
        return {"x": self.x, "y": self.y}


class Cockpit(Room):
    """A room that says itself when the player is outside, and has 500 ways to press its buttons."""

    actions = [*Room.actions, *(f"{way}+DIAL_{n}" for way in Room.actions for n in range(124))]

    def play(self, action):
        super().play(action.partition("+")[0])

    def state(self):
        return super().state() | {"in_bounds": self.is_inside(self.x, self.y)}


class Hall(Game):
    """A chest at its far end logs an error. A `wall` may stand on the way there."""

    actions = ["LEFT", "RIGHT", "OPEN"]
    chest, wall, is_mended, creaks_at, warns_at_start = 20, None, False, None, False

    def begin(self):
        self.x = 0
        if self.warns_at_start:
            print("ERROR: the level's script does not load", file=sys.stderr)

    def play(self, action):
        x = min(max(self.x + (action == "RIGHT") - (action == "LEFT"), 0), self.chest + 3)
        self.x = self.x if x == self.wall else x
        if action == "OPEN" and self.x == self.chest and not self.is_mended:
            print("ERROR: the chest has no lid", file=sys.stderr)
        if self.x == self.creaks_at:
            print("ERROR: the floor has no sound", file=sys.stderr)

    def state(self):
        return {"x": self.x}


class Stale(Hall):
    """Its reset logs an error that a new process never does, at the line of a true one."""

    chest, resets = 3, 0

    def begin(self):
        super().begin()
        Stale.resets += 1
        if Stale.resets > 1:
            print("ERROR: the chest has no lid", file=sys.stderr)


class Coin(Game):
    """The pick wins as often as `odds` says."""

    actions = ["OLD", "NEW", "GO"]

    def begin(self):
        self.pick, self.won = "", False

    def play(self, action):
        self.done = action == "GO"
        self.pick = self.pick if self.done else action
        self.won = self.done and self.rng.random() < self.odds.get(self.pick, 0)

    def state(self):
        return {"pick": self.pick, "won": self.won}


class Deaf(Game):
    """Its enemy and its clock go on, but it reads its actions by the wrong names."""

    actions = ["LEFT", "RIGHT"]
    lasts = 10**9

    def begin(self):
        self.x = self.enemy = self.clock = 0
        self.done = not self.lasts

    def play(self, action):
        self.x += (action == "right") - (action == "left")
        self.enemy, self.clock = self.rng.randrange(9), self.clock + 1
        self.done = self.clock >= self.lasts

    def state(self):
        return {"x": self.x, "enemy": self.enemy, "clock": self.clock}


class Splash(Deaf):
    """It ignores all actions during its opening, and then hears them."""

    actions = ["left", "right"]
    opening = 0

    def play(self, action):
        super().play(action if self.clock >= self.opening else "")


class Villa(Room):
    """Two floors, whose scenes' paths differ only at their ends."""

    doors = ()

    def state(self):
        scene = f"levels/{'the_long_way_round/' * 4}floor_{self.x // 4}.tscn"
        return {"scene": scene, **super().state()}
