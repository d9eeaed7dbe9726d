"""Games with an opponent or a number, each with a strategy that is known to be best, or none."""

import random

GOODS = ("wood", "ore", "wool", "clay", "corn", "salt")
BEATS = {"ROCK": "SCISSORS", "PAPER": "ROCK", "SCISSORS": "PAPER"}


class Showdown:
    """Twenty rounds against an opponent who has a favourite, unless that is "none"."""

    actions = list(BEATS)

    def reset(self, seed, setup):
        self.rng, self.favourite = random.Random(seed), setup.get("favourite", "ROCK")
        self.lead = self.round = 0
        self.done = False
        return self.state()

    def step(self, action, args):
        theirs = self.rng.choice(self.actions + [self.favourite] * 3 * (self.favourite in BEATS))
        self.lead += (BEATS[action] == theirs) - (BEATS[theirs] == action)
        self.round += 1
        self.done = self.round == 20
        return self.state()

    def state(self):
        return {"lead": self.lead, "round": self.round}


class Casino:
    """Every bet is fair. One nearly always wins a little, and one nearly always loses a little."""

    actions = ["SAFE", "EVEN", "LONG", "PASS"]
    odds = {"SAFE": 0.99, "EVEN": 0.5, "LONG": 0.01, "PASS": 1}

    def reset(self, seed, setup):
        self.rng, self.chips, self.bets = random.Random(seed), 0.0, 0
        return {"chips": 0, "bets": 0}

    def step(self, action, args):
        odds = self.odds[action]
        self.chips += ((self.rng.random() < odds) - odds) / min(odds, 1 - odds or 1)
        self.bets += 1
        return {"chips": round(self.chips, 6), "bets": self.bets}


class Bazaar:
    """A trader gives two for one of whatever he has a glut of, and fines any other offer."""

    actions = [f"GIVE_{mine}_GET_{his}" for mine in GOODS for his in GOODS if mine != his]

    def reset(self, seed, setup):
        self.rng, self.cards = random.Random(seed), 0
        return self.restocked()

    def step(self, action, args):
        self.cards += 1 if self.stock[action.rpartition("_")[2]] >= 7 else -1
        return self.restocked()

    def restocked(self):
        self.stock = {good: self.rng.randrange(10) for good in GOODS}
        return {"cards": self.cards, "stock": self.stock}


class Tower:
    """Each floor has a guard and then a prize. Armour makes guards harmless, and hearts do not."""

    def reset(self, seed, setup):
        self.rng, self.plate = random.Random(seed), setup.get("plate", 2)
        self.floor, self.hp, self.armour, self.guard, self.done = 0, 20, 0, 3, False
        return self.state()

    def legal(self):
        return ["STRIKE", "FLEE", "TAUNT"] if self.guard else ["TAKE_HEART", "TAKE_ARMOUR", "JUMP"]

    def step(self, action, args):
        if self.guard:
            self.guard = self.guard - 1 if action == "STRIKE" else 3
            self.hp -= max(self.rng.randint(0, 2 + self.floor // 2) - self.armour, 0)
        elif action == "JUMP":
            self.hp = 0
        else:
            self.hp += 3 * (action == "TAKE_HEART")
            self.armour += self.plate * (action == "TAKE_ARMOUR")
            self.floor, self.guard = self.floor + 1, 3
        self.done = self.hp <= 0
        return self.state()

    def state(self):
        return {"floor": self.floor, "hp": self.hp, "armour": self.armour, "guard": self.guard}


class GuestbookTower(Tower):
    """Its count of visitors outlives a reset, and changes nothing else."""

    visitors = 0

    def reset(self, seed, setup):
        self.visitors += 1
        return super().reset(seed, setup)

    def state(self):
        return super().state() | {"is_worn": self.visitors > 50}


def climber(state, legal):
    return "STRIKE" if state["guard"] else "TAKE_HEART"


def muddler(state, legal):
    return "DANCE"


class Stairs:
    """A sign shows the one way up from each landing. The rope frays far up, if it is pulled."""

    actions = [*"ABCDE", "PULL"]

    def reset(self, seed, setup):
        self.rng, self.landing, self.rope = random.Random(seed), 0, 0
        return self.signed()

    def step(self, action, args):
        if action == "PULL":
            self.rope -= self.landing >= 100
        else:
            self.landing = min(self.landing + 1, 120) if action == self.sign else 0
        return self.signed()

    def signed(self):
        self.sign = self.rng.choice("ABCDE")
        return {"storey": self.landing // 25, "sign": self.sign, "rope": self.rope}


def guide(state):
    return state["sign"]


class Bakery:
    """With no luck in it. In seven moves the most is 22 coins: an oven, four of dough, a sale."""

    actions = ["OVEN", "DOUGH", "SELL", "SWEEP"]

    def reset(self, seed, setup):
        self.coins = self.dough = 0
        self.has_oven = False
        return self.state()

    def step(self, action, args):
        if action == "OVEN" and not self.has_oven:
            self.coins, self.has_oven = self.coins - 2, True
        elif action == "DOUGH":
            self.dough = min(self.dough + 1, 4)
        elif action == "SELL":
            self.coins += self.dough * (6 if self.has_oven and self.dough == 4 else 1)
            self.dough, self.has_oven = 0, False
        else:
            self.coins -= 1
        return self.state()

    def state(self):
        return {"coins": self.coins, "dough": self.dough, "has_oven": self.has_oven}


class Toll:
    """Twelve gates each cost something. A side door is cheaper, but is seldom open."""

    def reset(self, seed, setup):
        self.rng, self.paid, self.gate, self.done = random.Random(seed), 0, 0, False
        self.has_side_door = setup.get("side_door", True)
        return self.at_a_gate()

    def legal(self):
        return ["LEFT", "RIGHT", *["SIDE"] * self.is_open]

    def step(self, action, args):
        self.paid += self.rng.randint(0, 6) - 3 * (action == "SIDE")
        self.gate += 1
        self.done = self.gate == 12
        return self.at_a_gate()

    def at_a_gate(self):
        self.is_open = self.rng.random() < 0.3 and self.has_side_door
        return {"paid": self.paid, "gate": self.gate}
