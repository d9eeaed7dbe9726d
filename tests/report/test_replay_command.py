"""`uncheese replay` on live games."""

import re
import shutil
import time
from dataclasses import replace

import pytest
from PIL import Image

from uncheese import UsageError
from uncheese.runs import Ending, Inputs, Moment, Recording
from uncheese.study.replay import first_departure, replay


def file_of(study, kind):
    return study.file_of(next(each for each in study.findings if each.kind == kind))


def test_a_finding_is_shown_step_by_step_as_plain_text(corridor, command):
    printed = command("replay", file_of(corridor, "exploit"))
    assert re.search(r"2  </script><b> +x=2", printed)
    assert printed.endswith("3 steps. The goal was met.\nIt played the same as the recorded run.\n")


def test_another_seed_can_fail(corridor, command):
    failure = next(each for each in corridor.findings if not each.fault).recordings[1]
    printed = command("replay", file_of(corridor, "exploit"), "--seed", failure.seed)
    assert "the goal was not met" in printed
    assert "played the same" in printed


def test_a_changed_game_departs_at_a_named_step_and_field(corridor, arena, tmp_path, command):
    clone = shutil.copytree(arena, tmp_path / "arena")
    scenario = clone / "corridor.toml"
    scenario.write_text(scenario.read_text().replace("stride = 1", "stride = 2"))
    printed = command("replay", clone / file_of(corridor, "exploit").relative_to(arena))
    assert "departed from the recorded run at step 1: x was 1, and is now 2." in printed


def test_a_file_plays_away_from_its_study(corridor, arena, tmp_path, monkeypatch, command):
    monkeypatch.chdir(arena)
    printed = command("replay", shutil.copy(file_of(corridor, "exploit"), tmp_path))
    assert "The goal was met." in printed
    assert "No recording is at hand" in printed


def test_a_crash_shows_the_steps_before_it_and_the_log(corridor, command):
    printed = command("replay", file_of(corridor, "crash"))
    assert re.search(r"2  \[red\] +y=2", printed)
    assert "The game crashed." in printed
    assert "| </script><b> [red] \\x1b[2J fell" in printed


def test_a_region_replays_its_recorded_run_or_a_point_inside_it(ten_parameters):
    region = ten_parameters.regions[0]
    recorded = replay(ten_parameters.file_of(region))
    assert recorded.live.inputs == region.recordings[0].inputs
    assert recorded.departure is None
    point = replay(ten_parameters.file_of(region), seed=5).live.inputs.parameters
    assert point != recorded.live.inputs.parameters
    assert any(
        all(low <= point[name] <= high for name, (low, high) in rule.bounds.items())
        for rule in region.rules
    )


def test_watching_takes_at_least_as_long_as_the_game_would(corridor):
    began = time.monotonic()
    replay(file_of(corridor, "exploit"), watch=True)
    assert time.monotonic() - began >= 4 * corridor.info.step_seconds


@pytest.mark.slow
def test_a_gif_shows_frames_or_the_view(corridor, shooter_goalie, command, tmp_path):
    gif = tmp_path / "run.gif"
    command("replay", file_of(corridor, "exploit"), "--gif", gif)
    with Image.open(gif) as image:
        assert image.n_frames == 4
    command("replay", shooter_goalie.file_of(shooter_goalie.regions[0]), "--gif", gif)
    with Image.open(gif) as image:
        assert image.n_frames > 2  # one step, through which the ball glides


def test_wrong_use_is_explained(corridor, command):
    with pytest.raises(UsageError, match="is a folder"):
        command("replay", corridor.folder)
    with pytest.raises(UsageError, match="--seed must be"):
        command("replay", file_of(corridor, "exploit"), "--seed", -1)


def test_a_departure_may_be_a_nested_field_or_only_the_ending():
    moments = tuple(Moment(step, None, {"enemy": {"hp": [9, step]}}) for step in (0, 4))
    recorded = Recording(Inputs(), 0, Ending.GOAL, moments)
    hurt = replace(recorded, moments=(moments[0], Moment(4, None, {"enemy": {"hp": [9, 1]}})))
    departure = first_departure(recorded, hurt)
    assert (departure.agreed_at, departure.step, departure.field) == (0, 4, "enemy.hp[1]")
    assert first_departure(recorded, replace(recorded, ending=Ending.TERMINATED)).field is None
