"""Crashes and hangs become findings, once each, and the study goes on."""

import json
import signal

import pytest

from tests.games.support import (
    Notices,
    lines_of,
    make_lock,
    posix_only,
    processes_in,
    start_uncheese,
)
from uncheese import GameUnusable, Study, run_hunt, run_map
from uncheese.report.summary import caveats, how_to_go_on


def hunt(folder, runs=1200, **quirks):
    scenario = make_lock(folder, **quirks)
    return run_hunt(scenario, out=folder / "study", runs=runs, workers=2, listener=Notices())


def found(study):
    return sorted((each.kind, "".join(m.action for m in each.actions)) for each in study.findings)


@pytest.mark.slow
@posix_only
def test_each_fault_is_reported_once_and_shrunk(tmp_path):
    causes = {"DDA": "segfault", "DBD": "segfault", "CCD": "raise"}
    faults = [{"after": after, "do": cause, "step": 3} for after, cause in causes.items()]
    study = hunt(tmp_path, runs=2500, faults=faults)
    assert found(study) == [*(("crash", after) for after in sorted(causes)), ("exploit", "ABC")]
    for crash in study.findings[1:]:
        cause = causes["".join(move.action for move in crash.actions)]
        assert crash.recurs and crash.successes == crash.trials > 0
        assert crash.fault.exit_status == (-signal.SIGSEGV if cause == "segfault" else None)
        assert crash.fault.log[-1] == f"about to {cause}"
        assert json.loads(study.file_of(crash).read_text())["kind"] == "crash"
    assert f"{study.status.tally.faults} runs faulted, and met no goal." in caveats(study)


@pytest.mark.slow
def test_a_fault_that_any_action_can_bring_is_one_finding_and_shows_in_rates(tmp_path):
    study = hunt(tmp_path, faults=[{"step": 2, "share": 0.04, "do": "exit"}], runs=2000)
    exploit, crash = study.findings
    assert (crash.kind, len(crash.actions)) == ("crash", 2) and crash.copies > 0
    assert exploit.faults == exploit.trials - exploit.successes


def test_a_crash_in_the_very_first_run_that_never_comes_back(tmp_path):
    study = hunt(tmp_path, runs=100, faults=[{"step": 1, "once": True, "do": "exit"}])
    (crash,) = [each for each in study.findings if each.fault]
    assert (crash.kind, crash.recurs, crash.fault.exit_status) == ("crash", False, 7)


@pytest.mark.slow
def test_a_hunt_stops_paying_for_a_hang_that_it_knows(tmp_path):
    study = hunt(tmp_path, timeout=1, faults=[{"after": "D", "do": "hang"}])
    assert found(study) == [("exploit", "ABC"), ("hang", "D")]
    assert study.findings[1].fault.message.startswith(
        "the game gave no reply in 1 s to step 1 (D)."
    )
    assert len(lines_of(tmp_path / "faults.txt")) < 25
    assert any("stopped just short of a known hang" in note for note in caveats(study))


def test_a_map_reports_its_crash_and_its_region(tmp_path):
    scenario = make_lock(tmp_path, verb="map", faults=[{"share": 0.03, "do": "exit"}])
    study = run_map(scenario, out=tmp_path / "study", runs=700, workers=1, method="paper")
    assert [each.kind for each in study.findings] == ["crash"]
    assert study.regions
    assert study.status.tally.faults == sum(each.ending == "crash" for each in study.samples()) > 0


@pytest.mark.parametrize(
    ("quirks", "complaint"),
    [
        ({"faults": [{"at": "start", "do": "exit"}]}, "did not start"),
        ({"faults": [{"at": "reset", "do": "exit"}]}, "Each of the first 16 runs faulted"),
        ({"faults": [{"do": "hang"}], "timeout": 0.2}, "Each of the first 8 runs faulted"),
    ],
)
def test_a_game_that_cannot_be_tested_leaves_nothing(tmp_path, quirks, complaint):
    with pytest.raises(GameUnusable, match=complaint):
        hunt(tmp_path, runs=10**6, **quirks)
    assert not (tmp_path / "study").exists()
    assert processes_in(tmp_path) == []


def test_a_game_that_faults_on_nearly_every_run_gives_status_3_early(tmp_path):
    make_lock(tmp_path, faults=[{"at": "reset", "share": 0.96, "do": "exit"}])
    command = start_uncheese(tmp_path, "hunt", "lock.toml", "--time", "8h", "--out", "study")
    _, complaint = command.communicate(timeout=120)
    assert command.returncode == 3
    assert "faulted" in complaint and "about to exit" in complaint and "Traceback" not in complaint
    assert len(lines_of(tmp_path / "faults.txt")) < 150


@pytest.mark.slow
def test_a_game_with_no_valid_start_is_given_up_early(tmp_path):
    with pytest.raises(GameUnusable, match="setups invalid"):
        hunt(tmp_path, runs=10**6, least_x=2)
    assert Study(tmp_path / "study").status.state == "failed"


@pytest.mark.slow
@pytest.mark.parametrize("quirks", [{"stiff_for": 30}, {"stiff_for": 1, "shows_resets": True}])
def test_what_works_only_in_a_used_process_is_no_exploit(tmp_path, quirks):
    study = hunt(tmp_path, runs=500, **quirks)
    assert study.status.tally.successes > 0
    assert study.findings == []
    assert any("reset leaks" in line for line in caveats(study))


@pytest.mark.slow
def test_what_works_only_in_a_used_process_is_no_sweet_spot(tmp_path):
    scenario = make_lock(tmp_path, verb="map", stiff_for=1, shows_resets=True)
    study = run_map(scenario, out=tmp_path / "study", runs=200, workers=1)
    assert study.status.tally.successes > 0
    assert study.regions == []
    assert any("reset leaks" in line for line in caveats(study))


def test_an_unrepeatable_game_is_not_said_to_leak(tmp_path):
    study = hunt(tmp_path, runs=100, shows_clock=True)
    assert (study.info.repeatable, study.info.leaks) == (False, False)


@pytest.mark.slow
def test_a_study_says_why_it_stopped(tmp_path):
    scenario = make_lock(
        tmp_path, "python", code="ABCABCABC", faults=[{"after": "DDD", "do": "raise"}]
    )
    crashes = run_hunt(scenario, out=tmp_path / "a", runs=150, max_findings=1, workers=1)
    assert [each.kind for each in crashes.findings] == ["crash"]
    assert crashes.status.stop_reason == "runs" and "search for longer" in how_to_go_on(crashes)
    scenario = make_lock(tmp_path, "python")
    enough = run_hunt(scenario, out=tmp_path / "b", runs=5000, max_findings=1, workers=1)
    assert enough.status.stop_reason == "max_findings" and "asked for" in how_to_go_on(enough)
    for name, limits in {"steps": {"steps": 500, "runs": 500}, "time": {"time": 0.5}}.items():
        assert (
            run_hunt(scenario, out=tmp_path / name, workers=1, **limits).status.stop_reason == name
        )
