"""A policy is a finding like any other, in every command and on the page."""

import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from uncheese import UsageError, resume, run_check, run_diff, run_hunt
from uncheese.report import words
from uncheese.runs import Inputs, PolicyRule
from uncheese.study.move_text import inputs_in

SCENARIO = """
[game]
python = "reflexes.py:Boss"
[setup]
dodge = "DUCK"
[goal]
when = "boss.hp <= 0"
near = "boss.hp"
[hunt]
length = 50
"""


def new_game(folder, dodge="DUCK"):
    shutil.copy(Path(__file__).parents[1] / "hunt" / "reflexes.py", folder)
    (folder / "boss.toml").write_text(SCENARIO.replace("DUCK", dodge))
    return folder / "boss.toml"


def hunt(scenario, name, **options):
    options = {"steps": 12_000, "workers": 1, "max_findings": 1} | options
    return run_hunt(scenario, out=scenario.parent / name, **options)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return hunt(new_game(tmp_path_factory.mktemp("boss")), "study")


def test_its_file_holds_the_rules_and_the_summary_says_if_a_person_can_do_it(study):
    (finding,) = study.findings
    document = json.loads(study.file_of(finding).read_text())
    assert [set(rule) for rule in document["policy"]] == [{"if", "action"}, {"action"}]
    assert finding.leeway.reaction.interval[1] < 0.5  # a quarter of a second is the whole fight
    assert "reacts 0.25 s late" in words.leeway(finding.leeway, [])[0]


def test_a_replay_names_the_rule_of_each_step(study, command):
    printed = command("replay", study.file_of(study.findings[0]))
    assert "(rule 1)" in printed and "(rule 2)" in printed and "The goal was met." in printed


def test_the_page_lists_the_rules_and_the_one_that_fires(study, open_report):
    page = open_report(study.folder)
    expect(page.locator(".policy li")).to_have_text(words.policy(study.findings[0].inputs))
    page.locator(".player input[type=range]").first.fill("1")
    expect(page.locator(".rule").first).to_contain_text("by rule")


@pytest.mark.parametrize(
    ("dodge", "status"), [("DUCK", "present"), ("ROLL", "moved"), ("nothing", "fixed")]
)
def test_check_plays_the_policy_and_searches_near_it(study, tmp_path, dodge, status):
    shutil.copytree(study.folder, tmp_path / "study")
    new_game(tmp_path, dodge)
    file = tmp_path / study.file_of(study.findings[0]).relative_to(study.folder.parent)
    (check,) = run_check(file, workers=1, runs=500)
    assert check.status == status


def test_diff_plays_it_on_the_other_build(study, tmp_path):
    after = hunt(new_game(tmp_path, "nothing"), "after", steps=1500)
    assert [each.trend for each in run_diff(study.folder, after.folder, workers=1).changes] == [
        "gone"
    ]


def test_two_workers_and_a_resume_find_the_same(study, tmp_path):
    again = hunt(new_game(tmp_path), "again", workers=2)
    assert again.findings[0].inputs == study.findings[0].inputs
    short = hunt(new_game(tmp_path), "short", steps=400)
    assert not short.findings
    assert resume(short.folder, steps=12_000, workers=1).findings[0].policy


def test_a_hunt_starts_from_a_printed_policy(tmp_path):
    scenario, start = new_game(tmp_path), tmp_path / "start.txt"
    start.write_text(
        "each turn: TAUNT when hero.hp is 9; DUCK when boss.pose is 'winds up'; STRIKE"
    )
    found = hunt(scenario, "study", start_from=start)
    assert [rule.action for rule in found.findings[0].policy] == ["DUCK", "STRIKE"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("DUCK when boss.mood is 1; STRIKE", "mood"),
        ("DUCK when (; STRIKE", "rule 1"),
        ("DUKC", "DUCK"),
    ],
)
def test_a_bad_rule_is_named(tmp_path, text, complaint):
    (tmp_path / "start.txt").write_text(f"each turn: {text}")
    with pytest.raises(UsageError, match=complaint):
        hunt(new_game(tmp_path), "study", start_from=tmp_path / "start.txt")


@pytest.mark.parametrize(
    ("condition", "said"),
    [
        ("gold == 0", "A when gold is 0"),
        ("last == 'B'", "A after B"),
        ("me.hp < prev.me.hp and not foe.asleep", "A when me.hp has fallen and not foe.asleep"),
        ("name != 'is above; x'", "A when name is not 'is above; x'"),
        ("obs[1] + obs[2] >= -0.5", "A when obs[1] + obs[2] is at least -0.5"),
    ],
)
def test_a_rule_is_read_back_as_it_is_printed(condition, said):
    policy = (PolicyRule(condition=condition, action="A"), PolicyRule(action="B"))
    assert words.policy(Inputs(policy=policy)) == [said, "else B"]
    assert inputs_in(f"each turn: {said}; else B").policy == policy
