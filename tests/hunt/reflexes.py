"""Small games that no fixed sequence wins, but a few rules do, and one with a gainful loop."""

import random


class Boss:
    """He winds up for a turn before each blow, which a duck avoids. Hardened, it does not."""

    actions = ["STRIKE", "DUCK", "JUMP", "TAUNT", "ROLL", "WAIT"]
    step_seconds = 0.001

    def reset(self, seed, setup):
        self.rng, self.setup = random.Random(seed), setup
        self.hp, self.boss_hp, self.pose, self.done = 2, 15, "idle", False
        self.dust = [self.rng.randrange(50) for _ in range(setup.get("noise", 0))]
        return self.state()

    def step(self, action, args):
        dodge = self.setup.get("dodge", "DUCK")
        self.hp -= self.pose == "winds up" and action != dodge
        self.boss_hp -= action == "STRIKE"
        poses = ["idle", "walks", "roars"] + ["winds up"] * 2 * (self.pose != "winds up")
        self.pose = self.rng.choice(poses)
        self.dust = [each + self.rng.choice((-1, 0, 1)) for each in self.dust]
        self.done = self.hp <= 0 or self.boss_hp <= 0
        return self.state()

    def state(self):
        boss = {"hp": self.boss_hp, self.setup.get("key", "pose"): self.pose}
        return {"hero": {"hp": self.hp}, "boss": boss, "dust": self.dust}


class Catch:
    """Balls fall at random places, and the paddle must be under each."""

    actions = ["LEFT", "RIGHT", "STAY", "SHOUT"]

    def reset(self, seed, setup):
        self.rng, self.x, self.caught, self.done = random.Random(seed), 10, 0, False
        self.ball = [self.rng.randrange(21), 22]
        return self.state()

    def step(self, action, args):
        self.x = min(max(self.x + (action == "RIGHT") - (action == "LEFT"), 0), 20)
        self.ball[1] -= 1
        if not self.ball[1]:
            self.done = abs(self.ball[0] - self.x) > 1
            self.caught += not self.done
            self.ball = [self.rng.randrange(21), 22]
        return self.state()

    def state(self):
        ball = {"x": self.ball[0], "y": self.ball[1]}
        return {"paddle": {"x": self.x}, "ball": ball, "caught": self.caught}


class Runner:
    """Rocks come at random, and the list of them is often empty. A jump lasts two steps."""

    actions = ["RUN", "JUMP", "SLIDE"]

    def reset(self, seed, setup):
        self.rng, self.rocks, self.air, self.done = random.Random(seed), [], 0, False
        self.metres = self.tired = 0
        return self.state()

    def step(self, action, args):
        if action == "JUMP" and not self.tired:
            self.air, self.tired = 3, 6
        self.air, self.tired = max(self.air - 1, 0), max(self.tired - 1, 0)
        self.rocks = [gap - 1 for gap in self.rocks if gap > 0]
        if not self.rocks and self.rng.random() < 0.3:
            self.rocks = [self.rng.randint(6, 10)]
        self.done = 0 in self.rocks and not self.air
        self.metres += not self.done
        return self.state()

    def state(self):
        rocks = [{"gap": gap} for gap in self.rocks]
        return {"metres": self.metres, "in air": self.air > 0, "rocks": rocks}


class Shop:
    """A potion sells for more than a herb and a flask cost, unless the setup gives its price."""

    PRICES = {"HERB": 7, "FLASK": 5, "ROPE": 9, "BREAD": 2, "MAP": 12}
    actions = [*(f"BUY_{good}" for good in PRICES), "BREW", "SELL", "EAT", "REST"]

    def reset(self, seed, setup):
        self.gold, self.price = 40, setup.get("price", 20)
        self.bag = dict.fromkeys([*self.PRICES, "POTION"], 0)
        return self.state()

    def step(self, action, args):
        bag, good = self.bag, action.removeprefix("BUY_")
        if self.gold >= self.PRICES.get(good, self.gold + 1):
            self.gold, bag[good] = self.gold - self.PRICES[good], bag[good] + 1
        elif action == "BREW" and bag["HERB"] and bag["FLASK"]:
            bag.update(HERB=bag["HERB"] - 1, FLASK=bag["FLASK"] - 1, POTION=bag["POTION"] + 1)
        elif action == "SELL" and bag["POTION"]:
            self.gold, bag["POTION"] = self.gold + self.price, bag["POTION"] - 1
        elif action == "EAT":
            bag["BREAD"] = max(bag["BREAD"] - 1, 0)
        return self.state()

    def state(self):
        return {"gold": self.gold, "bag": dict(self.bag)}
