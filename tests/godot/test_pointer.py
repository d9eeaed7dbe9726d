"""Every input that a player has, through real events, and the studies of a game for the mouse."""

import json
import subprocess
import time

import pytest

from tests.games.support import start_uncheese, wait_until
from tests.godot.test_godot_studies import edit
from uncheese import GameUnusable, load_scenario, run_check, run_hunt, run_scan
from uncheese.games.buttons import with_buttons
from uncheese.games.godot.launch import session
from uncheese.games.godot.preparing import prepared
from uncheese.games.interface import GameQuit
from uncheese.study.replay import replay

pytestmark = pytest.mark.slow

TO_THE_ERROR = (
    'click "New game", click "Buy cloak", press pause, click "Save and leave", click "Quit", '
    'relaunch, click "Continue", drag "Cloak" to Trader'
)


@pytest.fixture(scope="module")
def arcade(copy_of):
    return prepared(load_scenario(copy_of("arcade")))


@pytest.fixture(scope="module")
def game(arcade):
    with session(arcade) as wire:
        yield with_buttons(wire, arcade.game)


def after(game, *actions):
    result = game.reset(0, {})
    for action in actions:
        assert action in result.legal
        result = game.step(action, {})
    return result


@pytest.mark.parametrize(
    ("actions", "noted"),
    [
        (['click "Buy gold"'] * 2, "bought for 15"),  # which has moved, and has another price
        (['hover over "Hint"'], "hovered"),
        (["slide Volume to high"], "volume 100"),
        (['type "Ada" into Name'], "Ada"),
        (['click "Spells"'], "tab 1"),
        (['click "Bow"'], "item 1"),
        (['click "Easy"', 'choose "Hard"'], "mode 1"),
        (["click Chest"], "chest"),
        (["click Barrel"], "barrel"),
        (["click at (550, 250)"], "left at 550"),
        (["right-click at (650, 150)"], "right at 650"),
        (["wait", "click at (550, 250)", "scroll up"], "wheel at 550"),
        (['click "Attic"', "wait"], "no attic after 2 frames"),  # a threaded load that fails
        (["use"], "used"),  # which asks Input from within an event
    ],
)
def test_each_offer_does_what_it_says(game, actions, noted):
    assert after(game, *actions).state["Log"]["last"] == noted


def test_what_is_covered_or_disabled_is_not_offered(game):
    legal = after(game).legal
    assert 'click "Outside"' in legal
    assert not [name for name in legal if "Locked" in name or "Buried" in name]
    assert "click Chest" not in after(game, 'click "Easy"').legal  # under a popup


def test_the_state_has_the_screen_and_its_numbers_and_no_position(game):
    state = after(game).state
    assert (state["screen"], state["labels"], state["in_menu"]) == ("Hall", {"Score": 1250}, True)
    assert state["alive"] and "player" not in state


def test_a_captured_mouse_looks_and_a_gamepad_walks_into_another_level(game):
    outside = ['click "Outside"', "wait"]
    first = after(game, *outside)
    assert (first.state["room"], first.state["in_menu"]) == ("cellar.tscn", False)
    assert not [name for name in first.legal if name.startswith("click")]
    state = after(game, *outside, "LEFT_STICK_RIGHT+LOOK_LEFT", "JOY_BUTTON_A").state
    assert state["player"]["position"]["x"] == 6 and state["level"]["yaw"] < 0
    assert (state["scene"], state["room"]) == ("yard.tscn", "roof.tscn")


def test_a_relaunch_keeps_the_players_files_and_begins_as_a_first_start_does(arcade):
    with session(arcade) as game:
        first = after(game, *["wait"] * 6).state
        assert first["level"]["was_early"] and first["Log"]["is_late"]
        with pytest.raises(GameQuit):
            game.step('click "Quit"', {})
        again = game.step("relaunch", {}).state
        assert (first["Log"]["starts"], again["Log"]["starts"]) == (0, 1)
    with session(arcade) as game:
        assert after(game).state["Log"]["starts"] == 0


def test_most_scans_find_the_error_behind_a_drag_a_pause_and_a_save(copy_of, tmp_path):
    folder, found = copy_of("godot4-shop"), 0
    for seed in range(3):
        options = {"steps": 8000, "max_findings": 1, "workers": 1, "seed": seed}
        study = run_scan(folder, out=tmp_path / str(seed), **options)
        for finding in study.findings:
            assert finding.signature.code.startswith("shop.gd:34 ")
            assert replay(study.file_of(finding)).departure is None
            found += 1
        assert not study.results.coverage.axes and not study.status.remarks
    assert found >= 2


def test_typed_offers_are_read_and_a_check_follows_the_fix(copy_of, tmp_path):
    folder = copy_of("godot4-shop")
    (tmp_path / "typed.txt").write_text(TO_THE_ERROR)
    options = {"start_from": tmp_path / "typed.txt", "max_findings": 1, "workers": 1}
    study = run_scan(folder, out=tmp_path / "study", steps=1500, **options)
    (finding,) = study.findings
    assert [move.action for move in finding.actions][-1] == 'drag "Cloak" to Trader'
    assert len(finding.actions) <= 6  # it needs no relaunch

    def verdict():
        (checked,) = run_check(study.folder / "findings", workers=1, runs=100)
        return checked.verdict.status

    assert verdict() == "present"
    edit(folder / "shop.gd", "_paid[item]  #", "PRICES[item]  #")
    assert verdict() == "fixed"


def test_a_goal_may_read_a_later_screen_but_not_a_name_that_none_has(copy_of, tmp_path):
    file = copy_of("godot4-shop") / "riches.toml"
    study = run_hunt(file, out=tmp_path / "study", steps=8000, max_findings=1, workers=2)
    (finding,) = (each for each in study.findings if each.kind == "exploit")
    assert any(move.action.endswith("to Hero") for move in finding.actions)
    edit(file, "labels.Gold", "labels.Gld")
    with pytest.raises(GameUnusable, match=r"goal\.when.*no 'labels\.Gld'.*Gold"):
        run_hunt(file, out=tmp_path / "misspelt", steps=600, workers=1)
    (checked,) = run_check(study.file_of(finding), workers=1, runs=100)
    assert checked.verdict.status in ("inconclusive", "error")


def test_a_persons_clicks_and_drags_are_recorded_as_offers(copy_of, display, need, tmp_path):
    def xdotool(*words):
        done = subprocess.run([need("xdotool"), *map(str, words)], capture_output=True, text=True)
        time.sleep(0.7)
        return done.stdout

    folder = copy_of("godot4-shop")
    with start_uncheese(tmp_path, "record", folder, "--out", "played.json") as recorder:
        assert any("Play in the game" in line for line in recorder.stdout)
        window = wait_until(lambda: xdotool("search", "--name", "Stall").split())[0]
        xdotool("windowfocus", "--sync", window)
        strokes = [(320, 140, "click"), (100, 75, "click"), (50, 300, "mousedown")]
        for x, y, stroke in [*strokes, (320, 130, "mouseup"), (50, 300, "mousedown")]:
            xdotool("mousemove", "--window", window, x, y, stroke, 1)
        xdotool("mousemove", "--window", window, 530, 130, "mouseup", 1, "key", "p")
        recorder.terminate()
        assert "Wrote" in recorder.stdout.read()
    played = json.loads((tmp_path / "played.json").read_text())["actions"]
    drags = [f'drag "Sword" to {place}' for place in ("Hero", "Trader")]
    taken = [name for name in played if name != "wait"]
    assert sorted(taken) == sorted(['click "New game"', 'click "Buy sword"', *drags, "press pause"])

    (tmp_path / "typed.txt").write_text(TO_THE_ERROR)
    options = {"start_from": tmp_path / "typed.txt", "max_findings": 1, "workers": 1}
    study = run_scan(folder, out=tmp_path / "study", steps=600, **options)
    assert replay(study.file_of(study.findings[0]), watch=True).departure is None
