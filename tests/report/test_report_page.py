"""Real reports in a real browser, used as a reader would."""

import re

import pytest
from playwright.sync_api import expect

from uncheese import Scenario, run_map
from uncheese.cli import setup
from uncheese.report import words

TAG = "</script><b>"


def test_the_first_screen_says_what_was_found_how_surely_and_at_what_cost(corridor, open_report):
    header = open_report(corridor.folder, width=360).locator("header")
    exploit = next(each for each in corridor.findings if each.kind == "exploit")
    for text in ("1 exploit", words.rate(exploit), f"{corridor.status.runs:,} runs"):
        expect(header).to_contain_text(text)
    expect(header).to_be_in_viewport(ratio=1)


def test_the_player_scrubs_plays_and_pauses(corridor, open_report):
    page = open_report(corridor.folder)
    player = page.locator(".player").first
    step, frame = player.locator(".step"), player.locator(".frame")
    x_now = player.locator(".featured > :nth-child(3)")
    expect(step).to_have_text("Step 3 of 3")
    expect(player.locator(".ending")).to_have_text("The goal was met.")
    last_frame, last_marker = frame.get_attribute("src"), player.locator(".stage .marker")
    last_place = last_marker.get_attribute("d")

    player.get_by_label("Step").press("Home")
    player.get_by_label("Step").press("ArrowRight")
    expect(step).to_have_text("Step 1 of 3")
    expect(x_now).to_have_text("1")
    assert frame.get_attribute("src") != last_frame
    assert last_marker.get_attribute("d") != last_place

    player.get_by_label("Speed").select_option("4")
    player.get_by_role("button", name="Play").press("Enter")
    expect(x_now).to_have_text("3")
    expect(player.locator(".play")).to_have_text("Play")


def test_a_pause_holds_the_run_still(corridor, open_report):
    page = open_report(corridor.folder)
    page.clock.install(time=0)
    page.clock.pause_at(60)
    player = page.locator(".player").first
    player.get_by_role("button", name="Play").dispatch_event("click")
    page.clock.run_for(400)
    player.get_by_role("button", name="Pause").dispatch_event("click")
    page.clock.run_for(2000)
    expect(player.locator(".step")).to_have_text("Step 2 of 3")


def test_a_failure_and_the_other_values_are_a_click_away(corridor, open_report):
    player = open_report(corridor.folder).locator(".player").first
    player.locator(".more summary").click()
    expect(player.locator(".more .values")).to_contain_text("dial7")
    player.get_by_role("button", name="A failure").click()
    expect(player.locator(".ending")).to_contain_text("not met")


def test_text_from_a_game_stays_text(corridor, ten_parameters, open_report):
    page = open_report(corridor.folder)
    expect(page.locator(".inputs").first).to_have_text(f"{TAG} x 3")
    expect(page.locator(".legend").first).to_have_text(TAG)
    page.locator(".more summary").first.click()
    expect(page.locator(".state").first).to_contain_text(f"{TAG} <img src=x>")
    expect(page.locator(".log").first).to_contain_text(f"{TAG} [red] \\x1b[2J fell")
    assert page.locator("img:not(.frame), b b, code b, pre b").count() == 0

    page = open_report(ten_parameters.folder)
    expect(page.locator(".rules").first).to_contain_text(f"weapon is {TAG} or =1+1")
    page.get_by_label("Across").select_option("weapon")
    expect(page.locator(".grid")).to_contain_text(TAG)


def test_axes_and_sliders_choose_what_a_map_shows(ten_parameters, open_report):
    page = open_report(ten_parameters.folder)
    boxes, level = page.locator(".explorer [data-region] polygon"), page.locator(".explorer image")
    expect(level).to_be_visible()
    expect(page.locator(".slider:visible")).to_have_count(8)

    weapon = page.get_by_role("slider", name="weapon")
    weapon.press("Home")
    expect(boxes.first).to_be_visible()
    weapon.press("ArrowRight")
    expect(weapon).to_have_attribute("aria-valuetext", "[red]")
    expect(boxes).to_have_count(0)
    expect(page.locator(".shown")).to_contain_text("runs lie near the sliders")
    page.get_by_label("Any weapon").check()
    expect(boxes.first).to_be_visible()

    page.locator("select[name=up]").select_option("east")
    expect(page.locator(".grid .name")).to_have_text(["north", "east"])
    expect(level).to_have_count(0)


def test_a_region_lies_where_it_is_on_the_level(ten_parameters, open_report):
    page = open_report(ten_parameters.folder)
    level = page.locator(".explorer image").bounding_box()
    box = page.locator(".explorer .wash > polygon").first.bounding_box()
    bounds = ten_parameters.regions[0].rules[0].bounds
    east = 100 * (box["x"] - level["x"]) / level["width"]
    north = 60 * (box["y"] + box["height"] - level["y"]) / level["height"]
    assert (east, north) == pytest.approx((bounds["east"][0], bounds["north"][1]), abs=0.3)


def test_hovering_or_focusing_a_rule_lights_its_box(ten_parameters, open_report):
    page = open_report(ten_parameters.folder)
    rule, lit = page.locator(".rules li").first, page.locator(".explorer .rule.lit")
    expect(page.locator(".explorer .rule").first).to_be_attached()
    rule.hover()
    expect(lit).to_have_attribute("data-rule", "0")
    page.locator("h1").hover()
    expect(lit).to_have_count(0)
    rule.focus()
    expect(lit).to_have_count(1)


@pytest.mark.parametrize("way", ["mouse", "keyboard", "button"])
def test_a_region_replays_a_run_from_it(ten_parameters, open_report, way):
    page = open_report(ten_parameters.folder)
    region = page.get_by_role("button", name="Watch a run from sweet spot 1")
    if way == "mouse":
        region.locator("polygon").last.click()
    elif way == "keyboard":
        region.press("Enter")
    else:
        page.locator(".watch").first.click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("The goal was met.")
    expect(dialog).to_contain_text(f"seed={ten_parameters.regions[0].recordings[0].seed}")
    dialog.get_by_role("button", name="Close").click()
    expect(dialog).to_have_count(0)


def test_the_pitch_shows_the_shooter_and_the_goalie_together(shooter_goalie, open_report):
    page = open_report(shooter_goalie.folder)
    expect(page.locator(".area-name")).to_have_text(["shooter", "goalie"])
    expect(page.locator(".arrows polyline").last).to_be_visible()
    page.get_by_role("button", name="Parameters").click()
    expect(page.locator(".in-view")).to_be_hidden()
    page.get_by_label("Across").select_option("shooter_angle")
    expect(page.locator(".explorer [data-region]").first).to_be_visible()


def test_a_corner_replays_with_22_players_and_the_ball(corner, open_report):
    page = open_report(corner.folder)
    page.locator(".watch").first.click()
    stage = page.locator("dialog[open] .stage > svg")
    expect(stage.locator(".marker")).to_have_count(23)
    page.get_by_role("dialog").get_by_label("Zoom").uncheck()
    size = stage.bounding_box()
    assert size["height"] > size["width"]


def test_a_map_of_one_parameter_and_a_metric(arena, open_report, command):
    table = {
        "game": {"python": "arena.py:Range"},
        "setup": {"east": {"min": 0, "max": 100}},
        "goal": {"when": "hit"},
        "map": {"script": ["FIRE"], "metric": "damage", "threshold": 5},
    }
    study = run_map(Scenario(**table).located(arena), out=arena / "metric", runs=400, workers=1)
    page = open_report(study.folder)
    expect(page.locator(".lede")).to_contain_text("a mean of")
    expect(page.locator(".explorer .legend")).to_contain_text("not above 5")
    expect(page.locator("[data-region]").first).to_be_visible()
    command("report", study.folder, "--export", study.folder / "map.svg")
    assert "not above 5" in (study.folder / "map.svg").read_text(encoding="utf-8")


def test_leads_stand_apart_from_findings(corridor, restocked, open_report):
    exploit = next(each for each in corridor.findings if each.kind == "exploit")
    page = open_report(restocked(corridor, leads=[exploit], findings=[]).folder)
    expect(page.locator("h1")).to_contain_text("No exploit found")
    expect(page.locator(".lede").first).to_contain_text("It tried sequences of up to 6 actions")
    page.locator(".leads summary").first.press("Enter")
    expect(page.locator(".leads .player .step")).to_be_visible()
    expect(page.locator(".leads")).not_to_contain_text("uncheese replay")


def test_nothing_spills_off_a_phone(corridor, ten_parameters, shooter_goalie, open_report):
    for study in (corridor, ten_parameters, shooter_goalie):
        page = open_report(study.folder, width=320)
        expect(page.locator(".stage > svg").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_the_demo_writes_one_page_without_a_desktop(tmp_path, monkeypatch, command, open_report):
    monkeypatch.setattr(setup, "HUNT_RUNS", 100)
    monkeypatch.setattr(setup, "MAP_RUNS", 100)
    monkeypatch.setattr("webbrowser.open", lambda url: False)
    monkeypatch.chdir(tmp_path)
    assert "To see both, open" in command("demo", "--workers", 1)
    page = open_report(tmp_path / "studies" / "demo-1")
    expect(page.locator("h1")).to_have_text([re.compile("sweet spot"), re.compile("exploit")])
    expect(page.locator(".in-view .stage > svg")).to_be_visible()
