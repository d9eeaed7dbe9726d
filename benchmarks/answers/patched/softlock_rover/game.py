"""Soft-lock: a solar rover that runs flat in the crater's shade can never move again.
half: the battery grows from 4 to 9 cells, so the old drive no longer drains it; dithering still
does.
fixed: a trickle charge works in shade too; the track is ALSO two tiles longer.
"""

import os

BUILD = os.environ.get("BUILD", "broken")
CELLS = 9 if BUILD == "half" else 4
BASE = 11 if BUILD == "fixed" else 9


class Rover:
    actions = ["FWD", "REV", "CHARGE"]

    def reset(self, seed, setup):
        self.x, self.cells, self.done = 0, CELLS, False
        return self.tm()

    def step(self, cmd, args):
        shade = 4 <= self.x <= 6
        if cmd == "CHARGE":
            if not shade:
                self.cells = CELLS
            elif BUILD == "fixed":
                self.cells = max(self.cells, 1)
        elif self.cells or not shade:
            self.cells -= shade
            self.x = max(0, self.x + (1 if cmd == "FWD" else -1))
        self.done = self.x == BASE
        return self.tm()

    def tm(self):
        return {"x": self.x, "y": 0, "power": {"cells": self.cells}, "docked": self.done}
