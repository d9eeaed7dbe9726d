"""A level of several rooms, with each kind of snapshot, for hunts that must go a long way."""

import random
import threading

LEVEL = """\
#########################
#@....#.....#.....#.....#
#.....#.....D.....#..G..#
#...........#.....#.....#
#.....#.....#...........#
###.#####################
#.....#.....#
#...........#
#.....#...k.#
#############""".splitlines()
WAYS = {"UP": (0, -1), "DOWN": (0, 1), "LEFT": (-1, 0), "RIGHT": (1, 0)}


class Dungeon:
    """The key is two rooms one way, and the gold behind a door three rooms the other way."""

    actions = [*WAYS, "USE", "WAVE"]
    step_seconds = None

    def reset(self, seed, setup):
        self.x, self.y, self.holds, self.is_open, self.turn = 1, 1, "", False, 0
        self.bats = random.Random(seed)
        return self.state()

    def step(self, action, args):
        dx, dy = WAYS.get(action, (0, 0))
        tile = LEVEL[self.y + dy][self.x + dx]
        if tile != "#" and (tile != "D" or self.is_open):
            self.x, self.y = self.x + dx, self.y + dy
        if action == "USE":
            self.holds = "key" if tile == "k" else self.holds
            self.is_open |= bool(self.holds) and LEVEL[self.y][self.x + 1] == "D"
        self.turn += 1
        return self.state()

    def state(self):
        player = {"x": self.x, "y": self.y, "holds": self.holds}
        world = {"open": self.is_open, "turn": self.turn, "bat": self.bats.random()}
        return {"player": player, "rich": LEVEL[self.y][self.x] == "G", **world}


class Uncopyable(Dungeon):
    def __init__(self):
        self.lock = threading.Lock()


class Saving(Uncopyable):
    def save(self):
        return self.x, self.y, self.holds, self.is_open, self.turn, self.bats.getstate()

    def load(self, snapshot):
        self.x, self.y, self.holds, self.is_open, self.turn, bats = snapshot
        self.bats.setstate(bats)


class Inexact(Saving):
    """Saving plays a turn."""

    def save(self):
        self.turn += 1
        return super().save()


class Forgetful(Saving):
    """A load leaves the door as the last run had it, which shows only deep in the level."""

    def load(self, snapshot):
        is_open = self.is_open
        super().load(snapshot)
        self.is_open |= is_open


class Cheating(Saving):
    """A load in the far room puts the player in the gold's, which no play can reach."""

    def step(self, action, args):
        return super().step("WAVE" if action == "USE" else action, args)

    def load(self, snapshot):
        super().load(snapshot)
        self.x, self.y = (20, 2) if self.y > 6 and self.x > 9 else (self.x, self.y)


class Fragile(Saving):
    """It crashes on a load in the far room."""

    def load(self, snapshot):
        super().load(snapshot)
        assert self.y < 7 or self.x < 10, "the room is not in memory"


class Timed(Dungeon):
    step_seconds = 0.001


class Blank(Dungeon):
    def state(self):
        return {}


class Endless:
    """A corridor with no end. On one seed in five, a bomb near the start breaks the floor."""

    actions = ["LEFT", "RIGHT", "BOMB"]

    def reset(self, seed, setup):
        self.x, self.is_weak = 0, random.Random(seed).random() < 0.2
        return {"x": 0, "fell": False}

    def step(self, action, args):
        self.x += (action == "RIGHT") - (action == "LEFT")
        return {"x": self.x, "fell": self.is_weak and action == "BOMB" and self.x == -2}


class Gamepad:
    """Only a jump to the right gets over the gap."""

    actions = ["LEFT", "RIGHT", "JUMP"]

    def reset(self, seed, setup):
        self.x = 0
        return {"x": 0}

    def step(self, action, args):
        pressed = action.split("+")
        self.x += "RIGHT" in pressed and (self.x != 3 or "JUMP" in pressed)
        return {"x": self.x}
