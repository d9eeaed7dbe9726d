"""What counts as the same finding."""

from types import SimpleNamespace

import pytest

from benchmarks.in_process import run_player
from uncheese import Move, Scenario
from uncheese.oracles.faults import CrashOracle, HangOracle
from uncheese.runs import Ending, Fault, Inputs, Outcome, Run
from uncheese.signatures import Signature, is_same


def trick(actions, length=5, **place):
    return Signature(actions=tuple(actions.split()), length=length, place=place)


@pytest.mark.parametrize(
    ("one", "other", "is_one_finding", "could_have_moved"),
    [
        (trick("TAKE WIELD"), trick("SORT TAKE WIELD"), True, True),
        (trick("UP PUSH"), trick("LEFT CLIMB"), False, False),
        (trick("UP PUSH", x=(0, 1)), trick("UP CLIMB", x=(0, 1)), False, True),
        (trick("UP PUSH", x=(0, 1)), trick("UP CLIMB", x=(5, 6)), False, False),
        (trick("UP PUSH", x=(0, 1)), trick("UP PUSH", x=(1, 2)), True, True),
        (trick("UP PUSH", x=(0, 1)), trick("UP PUSH", x=(5, 6)), False, True),
        (trick("PUSH", room=("hall",)), trick("PUSH", room=("cellar",)), False, True),
        (trick("LOOT", length=20), trick("DUPE LOOT", length=3), False, True),
        (trick("LOOT", length=20), trick("HASTE LOOT", length=18), True, True),
    ],
)
def test_tricks(one, other, is_one_finding, could_have_moved):
    assert one.matches(other) == other.matches(one) == is_one_finding
    assert one.resembles(other) == could_have_moved


def test_two_oracles_never_share_a_finding():
    crash, hang = (SimpleNamespace(oracle=name, signature=trick("A")) for name in ("crash", "hang"))
    assert is_same(crash, crash) and not is_same(crash, hang)


def death(output, action="A", status=-11, message="it died.", **args):
    moves = (Move(action, args),)
    outcome = Outcome(Ending.CRASH, 1, moves, fault=Fault(message, status))
    return CrashOracle().after_run(Inputs(actions=moves), outcome, output.splitlines())


def traceback(line=14, source="return tiles[x]", folder="/home/a"):
    return f"""Traceback (most recent call last):
  File "{folder}/game.py", line 30, in step
    self.move()
  File "{folder}/game.py", line {line}, in move
    {source}
  File "/usr/lib/python3.11/random.py", line 373, in choice
    raise IndexError('Cannot choose from an empty sequence')
IndexError: Cannot choose from an empty sequence"""


SANITIZER = """==71==ERROR: AddressSanitizer: heap-use-after-free on address 0x602000000010
    #0 0x7f1 in memcpy ../../src/libsanitizer/common_interceptors.h:827
    #1 0x55a in drop_item /src/bag.c:41
    #2 0x55b in main /src/main.c:7
==71==ABORTING"""
DUMP = """{}
Fatal Python error: Segmentation fault
Current thread 0x0000ffff (most recent call first):
  File "/home/a/game.py", line 6 in die
  File "/home/a/game.py", line 20 in step
Extension modules: psutil._psutil_linux (total: 1)"""


@pytest.mark.parametrize(
    ("output", "code"),
    [
        (traceback(), "game.py:14 in move: return tiles[x]"),
        (DUMP.format(""), "game.py:6 in die"),
        (SANITIZER, "bag.c:41"),
        ("game: src/door.cpp:88: void open(): Assertion `key' failed.", "door.cpp:88"),
        ("SCRIPT ERROR: Invalid call.\n   at: _jump (res://player.gd:52)", "player.gd:52"),
        ("Exception\n  at A.B () in C:\\g\\Boss.cs:line 9\n  at C () in M.cs:line 2", "Boss.cs:9"),
        ("Error\n  at hit (/g/battle.js:12:5)\n  at go (node:internal/x.js:1:1)", "battle.js:12"),
        ("thread 'main' panicked at src/main.rs:4:5:", "main.rs:4"),
        ("connected to example.com:80 at 12:30", ""),
    ],
)  # fmt: skip
def test_the_place_in_the_code(output, code):
    assert death(output).code == code


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (death("frame 12 at 0x1f, x=-1.5e-3"), death("frame 9001 at 0xbeef, x=7")),
        (death("no price for coal", item="coal"), death("no price for tea", item="tea")),
        (death("no 'coal' in [1, 2]"), death("no 'tea' in [3, 4, 5]")),
        (death("a rat bites\nFATAL: no mesh"), death("a bat bites\nFATAL: no mesh")),
        (death(traceback(), "LEFT"), death(traceback(folder="C:\\b"), "RIGHT")),
    ],
)
def test_copies_of_a_fault(one, other):
    assert one.matches(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (death("buffer underrun"), death("null weapon")),
        (death("game.c:12: null"), death("game.c:99: null")),
        (death("ERROR: no mesh\nbye"), death("ERROR: no sound\nbye")),
        (death(DUMP.format("buffer underrun")), death(DUMP.format("null weapon"))),
        (death(traceback()), death(traceback(line=20))),
        (death("", "LEFT"), death("", "FIRE")),
        (death("", message="status 3"), death("", message="status 4")),
    ],
)
def test_different_faults(one, other):
    assert not one.matches(other)


def test_a_fault_whose_lines_have_shifted_is_still_known_to_check():
    old = death(traceback(), "LEFT")
    assert old.resembles(death(traceback(line=20), "RIGHT"))
    assert old.resembles(death(traceback(source="return tiles[x - 1]"), "LEFT"))
    assert not old.resembles(death(traceback(line=20, source="return sounds[n]"), "RIGHT"))


def test_an_endless_loop_ends_its_output_anywhere():
    def hang(output):
        return HangOracle().after_run(Inputs(), Outcome(Ending.HANG, 1, (Move("A"),)), output)

    assert hang(["tick", "tock"] * 99).matches(hang(["tick", "tock"] * 99 + ["ti"]))
    assert not hang(["loading"]).matches(hang(["saving"]))


class Echo:
    """Its state after a step is whatever the action's argument says."""

    actions = ["GO"]

    def reset(self, seed, setup):
        return setup

    def step(self, action, args):
        return args


def goal_signature(when, start, end, **scan):
    scenario = Scenario(game={"python": f"{__file__}:Echo"}, goal={"when": when}, scan=scan)
    (hit,) = run_player(scenario)(Run(Inputs(start, (Move("GO", end),)), 0)).hits
    return hit.signature


@pytest.mark.parametrize(
    ("state", "names"),
    [
        ({"x": 1, "y": 2.5, "gold": 9, "level": 3}, {"x", "y"}),
        ({"player": {"pos": [1, 2], "hp": 3}, "boss": {"x": 1}}, {"player.pos.0", "player.pos.1"}),
        ({"playerX": 1, "room": "hall", "enemy_x": 4}, {"playerX", "room"}),
        ({"position": {"x": float("nan")}, "bag": {"map": 1}}, set()),
    ],
)
def test_only_the_players_position_is_a_place(state, names):
    assert goal_signature("true", state, state).place.keys() == names


def test_a_position_that_the_scenario_names_is_the_place():
    def ending_at(across, x=0, room="hall"):
        start, end = {"across": across - 1, "x": x}, {"across": across, "x": x, "room": room}
        return goal_signature("true", start, end, position=["across * 2"])

    assert ending_at(5).matches(ending_at(6, x=90))
    assert not ending_at(5).matches(ending_at(50))
    assert not ending_at(5).matches(ending_at(5, room="cellar"))


def test_each_side_of_an_or_is_its_own_finding_but_not_each_item():
    def same(when, one, other):
        return goal_signature(when, one, one).matches(goal_signature(when, other, other))

    goal, penalty = {"scored": True, "foul": False}, {"scored": False, "foul": True}
    assert not same("step and (scored or foul)", goal, penalty)
    coal, tea = {"bag": {"coal": 9, "tea": 0}}, {"bag": {"coal": 0, "tea": 9}}
    assert same("bag.coal > start.bag.tea * 0 or bag.tea > start.bag.coal * 0", coal, tea)
