"""What a Godot game logs as it starts, from the scan to the replay after a fix."""

import pytest
from typer.testing import CliRunner

from uncheese import run_scan
from uncheese.cli.app import app

pytestmark = pytest.mark.slow

BROKEN = '\n\nfunc _init() -> void:\n\tpush_error("The title has no music")\n'


def test_only_its_own_scene_is_blamed_and_a_replay_says_when_it_has_gone(copy_of, tmp_path):
    title = copy_of("godot4-2d") / "title.gd"
    mended = title.read_text()
    title.write_text(mended + BROKEN)

    def music_errors(name, **options):
        study = run_scan(title.parent, out=tmp_path / name, steps=400, workers=1, **options)
        return [study.file_of(each) for each in study.findings if "music" in each.cause]

    def replayed():
        return CliRunner().invoke(app, ["replay", str(file)]).output

    assert not music_errors("level", scene="level.tscn")
    (file,) = music_errors("title")
    assert (
        "Error at title.gd:10 in _init, at the start"
        in (tmp_path / "title/report.html").read_text()
    )
    assert "no music" in replayed() and "did not happen" not in replayed()
    title.write_text(mended)
    assert "The error did not happen this time." in replayed()
