import re

import pytest

from uncheese.buttons import pad_of
from uncheese.connect.record import nearest_action
from uncheese.games.godot.inputs import grouped, sorted_inputs
from uncheese.games.godot.rewriting import Rewriter, own_methods
from uncheese.games.godot.sources import entries_beside, paths_out_of


def rewritten(source, own=(), **options):
    return re.sub(r'preload\("[^"]*"\)', "@", Rewriter(own, **options).script(source))


@pytest.mark.parametrize(
    ("line", "changed"),
    [
        ("\trandomize()", "\t@.reseed()"),
        (
            "self.dice.randomize()  # randomize()",
            "@.of_randomize(self.dice).randomize()  # randomize()",
        ),
        ("var dice := RandomNumberGenerator.new()", "var dice := @.generator()"),
        ("if Time.get_ticks_msec() > due:", "if @.ticks_msec() > due:"),
        (
            "await boss.get_tree().create_timer(1).timeout",
            "await @.of_create_timer(boss.get_tree()).create_timer(1).timeout",
        ),
        ("$A/B.b[0].randomize()", "@.of_randomize($A/B.b[0]).randomize()"),
        ("n % %Eye.is_on_screen()", "n % @.of_is_on_screen(%Eye).is_on_screen()"),
        ("elif (a as B).is_on_screen():", "elif @.of_is_on_screen((a as B)).is_on_screen():"),
        ("var b := is_on_screen()", "var b := (@.of_is_on_screen(self).is_on_screen() as bool)"),
        (
            "extends HTTPClient\nfunc go(): connect_to_host(a)",
            "extends HTTPClient\nfunc go(): @.of_connect_to_host(self).connect_to_host(a)",
        ),
        ("a != b != OS.shell_open((int)(c))", "a != b != @.shell_open((int)(c))"),
        ('Callable(OS, &"execute")', 'Callable((@ as Object), &"execute")'),
        ("print(\"randomize() # no\", 'one\nOS.kill(1)')", None),
        ("func randomize():\n\tsuper.randomize()", None),
        ("game.OS.execute(); OS.get_name()", None),
    ],
)
def test_only_the_engines_own_calls_are_replaced(line, changed):
    assert rewritten(line) == (changed or line)


def test_a_call_that_needs_its_type_is_left_alone_if_it_may_be_the_games_own():
    line = "var seen := eye.is_on_screen()"
    assert rewritten(line, own=["is_on_screen"]) == line
    declared = "var eye := $Eye as VisibleOnScreenNotifier2D\n"
    assert "as bool" in rewritten(declared + line, own=["is_on_screen"])
    assert own_methods("func is_on_screen() -> bool:\n\tpass\nfunc randomize():") == {"randomize"}
    assert rewritten("OS.shell_open(a)", is_fenced=False) == "OS.shell_open(a)"


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ('load("res://../data/%s.json" % name)', {"data"}),
        ('here.path_join("..").path_join("data")', {"data"}),
        (
            'ProjectSettings.globalize_path("res://").get_base_dir().get_base_dir() + "/data"',
            {"data"},
        ),
        ('open("../../repo/data"); bus = "Music"', {"data"}),
        ('$"../Music".play(); get_node("../Music"); bus = "Music"', set()),
        ('open("../.git/HEAD"); open(".."); open("../game")', set()),
    ],
)
def test_only_what_a_script_names_is_taken_from_beside_the_project(tmp_path, line, names):
    for name in ("game", "data", "Music", ".git"):
        (tmp_path / "repo" / name).mkdir(parents=True)
    taken = entries_beside(tmp_path / "repo/game", paths_out_of(line))
    assert {path.name for path in taken} == names


def test_inputs_are_held_or_tapped_and_none_is_a_second_name_for_a_key():
    bindings = {"ui_left": ["KEY_LEFT"], "ui_right": ["KEY_RIGHT"], "ui_copy": ["KEY_C"]}
    bindings |= {"ui_cancel": ["KEY_ESCAPE"], "jump": ["KEY_SPACE"], "pause": ["KEY_ESCAPE"]}
    mentioned = {"ui_left", "ui_right", "KEY_E", "KEY_SPACE", "JOY_AXIS_TRIGGER_LEFT"}
    buttons, taps = sorted_inputs(bindings | {"debug_win": ["KEY_F1"]}, mentioned)
    assert buttons == [["ui_left", "ui_right"], ["jump"], ["KEY_E"], ["LEFT_TRIGGER"]]
    assert "pause" in taps and not {"ui_cancel", "debug_win", "ui_copy"} & set(taps)


def test_an_unnamed_action_on_the_keys_of_a_named_one_is_left_out():
    bindings = {"jump": ["KEY_UP", "KEY_W"], "jump_p1": ["KEY_W"], "dash": ["KEY_X"]}
    assert sorted_inputs(bindings, {"jump"}).buttons == [["jump"], ["dash"]]
    assert ["jump_p1"] in sorted_inputs(bindings, {"jump", "jump_p1"}).buttons


def test_a_game_for_the_pointer_alone_holds_no_mouse_button():
    clicks = {"left_mouse": ["MOUSE_BUTTON_LEFT"], "right_mouse": ["MOUSE_BUTTON_RIGHT"]}
    assert sorted_inputs(clicks, ()).buttons == []
    walks = {"west": ["KEY_A"], "east": ["KEY_D"], "fire": ["MOUSE_BUTTON_LEFT"]}
    assert sorted_inputs(walks, ()).buttons == [["west", "east"], ["fire"]]


def test_opposites_share_a_group_and_what_moves_the_player_stays_combinable():
    groups = grouped(["hop", "use", "talk", "aim", "KEY_A", "KEY_D", "go_up", "go_down", "fire"])
    steering = [["KEY_A", "KEY_D"], ["go_up", "go_down"]]
    assert groups == [*steering, ["hop"], ["use", "talk", "aim", "fire"]]


def test_the_groups_of_an_adapters_own_combinations_are_worked_out():
    pad = pad_of(("wait", "jump", "left", "right", "jump+left", "jump+right"))
    assert (pad.groups, pad.others) == ((("jump",), ("left", "right")), ("wait",))


def test_a_persons_keys_become_the_action_that_fits_best():
    legal = ["wait", "left", "right", "jump", "right+jump"]
    pressed = [[], ["jump", "right"], ["left", "dance"]]
    assert [nearest_action(each, legal) for each in pressed] == ["wait", "right+jump", "left"]
