"""Studies of format 1 must open, report and go on in every later release."""

import shutil
from pathlib import Path

import pytest

from tests.games.support import Notices
from uncheese import Study, resume
from uncheese.report.files import write_study_files
from uncheese.study.finding_files import read_finding_file

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FIXTURES / "format-1", tmp_path / "format-1")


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
