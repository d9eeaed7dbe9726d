"""Real reports in a real browser, used as a reader would."""

import re
from importlib.resources import files

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.report.pixels import paint_of
from uncheese import Scenario, run_map
from uncheese.cli import setup
from uncheese.map.boxes import from_rule, inside_any
from uncheese.map.space import Space
from uncheese.report import words
from uncheese.report.html.formulas import trees_of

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


def test_space_plays_and_the_current_input_is_lit(corridor, open_report):
    page = open_report(corridor.folder)
    scrubber, lit = page.locator(".player").first.get_by_label("Step"), page.locator(".now-playing")
    scrubber.press("Home")
    expect(lit).to_have_count(0)
    scrubber.press("Space")
    expect(lit).to_have_text(f"{TAG} x 3")
    expect(page.locator(".person")).to_contain_text("It takes 1 input in 0.75 s. A step is 0.25 s.")


def test_a_command_is_copied_and_works_from_any_folder(
    corridor, open_report, command, tmp_path, monkeypatch
):
    page = open_report(corridor.folder, permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").first.click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    monkeypatch.chdir(tmp_path)
    assert "The goal was met." in command(
        *page.evaluate("navigator.clipboard.readText()").split()[1:]
    )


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
    expect(page.locator(".rules").first).to_contain_text("weapon is any but [red]")
    page.get_by_label("Across").select_option("weapon")
    expect(page.locator(".grid")).to_contain_text(TAG)


def doubts_of(study):
    space = Space(study.scenario)
    rules = [rule for each in study.regions for rule in (*each.rules, each.summary) if rule]
    return [from_rule(space, r).within(from_rule(space, d)) for r in rules for d in r.doubts]


def test_axes_and_sliders_choose_what_a_map_shows(ten_parameters, open_report):
    page = open_report(ten_parameters.folder)
    level = page.locator(".explorer image:not(.paint)")
    expect(level).to_be_visible()
    expect(page.locator(".slider:visible")).to_have_count(8)
    assert paint_of(page).max() == pytest.approx(2 / 3, abs=0.05)

    weapon = page.get_by_role("combobox", name="weapon")
    weapon.select_option(label=TAG)
    assert paint_of(page).max() == 1
    weapon.select_option(label="[red]")
    assert paint_of(page).max() == 0
    expect(page.locator(".shown")).to_contain_text("runs lie near the sliders")

    page.get_by_label("Across").press("ArrowDown")  # past the other axis, which stays
    expect(page.locator(".grid .name")).to_have_text(["weapon", "north"])
    expect(level).to_have_count(0)
    page.get_by_role("button", name="Swap").click()
    expect(page.locator(".grid .name")).to_have_text(["north", "weapon"])


def test_a_region_lies_where_it_is_on_the_level(ten_parameters, open_report):
    page = open_report(ten_parameters.folder)
    level = page.locator(".explorer image:not(.paint)").bounding_box()
    box = page.locator(".explorer .somewhere").first.bounding_box()
    bounds = ten_parameters.regions[0].rules[0].bounds
    east = 100 * (box["x"] - level["x"]) / level["width"]
    north = 60 * (box["y"] + box["height"] - level["y"]) / level["height"]
    assert (east, north) == pytest.approx((bounds["east"][0], bounds["north"][1]), abs=1)


@pytest.mark.parametrize("goalie_x", [None, 3])
def test_the_painted_ground_agrees_with_the_rules(shooter_goalie, open_report, goalie_x):
    page, rng = open_report(shooter_goalie.folder), np.random.default_rng(0)
    if goalie_x:
        page.get_by_role("slider", name="goalie_x").press("End")
    painted, space = paint_of(page), Space(shooter_goalie.scenario)
    boxes = [from_rule(space, rule) for region in shooter_goalie.regions for rule in region.rules]
    doubts = doubts_of(shooter_goalie)
    cells, shares = rng.integers(painted.shape, size=(80, 2)), []
    for cell in cells:
        unit = rng.random((200, 4))
        unit[:, :2] = (cell + 0.5) / painted.shape
        unit[:, 2] = 1 if goalie_x else unit[:, 2]
        table = space.from_unit(unit)
        shares.append((inside_any(boxes, table) & ~inside_any(doubts, table)).mean())
    gaps = painted[tuple(cells.T)] - shares
    assert np.abs(gaps).max() < 0.25 and np.abs(gaps).mean() < 0.03
    assert any(0.1 < share < 0.9 for share in shares) and 0 in shares
    if not goalie_x:
        doubted = inside_any(doubts, space.reference).mean()
        assert doubted > 0
        assert painted.mean() == pytest.approx(shooter_goalie.results.share - doubted, abs=0.03)


def test_the_page_works_out_features_as_python_does(browser):
    texts = [
        "x // 3 + x % -4 + round(x / 2) + round(y, 1) + int(-y) + x ** 2 - (x >> 1) + (x & 3)",
        "degrees(atan2(x, y)) + dist([x, y], [1, 2]) + log(y + 9, 2) + copysign(pi, -x) * limit",
        "(min(x, y) if 0 < x <= 4 else max([x, y, -inf])) + (x or 7) + (x and y) + (not x)",
        "('b' in deck) + 2 * (gun == 'axe') + 4 * (gun not in ['bow']) + [5, 6][x > 2] + len(deck)",
    ]
    setup = {"x": {"min": -5, "max": 5, "step": 1}, "y": {"min": -3, "max": 3}}
    setup |= {"gun": {"choices": ["bow", "axe"]}, "deck": {"choices": list("abcd"), "pick": 2}}
    features = {f"f{number}": text for number, text in enumerate(texts)}
    asked = {
        "game": {"python": "no:Game"},
        "parameters": {"limit": 3},
        "map": {"features": features},
    }
    scenario = Scenario(setup=setup, **asked)
    space, page = Space(scenario), browser.new_page()
    page.add_script_tag(content=(files("uncheese.report.html") / "static/formulas.js").read_text())
    columns = [
        {"given": each.choices and list(each.choices), "pick": each.pick} for each in space.columns
    ]
    worked_out = page.evaluate(
        "([trees, columns, points]) =>"
        " points.map(point => trees.map(tree => compileFormula(tree, columns)(point)))",
        [trees_of(scenario, space)["features"], columns, space.reference[:200].tolist()],
    )
    page.close()
    assert np.allclose(worked_out, space.reference[:200, space.parameters :])


def test_hovering_or_focusing_a_rule_shows_it_alone(shooter_goalie, open_report):
    page = open_report(shooter_goalie.folder)
    rule, names = page.locator(".rules li").first, page.locator(".area-name")
    whole = paint_of(page).mean()
    rule.hover()
    expect(names).to_have_text(["shooter", "goalie"])
    space, first = Space(shooter_goalie.scenario), shooter_goalie.regions[0]
    share = inside_any([from_rule(space, first.summary or first.rules[0])], space.reference).mean()
    own = paint_of(page).mean() / whole
    assert own != 1 and own == pytest.approx(share / shooter_goalie.results.share, abs=0.1)
    page.locator("h1").hover()
    expect(names).to_have_count(0)
    rule.focus()
    expect(names).to_have_count(2)


def test_on_a_phone_a_tapped_rule_brings_its_picture_into_view(shooter_goalie, open_report):
    page = open_report(shooter_goalie.folder, 360, 640, has_touch=True)
    page.locator(".rules li").first.tap()
    expect(page.locator(".explorer .has-lit")).to_be_in_viewport(ratio=0.95)


@pytest.mark.parametrize("way", ["keyboard", "button"])
def test_a_region_replays_a_run_from_it(ten_parameters, open_report, way):
    page = open_report(ten_parameters.folder)
    if way == "keyboard":
        page.get_by_role("button", name="Watch a run from sweet spot 1").press("Enter")
    else:
        page.locator(".watch").first.click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("The goal was met.")
    expect(dialog).to_contain_text(f"seed={ten_parameters.regions[0].recordings[0].seed}")
    dialog.get_by_role("button", name="Close").click()
    expect(dialog).to_have_count(0)


def test_a_click_plays_the_run_from_nearest_there(ten_parameters, open_report):
    page = open_report(ten_parameters.folder)
    level = page.locator(".explorer image:not(.paint)").bounding_box()
    for run in ten_parameters.regions[0].recordings[2:5]:
        east, north = (run.inputs.parameters[name] for name in ("east", "north"))
        page.mouse.click(
            level["x"] + level["width"] * east / 100, level["y"] + level["height"] * north / 60
        )
        expect(page.get_by_role("dialog")).to_contain_text(f"seed={run.seed}")
        page.mouse.click(2, 2)
        expect(page.get_by_role("dialog")).to_have_count(0)


def test_on_a_small_laptop_a_dialog_shows_the_outcome_and_keeps_its_zoom(
    shooter_goalie, open_report
):
    page = open_report(shooter_goalie.folder, 1366, 680, reduced_motion="reduce")
    expect(page.locator(".arrows polyline").last).to_be_visible()
    page.locator(".watch").first.click()
    dialog = page.get_by_role("dialog")
    expect(dialog.locator(".ending")).to_be_in_viewport(ratio=1)
    dialog.get_by_label("Zoom").uncheck()
    dialog.get_by_role("button", name="A failure").click()
    expect(dialog.get_by_label("Zoom")).not_to_be_checked()
    expect(dialog.locator(".featured > :first-child")).to_have_text("scored")
    assert not re.search(r"\.\d{5}", dialog.inner_text())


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
    monkeypatch.setattr(setup, "SCAN_STEPS", 500)
    monkeypatch.setattr("webbrowser.open", lambda url: False)
    monkeypatch.chdir(tmp_path)
    assert "To see all three, open" in command("demo", "--workers", 1)
    page = open_report(tmp_path / "studies" / "demo-1")
    expect(page.locator("h1")).to_have_text(
        list(map(re.compile, ("exploit", "ound", "sweet spot")))
    )
    expect(page.locator(".explorer .stage > svg")).to_be_visible()
