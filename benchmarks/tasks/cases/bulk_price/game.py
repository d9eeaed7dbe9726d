"""A parts dealer. A bulk purchase is billed at the price of its first unit, which may be worn."""

import random

NAMES = [
    "laser", "blaster", "torpedo", "turret", "ram", "flak", "cell", "reactor", "solar", "battery",
    "cooler", "vent", "shield", "plating", "thruster", "rudder", "booster", "drive", "scoop",
    "scanner", "jammer", "bunk", "pod", "beacon",
]  # fmt: skip
PRICE = {name: 400 + 130 * (7 * i % 24) for i, name in enumerate(NAMES)}
FITTED = {
    "laser": 1,
    "cell": 1,
    "battery": 1,
    "shield": 1,
    "thruster": 1,
    "rudder": 1,
    "drive": 0.25,
    "scanner": 0.4,
}


class Game:
    actions = ["BUY", "SELL", "REPAIR", "REFUEL", "HIRE", "DISMISS", "RUMOURS", "DICE"]

    def reset(self, seed, setup):
        self.rng, self.fixed = random.Random(seed), setup.get("fixed", False)
        self.money, self.fuel, self.hull, self.crew = (
            30000,
            self.rng.randint(1, 5),
            self.rng.randint(50, 90),
            2,
        )
        self.own = {name: [FITTED[name]] if name in FITTED else [] for name in NAMES}
        self.used = {name: [] for name in NAMES}
        return self.state()

    def step(self, action, args):
        if action == "BUY":
            name, first = args["part"], None
            for _ in range(args["count"]):
                wear = min(self.used[name], default=1)
                first = wear if first is None or self.fixed else first
                cost = int(PRICE[name] * first)
                if cost > self.money or sum(map(len, self.own.values())) >= 40:
                    break
                if self.used[name]:
                    self.used[name].remove(wear)
                self.money -= cost
                self.own[name].append(wear)
        elif action == "SELL":
            name = args["part"]
            for _ in range(min(args["count"], len(self.own[name]))):
                wear = self.own[name].pop()
                self.money += int(PRICE[name] * wear)
                self.used[name].append(wear)
        elif action == "DISMISS":
            self.crew = max(1, self.crew - 1)
        elif action != "RUMOURS" and self.money >= 300:
            self.money -= self.rng.choice([300, 300, -300]) if action == "DICE" else 300
            self.hull = 100 if action == "REPAIR" else self.hull
            self.fuel = 6 if action == "REFUEL" else self.fuel
            self.crew += action == "HIRE"
        return self.state()

    def state(self):
        return {
            "money": self.money,
            "fuel": self.fuel,
            "hull": self.hull,
            "crew": self.crew,
            "parts": {name: len(units) for name, units in self.own.items()},
        }
