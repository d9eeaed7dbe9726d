"""A scan reports what a player would meet, each thing once, and nothing else."""

import json
import shutil

import pytest

from tests.games.support import start_uncheese
from uncheese import GameUnusable, run_hunt, run_scan

GOLD = '[scan]\nwealth = ["gold"]'
WALLS = "[scan]\nbounds = [[0, 6], [0, 6]]"


def scan(scenario, steps, out="study", **options):
    return run_scan(scenario, steps=steps, out=scenario.parent / out, workers=1, **options)


@pytest.mark.slow
@pytest.mark.parametrize("zeros", [10, 25])
def test_a_price_is_seen_in_a_purse_of_any_size(lay_out, zeros):
    scenario = lay_out("Apothecary", '[scan]\nwealth = ["gold", "potions"]', zeros=zeros)
    assert not scan(scenario, 8000).findings


@pytest.mark.slow
@pytest.mark.parametrize(
    ("vein", "is_a_loop"),
    [
        ({"nuggets": 10, "worth": 100, "is_shown": False}, False),
        ({"nuggets": 9, "worth": 111}, False),
        ({"nuggets": 10**6, "worth": 1}, False),
        ({"nuggets": 10**9, "worth": 70, "is_shown": False, "purse": 1000}, True),
        ({"nuggets": 10**9, "worth": 1, "is_shown": False}, True),
    ],
    ids=["round total", "total like a cap", "vast stock", "full purse", "no end"],
)
def test_a_stock_that_runs_down_is_no_loop(lay_out, vein, is_a_loop):
    study = scan(lay_out("Vein", GOLD, **vein), 8000, max_findings=1)
    assert [each.kind for each in study.findings] == ["loop"] * is_a_loop


@pytest.mark.slow
@pytest.mark.parametrize(
    ("doors", "gaps"),
    [
        ([[-1, 2], [7, 4]], 2),
        ([[7, 1], [7, 4]], 2),
        ([[7, y] for y in range(7)], 1),
    ],
    ids=["two walls", "one wall", "a whole wall"],
)
def test_each_gap_is_one_escape(lay_out, doors, gaps):
    study = scan(lay_out("Room", WALLS, doors=doors), 25_000)
    assert [each.kind for each in study.findings] == ["escape"] * gaps


@pytest.mark.slow
def test_an_escape_replays_though_not_all_actions_can_be_tried_outside(lay_out):
    (escape,) = scan(lay_out("Cockpit", doors=[[-1, 2]]), 12_000, max_findings=1).findings
    assert escape.kind == "escape" and escape.recurs


@pytest.mark.slow
@pytest.mark.parametrize("has_a_place", [True, False], ids=["new file", "file of 0.2"])
def test_an_accepted_gap_hides_no_other(lay_out, tmp_path, has_a_place):
    first = scan(lay_out("Room", WALLS, doors=[[-1, 2]]), 3000)
    (file,) = shutil.copytree(first.folder / "findings", tmp_path / "findings").iterdir()
    finding = json.loads(file.read_text()) | {"mark": "accepted"}
    if not has_a_place:
        del finding["signature"]["place"], finding["site"]
    file.write_text(json.dumps(finding))
    second = scan(lay_out("Room", WALLS, doors=[[-1, 2], [7, 4]]), 8000, out="second")
    assert ["x=7, y=4" in each.detail for each in second.findings] == [True]


def test_what_only_a_reset_logs_is_counted_nowhere(lay_out):
    results = scan(lay_out("Stale", is_mended=True), 2000).results
    assert not results.findings and not results.leads
    assert "only after a reset" in results.notes[0] and "no lid" in results.notes[0]


def test_what_only_a_reset_logs_hides_no_true_error(lay_out):
    findings = scan(lay_out("Stale", chest=3), 3000).findings
    assert [len(each.actions) > 0 for each in findings] == [True]


@pytest.mark.parametrize("lasts", [0, 1, 10**9], ids=["over at once", "dies", "deaf"])
def test_a_scan_that_never_really_played_is_no_pass(lay_out, lasts):
    with pytest.raises(GameUnusable, match=r"never really played|already over"):
        scan(lay_out("Deaf", lasts=lasts), 2000)


def test_a_game_with_a_long_opening_is_not_taken_for_deaf(lay_out):
    assert scan(lay_out("Splash", opening=300), 5000).status.state == "finished"


def test_a_budget_in_steps_ends_though_no_run_takes_a_step(lay_out, tmp_path):
    scenario = lay_out("Deaf", '[goal]\nwhen = "x > 3"', lasts=0)
    status = run_hunt(scenario, steps=300, out=tmp_path / "study", workers=1).status
    assert status.state == "finished" and status.runs <= 300


def test_scenes_with_long_paths_stay_apart(lay_out):
    rooms = scan(lay_out("Villa"), 2000).results.coverage.rooms
    assert sorted(each.room[-12:] for each in rooms) == ["floor_0.tscn", "floor_1.tscn"]


@pytest.mark.slow
def test_a_study_counts_its_starts_across_a_resume(lay_out, tmp_path):
    lay_out("Hall", chest=2)
    with (tmp_path / "games.py").open("a") as source:
        source.write('\nwith open("starts", "a") as tally:\n    tally.write(".")\n')
    for command in (["scan", ".", "--out", "study"], ["resume", "study"]):
        study = start_uncheese(tmp_path, *command, "--steps", 3000, "--workers", 2, "--json")
        starts = json.loads(study.communicate()[0])["starts"]
        assert starts == len((tmp_path / "starts").read_text()) > 2
