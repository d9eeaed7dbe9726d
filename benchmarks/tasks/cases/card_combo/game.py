"""A deck-builder. A free card shuffles itself back, and a charm draws on each shuffle."""

import random

# cost, damage, block, cards drawn
CARDS = {
    "jab": (1, 6, 0, 0),
    "slash": (1, 7, 0, 0),
    "smash": (2, 14, 0, 0),
    "guard": (1, 0, 6, 0),
    "wall": (2, 0, 13, 0),
    "peek": (1, 0, 0, 2),
    "parry": (1, 3, 4, 0),
    "nick": (0, 3, 0, 0),
    "surge": (3, 22, 0, 0),
    "feint": (1, 4, 0, 1),
    "brace": (0, 0, 3, 0),
    "boomerang": (0, 5, 0, 0),
    "kick": (1, 5, 2, 0),
    "lunge": (2, 11, 0, 1),
    "duck": (1, 0, 5, 0),
    "bash": (2, 9, 5, 0),
    "flick": (0, 2, 0, 0),
}


class Game:
    actions = [*CARDS, "END_TURN"]

    def reset(self, seed, setup):
        self.rng, self.fixed, self.charm = (
            random.Random(seed),
            setup.get("fixed", False),
            setup["charm"],
        )
        self.pile, self.hand, self.spent = self.rng.sample(list(CARDS), len(CARDS)), [], []
        self.hp, self.boss, self.turn, self.done = 70 + 10 * (self.charm == "heart"), 400, 0, False
        self.begin(5)
        return self.state()

    def begin(self, cards):
        self.turn, self.dealt, self.draws = self.turn + 1, 0, 0
        self.energy, self.block = 3 + (self.charm == "coil"), 3 * (self.charm == "shell")
        self.draw(cards)

    def draw(self, cards):
        for _ in range(cards):
            if not self.pile:
                self.pile, self.spent = self.rng.sample(self.spent, len(self.spent)), []
            if self.pile:
                self.hand.append(self.pile.pop())

    def legal(self):
        return [card for card in CARDS if card in self.hand and CARDS[card][0] <= self.energy] + [
            "END_TURN"
        ]

    def step(self, action, args):
        if action == "END_TURN":
            self.hp -= max(0, self.rng.randint(8, 14) - self.block)
            self.begin(3)
        else:
            cost, damage, block, cards = CARDS[action]
            damage += bool(damage) * (self.charm == "fang")
            self.hand.remove(action)
            self.energy, self.block = self.energy - cost, self.block + block
            self.boss, self.dealt = self.boss - damage, self.dealt + damage
            self.draw(cards)
            if action == "boomerang":
                self.pile.insert(self.rng.randint(0, len(self.pile)), action)
                if self.charm == "satchel" and not (self.fixed and self.draws):
                    self.draws += 1
                    self.draw(1)
            else:
                self.spent.append(action)
        self.done = self.hp <= 0 or self.boss <= 0
        return self.state()

    def state(self):
        return {
            "hp": self.hp,
            "boss": self.boss,
            "turn": self.turn,
            "energy": self.energy,
            "block": self.block,
            "dealt": self.dealt,
            "hand": sorted(self.hand),
            "pile": len(self.pile),
        }
