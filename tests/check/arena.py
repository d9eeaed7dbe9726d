"""A game that a test can patch by editing build.json, as a programmer edits the real one."""

import json
import random
import time
from pathlib import Path

SCENARIO = """
[game]
python = "arena.py:Arena"

[setup]
aim = { min = 0, max = 10 }

[goal]
when = "won"

[hunt]
length = 8

[map]
script = ["SHOOT"]
"""
BUILD = {"gap": 3, "climb": 0.97, "spot": [2, 5], "trap": -2, "field": "won", "leave": "CLIMB"}


class Arena:
    def __init__(self):
        self.build = json.loads(Path("build.json").read_text())
        self.actions = ["LEFT", "RIGHT", "SHOOT", "BOMB", self.build["leave"]]

    def reset(self, seed, setup):
        self.rng, self.aim, self.x, self.done = random.Random(seed), setup["aim"], 0, False
        return {"x": 0, self.build["field"]: False, "fell": False}

    def step(self, action, args):
        build, chance = self.build, 0
        time.sleep(build.get("seconds_a_step", 0))
        self.x += {"LEFT": -1, "RIGHT": 1}.get(action, 0)
        if action == "SHOOT" and self.x == 0:
            chance = (
                build.get("hit", 0.6) if build["spot"][0] < self.aim < build["spot"][1] else 0.05
            )
        if action == build["leave"] and self.x == build["gap"]:
            chance = build["climb"]
        if action == "BOMB" and self.x == -1:
            chance = build.get("bomb", 0)
        if action == "BOMB" and self.x == build.get("crash"):
            raise IndexError("no such tile")
        self.done = chance > 0
        fell = action == "BOMB" and self.x == build["trap"] and self.rng.random() < 0.2
        return {"x": self.x, build["field"]: self.rng.random() < chance, "fell": fell}


def patch(folder, **changes):
    (folder / "build.json").write_text(json.dumps(BUILD | changes))


def lay_out(folder, **changes):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "arena.py").write_bytes(Path(__file__).read_bytes())
    (folder / "arena.toml").write_text(SCENARIO)
    (folder / "bug.toml").write_text(SCENARIO.replace('"won"', '"fell"\nkind = "bug"'))
    patch(folder, **changes)
    return folder / "arena.toml"
