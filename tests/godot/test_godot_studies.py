"""Scans, checks, pictures and recordings of the Godot 4 examples, as a user runs them."""

import base64
import io
import json
import re
import subprocess
import time
from contextlib import closing

import pytest
from PIL import Image

from tests.games.support import start_uncheese, wait_until
from uncheese import load_scenario, run_check, run_hunt, run_scan
from uncheese.cli.setup import init
from uncheese.runner.pool import Pool
from uncheese.runs import Inputs, Move, Run
from uncheese.study.replay import replay

pytestmark = pytest.mark.slow


def picture_of(level):
    return Image.open(io.BytesIO(base64.b64decode(level.picture))).convert("RGB")


def colour_at(level, x, y):
    picture, (left, right, bottom, top) = picture_of(level), level.extent
    across, down = (x - left) / (right - left), (y - top) / (bottom - top)
    return picture.getpixel((int(across * picture.width), int(down * picture.height)))


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.fixture(scope="module")
def scans(copy_of, tmp_path_factory):
    """Each searches for about 6,000 steps, and shrinks with the rest."""
    folder = copy_of("godot4-2d")
    return folder, [
        run_scan(folder, out=tmp_path_factory.mktemp("scan"), steps=9000, workers=1, seed=seed)
        for seed in range(8)
    ]


@pytest.fixture(scope="module")
def ledges(scans):
    """The scan with the shortest ways to both bugs, since a check costs more for a long one."""
    folder, studies = scans
    whole = (study for study in studies if len(study.findings) == 2)
    return folder, min(whole, key=lambda study: max(each.inputs.steps for each in study.findings))


def test_each_short_scan_finds_the_error_and_several_find_the_gap(scans):
    found = [sorted(each.kind for each in study.findings) for study in scans[1]]
    assert all(kinds in (["error"], ["error", "escape"]) for kinds in found)
    assert found.count(["error", "escape"]) >= 3


def test_the_error_is_told_in_a_few_inputs_though_tours_first_meet_it_late(scans):
    errors = [each for study in scans[1] for each in study.findings if each.kind == "error"]
    assert max(each.inputs.steps for each in errors) <= 50


def test_a_findings_site_lies_on_its_own_inputs_though_the_budget_ends_its_shrinking(scans):
    escapes = [each for study in scans[1] for each in study.findings if each.kind == "escape"]
    with closing(Pool(scans[1][0].scenario, 1)) as pool:
        for each in escapes:
            steps = each.inputs.steps - each.site.steps_after
            run = Run(each.inputs, each.seed, observe=True, step_limit=steps, new_process=True)
            last = pool.submit(run).result().readings.rows()[-1]
            assert {axis: last[axis] for axis in each.site.position} == each.site.position


def test_a_scan_gets_past_the_title_and_finds_the_error_and_the_gap_but_not_the_pit(ledges):
    _, study = ledges
    error, escape = sorted(study.findings, key=lambda each: each.kind)
    assert study.scenario.game.buttons == [["left", "right"], ["jump"]]
    assert all('click "Play"' in each.inputs.action_names for each in study.findings)
    assert error.signature.code.startswith("level.gd:19 ")
    x, y = map(float, re.findall(r" [xy]=([\d.]+)", escape.detail))
    assert escape.kind == "escape" and 960 < x < 1160 and y < 400  # the fall begins within a jump
    left, right = escape.signature.place["player.position.x"]
    assert 750 < left < 960 < right < 1300  # so that a gap in another wall would be another finding
    assert all(replay(study.file_of(each)).departure is None for each in study.findings)
    assert not study.status.remarks and not study.results.notes


def test_a_pause_over_the_pit_is_no_escape(ledges):
    def pausing_after(steps):
        names = ['click "Play"', *["right"] * steps, "press pause", *["wait"] * 5]
        return Run(Inputs(actions=tuple(map(Move, names))), 0)

    with closing(Pool(ledges[1].scenario, 1)) as pool:
        assert not any(pool.submit(pausing_after(steps)).result().hits for steps in range(14, 22))


def test_with_no_display_the_level_is_an_outline_the_right_way_up(ledges):
    (level,) = ledges[1].pictures.levels
    floor, wall, gap, sky = (
        colour_at(level, *at) for at in [(99, 520), (950, 99), (950, 260), (99, 99)]
    )
    assert floor == wall != gap == sky
    assert level.extent[2] > level.extent[3]
    page = (ledges[1].folder / "report.html").read_text()
    assert page.count('<polyline class="route"') == 2 and "<image" in page


def test_check_says_present_and_then_fixed(ledges):
    folder, study = ledges
    findings = study.folder / "findings"
    assert [each.verdict.status for each in run_check(findings, workers=1)] == ["present"] * 2
    edit(folder / "level.gd", "gate.queue_free()", "if is_instance_valid(gate): gate.queue_free()")
    edit(
        folder / "level.tscn",
        "offset_top = 0.0\noffset_right = 960.0\noffset_bottom = 220.0",
        "offset_top = 0.0\noffset_right = 960.0\noffset_bottom = 300.0",
    )
    checked = run_check(findings, workers=1)
    assert [each.verdict.status for each in checked] == ["fixed"] * 2
    assert all(0 < each.steps <= 20_000 for each in checked)


def test_init_writes_down_what_it_worked_out_and_a_game_that_quits_is_no_crash(copy_of):
    folder = copy_of("godot4-2d")
    init("godot", folder=folder)
    file = folder / "scenario.toml"
    spec = load_scenario(file).game
    assert (spec.start, spec.player) == (None, None) and "leave" in spec.taps
    edit(file, '# start = ["Play"]', 'start = ["Play"]')
    edit(file, '["jump"]]', '["leave"]]')
    study = run_scan(file, out=folder / "study", runs=14, workers=1)
    assert "done" in {sample.ending for sample in study.samples()}
    assert not study.findings


def test_an_adapter_on_a_command_needs_no_import_and_gets_snapshots(copy_of, godot4):
    folder = copy_of("godot4-3d")
    (folder / "uncheese_adapter.gd").write_text(
        'extends "res://addons/uncheese/bridge.gd"\n'
        'func state(): return {"pos": node("Player").position}\n'
    )
    command = [godot4, "--headless", "--fixed-fps", "60", "res://uncheese_adapter.tscn"]
    (folder / "crate.toml").write_text(
        f'[game]\ncommand = {json.dumps(command)}\ntransport = "tcp"\n'
        'buttons = [["left", "right"], ["forward", "back"], "jump"]\n'
        '[goal]\nwhen = "pos.y > 2.2"\nkind = "bug"\n'
    )
    study = run_hunt(
        folder / "crate.toml", out=folder / "study", steps=6000, max_findings=1, workers=1
    )
    assert study.info.snapshots == "approximate" and [each.kind for each in study.findings] == [
        "bug"
    ]
    (level,) = study.pictures.levels
    crate, ground = colour_at(level, 6, -3), colour_at(level, 6, 3)
    assert sum(crate) < sum(ground)


def test_real_key_presses_become_a_shrunk_finding_with_a_film(copy_of, display, need, tmp_path):
    folder = copy_of("godot4-2d")
    (folder / "scenario.toml").write_text('[game]\ngodot = "."\nstart = "Play"\n')
    # A switch on the floor needs no exact timing, which a busy machine could not give.
    edit(folder / "level.tscn", "Vector2(210, 388)", "Vector2(32, 488)")

    def xdotool(*words):
        return subprocess.run([need("xdotool"), *words], capture_output=True, text=True).stdout

    with start_uncheese(tmp_path, "record", folder, "--out", "played.json") as recorder:
        assert any("Play in the game" in line for line in recorder.stdout)
        window = wait_until(lambda: xdotool("search", "--name", "Ledges").split())[0]
        xdotool("windowfocus", "--sync", window, "mousemove", "--window", window, "50", "50")
        for key in ["space", "Left", "Right", "space", "Left"]:
            xdotool("keydown", key, "sleep", "1.2" if key == "Left" else "0.4", "keyup", key)
            time.sleep(0.6)
        recorder.terminate()
        assert "Wrote" in recorder.stdout.read()
    played = json.loads((tmp_path / "played.json").read_text())["actions"]
    assert {"wait", "left", "right", "jump"} <= set(played)

    options = {"start_from": tmp_path / "played.json", "max_findings": 1, "workers": 1}
    study = run_scan(folder, out=tmp_path / "study", steps=4000, **options)
    (finding,) = study.findings
    assert finding.kind == "error" and len(finding.actions) < len(played) / 3
    (film,), (level,) = study.pictures.films, study.pictures.levels
    assert len({moment.frame for moment in film.moments}) > 2
    red, green, blue = colour_at(level, 568, 400)  # the gate
    assert red > green > blue
    assert replay(study.file_of(finding), watch=True).departure is None
