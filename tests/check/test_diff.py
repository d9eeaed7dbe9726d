import subprocess
import sys
from itertools import combinations

import pytest

from tests.check.arena import lay_out, patch
from uncheese import Study, UsageError, run_diff, run_hunt, run_map


def trends(before, after, **options):
    return [change.trend for change in run_diff(before, after, workers=1, **options).changes]


def map_of(folder, seed=0, **changes):
    return run_map(
        lay_out(folder, **changes), runs=1000, seed=seed, out=folder / "s", workers=1
    ).folder


def hunt_of(folder, name="s", seed=0):
    return run_hunt(
        folder / "arena.toml", steps=8000, seed=seed, out=folder / name, workers=1
    ).folder


@pytest.fixture(scope="module")
def maps(tmp_path_factory):
    return [map_of(tmp_path_factory.mktemp("map"), seed) for seed in range(4)]


@pytest.mark.slow
def test_other_seeds_are_seldom_a_change(maps):
    assert [trends(*pair) for pair in combinations(maps, 2)].count(["same"]) >= 5


def test_a_smaller_spot_has_shrunk_and_the_other_way_round_grown(maps, tmp_path):
    smaller = map_of(tmp_path, spot=[2, 3])
    assert (trends(maps[0], smaller), trends(smaller, maps[0])) == (["shrunk"], ["grown"])


def test_a_spot_that_moved_is_one_new_and_one_gone_on_the_page(maps, tmp_path):
    moved = map_of(tmp_path / "<b>", spot=[7, 9])
    command = [sys.executable, "-m", "uncheese", "diff", maps[0], moved]
    said = subprocess.check_output(command, text=True)
    assert "Changed: 1 sweet spot new, 1 sweet spot gone" in said
    page = (moved / "diff.html").read_text(encoding="utf-8")
    assert "New: sweet spot" in page and "Gone: sweet spot" in page
    assert f"<code>{maps[0].parent.name}/s</code>" in page and "<code>&lt;b&gt;/s</code>" in page


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    """A hunt of the unpatched game."""
    return hunt_of(lay_out(tmp_path_factory.mktemp("old")).parent)


@pytest.mark.slow
def test_exploits_are_played_on_the_other_build(old, tmp_path):
    lay_out(tmp_path / "new", gap=None, bomb=1)
    new = hunt_of(tmp_path / "new")
    assert trends(old, new) == ["new", "gone"]
    assert trends(old, new, play=False) == ["unsure", "unsure"]
    assert set(trends(old, hunt_of(old.parent, "again", seed=1))) == {"same"}


@pytest.mark.slow
def test_one_finding_by_other_inputs_is_the_same_without_playing(old):
    studies = [Study(old), Study(hunt_of(old.parent, "other", seed=2))]
    assert studies[0].findings[0].parameters != studies[1].findings[0].parameters
    assert trends(*(study.folder for study in studies), play=False) == ["same"]


@pytest.mark.slow
def test_a_build_that_was_patched_in_place_is_not_taken_for_the_old_one(tmp_path):
    lay_out(tmp_path)
    old = hunt_of(tmp_path, "old")
    patch(tmp_path, gap=None, bomb=1)
    assert trends(old, hunt_of(tmp_path, "new")) == ["gone", "unsure"]


@pytest.mark.slow
def test_a_hunt_and_a_map_cannot_be_compared(maps, old):
    with pytest.raises(UsageError, match="differ in their command"):
        run_diff(maps[0], old)
