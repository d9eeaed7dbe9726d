"""Studies of each released format must open, report, check and go on in every later release."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.games.support import Notices
from uncheese import Study, resume, run_check, run_diff, run_hunt
from uncheese.report.files import write_study_files
from uncheese.study.finding_files import read_finding_file

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(params=["format-1", "format-2"])
def folder(request, tmp_path):
    return shutil.copytree(FIXTURES / request.param, tmp_path / request.param)


def claims(study):
    findings = [(each.kind, [move.action for move in each.actions]) for each in study.findings]
    return findings, [region.rules[0].choices for region in study.regions]


CLAIMS = {
    "hunt": ([("exploit", ["LEFT", "LEFT", "RIGHT"]), ("crash", ["KICK", "KICK"])], []),
    "map": ([], [{"boot": ["steel"]}]),
}


@pytest.mark.parametrize("verb", CLAIMS)
def test_it_opens_reports_and_goes_on(folder, verb):
    study = Study(folder / verb)
    assert (claims(study), study.status.runs) == (CLAIMS[verb], 600)
    assert len(list(study.samples())) == study.status.tally.runs

    for subject in [*study.findings, *study.regions]:
        file = read_finding_file(study.file_of(subject))
        assert file.subject.interval == subject.interval
        assert file.load_scenario().file == folder / f"{verb}.toml"

    write_study_files(study)
    assert ("LEFT" if verb == "hunt" else "steel") in (study.folder / "report.html").read_text(
        "utf-8"
    )

    notices = Notices()
    resumed = resume(study.folder, runs=150, workers=1, listener=notices)
    assert "goes on from what it found" in notices[0]
    assert (claims(resumed), resumed.status.runs) == (CLAIMS[verb], 750)


@pytest.mark.parametrize("verb", CLAIMS)
def test_its_files_are_checked_and_reading_changes_nothing(folder, verb):
    before = (folder / verb / "study.sqlite").read_bytes()
    assert {check.status for check in run_check(folder / verb, workers=1)} == {"present"}
    write_study_files(Study(folder / verb))
    assert (folder / verb / "study.sqlite").read_bytes() == before


@pytest.mark.parametrize("verb", CLAIMS)
def test_nothing_of_format_1_is_lost(tmp_path, verb):
    study = Study(shutil.copytree(FIXTURES / "format-1", tmp_path / "old") / verb)
    with closing(sqlite3.connect(study.folder / "study.sqlite")) as db:
        records = {name: json.loads(text) for name, text in db.execute("SELECT * FROM records")}
        runs = db.execute("SELECT number, seed, ending, steps FROM runs").fetchall()
    results = records["results"] | {"error_spent": {"goal": records["results"]["error_spent"]}}
    assert holds_all_of(results, study.results.model_dump(mode="json"))
    assert holds_all_of(records["status"], study.status.model_dump(mode="json"))
    assert any(each.recordings for each in [*study.findings, *study.regions])
    samples = list(study.samples())
    assert [sample[:4] for sample in samples] == runs
    assert sum(sample.success for sample in samples) == study.status.tally.successes > 0


def holds_all_of(old, new):
    if isinstance(old, dict):
        return all(holds_all_of(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(holds_all_of, old, new))
    return old == new


@pytest.mark.slow
def test_its_findings_are_the_same_as_todays(folder):
    today = run_hunt(folder / "hunt.toml", runs=600, seed=5, out=folder / "today", workers=1)
    changes = run_diff(folder / "hunt", today.folder, play=False).changes
    assert [change.trend for change in changes] == ["same", "same"]

    shutil.copytree(folder / "hunt" / "findings", folder / "findings")
    for file in (folder / "findings").iterdir():
        file.write_text(file.read_text().replace('"mark": null', '"mark": "accepted"'))
    assert run_hunt(folder / "hunt.toml", runs=600, out=folder / "later", workers=1).findings == []
