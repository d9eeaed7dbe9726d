"""A town with a card table. Loading a save restores the purse but not the dice."""

import random

SHOP = {"BUY_BREAD": 3, "BUY_ROPE": 8, "BUY_LAMP": 15, "BUY_MAP": 25}


class Game:
    actions = [
        "SAVE",
        "LOAD",
        "BET_TEN",
        "BET_HALF",
        "BET_ALL",
        "WORK",
        "SLEEP",
        "TALK",
        "PAWN",
        *SHOP,
    ]

    def reset(self, seed, setup):
        self.rng, self.fixed = random.Random(seed), setup.get("fixed", False)
        self.now, self.slot = {"gold": 100, "energy": 5, "day": 1, "goods": 0}, None
        return self.state()

    def step(self, action, args):
        now = self.now
        if action == "SAVE":
            self.slot = dict(now)
        elif action == "LOAD" and self.slot:
            self.now = dict(self.slot)
        elif action.startswith("BET"):
            stake = {
                "BET_TEN": min(10, now["gold"]),
                "BET_HALF": now["gold"] // 2,
                "BET_ALL": now["gold"],
            }[action]
            now["gold"] += stake if self.rng.random() < 0.47 else -stake
            if self.fixed:  # the table saves for you
                self.slot = dict(now)
        elif action == "WORK" and now["energy"]:
            now["energy"] -= 1
            now["gold"] += self.rng.randint(2, 6)
        elif action == "SLEEP":
            now["energy"], now["day"] = 5, now["day"] + 1
        elif action == "PAWN" and now["goods"]:
            now["goods"], now["gold"] = now["goods"] - 1, now["gold"] + 2
        elif action in SHOP and now["gold"] >= SHOP[action]:
            now["goods"], now["gold"] = now["goods"] + 1, now["gold"] - SHOP[action]
        return self.state()

    def state(self):
        return {**self.now, "saved": self.slot is not None}
