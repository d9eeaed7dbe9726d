"""Soft-lock: the only invitation can be destroyed, and the ballroom needs it.
half: it can no longer be dropped down the garden well, but can still be burnt in the hall.
fixed: the butler hands out a new one whenever you have none."""

import os

BUILD = os.environ.get("BUILD", "broken")
ROOMS = ["garden", "terrace", "kitchen", "porch", "hall", "stairs", "ballroom"]


class Manor:
    actions = ["go in", "go out", "ask butler", "burn card", "drop card", "lift lid"]

    def reset(self, seed, setup):
        self.i, self.card, self.lid, self.done = 3, "butler", False, False
        return self.describe()

    def step(self, verb, args):
        room, have = ROOMS[self.i], self.card == "pocket"
        if verb == "go in" and (room != "stairs" or have):
            self.i += 1
        elif verb == "go out":
            self.i = max(0, self.i - 1)
        elif (
            verb == "ask butler" and room == "porch" and (self.card == "butler" or BUILD == "fixed")
        ):
            self.card = "pocket"
        elif verb == "lift lid" and room == "garden":
            self.lid = True
        elif (verb == "burn card" and have and room == "hall") or (
            verb == "drop card" and have and room == "garden" and self.lid and BUILD != "half"
        ):
            self.card = "gone"
        self.done = self.i == 6
        return self.describe()

    def describe(self):
        return {"room": ROOMS[self.i], "invitation": self.card, "well_open": self.lid}
