"""The builds that `check` must tell apart: for each problem, some still broken and some mended."""

import json
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from uncheese import run_check, run_hunt, run_map

CHESTS = "[setup]\nx = { min = 0, max = 10 }\n[map]\nscript = ['OPEN']\n"
GOLD = f"{CHESTS}metric = 'gold'\nthreshold = 5\n"
TIMED = {"step_seconds": 0.1}


@dataclass(frozen=True)
class Problem:
    game: str
    goal: str
    kind: str  # of the finding that is checked
    runs: int  # of the study that finds it
    broken: dict
    mended: dict
    first: dict = field(default_factory=dict)  # the build in which it is found
    tables: str = ""

    def patch(self, folder, changes):
        (folder / "build.json").write_text(json.dumps(self.first | changes))

    def lay_out(self, folder, **changes):
        (folder / ".git").mkdir(parents=True)
        shutil.copy(Path(__file__).with_name("games.py"), folder)
        goal = f"when = '{self.goal}'\nkind = '{'bug' if self.kind == 'bug' else 'exploit'}'"
        text = f"[game]\npython = 'games.py:{self.game}'\n[goal]\n{goal}\n{self.tables}"
        (folder / "scenario.toml").write_text(text)
        self.patch(folder, changes)
        return folder / "scenario.toml"

    def find(self, folder, seed):
        """Runs a study of the first build, and returns the file of what it found."""
        options = {"out": folder / "study", "runs": self.runs, "seed": seed, "workers": 1}
        if self.kind == "region":
            study = run_map(self.lay_out(folder), **options)
            return study.file_of(study.regions[0])
        study = run_hunt(self.lay_out(folder), max_findings=1, **options)
        return study.file_of(next(each for each in study.findings if each.kind == self.kind))

    def check(self, file, build, seed=0, **options):
        self.patch(file.parents[2], (self.broken | self.mended)[build])
        (check,) = run_check(file, seed=seed, workers=1, **options)
        return check


PROBLEMS = {
    "shop": Problem(
        *("Shop", "gold >= 160", "exploit", 2000),
        broken={
            "unchanged": {},
            "move renamed": {"sell": "SELL_ORE"},
            "field renamed": {"field": "coins"},
            "pays after an animation": {"delay": 2},
            "pays less": {"price": 20},
            "buys back only after a wait": {"buys_back_at_once": False},
            "pays only in a new process": {"paid_sales": 3},
            "pays only at first, after an animation": {"paid_sales": 40, "delay": 1},
            "level does not load": {"loads": False},
        },
        mended={
            "sells at cost": {"price": 10},
            "move removed": {"sell": None},
            "stock runs out": {"stock": 2},
        },
    ),
    "wall": Problem(
        *("Wall", "won", "exploit", 2000),
        broken={
            "unchanged": {},
            "gap moved": {"gap": 5},
            "gap on the other side": {"gap": -2},
            "a little less sure": {"chance": 0.86},
            "needs a rest first": {"needs_rest": True},
            "move renamed": {"climb": "SCALE"},
            "works until the first win": {"after_a_win": 0},
            "works for ten resets": {"worn_after": 10},
            "unseeded": {"unseeded": True},
            "unseeded, until the first win": {"unseeded": True, "after_a_win": 0},
            "works only at real speed": TIMED | {"ladder_seconds": 0.2},
        },
        mended={
            "sealed": {"gap": None},
            "seldom works": {"chance": 0.3},
            "move refused there": {"is_guarded": True},
            "move removed": {"climb": None},
            "seldom works, unseeded": {"chance": 0.3, "unseeded": True},
            "works only after a first win": {"chance": 0.3, "after_a_win": 1},
            "works only sped up": TIMED | {"sentry_seconds": 0.2},
            "sealed, and a tunnel is left": {"gap": None, "tunnel": -3},
        },
    ),
    "crash": Problem(
        *("Mine", "x > 99", "crash", 150),
        broken={
            "unchanged": {},
            "other words": {"words": "tile out of range"},
            "next tile": {"crash_at": 3},
            "on one seed in 30": {"chance": 0.03},
            "level does not load": {"loads": False},
        },
        mended={"guarded": {"crash_at": None}},
        tables="[hunt]\nlength = 6",
    ),
    "rare crash": Problem(
        *("Mine", "x > 99", "crash", 6000),
        broken={"unchanged": {}, "on other seeds": {"draws": 1}},
        mended={"guarded": {"crash_at": None}},
        first={"chance": 0.002, "crash_at": 1, "trigger": "RIGHT"},
        tables="[hunt]\nlength = 3",
    ),
    "bug": Problem(
        *("Mine", "fell", "bug", 2000),
        broken={
            "unchanged": {},
            "on other seeds": {"draws": 1},
            "next tile": {"hole_at": -3},
            "unseeded": {"unseeded": True},
        },
        mended={"floor mended": {"hole_at": None}},
        first={"chance": 0.2, "crash_at": None},
    ),
    "sweet spot": Problem(
        *("Chest", "won", "region", 800),
        broken={
            "unchanged": {},
            "moved along": {"spot": [4.8, 6.3]},
            "shrunk": {"spot": [3, 4]},
            "works for 12 resets": {"worn_after": 12},
            "level does not load": {"loads": False},
        },
        mended={"gone": {"spot": [0, 0]}, "harder": {"chance": 0.2}},
        tables=CHESTS,
    ),
    "steady gold": Problem(
        *("Chest", "won", "region", 800),
        broken={"unchanged": {}, "pays less": {"jackpot": 12}},
        mended={"pays little": {"jackpot": 4}},
        first={"jackpot": 20, "jackpot_chance": 0.6},
        tables=GOLD,
    ),
    "jackpot": Problem(
        *("Chest", "won", "region", 8000),
        broken={"unchanged": {}, "rarer": {"jackpot_chance": 0.01}},
        mended={"no jackpot": {"jackpot_chance": 0}},
        first={"jackpot": 1000, "jackpot_chance": 0.03},
        tables=GOLD,
    ),
}
