"""A boss that winds up and then hits, and a game of one coin."""

import random


class Duel:
    """Ducking the wind-up and striking otherwise wins, unless the boss is too quick to duck."""

    actions = ["STRIKE", "DUCK", "TRIP"]

    def reset(self, seed, setup):
        self.rng, self.setup = random.Random(seed), setup
        self.hp, self.boss, self.winds_up, self.done = 2, 5, False, False
        return self.state()

    def step(self, action, args):
        assert not (action == "TRIP" and self.setup.get("fragile")), "tripped"
        is_dodged = action == "DUCK" and self.setup.get("speed", 0) < 6
        self.hp -= self.winds_up and not is_dodged
        self.boss -= action == "STRIKE"
        self.winds_up = not self.winds_up and self.rng.random() < 0.7
        self.done = self.hp <= 0 or self.boss <= 0
        return self.state()

    def state(self):
        return {"winds_up": self.winds_up, "won": self.boss <= 0 < self.hp}


class Coin:
    """The chance is a sum: `base`, `x`, half of `aim`, and a bonus for each card in `strong`."""

    actions = ["FLIP"]

    def reset(self, seed, setup):
        cards = set(setup.get("deck", ())) & set(setup.get("strong", ()))
        self.chance = setup.get("base", 0) + setup.get("x", 0) + 0.35 * len(cards)
        self.chance += setup.get("aim", 0) / 2
        self.luck = random.Random(seed).random()
        return {"won": False}

    def step(self, action, args):
        return {"won": self.luck < self.chance}


def careful(state):
    return "DUCK" if state["winds_up"] else "STRIKE"


def restless(state, legal, rng):
    return rng.choice(legal), {}


def misspelt(state):
    return "STRIKES"
