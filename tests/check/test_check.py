import json
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.check.arena import SCENARIO, lay_out, patch
from uncheese import run_check, run_hunt, run_map
from uncheese.check.verdict import exit_status

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A repository with one file of each kind under findings/."""
    repository, studies = tmp_path_factory.mktemp("repository"), tmp_path_factory.mktemp("studies")
    (repository / ".git").mkdir()
    (repository / "findings").mkdir()
    scenario = lay_out(repository / "game", crash=4)
    hunt = run_hunt(scenario, steps=12_000, out=studies / "hunt", workers=1)
    bug = run_hunt(scenario.with_name("bug.toml"), steps=8000, out=studies / "bug", workers=1)
    mapped = run_map(scenario, runs=800, out=studies / "map", workers=1)
    for study, kind in ((hunt, "exploit"), (hunt, "crash"), (bug, "bug")):
        finding = next(each for each in study.findings if each.kind == kind)
        shutil.copy(study.file_of(finding), repository / "findings" / f"{kind}.json")
    shutil.copy(mapped.file_of(mapped.regions[0]), repository / "findings" / "region.json")
    return repository


@pytest.fixture
def clone(original, tmp_path):
    clone = shutil.copytree(original, tmp_path / "clone")
    patch(clone / "game")
    return clone


def check(clone, kind, mark=None, **changes):
    patch(clone / "game", **changes)
    file = clone / "findings" / f"{kind}.json"
    file.write_text(file.read_text().replace('"mark": null', f'"mark": {json.dumps(mark)}'))
    (result,) = run_check(file, runs=600, workers=1)
    return result


def test_an_exploits_file_is_short_and_names_no_place_on_this_machine(original):
    text = (original / "findings" / "exploit.json").read_text()
    assert json.loads(text)["scenario"] == "game/arena.toml"
    assert len(text.splitlines()) < 35 and str(original.parent) not in text


@pytest.mark.parametrize(
    ("kind", "changes", "status"),
    [
        ("exploit", {}, "present"),
        ("exploit", {"gap": 4}, "moved"),
        ("exploit", {"climb": 0.4}, "fixed"),
        ("exploit", {"gap": None, "bomb": 1}, "fixed"),  # what is left is another exploit
        ("exploit", {"field": "victory"}, "error"),
        ("exploit", {"leave": "SCALE"}, "error"),
        ("bug", {}, "present"),
        ("bug", {"trap": -3}, "moved"),
        ("bug", {"trap": None}, "fixed"),
        ("crash", {"crash": 4}, "present"),
        ("crash", {"crash": 3}, "moved"),
        ("crash", {}, "fixed"),
        ("region", {}, "present"),
        ("region", {"hit": 0.44}, "present"),  # too near to prove again, but it has not moved
        ("region", {"spot": [4.8, 6.3]}, "moved"),
        ("region", {"spot": [0, 0]}, "fixed"),
        ("region", {"field": "victory"}, "error"),
    ],
)
def test_the_verdict_in_a_clone(clone, kind, changes, status):
    result = check(clone, kind, **changes)
    assert result.status == status, result.verdict
    assert exit_status([result]) == {"fixed": 0, "error": 3}.get(status, 1)


def test_a_setup_that_the_scenario_no_longer_offers_is_an_error(clone):
    renamed = SCENARIO.replace("{ min = 0, max = 10 }", '{ choices = ["high", "low"] }')
    (clone / "game" / "arena.toml").write_text(renamed)
    assert "no value for the scenario's parameter 'aim'" in check(clone, "exploit").verdict.reason


def test_with_no_repository_a_copy_is_checked_and_not_the_original_beside_it(tmp_path):
    study = run_hunt(lay_out(tmp_path / "old"), steps=6000, out=tmp_path / "study", workers=1)
    copy = shutil.copytree(tmp_path / "old", tmp_path / "copy")
    shutil.copytree(study.folder / "findings", copy / "findings")
    patch(copy, gap=None)
    checks = run_check(copy / "findings", study.folder, runs=200, workers=1)
    assert [each.status for each in checks] == ["fixed", "present"]


def test_a_check_that_runs_out_of_time_is_no_pass(clone):
    patch(clone / "game", gap=None, seconds_a_step=0.02)
    files = [clone / "findings" / f"{kind}.json" for kind in ("exploit", "crash")]
    checks = run_check(*files, time="3s", workers=1)
    assert [each.status for each in checks] == ["inconclusive"] * 2
    assert "--time" in checks[0].verdict.reason and exit_status(checks) == 1
    patch(clone / "game", gap=None)
    assert run_check(files[0], runs=200, time="10m", workers=1)[0].status == "fixed"


def test_a_copy_of_a_finding_does_not_excuse_what_it_moved_to(clone):
    file = clone / "findings" / "exploit.json"
    copy = file.with_name("copy.json")
    copy.write_text(json.dumps(json.loads(file.read_text()) | {"seed": 1}))
    patch(clone / "game", gap=4)
    assert [each.status for each in run_check(file, copy, runs=600, workers=1)] == ["moved"] * 2


def test_a_fix_gives_the_rate_that_remains(clone):
    low, high = check(clone, "exploit", climb=0.4).verdict.now.interval
    assert low < 0.4 < high < 0.8


@pytest.mark.parametrize(
    ("mark", "changes", "exit_code"),
    [
        ("accepted", {}, 0),
        ("accepted", {"leave": "SCALE"}, 3),
        ("required", {}, 0),
        ("required", {"gap": None, "bomb": 1}, 0),
        ("required", {"gap": None}, 1),
    ],
)
def test_marks(clone, mark, changes, exit_code):
    assert exit_status([check(clone, "exploit", mark, **changes)]) == exit_code


def test_a_hunt_leaves_out_what_is_accepted_in_its_repository(clone):
    check(clone, "exploit", "accepted", bomb=1)
    study = run_hunt(clone / "game" / "arena.toml", steps=8000, out=clone / "study", workers=1)
    assert [finding.actions[-1].action for finding in study.findings] == ["BOMB"]


@pytest.mark.parametrize(("cap", "status"), [(0.1, "present"), (0.5, "fixed")])
def test_a_cap_on_the_share_that_is_too_easy(clone, cap, status):
    (clone / "game" / "arena.toml").write_text(f"{SCENARIO}max_share = {cap}\n")
    (result,) = run_check(clone / "game" / "arena.toml", runs=300, workers=1)
    assert result.status == status


def test_nothing_to_check_is_never_a_pass(clone):
    findings = clone / "findings"
    (clone / "empty").mkdir()
    (findings / "bug.json").write_text("<<<<<<< HEAD\n" + (findings / "bug.json").read_text())
    (findings / "crash.json").write_text('{"format": 3}')
    (clone / "game" / "arena.py").write_text("import no_such_engine")
    checks = run_check(clone / "empty", clone / "absent.json", findings, workers=1)
    assert [each.status for each in checks] == ["error"] * 6
    reasons = " ".join(each.verdict.reason for each in checks)
    for cause in ("no finding files", "not valid JSON", "format 3", "no_such_engine"):
        assert cause in reasons


def test_the_command_writes_json_junit_and_markdown(clone):
    (clone / "findings" / "crash.json").rename(clone / "findings" / "a&b `x`.json")
    line = "check findings --runs 300 --json --junit out/junit.xml --markdown out/summary.md"
    command = [sys.executable, "-m", "uncheese", *line.split()]
    done = subprocess.run(command, cwd=clone, capture_output=True, text=True)
    assert done.returncode == 1
    statuses = sorted(each["status"] for each in json.loads(done.stdout)["checks"])
    assert statuses == ["fixed", "present", "present", "present"]
    suite = ElementTree.parse(clone / "out" / "junit.xml").find("testsuite")
    assert (suite.get("tests"), len(suite.findall("testcase/failure"))) == ("4", 3)
    assert (
        "| pass | fixed | `` findings/a&b `x`.json `` |"
        in (clone / "out" / "summary.md").read_text()
    )
