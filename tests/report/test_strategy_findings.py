"""A strategy that beats the user's bot is a finding like any other, in every command."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from uncheese import UsageError, resume, run_check, run_diff, run_hunt, run_map, run_scan
from uncheese.report import words
from uncheese.report.html import progress
from uncheese.report.json import study_document
from uncheese.runs import Inputs, PolicyRule
from uncheese.study.move_text import inputs_in
from uncheese.triage.comparison import Comparison

TOWER = """
[game]
python = "opponents.py:Tower"
[setup]
plate = 2
[goal]
maximize = "floor"
[hunt]
length = 80
player = "opponents.py:climber"
"""
SHOWDOWN = """
[game]
python = "opponents.py:Showdown"
[setup]
favourite = "ROCK"
[goal]
maximize = "lead"
"""
SAID = "each turn: TAKE_ARMOUR; else as the bot plays"


def new_game(folder, text=TOWER):
    shutil.copy(Path(__file__).parents[1] / "hunt" / "opponents.py", folder)
    (folder / "game.toml").write_text(text)
    return folder / "game.toml"


def hunt(scenario, name="study", **options):
    return run_hunt(scenario, out=scenario.parent / name, **{"steps": 6000, "workers": 1} | options)


def file_in_a_copy(study, folder):
    shutil.copytree(study.folder / "findings", folder / "kept")
    return folder / "kept" / study.file_of(study.findings[0]).name


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return hunt(new_game(tmp_path_factory.mktemp("tower")))


@pytest.fixture(scope="module")
def showdown(tmp_path_factory):
    return hunt(new_game(tmp_path_factory.mktemp("showdown"), SHOWDOWN))


def test_its_json_has_both_means_and_the_bot(study):
    document = study_document(study)
    (finding,) = document["findings"]
    assert finding["kind"] == "exploit" and finding["player"] == "opponents.py:climber"
    assert finding["policy"] == [{"action": "TAKE_ARMOUR"}]
    assert finding["interval"][0] <= finding["mean"] == 20
    low, high = document["baseline"]["interval"]
    assert low < document["baseline"]["mean"] < min(high, 10)


def test_the_summary_and_a_replay_say_it_in_the_games_units(study, command):
    printed = command("replay", study.file_of(study.findings[0]))
    assert "Rule 2: else as the bot plays" in printed and "`floor` was 20" in printed
    assert "It played the same as the recorded run." in printed
    assert words.details(study.findings[0])[0].startswith("a mean of 20, against ")


def test_the_page_answers_first_and_shows_both_players(study, open_report):
    page = open_report(study.folder)
    expect(page.locator(".question")).to_contain_text("higher than your bot does")
    expect(page.locator(".lede").first).to_contain_text(f"{SAID} gets a mean of 20, against")
    expect(page.locator(".player").first).to_contain_text("Normal play")


def test_it_is_the_same_on_two_workers_and_after_a_resume(study, tmp_path):
    other = hunt(new_game(tmp_path), workers=2)
    assert other.findings == study.findings
    assert words.what(resume(other.folder, steps=2000, workers=1).findings[0]) == SAID


def test_the_outlook_counts_a_better_strategy_as_headway(study):
    last = study.progress_points[-1]
    assert last.gain == study.findings[0].advantage.estimate
    points = [last.model_copy(update={"runs": runs, "gain": 1}) for runs in (1, 2, 3)]
    improved = SimpleNamespace(
        **{name: getattr(study, name) for name in ("spec", "scenario", "status", "results")},
        findings=study.findings,
        progress_points=[*points, last],
    )
    assert "still making headway" in progress.outlook(improved)[0]
    assert progress.curves(improved)[0].title == "Best gain so far"


def test_a_leak_is_seen_before_a_proof_is_spent_on_it(tmp_path, monkeypatch):
    confirmed, extend = [], Comparison.extend

    def counted(proof, count):
        confirmed.extend([proof.normal.restarts] * count)
        return extend(proof, count)

    monkeypatch.setattr(Comparison, "extend", counted)
    study = hunt(new_game(tmp_path, TOWER.replace(":Tower", ":GuestbookTower")), steps=8000)
    assert study.results.leaks and words.what(study.findings[0]) == SAID
    assert confirmed.count(False) == 1


@pytest.mark.parametrize(("plate", "status"), [(2, "present"), (0, "fixed")])
def test_check_sets_it_against_the_bot_again(study, tmp_path, plate, status):
    new_game(tmp_path, TOWER.replace("plate = 2", f"plate = {plate}"))
    (check,) = run_check(file_in_a_copy(study, tmp_path), workers=1)
    assert check.status == status and (check.verdict.now.advantage.mean > 5) == bool(plate)


def test_check_sees_that_a_favourite_has_only_changed(showdown, tmp_path):
    new_game(tmp_path, SHOWDOWN.replace("ROCK", "PAPER"))
    (check,) = run_check(file_in_a_copy(showdown, tmp_path), workers=1, runs=400)
    assert check.status == "moved" and check.verdict.nearby.inputs.action_names == ["SCISSORS"]


def test_check_refuses_a_scenario_that_has_lost_its_bot(study, tmp_path):
    new_game(tmp_path, TOWER.replace('player = "opponents.py:climber"', ""))
    (check,) = run_check(file_in_a_copy(study, tmp_path), workers=1)
    assert check.status == "error" and "Put `player` back" in check.verdict.reason


def test_diff_says_that_it_is_gone_and_the_summary_that_nothing_was_proved(study, tmp_path):
    patched = hunt(new_game(tmp_path, TOWER.replace("plate = 2", "plate = 0")), steps=3000)
    assert not patched.findings and study_document(patched)["baseline"]["mean"] > 1
    assert [each.trend for each in run_diff(study.folder, patched.folder, workers=1).changes] == [
        "gone"
    ]
    assert [each.trend for each in run_diff(study.folder, study.folder, workers=1).changes] == [
        "same"
    ]


def test_a_hunt_starts_from_its_file_or_its_words(study, tmp_path):
    (tmp_path / "mine.txt").write_text(SAID)
    for start in (study.file_of(study.findings[0]), tmp_path / "mine.txt"):
        options = {"start_from": start, "max_findings": 1, "without": ["families"], "steps": 4000}
        again = hunt(new_game(tmp_path), start.stem, **options)
        assert words.what(again.findings[0]) == SAID


def test_an_accepted_one_is_left_out(study, tmp_path):
    file = file_in_a_copy(study, tmp_path)
    file.write_text(json.dumps(json.loads(file.read_text()) | {"mark": "accepted"}))
    again = hunt(new_game(tmp_path, TOWER + 'known = ["kept"]'))
    assert not again.findings and words.what(again.results.silenced[0]) == SAID


def test_a_map_plays_its_rules_and_then_its_bot(study, tmp_path):
    text = TOWER.partition("[goal]")[0] + '[goal]\nwhen = "floor >= 15"\n[map]\n'
    file = file_in_a_copy(study, tmp_path)
    scenario = new_game(tmp_path, text + f'player = "kept/{file.name}"')
    overall = run_map(scenario, out=tmp_path / "map", runs=40, workers=1).results.overall
    assert overall.successes == overall.trials > 20


def test_a_scan_follows_the_bot(tmp_path):
    text = '[game]\npython = "opponents.py:Stairs"\n[scan]\nnever.frayed = "rope < 0"\n'
    scenario = new_game(tmp_path, text + '[hunt]\nplayer = "opponents.py:guide"')
    scan = run_scan(scenario, out=tmp_path / "scan", steps=6000, workers=1, max_findings=1)
    assert [each.name for each in scan.findings] == ["frayed"]


def test_rules_over_families_read_back_as_they_are_printed():
    policy = (
        PolicyRule(like="OFFER_*_FOR_2_{x}", condition="foe[x] >= 2"),
        PolicyRule(like='drag * to "Bat, big"', hold=3),
        PolicyRule(like="*"),
    )
    inputs = Inputs(policy=policy, has_bot=True)
    said = words.policy(inputs)
    assert said[0] == "any OFFER_*_FOR_2_{x} when foe[x] is at least 2"
    assert inputs_in(f"each turn: {'; '.join(said)}") == inputs


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("[goal]", '[goal]\nwhen = "floor > 3"', "`when` or `maximize`, not both"),
        ("[goal]", '[goal]\nnear = "hp"', "`near` goes with `when`"),
        ('"floor"', '"flor"', "Did you mean 'floor'"),
        ('"floor"', "\"'high'\"", "must give a finite number"),
        ("climber", "muddler", "hunt.player chose 'DANCE', which is not legal"),
        ("opponents.py:climber", "climber", "names no code"),
    ],
)
def test_a_mistake_in_the_scenario_is_named(tmp_path, old, new, said):
    with pytest.raises(UsageError, match=said):
        hunt(new_game(tmp_path, TOWER.replace(old, new)))


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ({"like": "SHEET_*"}, "no action of the game is like 'SHEET_\\*'"),
        ({"like": "{x}_{x}"}, "twice"),
        ({"like": "*", "action": "ROCK"}, "not both"),
        ({"like": "{x}", "if": "hand[x] > 1"}, "there is no 'hand'"),
    ],
)
def test_a_mistake_in_a_rule_is_named(tmp_path, rule, said):
    (tmp_path / "rules.json").write_text(json.dumps([rule]))
    with pytest.raises(UsageError, match=said):
        hunt(new_game(tmp_path, SHOWDOWN), start_from=tmp_path / "rules.json")
