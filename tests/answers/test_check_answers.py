"""`check` passes a fix only with proof of presence, and calls nothing moved without proof."""

import json

import pytest

from uncheese import run_check, run_hunt, run_scan
from uncheese.report.ci import checks_document, explanation


@pytest.fixture
def found(lay_out, tmp_path):
    def find(game, tables="", **setup):
        scenario, out = lay_out(game, tables, **setup), tmp_path / "study"
        study = run_scan(scenario, steps=6000, out=out, workers=1)
        return [study.file_of(each) for each in study.findings]

    return find


def checked(file, **options):
    (check,) = run_check(file, **{"runs": 100, "workers": 1} | options)
    return check.status, " ".join(explanation(check)), check


@pytest.mark.slow
@pytest.mark.parametrize(
    ("patch", "status", "says"),
    [
        ({"is_mended": True}, "fixed", "still get to where it happened"),
        ({"chest": 45}, "moved", "others are not"),
        ({"wall": 8}, "inconclusive", "No run got back to where it happened, at x=20"),
        ({"is_mended": True, "creaks_at": 5}, "inconclusive", "New error: ERROR: the floor has"),
        ({"is_mended": True, "creaks_at": 23}, "fixed", "New error: ERROR: the floor has"),
        ({"is_mended": True, "warns_at_start": True}, "error", "script does not load"),
    ],
    ids=["mended", "moved far", "walled off", "new error", "new error elsewhere", "broken script"],
)
def test_the_verdict_on_a_patched_hall(found, lay_out, patch, status, says):
    (file,) = found("Hall")
    lay_out("Hall", **patch)
    given, reason, check = checked(file)
    assert given == status and says in reason, reason
    assert 0 < checks_document([check])["checks"][0]["steps"] < 60_000


def test_an_error_that_was_there_before_is_not_new(found, lay_out):
    files = found("Hall", creaks_at=5, warns_at_start=True)
    (file,) = (
        each for each in files if "no lid" in json.loads(each.read_text())["fault"]["message"]
    )
    lay_out("Hall", creaks_at=5, warns_at_start=True, is_mended=True)
    status, _, check = checked(file)
    assert status == "fixed" and not check.verdict.new_errors


def test_a_file_with_no_site_still_passes_a_true_fix(found, lay_out):
    (file,) = found("Hall")
    file.write_text(
        json.dumps({k: v for k, v in json.loads(file.read_text()).items() if k != "site"})
    )
    lay_out("Hall", is_mended=True)
    assert checked(file)[0] == "fixed"


@pytest.mark.slow
def test_a_gap_that_was_there_before_is_not_this_one_moved(lay_out, tmp_path):
    walls = "[scan]\nbounds = [[0, 6], [0, 6]]"
    scenario = lay_out("Room", walls, doors=[[-1, 2], [7, 4]])
    study = run_scan(scenario, steps=20_000, out=tmp_path / "study", workers=1)
    west = study.file_of(next(each for each in study.findings if "x=-1" in each.detail))
    lay_out("Room", walls, doors=[[7, 4]])
    assert checked(west)[0] == "fixed"
    lay_out("Room", walls, doors=[[7, 4], [-1, 5]])
    assert checked(west)[0] == "moved"


@pytest.mark.slow
@pytest.mark.parametrize(("odds", "least", "most"), [(0.77, 0, 0), (0.97, 5, 5)])
def test_moved_is_said_only_of_what_is_proved_reliable(lay_out, tmp_path, odds, least, most):
    goal = '[goal]\nwhen = "won"\n[hunt]\nlength = 4'
    scenario = lay_out("Coin", goal, odds={"OLD": 1})
    study = run_hunt(scenario, runs=600, max_findings=1, out=tmp_path / "study", workers=1)
    lay_out("Coin", goal, odds={"NEW": odds})
    statuses = [checked(study.folder / "findings", runs=300, seed=seed)[0] for seed in range(5)]
    assert least <= statuses.count("moved") <= most


@pytest.mark.slow
@pytest.mark.parametrize(("nuggets", "status"), [(3, "fixed"), (0, "inconclusive")])
def test_a_loop_passes_only_if_a_run_met_its_source(found, lay_out, nuggets, status):
    wealth = '[scan]\nwealth = ["gold"]'
    (file,) = found("Vein", wealth, nuggets=10**9, worth=1, is_shown=False)
    lay_out("Vein", wealth, nuggets=nuggets, worth=1, is_shown=False)
    given, reason, _ = checked(file)
    assert given == status, reason
