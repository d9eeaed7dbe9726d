"""Long routes that come out short enough to tell a colleague."""

import random
import re
import sys
from pathlib import Path

from uncheese import Scenario, Study, run_hunt, run_scan
from uncheese.folds import terms
from uncheese.report.story import in_a_line
from uncheese.runs import merged

# Three steps up, each too high to walk, and a gap above the last. Shooting only counts shots.
STAIRS = """
class Game:
    actions = ["wait", "left", "right", "jump", "shoot"]

    def reset(self, seed, setup):
        self.x, self.y, self.dx, self.dy, self.shots = 10.5, 0.0, 0.0, 0.0, 0
        return self.state()

    def step(self, action, args):
        pressed = action.split("+")
        self.shots += "shoot" in pressed
        self.dx = 0.3 * self.dx + 7.1 * (("right" in pressed) - ("left" in pressed))
        is_standing = self.y == self.floor(self.x)
        self.dy = 17.3 * ("jump" in pressed) if is_standing else self.dy - 5.2
        x = max(self.x + self.dx, 0)
        self.x = x if self.floor(x) <= self.y else self.x
        self.y = max(self.y + self.dy, self.floor(self.x))
        return self.state()

    def floor(self, x):
        return 25.0 * min(x // 150, 3)

    def state(self):
        on_floor = self.y == self.floor(self.x)
        return {"x": self.x, "y": self.y, "on_floor": on_floor, "shots": self.shots}
"""
# Each button works only on its own screen, so nearly any other cut loses the way.
MENUS = """
import json, sys
BARRELS = [f"Barrel{a}{b}" for a in "abcdefghij" for b in "abcdefghij"]  # which hide the chest
WAYS = {"Title": ["Town"], "Town": ["Inn", "Shop", "Title"], "Inn": ["Town", "Cellar"],
        "Shop": ["Town"], "Cellar": ["Inn", "Chest", *BARRELS], "Chest": ["Cellar"]}
for line in sys.stdin:
    request = json.loads(line)
    if request["op"] == "hello":
        print(json.dumps({"protocol": 1, "actions": ["wait"], "more_actions": True}), flush=True)
        continue
    action = request.get("action", "click Title")
    screen = screen if action == "wait" or "Barrel" in action else action.removeprefix("click ")
    if screen == "Chest":
        print("ERROR: the chest has no contents", file=sys.stderr, flush=True)
    legal = ["wait", *(f"click {each}" for each in WAYS[screen])]
    print(json.dumps({"state": {"screen": screen}, "legal": legal}), flush=True)
"""


def wandering(seed):
    """A way up the stairs and out, by a player who changes some button at nearly every step."""
    rng = random.Random(seed)
    return [
        "+".join(filter(None, [rng.choice(["right", "right", "right", "left", ""]), *taps]))
        or "wait"
        for taps in ((rng.choice(["jump", ""]), rng.choice(["shoot", ""])) for _ in range(400))
    ]


def test_a_wanderers_way_to_a_gap_becomes_a_few_held_buttons(tmp_path):
    (tmp_path / "stairs.py").write_text(STAIRS)
    scenario = Scenario(
        game={
            "python": f"{tmp_path}/stairs.py:Game",
            "buttons": [["left", "right"], "jump", "shoot"],
        },
        scan={"bounds": [[0, 600], [-10, 500]]},
    )
    for seed in range(3):
        options = {"start_from": wandering(seed), "max_findings": 1, "workers": 1, "seed": seed}
        study = run_scan(scenario, out=tmp_path / str(seed), steps=8000, **options)
        (escape,) = study.findings
        assert terms(escape.actions) <= 6
        assert "shoot" not in " ".join(escape.inputs.action_names)


def test_a_way_through_menus_loses_its_round_trips_in_a_few_tries(tmp_path):
    (tmp_path / "menus.py").write_text(MENUS)
    scenario = Scenario(game={"command": [sys.executable, str(tmp_path / "menus.py")]})
    rng, trips = random.Random(0), [["Shop"], ["Title"], ["Inn"], ["Inn", "Cellar", "Inn"]]
    screens = [name for _ in range(60) for name in ("Town", *rng.choice(trips))]
    start = [f"click {name}" for name in (*screens, "Town", "Inn", "Cellar", "Chest")]
    options = {"start_from": start, "max_findings": 1, "workers": 1}
    study = run_scan(scenario, out=tmp_path / "study", steps=6000, **options)
    (error,) = study.findings
    assert (
        in_a_line(error, Study(study.folder)) == "click Town, click Inn, click Cellar, click Chest"
    )
    tries = {part.name: part.runs for part in study.results.parts}
    assert tries["straightening"] < 15


def test_a_long_finding_is_told_with_the_count_of_its_earlier_inputs(tmp_path):
    game = {"python": f"{Path(__file__).parents[1]}/hunt/dungeon.py:Saving"}
    scenario = Scenario(game=game, goal={"when": "rich", "kind": "bug"})
    study = run_hunt(scenario, out=tmp_path / "study", steps=40_000, max_findings=1, workers=1)
    (bug,) = study.findings
    told = re.match(r"after (\d+) inputs in (\d+) steps", in_a_line(bug, study))
    assert int(told[1]) == len(merged(bug.inputs.actions)) - (merged(bug.actions)[-1].hold == 1)
    assert int(told[2]) == bug.inputs.steps - 1
