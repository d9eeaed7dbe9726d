"""A new feedback, emitter or player is one file: this drops one of each into a copy of uncheese."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import uncheese

PARTS = {
    "explore/feedbacks/clock.py": """
from uncheese.explore.bins import hashed
from uncheese.explore.feedbacks.base import Feedback


class Clock(Feedback):
    name = "clock"

    def __init__(self, roles):
        self._columns = [at for at, field in enumerate(roles.fields) if field == "time"]

    def features(self, steps):
        return hashed(steps.rows[:, self._columns] // 10)
""",
    "players/speller.py": """
from dataclasses import dataclass

from uncheese.runs import Move


@dataclass(frozen=True)
class Speller:
    word: str
    most_steps: int = 9

    def play(self, game):
        for letter in self.word:
            if not game.is_over:
                game.play(Move(letter))
""",
    "explore/emitters/spell.py": """
from uncheese.explore.emitters.base import Emitter, Proposal
from uncheese.players.speller import Speller


class Spell(Emitter):
    name = "spell"
    is_judged_by_news = False

    def share(self, archive):
        return 100 * super().share(archive)

    def propose(self, archive):
        return Proposal(archive.choose(self), player=lambda brief: Speller("BADCABFED"))
""",
}
GAME = """
class Game:
    actions = list("ABCDEF")

    def reset(self, seed, setup):
        self.typed = ""
        return {"time": 0, "open": False}

    def step(self, action, args):
        self.typed += action
        return {"time": len(self.typed), "open": self.typed[70:] == "BADCABFED"}
"""
SCENARIO = """
[game]
python = "game.py:Game"
[goal]
when = "open"
kind = "bug"
[hunt]
length = 100
"""


def test_together_they_open_a_door_that_needs_a_word_at_one_moment(tmp_path):
    package = shutil.copytree(Path(uncheese.__file__).parent, tmp_path / "copy" / "uncheese")
    for name, text in PARTS.items():
        (package / name).write_text(text)
    (tmp_path / "game.py").write_text(GAME)
    (tmp_path / "s.toml").write_text(SCENARIO)

    def hunt(out, *options):
        line = f"-m uncheese hunt s.toml --steps 10000 --max-findings 1 --workers 1 --out {out}"
        subprocess.run(
            [sys.executable, *line.split(), *options],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(package.parent)},
            check=True,
        )
        return uncheese.Study(tmp_path / out)

    study = hunt("all")
    (finding,) = study.findings
    assert "".join(move.action for move in finding.actions).endswith("BADCABFED")
    assert "spell" in {part.name for part in study.results.parts}
    assert not hunt("no-feedback", "--without", "clock").findings
    assert not hunt("no-emitter", "--without", "spell").findings
