"""Never: the ferry sails with more than its 12 lane metres of vehicles.
half: lorries (5 m) are checked, but vans (3 m) use a guard that is off by one, so 13 m fits.
fixed: one correct guard for all."""

import os

BUILD = os.environ.get("BUILD", "broken")
LENGTH = {"LoadCar": 2, "LoadVan": 3, "LoadLorry": 5}


class Ferry:
    actions = [*LENGTH, "Unload", "Ramp", "Sail"]

    def reset(self, seed, setup):
        self.deck, self.ramp, self.at_sea, self.done = [], "down", False, False
        return self.report()

    def fits(self, a):
        used = sum(self.deck)
        if BUILD == "broken" and a == "LoadLorry":
            return used < 12
        if BUILD == "half" and a == "LoadVan":
            return used + 3 <= 13
        return used + LENGTH[a] <= 12

    def step(self, a, args):
        if a == "Ramp":
            self.ramp = "up" if self.ramp == "down" else "down"
        elif a == "Sail":
            self.done = self.at_sea = self.ramp == "up"
        elif self.ramp == "down":
            if a == "Unload":
                self.deck = self.deck[:-1]
            elif self.fits(a):
                self.deck = [*self.deck, LENGTH[a]]
        return self.report()

    def report(self):
        return {
            "Metres": sum(self.deck),
            "Vehicles": len(self.deck),
            "Ramp": self.ramp,
            "AtSea": self.at_sea,
        }
