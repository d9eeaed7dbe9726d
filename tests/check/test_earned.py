"""`fixed` must be earned. `python -m benchmarks.patches` plays more builds, on more seeds."""

import json
import shutil
import subprocess
import sys

import pytest

from benchmarks.patches.builds import PROBLEMS
from uncheese import run_check, run_hunt
from uncheese.report.ci import as_junit, explanation


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    """Returns a problem's finding file, in a copy of its game's folder."""
    files = {}

    def find(name):
        if name not in files:
            files[name] = PROBLEMS[name].find(tmp_path_factory.mktemp("game"), seed=0)
        folder = files[name].parents[2]
        copy = shutil.copytree(folder, tmp_path_factory.mktemp("copy") / "game")
        return copy / files[name].relative_to(folder)

    return find


def edit(file, *without, **changes):
    document = json.loads(file.read_text()) | changes
    file.write_text(json.dumps({key: document[key] for key in document if key not in without}))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "build", "status", "says"),
    [
        ("shop", "move renamed", "error", "no action 'SELL', and 'SELL_ORE' is new"),
        ("shop", "move removed", "fixed", "no longer has 'SELL', and no new action"),
        ("shop", "level does not load", "error", "Did the level load?"),
        ("shop", "pays after an animation", "moved", "WAIT x 2"),
        ("shop", "pays only in a new process", "present", "reset leaks"),
        ("shop", "pays only at first, after an animation", "moved", "reset leaks"),
        ("wall", "move refused there", "fixed", "still has 'CLIMB', but refuses"),
        ("wall", "move removed", "fixed", "no longer has 'CLIMB'"),
        ("wall", "unseeded, until the first win", "present", "reset leaks"),
        ("crash", "level does not load", "error", "Did the level load?"),
        ("rare crash", "on other seeds", "present", "on another seed"),
        ("sweet spot", "level does not load", "error", "Did the level load?"),
        ("jackpot", "rarer", "present", "counting values from"),
        ("jackpot", "no jackpot", "fixed", "counting values from"),
    ],
)
def test_a_verdict_and_its_reason(found, name, build, status, says):
    check = PROBLEMS[name].check(found(name), build, runs=600)
    assert (check.status, says in " ".join(explanation(check))) == (status, True), check.verdict


@pytest.mark.slow
def test_another_way_is_mostly_named_and_a_sound_reset_never_blamed(found):
    file, build = found("wall"), "sealed, and a tunnel is left"
    checks = [PROBLEMS["wall"].check(file, build, seed, runs=600) for seed in range(6)]
    said = [" ".join(explanation(check)) for check in checks]
    assert {check.status for check in checks} == {"fixed"}
    assert sum("Another exploit, which no file here has" in each for each in said) >= 4
    assert not any("reset leaks" in each for each in said)


def test_an_exploit_that_fails_only_when_sped_up_is_present(found):
    wall, file = PROBLEMS["wall"], found("wall")
    wall.patch(file.parents[2], {"step_seconds": 0.02, "ladder_seconds": 0.06})
    (check,) = run_check(file, workers=1)
    assert check.status == "present" and "follows the wall clock" in check.verdict.reason


@pytest.mark.slow
def test_too_few_runs_to_rule_out_a_rare_crash_are_no_pass(found):
    file = found("rare crash")
    edit(file, successes=0, sightings=[2, 4000])
    few, enough = (PROBLEMS["rare crash"].check(file, "guarded", runs=n) for n in (100, 1200))
    assert (few.status, enough.status) == ("inconclusive", "fixed")
    assert "--runs 1200" in few.verdict.reason and enough.verdict.now.trials >= 12_000


@pytest.mark.slow
def test_a_region_with_no_recorded_range_is_not_fixed_by_missing_its_jackpot(found):
    file = found("jackpot")
    edit(file, "range", "offered", format=1)
    checks = [PROBLEMS["jackpot"].check(file, "rarer", seed) for seed in range(4)]
    assert [check.status for check in checks] == ["present"] * 4


def test_a_raised_threshold_fixes_nothing(found):
    file = found("wall")
    with (file.parents[2] / "scenario.toml").open("a") as scenario:
        scenario.write("[hunt]\nreliability = 0.999")
    assert PROBLEMS["wall"].check(file, "a little less sure").status == "present"


@pytest.mark.slow
def test_inputs_near_the_threshold_are_not_said_to_have_stopped_working(found):
    wall, file = PROBLEMS["wall"], found("wall")
    wall.patch(file.parents[2], {"chance": 0.76})
    checks = [run_check(file, runs=200, seed=seed, workers=1)[0] for seed in range(2)]
    assert not any("no longer work" in check.verdict.reason for check in checks)
    assert "fixed" not in [check.status for check in checks]


@pytest.mark.parametrize("has_repository", [True, False])
def test_a_finding_never_falls_back_on_another_scenario(tmp_path, has_repository):
    scenario = PROBLEMS["wall"].lay_out(tmp_path)
    if not has_repository:
        (tmp_path / ".git").rmdir()
    (tmp_path / "boss").mkdir()
    shutil.copy(tmp_path / "build.json", tmp_path / "boss")
    (tmp_path / "boss" / scenario.name).write_text(
        scenario.read_text().replace("games", "../games")
    )
    study = run_hunt(
        tmp_path / "boss" / scenario.name, runs=600, max_findings=1, out=tmp_path / "s"
    )
    shutil.move(study.folder / "findings", tmp_path)
    assert run_check(tmp_path / "findings", workers=1)[0].status == "present"
    (tmp_path / "boss").rename(tmp_path / "final-boss")
    (check,) = run_check(tmp_path / "findings", workers=1)
    assert check.status == "error" and "'boss/scenario.toml'" in check.verdict.reason
    assert str(tmp_path) not in as_junit([check])


@pytest.mark.slow
def test_an_accepted_finding_silences_its_own_scenario_only_and_says_so(found):
    file = found("shop")
    top, kept = file.parents[2], file.parents[2] / "findings"
    edit(file, mark="accepted")
    shutil.move(file.parent, kept)
    (top / "other").mkdir()
    for name in ("scenario.toml", "games.py", "build.json"):
        shutil.copy(top / name, top / "other")
    other = run_hunt(top / "other" / "scenario.toml", runs=600, out=top / "b", workers=1)
    assert other.findings and not other.results.silenced
    line = "-m uncheese hunt scenario.toml --runs 600 --workers 1 --fail-on-finding"
    own = subprocess.run([sys.executable, *line.split()], cwd=top, capture_output=True, text=True)
    assert own.returncode == 0
    assert "Left out, since it is accepted: the exploit (BUY, SELL) x 3." in own.stdout


@pytest.mark.parametrize(("build", "status"), [("sells at cost", 0), ("unchanged", 1)])
def test_files_and_the_status_come_though_nobody_reads_the_output(found, build, status):
    file = found("shop")
    top = file.parents[2]
    PROBLEMS["shop"].patch(top, (PROBLEMS["shop"].mended | {"unchanged": {}})[build])
    line = [sys.executable, "-m", "uncheese", "check", file, "--runs", "100", "--junit", "j.xml"]
    with subprocess.Popen(line, cwd=top, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (status, b"")
    assert f'failures="{status}"' in (top / "j.xml").read_text()
