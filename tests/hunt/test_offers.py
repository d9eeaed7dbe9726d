"""Actions that a game offers anew at each step, beside those that it lists."""

import random
import sys
from dataclasses import replace

import pytest

from uncheese import UsageError, load_scenario, run_hunt, run_scan
from uncheese.hunt.offers import OfferCounts
from uncheese.offers import CLOSE, RELAUNCH, Lore, Worth, blind_pick, lineage_of
from uncheese.runner.picker import Picker
from uncheese.runs import Ending, Exploration, Habit, Move, Outcome

# A foe turns up behind a title, and only the card that its seed has dealt can hurt it.
DUEL = """
import json, random, sys
for line in sys.stdin:
    request = json.loads(line)
    if request["op"] == "hello":
        print(json.dumps({"protocol": 1, "actions": ["wait"], "more_actions": True}), flush=True)
        continue
    if request["op"] == "reset":
        dice, screen, hp = random.Random(request["seed"]), "Title", 4
    action = request.get("action", "")
    screen = "Duel" if action == 'click "Play"' else screen
    hp -= action == "drag Strike to Bat"
    if hp == 1 and action == "click Bat":
        print("ERROR: the bat is too weak to be poked", file=sys.stderr, flush=True)
    state, legal = {"screen": screen}, ['click "Play"', 'click "Credits"']
    if screen == "Duel":
        state["level"] = {"hp": hp}
        legal = ["click Bat", *(f"hover over Card {n}" for n in range(9))]
        legal += [f"drag {dice.choice(['Strike', 'Block'])} to {to}" for to in ("Bat", "Bin")]
    print(json.dumps({"state": state, "legal": ["wait", *legal], "done": hp == 0}), flush=True)
"""


@pytest.fixture
def duel(tmp_path):
    (tmp_path / "duel.py").write_text(DUEL)
    file = tmp_path / "duel.toml"
    file.write_text(
        f"[game]\ncommand = [{sys.executable!r}, 'duel.py']\n[goal]\nwhen = 'level.hp == 0'\n"
    )
    return file


def test_a_hunt_takes_offers_whatever_the_luck_deals(duel, tmp_path):
    study = run_hunt(duel, out=tmp_path / "study", steps=30_000, max_findings=1, workers=1)
    (finding,) = (each for each in study.findings if each.kind == "exploit")
    assert {'click "Play"', "drag Strike to Bat"} <= set(finding.inputs.action_names)


def test_a_scan_takes_offers_and_only_a_name_like_one_may_be_unlisted(duel, tmp_path):
    study = run_scan(load_scenario(duel), out=tmp_path / "study", steps=3000, workers=1)
    (finding,) = study.findings
    assert finding.actions[-1].action == "click Bat"
    with pytest.raises(UsageError, match="no action 'wiat'"):
        run_scan(duel, out=tmp_path / "typo", steps=100, start_from=["wiat"], workers=1)


@pytest.mark.parametrize(
    ("offer", "family", "kind"),
    [
        ("drag Strike 2 to Bat 3", "drag Strike", "drag Strike to Bat"),
        ("drag Strike to (40, 200)", "drag Strike", "drag Strike to"),
        ("click at (40, 200)", "click at", "click at"),
        ('click "Back to the title"', 'click "Back to the title"', 'click "Back to the title"'),
    ],
)
def test_offers_that_differ_in_a_number_or_a_destination_are_one_family(offer, family, kind):
    assert lineage_of(offer)[1:] == (family, kind, offer)


def test_no_index_lands_on_what_closes_the_game():
    legal = ("wait", 'click "Play"', 'click "Quit"', 'click "Beenden"', CLOSE)
    closers = frozenset({'click "Beenden"'})
    picks = {blind_pick(i, legal, ("wait",), closers, is_in_menu=True) for i in range(200)}
    assert picks == {"wait", 'click "Play"'}
    assert blind_pick(0, (RELAUNCH,), ("wait",), closers, is_in_menu=True) is None


def test_a_closer_is_learned_at_once_and_one_that_was_only_blamed_is_cleared():
    def run(*names, has_quit):
        return Outcome(Ending.TERMINATED, played=tuple(map(Move, names)), has_quit=has_quit)

    counts = OfferCounts()
    counts.learn(run('click "Exit"', "wait", 'click "Play"', has_quit=True))  # after a fade
    counts.learn(run('click "Beenden"', RELAUNCH, 'click "Play"', has_quit=True))
    assert counts.closers == {CLOSE, 'click "Exit"', 'click "Beenden"'}
    chosen = Exploration({}, {}, {'click "Beenden"': Worth(1)})
    for _ in range(3):
        counts.learn(replace(run('click "Beenden"', has_quit=False), exploration=chosen))
    assert counts.closers == {CLOSE, 'click "Exit"'}


def test_a_picker_comes_to_prefer_what_gets_further_to_many_that_do_nothing():
    legal = ("wait", "click Ore", *(f"click {name}" for name in "ABCDEFGHIJKLMNOPQRS"))
    picker, ore = Picker(("wait",), Lore({}, frozenset()), random.Random(0)), 0
    for moves in range(600):
        action = picker.pick(legal, Habit(1, 0), moves) or "wait"
        ore += action == "click Ore"
        picker.see(action, {"ore": ore})
    assert ore > 3 * 600 / len(legal)
