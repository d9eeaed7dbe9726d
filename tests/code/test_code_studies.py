"""Code guides a study, is reported, and serves `--changed`, `check`, `diff` and `resume`."""

import json
import shutil
from pathlib import Path

import pytest

from uncheese import UsageError, resume, run_check, run_diff, run_hunt, run_scan
from uncheese.report.code import CodeReport
from uncheese.report.json import study_document
from uncheese.study.changes import changed_lines

QUEST = Path(__file__).parents[2] / "benchmarks/tasks/cases/error_hidden_steps"
WORD = "BADCFEBDACEF"
# Each letter of the word opens one more room, and the state shows none of that.
TOWER = "".join(
    f"def room_{at}(action):\n    return {at + 1} if action == '{letter}' else 0\n"
    for at, letter in enumerate(WORD)
) + (
    f"def room_{len(WORD)}(action):\n    return 0\n"
    """
def attic():
    return "<script>alert(1)</script>"

class Game:
    actions = list("ABCDEF")

    def reset(self, seed, setup):
        self.room = 0
        return {"last": ""}

    def step(self, action, args):
        self.room = globals()[f"room_{self.room}"](action)
        return {"last": action}
"""
)
CHEST = """\
class Game:
    actions = ["GO", "OPEN", "WAIT"]

    def reset(self, seed, setup):
        self.x, self.bag = 0, None
        return {"x": 0}

    def step(self, action, args):
        self.x = min(self.x + (action == "GO"), 4)
        if action == "OPEN" and self.x == 4:
            self.take()
        return {"x": self.x}

    def take(self):
        self.bag.append("gem")
"""
ERRORS = """\
import sys

def log(text, line):
    print(f"SCRIPT ERROR: {text}\\n   at: f (res://hud.gd:{line})", file=sys.stderr)

class Game:
    actions = ["A", "B", "C"]

    def reset(self, seed, setup):
        return {"last": ""}

    def step(self, action, args):
        if action == "A":
            log("no such node", 1), log("a null label", 2), log("an empty list", 3)
        if action == "B":
            log("an empty list", 3)
        return {"last": action}
"""


def test_it_follows_a_quest_that_only_the_code_shows(tmp_path):
    def finds(seed):
        out = tmp_path / str(seed)
        options = {"steps": 12_000, "seed": seed, "max_findings": 1, "workers": 1}
        return bool(run_scan(QUEST / "scenario.toml", out=out, **options).findings)

    assert sum(map(finds, range(4))) >= 3


@pytest.mark.slow
def test_a_hunt_is_guided_too_and_without_code_gets_nowhere(tmp_path):
    game = TOWER.replace('{"last": action}', f'{{"last": action, "top": self.room == {len(WORD)}}}')
    (tmp_path / "game.py").write_text(game.replace('{"last": ""}', '{"last": "", "top": False}'))
    goal = '[goal]\nwhen = "top"\nkind = "bug"\n[hunt]\nlength = 40\n'
    (tmp_path / "s.toml").write_text(f'[game]\npython = "game.py:Game"\n{goal}')
    options = {"steps": 20_000, "max_findings": 1, "workers": 1}
    study = run_hunt(tmp_path / "s.toml", out=tmp_path / "a", **options)
    assert "".join(move.action for move in study.findings[0].actions) == WORD
    assert study_document(study)["code"] == {"ran": len(WORD) + 2, "of": len(WORD) + 4}
    blind = run_hunt(tmp_path / "s.toml", out=tmp_path / "b", without=["code"], **options)
    assert not blind.findings


def test_what_never_ran_is_in_the_summary_the_page_and_the_lcov_file(scan):
    study = scan(TOWER, steps=20_000)
    assert study_document(study)["code"] == {"ran": 15, "of": 16}
    assert CodeReport.of(study).sentences() == [
        "94% of the game's functions ran (15 of 16).",
        "The largest functions that never ran: attic in game.py.",
    ]
    lcov = (study.folder / "coverage.lcov").read_text().splitlines()
    line = TOWER.splitlines().index("def attic():") + 2
    assert (lcov[0], lcov[-1]) == ("SF:game.py", "end_of_record")
    assert {"FNDA:0,attic", "FNDA:1,Game.step", "FNH:15", f"DA:{line},0", "DA:2,1"} <= set(lcov)
    page = (study.folder / "report.html").read_text()
    assert '<li class="never">    return &#34;&lt;script&gt;alert(1)' in page


def test_a_game_that_reports_no_code_has_none(scan):
    study = scan(TOWER, "coverage = false", steps=500)
    assert study_document(study)["code"] is None
    assert not (study.folder / "coverage.lcov").exists()


def test_it_is_the_same_on_two_workers_and_after_a_stop(scan):
    one, two = (scan(TOWER, workers=workers) for workers in (1, 2))
    assert one.results == two.results and one.results.ways
    more = resume(one.folder, steps=20_000, workers=1)
    assert more.results.code.blocks > two.results.code.blocks


def test_coverage_starts_anew_when_a_study_goes_on_with_other_lines(scan, tmp_path, capsys):
    study = scan(CHEST.replace("None", "[]"), steps=1000)
    (tmp_path / "game.py").write_text("\n" * 50 + CHEST.replace("None", "[]"))
    study = resume(study.folder, steps=1000, workers=1)
    assert "code has changed" in capsys.readouterr().err
    assert study.results.code.blocks == set(study.info.code.scripts[0].blocks)


def test_changed_code_is_reached_at_once_from_an_earlier_study(scan, git, tmp_path):
    earlier = scan(TOWER, steps=20_000)
    git("add", "game.py", "s.toml")
    git("commit", "--quiet", "-m", "Begin")
    last = f"def room_{len(WORD)}(action):\n"
    changed = TOWER.replace(last, f"{last}    1 / 0\n").replace("alert(1)", "alert(2)")
    options = {"changed": "main", "max_findings": 1, "steps": 1000, "seed": 1}
    study = scan(f"# every line moves\n{changed}", start_from=earlier.folder, **options)
    assert [each.kind for each in study.findings] == ["crash"]
    assert study_document(study)["changed"] == {
        "ran": 1,
        "of": 2,
        "never_ran": ["attic in game.py"],
    }
    assert "Changed, and never reached: attic in game.py." in CodeReport.of(study).sentences()
    assert not scan(**options).findings


def test_git_is_read_rightly_whatever_the_names_and_the_lines(git, tmp_path):
    (tmp_path / "game").mkdir()
    odd, outer = tmp_path / "game" / 'ä "b".py', tmp_path / "a b.py"
    for file in (odd, outer):
        file.write_text("1\n2\n3\n4\n")
    git("add", ".")
    git("commit", "--quiet", "-m", "Begin")
    odd.write_text("1\n++ other.py\n3\n4\n5\n6\n")
    outer.write_bytes(b"1\r\n2\r\n4\r\n")
    (tmp_path / "game/new.py").write_text("1\n")
    lines = changed_lines("main", tmp_path / "game")
    assert lines.pop("new.py")[0][0] == 1
    assert lines == {odd.name: [(2, 2), (5, 6)], "../a b.py": [(2, 2)]}
    for revision in ("nowhere", "--output=x"):
        with pytest.raises(UsageError, match="git knows no revision"):
            changed_lines(revision, tmp_path)


def test_changed_needs_a_repository_and_a_game_that_reports_its_code(scan, git, tmp_path):
    git("commit", "--quiet", "--allow-empty", "-m", "Begin")
    with pytest.raises(UsageError, match="reports which of its code runs"):
        scan(TOWER, "coverage = false", changed="main")
    shutil.rmtree(tmp_path / ".git")
    with pytest.raises(UsageError, match="not a git repository"):
        scan(TOWER, changed="main")


def test_a_diff_names_the_code_that_a_build_no_longer_reaches(scan):
    whole = CHEST.replace("None", "[]")
    before, after = scan(whole), scan("\n" + whole.replace("self.x == 4", "self.x == 5"))
    diff = run_diff(before.folder, after.folder, play=False)
    assert diff.lost.functions == ["Game.take in game.py"] and not diff.gained.functions


def test_a_diff_does_not_take_edited_code_for_the_earlier_build(scan):
    whole = CHEST.replace("None", "[]")
    before = scan(whole)
    after = scan(
        whole.replace('append("gem")', 'append("gem")\n        print("ERROR: no gem")'), steps=9000
    )
    assert {each.trend for each in run_diff(before.folder, after.folder).changes} == {"unsure"}


@pytest.mark.parametrize(
    ("bag", "door", "status"),
    [("None", "-3", "present"), ("[]", "-3", "fixed"), ("None", "-99", "inconclusive")],
)
def test_a_check_takes_the_failing_line_for_proof_wherever_it_is(bag, door, status, scan, tmp_path):
    study = scan(CHEST, max_findings=1)
    file = study.file_of(study.findings[0])
    assert json.loads(file.read_text())["site"]["line"]["text"] == 'self.bag.append("gem")'
    # The hall now runs the other way, so that no run gets back to the same place.
    patched = CHEST.replace(
        'min(self.x + (action == "GO"), 4)', 'max(self.x - (action == "GO"), -3)'
    )
    patched = patched.replace("None", bag).replace("== 4", f"== {door}").replace("gem", "ruby")
    (tmp_path / "game.py").write_text(f"import os\n\n{patched}")
    (check,) = run_check(file, runs=100, workers=1)
    assert check.status == status
    assert ("The line that failed" in check.verdict.reason) == (status == "fixed")


def test_a_line_that_had_run_well_before_is_no_proof(scan):
    study = scan(
        CHEST.replace("self.take()", "pass").replace('"x": self.x', '"x": 1 / (4 - self.x)')
    )
    assert study.findings[0].site and study.findings[0].site.line is None


def test_errors_that_only_follow_another_are_shown_with_it(scan):
    findings = {each.signature.code: each.followed_by for each in scan(ERRORS).findings}
    assert findings == {
        "hud.gd:1 in f": ["SCRIPT ERROR: a null label at hud.gd:2 in f"],
        "hud.gd:3 in f": [],
    }


def test_a_library_that_pip_has_put_beside_the_game_is_not_its_code(scan, tmp_path):
    (tmp_path / "vendor/dice-1.0.dist-info").mkdir(parents=True)
    (tmp_path / "vendor/dice.py").write_text("def roll():\n    return 4\n")
    source = f"""
import sys
sys.path.append({str(tmp_path / "vendor")!r})
import dice

class Game:
    actions = ["ROLL"]
    def reset(self, seed, setup):
        return {{"face": 0}}
    def step(self, action, args):
        return {{"face": dice.roll()}}
"""
    study = scan(source, steps=100)
    assert [each.file for each in study.info.code.scripts] == ["game.py"]
