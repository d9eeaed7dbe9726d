"""When a study goes on, when it refuses, and what survives a change of code or a full disk."""

import json
import math
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from tests.games.support import (
    Notices,
    answer_of,
    make_lock,
    posix_only,
    set_quirks,
    start_uncheese,
)
from uncheese import Scenario, Study, UsageError, resume, run_hunt, run_map
from uncheese.study.driver import SLEEP_SECONDS, Clock
from uncheese.study.finding_files import read_finding_file
from uncheese.study.store import Store

RUNS = 600


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    return run_hunt(make_lock(folder), out=folder / "study", runs=RUNS, workers=1)


@pytest.fixture
def study(original, tmp_path):
    """A copy of a finished study, with a copy of its game."""
    shutil.copytree(original.folder.parent, tmp_path, dirs_exist_ok=True)
    return tmp_path / "study"


def execute(study, statement):
    with closing(sqlite3.connect(study / "study.sqlite")) as db, db:
        db.execute(statement)


@pytest.mark.slow
def test_more_budget_is_added(study, original):
    notices = Notices()
    resumed = resume(study, runs=200, workers=1, listener=notices)
    assert (resumed.status.runs, resumed.status.state, notices) == (RUNS + 200, "finished", [])
    assert resumed.findings[0].actions == original.findings[0].actions
    steps = resume(study, steps=500, workers=1).status.steps - resumed.status.steps
    assert 400 < steps <= 500


def test_a_finished_study_is_only_shown_again(study, original):
    (study.parent / "lock.py").unlink()
    shutil.rmtree(study / "findings")
    command = start_uncheese(study.parent, "resume", "study", "--json")
    document = json.loads(command.communicate()[0])
    assert (command.returncode, document["runs"]) == (0, RUNS)
    assert (study.parent / document["findings"][0]["file"]).is_file()


def test_a_study_belongs_to_the_game_that_it_was_copied_with(study, original, tmp_path):
    assert Study(study).scenario.folder == tmp_path
    alone = shutil.copytree(study, tmp_path / "far" / "away")
    assert Study(alone).scenario.folder == original.scenario.folder


def test_a_changed_scenario_is_refused_but_not_a_new_comment(study):
    file = study.parent / "lock.toml"
    file.write_text("# The lock\n" + file.read_text())
    resume(study)
    file.write_text(file.read_text().replace("length = 8", "length = 9"))
    with pytest.raises(UsageError, match=r"has changed at hunt\.length"):
        resume(study, runs=10)


@pytest.mark.parametrize(
    "change", [{"code": "ABD"}, {"stiff_for": 10**6}, {"faults": [{"do": "exit"}]}]
)
def test_a_game_that_plays_differently_is_refused(study, original, change):
    set_quirks(study.parent, **change)
    with pytest.raises(UsageError, match="no longer plays as this study recorded"):
        resume(study, runs=100, workers=1)
    assert answer_of(Study(study)) == answer_of(original)


@pytest.mark.slow
@pytest.mark.parametrize("quirks", [{"shows_clock": True}, {"stiff_for": 30}])
def test_a_game_that_never_did_repeat_goes_on(tmp_path, quirks):
    options = {"workers": 1, "listener": Notices()}
    run_hunt(make_lock(tmp_path, **quirks), out=tmp_path / "study", runs=400, **options)
    assert resume(tmp_path / "study", runs=50, **options).status.runs == 450


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE checkpoint SET code = 'another release'",
        "UPDATE journal SET entries = x'00'",
        "DELETE FROM checkpoint",
    ],
)
def test_a_changed_search_goes_on_from_what_it_found(study, original, change):
    execute(study, change)
    notices = Notices()
    resumed = resume(study, runs=100, workers=1, listener=notices)
    assert notices == [
        "This study was begun by another version of uncheese. It goes on from what it found."
    ]
    assert resumed.status.runs == RUNS + 100
    assert [each.actions for each in resumed.findings] == [original.findings[0].actions]
    assert resumed.results.error_spent["goal"] >= original.results.error_spent["goal"] > 0


def test_a_hunt_with_arguments_and_holds_goes_on(tmp_path):
    scenario = Scenario(
        game={"gymnasium": "Pendulum-v1"},
        actions={"ACT": {"hold": {"min": 1, "max": 5}}},
        goal={"when": "obs[2] > 99"},
        hunt={"length": 4},
    )
    run_hunt(scenario, runs=20, workers=1, out=tmp_path / "study")
    assert resume(tmp_path / "study", runs=20, workers=1).status.runs == 40


def test_odd_values_in_a_state_are_stored(tmp_path):
    scenario = make_lock(tmp_path, "python", extras={"nan": math.nan, "name": "caf\udce9"})
    study = run_hunt(scenario, out=tmp_path / "study", runs=400, workers=1)
    state = study.findings[0].recordings[0].moments[0].state
    assert math.isnan(state["nan"]) and state["name"] == "caf?"


def test_newer_formats_are_refused_by_name(study):
    (file,) = (study / "findings").glob("*.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"format": 3, "novelty": 1}))
    with pytest.raises(UsageError, match=r"finding format 3, and this uncheese reads format 2"):
        read_finding_file(file)
    execute(study, "PRAGMA user_version = 3")
    with pytest.raises(UsageError, match=r"study format 3, and this uncheese reads format 2"):
        resume(study)


@pytest.mark.parametrize(
    ("content", "complaint"), [(b"", "is empty"), (b"notes" * 999, "Cannot read")], ids=["0", "1"]
)
def test_a_file_that_is_no_store_is_refused(tmp_path, content, complaint):
    (tmp_path / "study.sqlite").write_bytes(content)
    with pytest.raises(UsageError, match=complaint):
        resume(tmp_path)


def test_a_study_never_overwrites_another(study, original):
    with pytest.raises(UsageError, match="already holds a study"):
        run_hunt(study.parent / "lock.toml", out=study)
    assert answer_of(Study(study)) == answer_of(original)


@pytest.mark.slow
def test_a_full_disk_leaves_the_study_whole(study, original, monkeypatch):
    """SQLite's own cap on pages fails a write just as a full disk does."""
    roomy = resume(shutil.copytree(study, study.parent / "roomy"), runs=1500, workers=1)
    add_to_journal = Store.add_to_journal

    def with_no_room_to_grow(store, position, entries):
        if len(entries) > 2000:
            store._db.execute("PRAGMA max_page_count = 1")
        add_to_journal(store, position, entries)

    with monkeypatch.context() as patch:
        patch.setattr(Store, "add_to_journal", with_no_room_to_grow)
        with pytest.raises(UsageError, match=r"Cannot write to .*disk is full.*free space"):
            resume(study, runs=1500, workers=1)
    assert Study(study).status.runs < roomy.status.runs
    assert answer_of(resume(study, workers=1)) == answer_of(roomy)


@pytest.mark.slow
@posix_only
def test_a_write_that_the_system_refuses_is_one_clear_error(study):
    import resource

    def cap_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    command = start_uncheese(study.parent, "resume", "study", "--time", "5m", preexec_fn=cap_files)
    _, complaint = command.communicate(timeout=300)
    assert command.returncode == 2
    assert complaint.splitlines()[-1].startswith("error: Cannot write to study")
    assert "Traceback" not in complaint
    with closing(sqlite3.connect(study / "study.sqlite")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert Study(study).findings


def test_a_night_asleep_does_not_spend_the_time_budget(monkeypatch):
    clock, awake = Clock(5), time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: awake() + 8 * 3600)
    assert clock.read() == 5 + SLEEP_SECONDS


@pytest.mark.slow
def test_a_file_that_is_open_elsewhere_ends_no_study(study, original, monkeypatch):
    """Windows refuses to replace such a file."""
    held = {"report.html", original.file_of(original.findings[0]).name}
    replace, notices = Path.replace, Notices()

    def as_on_windows(draft, file):
        if file.name in held:
            raise PermissionError(13, "Access is denied")
        return replace(draft, file)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    out = study.parent / "again"
    again = run_hunt(study.parent / "lock.toml", out=out, runs=RUNS, workers=1, listener=notices)
    assert answer_of(again) == answer_of(original)
    assert sum("Close any program that has it open" in each for each in notices) == 2
    held.clear()
    resume(out)
    assert read_finding_file(again.file_of(again.findings[0]))
    assert (out / "report.html").exists()
    assert not list(out.rglob(".*.[0-9]*"))


def test_an_unchanged_finding_file_is_left_alone(study):
    resume(study)
    before = {file: file.stat().st_ino for file in (study / "findings").iterdir()}
    resume(study)
    assert before
    assert {file: file.stat().st_ino for file in before} == before


def test_the_users_hash_seed_does_not_reach_the_game(tmp_path, monkeypatch):
    (tmp_path / "game.py").write_text(
        "import sys\nclass Game:\n actions = ['A']\n"
        " def reset(*_): return {'is_random': sys.flags.hash_randomization}\n step = reset"
    )
    monkeypatch.setenv("PYTHONHASHSEED", "6640")
    scenario = Scenario(
        game={"python": "game.py:Game"}, goal={"when": "not is_random"}, map={"script": ["A"]}
    )
    rate = run_map(scenario.located(tmp_path), out=tmp_path / "study", runs=60, workers=1)
    assert rate.results.overall.estimate == 1
