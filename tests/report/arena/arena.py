"""Small games for the report's tests. Their texts would all be markup, if anything read them so."""

import os
import random
import sys

TAG, STYLE, FORMULA = "</script><b>", "[red]", "=1+1"


class Corridor:
    """Three steps to the right win, though one run in twenty stumbles."""

    actions = [TAG, STYLE, FORMULA]
    step_seconds = 0.25

    def reset(self, seed, setup):
        self.x = self.y = 0
        self.stride = setup["stride"]
        self.stumbles = random.Random(seed).random() < 0.2
        return self.state("start")

    def step(self, action, args):
        self.x += self.stride * (action == TAG and not self.stumbles)
        self.y += action == STYLE
        if action == FORMULA and (self.x, self.y) == (0, 2):
            print(f"{TAG} {STYLE} \x1b[2J fell", file=sys.stderr, flush=True)
            os._exit(9)
        return self.state(action)

    def state(self, said):
        noise = {f"dial{index}": self.x * index for index in range(8)}
        return {"x": self.x, "y": self.y, "said": f"{said} <img src=x>", "far": 1e999, **noise}

    def render(self):
        return [[[60 * (column == self.x), 90, 200] for column in range(6)]] * 4


class Range:
    """A shot nearly always hits from one box, with two of the three weapons."""

    actions = ["FIRE"]

    def reset(self, seed, setup):
        self.setup, self.luck = setup, random.Random(seed).random()
        return {"hit": False, "damage": 0, "at": [setup["east"], 50]}

    def step(self, action, args):
        east, north = self.setup["east"], self.setup.get("north", 20)
        is_sweet = 20 < east < 65 and north < 35 and self.setup.get("weapon") != STYLE
        hit = self.luck < (0.95 if is_sweet else 0.03)
        return {"hit": hit, "damage": 10 * is_sweet + self.luck, "at": [east, north]}
