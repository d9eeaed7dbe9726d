"""A tester's habits, a stuck player, and a reward that comes twice."""

from typing import ClassVar

import pytest

from uncheese import run_check
from uncheese.offers import Lore
from uncheese.players.habits import HABITS
from uncheese.players.outing import Brief, Outing
from uncheese.runs import Move

TALK = """\
class Game:
    actions = ["LEFT", "RIGHT", "TALK", "WAIT"]

    def reset(self, seed, setup):
        self.x, self.time, self.is_talking, self.left = 0, 0, False, 0
        return self.step("WAIT", {})

    def step(self, action, args):
        self.time += 1
        if self.is_talking:
            %s
        elif action == "TALK" and self.x == 5:
            self.is_talking, self.left = True, %d
        else:
            self.x = min(max(self.x + (action == "RIGHT") - (action == "LEFT"), 0), 8)
        return {"x": self.x, "time": self.time, "%s": self.is_talking, %s}
"""
FROZEN = TALK % ("pass", 0, "talking", "")
WAITING = "self.left -= 1; self.is_talking = self.left > 0"
CAMP = """\
class Game:
    actions = ["REST", "MINE", "WAIT"]

    def reset(self, seed, setup):
        self.hp, self.ore, self.fade = 10, 0, None
        return self.step("WAIT", {})

    def step(self, action, args):
        self.ore += action == "MINE"
        if action == "REST" and %s:
            self.hp, self.fade = self.hp + 5, self.fade or 4
        self.fade = self.fade and self.fade - 1
        return {"hp": self.hp, "ore": self.ore}
"""


def test_a_stuck_player_is_found_and_checked(scan, tmp_path):
    study = scan(FROZEN, steps=20_000, max_findings=1)
    (finding,) = study.findings
    assert (finding.kind, finding.signature.causes) == ("stuck", ("talking",))
    assert [move.action for move in finding.actions] == ["RIGHT"] * 5 + ["TALK"]
    assert run_check(study.file_of(finding), runs=100, workers=1)[0].status == "present"
    (tmp_path / "game.py").write_text(
        TALK % ('self.is_talking = action != "TALK"', 0, "talking", "")
    )
    assert run_check(study.file_of(finding), runs=100, workers=1)[0].status == "fixed"


def test_it_is_found_though_the_state_shows_nothing_of_the_cause(scan):
    study = scan(FROZEN.replace('"talking": self.is_talking,', ""), steps=20_000, max_findings=1)
    assert [move.action for move in study.findings[0].actions] == ["RIGHT"] * 5 + ["TALK"]


@pytest.mark.parametrize(
    "game",
    [
        TALK % (WAITING, 400, "talking", ""),
        TALK % (WAITING, 5000, "talking", '"left": self.left'),
        TALK % ("pass", 0, "has_won", ""),
        TALK % ("pass", 0, "dead", ""),
    ],
    ids=["a long speech", "a countdown", "a win", "a death"],
)
def test_a_player_who_waits_or_has_finished_is_not_stuck(game, scan):
    assert not scan(game, steps=20_000).findings


def test_a_reward_that_a_quick_second_press_doubles_is_a_lead_and_steady_work_is_none(scan):
    study = scan(CAMP % "self.fade != 0", steps=6000)
    (lead,) = study.results.leads
    assert not study.findings and lead.inputs.actions[-1].action == "REST"
    assert lead.detail == "two quick presses raise hp by 10, and by 5 with a wait between them"
    assert not scan(CAMP % "self.fade is None", steps=6000).results.leads


def test_so_is_one_that_comes_some_steps_after_its_press(scan):
    late = CAMP.replace("10, 0, None", "10, 0, None\n        self.due = [0] * 3")
    late = late.replace("self.hp, self.fade = self.hp + 5,", "self.due[-1], self.fade = 5,")
    late = late.replace("        self.ore +=", "        self.due.append(0)\n        self.ore +=")
    late = late.replace('{"hp": self.hp,', '{"hp": self.hp + sum(self.due[:-3]),')
    (lead,) = scan(late % "self.fade != 0", steps=6000).results.leads
    assert lead.detail.startswith("two quick presses raise hp by 10, and by 5 ")


class Hall:
    """Rooms in a row with a menu, as a player sees them. Spikes lie at the end of the second."""

    KEYS = ("wait", "left", "right", "jump", "left+jump", "right+jump")
    OFFERS: ClassVar = {
        "play": ["press pause", "click Chest"],
        "pause": ["press pause", "click Options", "click Save and leave"],
        "title": ["click New game", "click Continue"],
    }
    SCREENS: ClassVar = {
        "press pause": "pause",
        "click Save and leave": "title",
        "click Continue": "play",
    }

    def __init__(self, width):
        self.width = width  # of a room
        self.steps, self.played, self.is_over, self.begun = 0, [], False, frozenset()
        self.x, self.lives, self.screen = 0, 3, "play"

    @property
    def row(self):
        return {"room": self.x // self.width, "lives": self.lives, "in_menu": self.screen != "play"}

    @property
    def legal(self):
        return [*self.KEYS, *self.OFFERS[self.screen]]

    def play(self, move):
        self.played.append(move)
        self.x += ("right" in move.action) - ("left" in move.action)
        if self.x == 5:
            self.x, self.lives = 0, self.lives - 1
        self.is_over, self.screen = not self.lives, self.SCREENS.get(move.action, self.screen)
        self.begun = frozenset(["chest.gd:1"] * (move.action == "click Chest"))

    def save(self):
        pass


def wishes_of(name, *script, seed=0, width=3):
    """Returns what a habit plays of its own accord, when a wanderer would play a script."""
    brief = Brief(seed, 999, 999, 999, actions=Hall.KEYS, lore=Lore({}, frozenset()), code=b"")
    outing, left, own = Outing(brief, Hall(width)), iter(script), []
    for wish in HABITS[name](outing):
        if outing.game.is_over:
            break
        own += [wish] * bool(wish)
        outing.play(Move(wish or next(left, "wait")))
    return own


def test_it_presses_again_only_what_has_set_something_off():
    assert wishes_of("press-again", "right", "click Chest") == ["click Chest"]
    assert not wishes_of("press-again", "right", "left")


def test_it_does_a_round_a_second_time():
    there_and_back = ["right"] * 3 + ["jump", "left"]
    assert wishes_of("second-time", *there_and_back) == ["right", "jump", "left"]


def test_it_pauses_after_an_event_and_sometimes_leaves():
    wishes = [wishes_of("interrupt", "click Chest", seed=seed) for seed in range(12)]
    assert all(each[0] == "press pause" for each in wishes)
    assert ["press pause", "click Save and leave"] in wishes


def test_it_saves_leaves_and_continues():
    assert wishes_of("save-and-continue") == [
        "press pause",
        "click Save and leave",
        "click Continue",
    ]


def test_it_goes_back_into_the_room_that_it_came_from():
    wishes = wishes_of("go-back", "right", "right", "right+jump")
    assert [each for each in wishes if each != "wait"] == ["left+jump"]


def test_it_loses_every_life_in_the_way_that_it_lost_the_first():
    assert wishes_of("lose-every-life", *["right"] * 5, width=9).count("right") == 10


def test_it_presses_things_on_every_move_of_a_change():
    wishes = wishes_of("first-and-last-frame", "click Chest")
    assert len(set(wishes)) > 3 and "press pause" not in wishes
