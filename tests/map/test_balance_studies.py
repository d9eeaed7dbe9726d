"""Players, files of choices, and `check` and `diff` of the new kinds of map, in real processes."""

import json
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from uncheese import UsageError, load_scenario, run_check, run_diff, run_hunt, run_map
from uncheese.cli.app import app
from uncheese.report.json import study_document

POLICY = """policy = [{ if = "winds_up", action = "DUCK" }, { action = "STRIKE" }]"""
DECK = 'deck = { choices = "cards.txt", pick = 3 }'


@pytest.fixture
def write(tmp_path):
    shutil.copy(Path(__file__).with_name("duel.py"), tmp_path)
    (tmp_path / "cards.txt").write_text("\n".join("abcdefghijklmn"))

    def scenario(game, setup="", settings='script = ["FLIP"]', more=""):
        text = f'[game]\npython = "duel.py:{game}"\n[goal]\nwhen = "won"\n'
        text += f"[setup]\n{setup}\n[map]\n{settings}\n{more}"
        (tmp_path / "scenario.toml").write_text(text, encoding="utf-8")
        return tmp_path / "scenario.toml"

    return scenario


def mapped(file, runs, name="study"):
    return run_map(file, out=file.parent / name, runs=runs, workers=1)


def statuses(*paths):
    return {(each.status, each.passes) for each in run_check(*paths, runs=500, workers=1)}


def test_a_hunts_policy_is_mapped_from_its_file(write, tmp_path):
    hunted = run_hunt(
        write("Duel", "", ""), out=tmp_path / "hunt", runs=3000, max_findings=1, workers=1
    )
    shutil.copy(hunted.file_of(hunted.findings[0]), tmp_path / "cheese.json")
    file = write(
        "Duel", "speed = { min = 0, max = 10, step = 1 }", 'player = "cheese.json"\nthreshold = 0.7'
    )
    study = mapped(file, 300)
    assert [rule.bounds for rule in study.regions[0].rules] == [{"speed": (0, 5)}]
    (tmp_path / "cheese.json").unlink()
    assert study.scenario.map.policy == hunted.findings[0].policy


@pytest.mark.parametrize("player", [POLICY, 'player = "duel.py:careful"'], ids=["policy", "bot"])
def test_a_share_of_mistakes_can_be_mapped(write, player):
    settings = f'{player}\nmistakes = "slips"\nthreshold = 0.75'
    study = mapped(write("Duel", "", settings, "[parameters]\nslips = { min = 0, max = 1 }"), 500)
    low, high = study.regions[0].rules[0].bounds["slips"]
    assert low == 0 and 0.05 < high < 0.4


def test_a_crash_under_a_bot_is_a_finding_of_plain_moves(write):
    study = mapped(write("Duel", "fragile = true", 'player = "duel.py:restless"\nlength = 2'), 80)
    assert [[move.action for move in each.actions] for each in study.findings] == [["TRIP"]]


@pytest.mark.parametrize(
    ("setup", "settings", "message"),
    [
        ("", 'player = "duel.py:misspelt"', "chose 'STRIKES', which is not legal.*'STRIKE'"),
        ("", POLICY.replace("winds_up", "wind_up"), r"map.policy\[0\].*'winds_up'"),
        ("", POLICY.replace("DUCK", "DUKC"), "no action 'DUKC'"),
        ("", f"{POLICY}\nmistakes = 10", "write 10% as 0.1"),
        ("", 'player = "nothing.json"', "There is no finding file"),
        ("", f"{POLICY}\nthreshold = [0.6, 0.4]", "lower number first"),
        ("", f"{POLICY}\nthreshold = [40, 60]", "write 40% as 0.4"),
        ("", f"{POLICY}\nthreshold = [0.4]", "two numbers"),
        (DECK.replace("3", "30"), POLICY, "only 14 choices"),
        (DECK.replace("cards", "card"), POLICY, "no list of choices.*cards.txt"),
    ],
)
def test_a_mistake_is_named(write, setup, settings, message):
    with pytest.raises(UsageError, match=message):
        mapped(write("Duel", setup, settings), 50)


@pytest.mark.parametrize(
    ("name", "text", "column", "choices"),
    [
        ("a.txt", "\ufeffMr. Mime \r\n\r\n Flabébé\r\n", "", ["Mr. Mime", "Flabébé"]),
        ("a.txt", "10\n2.5\n", "", [10, 2.5]),
        ("a.txt", "007\n10\n", "", ["007", "10"]),
        ("a.csv", 'id,name\n1,"a, b"\n2,c\n,\n', ', column = "name"', ["a, b", "c"]),
        ("a.csv", "\ufeffname;cost\r\nbow;1,5\r\naxe;2\r\n", ', column = "name"', ["bow", "axe"]),
        ("a.txt", "8\n9\n10\nJ\nn/a\n", "", ["8", "9", "10", "J", "n/a"]),
        ("a.txt", "1\n1-2\n1.2.3\n", "", ["1", "1-2", "1.2.3"]),
        ("a.txt", "none\n+1\n+2\n", "", ["none", "+1", "+2"]),
        ("a.csv", "cost,note\n1,old, bent\n2.5,\n", ', column = "cost"', [1, 2.5]),
        ("a.json", '["1,5", "2"]', "", ["1,5", "2"]),
        ("a.json", '{"bow": {"cost": 1}, "axe": {}}', "", ["bow", "axe"]),
    ],
)
def test_choices_come_from_a_file_as_people_save_one(write, tmp_path, name, text, column, choices):
    (tmp_path / name).write_bytes(text.encode())
    scenario = load_scenario(write("Coin", f'gun = {{ choices = "{name}"{column} }}'))
    assert scenario.space["gun"].choices == choices


@pytest.mark.parametrize(
    ("name", "text", "cell"),
    [
        ("a.txt", "1\n\n2,5\n", "line 3: '2,5'"),
        ("a.txt", "0,5\n1,5\n", "line 1: '0,5'"),
        ("a.txt", "500\n1 000\n", "line 2: '1 000'"),
        ("a.txt", "1.5\nNaN\n", "line 2: 'NaN'"),
        ("a.csv", "name;cost\nbow;2\naxe;1,5\n", "row 3, column 'cost': '1,5'"),
        ("a.csv", 'name,cost\nbow,"1.234,5"\n', "row 2, column 'cost': '1.234,5'"),
        ("a.csv", "name,cost\nbow,2\n\naxe,n/a\n", "row 4, column 'cost': 'n/a'"),
        ("a.tsv", "name\tcost\nbow\t2\naxe\t#DIV/0!\n", "row 3, column 'cost': '#DIV/0!'"),
        ("a.csv", "cost\n2\n1,5\n", "row 3, column 'cost': the comma in '1,5'"),
        ("a.csv", "kg,name,cost\n1,5,bow,2\n", "row 2, column 'kg': the comma in '1,5'"),
    ],
)
def test_a_cell_that_spoils_a_column_of_numbers_is_named(write, tmp_path, name, text, cell):
    (tmp_path / name).write_text(text)
    column = "" if name == "a.txt" else ', column = "cost"'
    with pytest.raises(UsageError, match=f"{name}, {cell}.*decimals with a point"):
        load_scenario(write("Coin", f'gun = {{ choices = "{name}"{column} }}'))


def test_a_table_with_no_column_named_is_ambiguous(write, tmp_path):
    (tmp_path / "a.csv").write_text("name,cost\nbow,1\n")
    with pytest.raises(UsageError, match='column = "name"'):
        load_scenario(write("Coin", 'gun = { choices = "a.csv" }'))


@pytest.mark.slow
def test_a_loadout_is_hunted_checked_and_compared(write, tmp_path):
    def build(strong):
        return write(
            "Coin",
            f"{DECK}\nbase = 0.25\nstrong = {strong}",
            'script = ["FLIP"]\nthreshold = 0.75',
            "[hunt]\nlength = 1",
        )

    hunted = run_hunt(
        build(["a", "b"]), out=tmp_path / "hunt", runs=3000, max_findings=1, workers=1
    )
    assert {"a", "b"} <= set(hunted.findings[0].parameters["deck"])
    before = mapped(build(["a", "b"]), 2500, "before")
    assert study_document(before)["regions"][0]["rules"][0]["has"] == {"deck": [["a"], ["b"]]}
    assert statuses(before.folder / "findings") == {("present", False)}
    after = mapped(build([]), 2500, "after")
    assert statuses(before.folder / "findings") == {("fixed", True)}
    diff = run_diff(before.folder, after.folder, play=False)
    assert [change.trend for change in diff.changes] == ["gone"]
    assert {each.pick for each in diff.rates if each.is_change} <= {
        None,
        ("deck", "a"),
        ("deck", "b"),
    }
    assert diff.rates[0].is_change


def test_what_is_in_a_band_is_required_to_stay_there(write):
    def build(base):
        return write(
            "Coin",
            f"x = {{ min = 0, max = 0.6 }}\nbase = {base}",
            'script = ["FLIP"]\nthreshold = [0.3, 0.7]',
        )

    before = mapped(build(0.1), 1100, "before")
    kept = [before.file_of(each) for each in (before.regions[0], before.results.recommended[0])]
    assert statuses(*kept) == {("present", True)}
    assert CliRunner().invoke(app, ["replay", str(kept[1])]).exit_code == 0
    after = mapped(build(0.5), 1100, "after")
    assert statuses(*kept) == {("fixed", False)}
    trends = {change.trend for change in run_diff(before.folder, after.folder, play=False).changes}
    assert trends & {"gone", "shifted"} and "same" not in trends


@pytest.mark.slow
@pytest.mark.parametrize(
    ("threshold", "runs", "was", "is_now"),
    [
        ("0.6", 700, ("present", False), ("fixed", True)),
        ("[0.3, 0.7]", 1100, ("present", True), ("fixed", False)),
    ],
    ids=["threshold", "band"],
)
def test_a_slanted_rule_is_replayed_checked_and_compared(write, threshold, runs, was, is_now):
    def build(base):
        setup = f"x = {{ min = 0, max = 1 }}\naim = {{ min = 0, max = 2 }}\nbase = {base}"
        return write("Coin", setup, f'script = ["FLIP"]\nthreshold = {threshold}')

    before = mapped(build(-0.5), runs, "before")
    bounds = study_document(before)["regions"][0]["rules"][0]["bounds"]
    assert any({"x", "+", "aim"} <= set(key.split()) for key in bounds)
    file = before.file_of(before.regions[0])
    assert CliRunner().invoke(app, ["replay", str(file), "--seed=5"]).exit_code == 0
    assert statuses(file) == {was}
    after = mapped(build(-1.6), runs, "after")
    assert statuses(file) == {is_now}
    (change,) = run_diff(before.folder, after.folder, play=False).changes
    assert change.trend == "gone" and change.parts[0].after < change.parts[0].before


def test_a_plain_rate_is_told_and_held_to_its_band(write, tmp_path):
    file = write("Coin", "base = 0.8", 'script = ["FLIP"]\nthreshold = [0.35, 0.65]')
    words = ["map", str(file), "--runs=400", "--workers=1", f"--out={tmp_path / 'study'}"]
    assert "That is above 35% to 65%." in CliRunner().invoke(app, words).output
    printed = CliRunner().invoke(app, ["resume", str(tmp_path / "study"), "--runs=100", "--json"])
    assert json.loads(printed.stdout)["overall"]["trials"] > 450
    assert statuses(file) == {("present", False)}
    assert statuses(write("Coin", "base = 0.5", 'script = ["FLIP"]\nthreshold = [0.35, 0.65]')) == {
        ("fixed", True)
    }
