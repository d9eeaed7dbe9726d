"""One cause is one finding, and two causes are two, in whole hunts on real processes."""

import json
import shutil

import pytest

from tests.games.support import Notices, posix_only
from uncheese import run_check, run_hunt

GAME = """
import os, random, signal, sys

class Game:
    actions = {actions}

    def reset(self, seed, setup):
        self.rng, self.done, self.history = random.Random(seed), False, []
        self.s = {start}
        return dict(self.s)

    def step(self, action, args):
        s, rng = self.s, self.rng
        self.history.append(action)
        last = " ".join(self.history[-2:])
{step}
        return dict(s)

def die(words):
    print(words, file=sys.stderr, flush=True)
    os.kill(os.getpid(), signal.SIGKILL)
"""


def write_game(folder, actions, start, step, tables):
    body = "\n".join(f"        {line}" for line in step.strip().splitlines())
    source = GAME.format(actions=actions.split(), start=start, step=body)
    (folder / "game.py").write_text(source)
    shutil.rmtree(folder / "__pycache__", ignore_errors=True)
    (folder / "s.toml").write_text(f'[game]\npython = "game.py:Game"\n{tables}')


def hunt(folder, runs, name="study"):
    return run_hunt(folder / "s.toml", runs=runs, out=folder / name, workers=1, listener=Notices())


def spelled(study):
    return sorted(" ".join(move.action for move in each.actions) for each in study.findings)


@pytest.mark.slow
def test_a_duplication_is_one_bug_whichever_item_amount_or_stock(tmp_path):
    items = ["coal", "tea", "salt", "wire"]
    step = """
if action == "TAKE":
    s[args["item"]] += args["count"]; s["floor"] -= args["count"]; self.held = args
if last == "TAKE WIELD" and self.held["count"] > 5:
    s[self.held["item"]] += self.held["count"]
s["total"] = s["floor"] + s["coal"] + s["tea"] + s["salt"] + s["wire"]
"""
    start = (
        f"dict.fromkeys({items}, 0) | dict.fromkeys(['floor', 'total'], self.rng.randint(50, 900))"
    )
    tables = f"""[goal]\nwhen = "total > start.total"\nkind = "bug"\n[actions.TAKE]
args = {{ item = {{ choices = {items} }}, count = {{ min = 1, max = 40, step = 1 }} }}"""
    write_game(tmp_path, "TAKE WIELD SORT WAIT", start, step, tables)
    study = hunt(tmp_path, 2000)
    assert spelled(study) == ["TAKE WIELD"] and study.findings[0].copies > 100


@pytest.mark.slow
def test_a_combo_is_one_exploit_whatever_fills_it_up(tmp_path):
    step = """
if action == "DRAW": s["ready"] = True
elif action == "LOOP": s["dealt"] += 5 * s["ready"]
elif action not in self.history[:-1]: s["dealt"] += len(action)
"""
    tables = '[goal]\nwhen = "dealt >= 55"\nnear = "-dealt"\n[hunt]\nlength = 14'
    start = '{"ready": False, "dealt": 0}'
    write_game(tmp_path, "DRAW LOOP SMASHING SLASHED BASHING", start, step, tables)
    (finding,) = hunt(tmp_path, 3000).findings
    assert set(finding.signature.actions) == {"DRAW", "LOOP"}


@pytest.mark.slow
def test_two_ways_to_the_same_money_are_two_exploits(tmp_path):
    step = 's["gold"] += 100 * (last in ("BUY REFUND", "CRAFT SELL"))'
    tables = '[goal]\nwhen = "gold >= 300"\n[hunt]\nlength = 30'
    write_game(tmp_path, "BUY REFUND CRAFT SELL WAIT", '{"gold": 0}', step, tables)
    needed = [set(each.signature.actions) for each in hunt(tmp_path, 3000).findings]
    assert sorted(map(sorted, needed)) == [["BUY", "REFUND"], ["CRAFT", "SELL"]]


def test_one_trick_at_two_places_is_two_bugs(tmp_path):
    step = """
s["x"] = max(0, s["x"] + (action == "RIGHT") - (action == "LEFT"))
s["out"] = action == "JUMP" and s["x"] in (2, 7)
"""
    tables = '[goal]\nwhen = "out"\nkind = "bug"'
    write_game(tmp_path, "LEFT RIGHT JUMP", '{"x": 0, "out": False}', step, tables)
    assert sorted(len(each.actions) for each in hunt(tmp_path, 1500).findings) == [3, 8]


NO_GOAL = '[goal]\nwhen = "step > 99"\n[hunt]\nlength = 3'
MANY = " ".join(f"WALK_{number}" for number in range(12))


@posix_only
def test_a_rare_death_at_any_action_hides_no_other(tmp_path):
    step = """
if rng.random() < 0.01: die("buffer underrun")
if last == "DROP FIRE": die("null weapon")
"""
    write_game(tmp_path, "DROP FIRE LEFT RIGHT", "{}", step, NO_GOAL)
    last_words = sorted(each.fault.log[-1] for each in hunt(tmp_path, 400).findings)
    assert last_words == ["buffer underrun", "null weapon"]


@posix_only
def test_a_game_that_chats_before_it_dies_has_one_crash(tmp_path):
    step = """
print(rng.choice(["a rat bites", "a bat swoops", "it rains", "the bell tolls"]), flush=True)
if last == "DROP FIRE": os._exit(3)
"""
    write_game(tmp_path, "DROP FIRE LEFT RIGHT", "{}", step, NO_GOAL)
    assert spelled(hunt(tmp_path, 400)) == ["DROP FIRE"]


def test_what_was_logged_in_an_earlier_step_is_no_part_of_a_crash(tmp_path):
    step = """
if last == "DROP FIRE": os._exit(3)
print(action.lower() * rng.randint(1, 9), flush=True)
"""
    write_game(tmp_path, "DROP FIRE LEFT RIGHT", "{}", step, NO_GOAL)
    (crash,) = hunt(tmp_path, 300).findings
    assert crash.signature.causes == ("the game exited with status 3.",)
    assert len(crash.fault.log) == 1 and crash.fault.log[0].startswith("drop")


TWO_CRASHES = """
{padding}
if last == "A B" and {first}: [][0]
if last == "C C": ()[0]
"""


@pytest.fixture
def crashes(tmp_path):
    """Patches the game, and returns the file of its first crash."""

    def patch(**changes):
        step = TWO_CRASHES.format(**{"padding": "", "first": True} | changes)
        write_game(tmp_path, f"A B C {MANY}", "{}", step, NO_GOAL)

    patch()
    study = hunt(tmp_path, 600)
    assert spelled(study) == ["A B", "C C"]
    return patch, next(study.file_of(f) for f in study.findings if f.actions[0].action == "A")


def test_a_fixed_crash_passes_whatever_another_does(crashes):
    patch, file = crashes
    patch(padding="pass\npass")
    assert run_check(file, runs=400, workers=1)[0].status == "present"
    patch(first=False)
    assert run_check(file, runs=400, workers=1)[0].status == "fixed"


def test_an_accepted_crash_stays_accepted_when_its_lines_shift(crashes, tmp_path):
    patch, file = crashes
    (tmp_path / "findings").mkdir()
    accepted = json.loads(file.read_text()) | {"mark": "accepted"}
    (tmp_path / "findings" / file.name).write_text(json.dumps(accepted))
    patch(padding="pass\npass")
    assert spelled(hunt(tmp_path, 600, "later")) == ["C C"]
