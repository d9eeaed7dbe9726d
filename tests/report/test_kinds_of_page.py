"""Each kind of page says on its first screen what was found, where, and what to do next."""

import re
import shlex
import shutil
import subprocess
from itertools import combinations, pairwise, product
from math import dist
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from benchmarks.scans import levels
from tests.report.pixels import paint_of, pixels_of
from uncheese import Scenario, Study, load_scenario, run_diff, run_hunt, run_map, run_scan
from uncheese.cli.app import app
from uncheese.report import person
from uncheese.report.diffs import write_diff_page
from uncheese.results import Finding, Leeway, Rate
from uncheese.runs import Move
from uncheese.signatures import Signature

pytestmark = pytest.mark.slow

DUEL = Path(__file__).parents[1] / "map" / "duel.py"
CAVERN = Path(levels.__file__).parents[2] / "src/uncheese/cavern/cavern-scan.toml"
SOCCER = CAVERN.parents[1] / "soccer" / "scenarios"
CARDS = [f"card number {index}" for index in range(151)]
FIREFOX_PREFERENCES = {
    "browser.dom.window.dump.enabled": "true",  # which also prints the errors of scripts
    "devtools.console.stdout.content": "true",
    "network.proxy.type": 1,  # with no proxy named and no fallback, it asks nobody for anything
    "network.proxy.failover_direct": "false",
    "network.dns.disabled": "true",
}


def coin(setup, threshold=0.7, **tables):
    tables = {"goal": {"when": "won"}, "map": {"script": ["FLIP"], "threshold": threshold}} | tables
    return Scenario(game={"python": f"{DUEL}:Coin"}, setup=setup, **tables)


@pytest.fixture(scope="module")
def pages(tmp_path_factory, arena):
    """The folder of one page of each kind."""
    home = tmp_path_factory.mktemp("pages")

    def study(name, run, scenario, **budget):
        return run(scenario, out=home / name, workers=1, **budget).folder

    def diff(name, before, after):
        (home / name).mkdir()
        write_diff_page(run_diff(before, after, workers=1), home / name / "report.html")

    def corridor(stride, when="x >= 3 or x < -5"):
        table = load_scenario(arena / "corridor.toml").as_table()
        table |= {"setup": {"stride": stride}, "goal": {"when": when, "near": "3 - x"}}
        return Scenario(**table | {"hunt": table["hunt"] | {"actions": ["</script><b>"]}}).located(
            arena
        )

    x = {"x": {"min": 0, "max": 0.6}, "y": {"min": 0, "max": 1}}
    easy, harder = (
        study(f"map {base}", run_map, coin(x | {"base": base}), runs=1000) for base in (0.6, 0.35)
    )
    diff("diff of maps", easy, harder)
    study("band", run_map, coin(x | {"base": 0.1}, [0.3, 0.7]), runs=700)
    slanted = {"x": {"min": 0, "max": 1}, "aim": {"min": 0, "max": 2}, "y": x["y"], "base": -0.5}
    study("slanted", run_map, coin(slanted, [0.3, 0.7]), runs=1200)
    study("plain rate", run_map, coin({"base": 0.65}, 0.5), runs=300)
    deck = {"deck": {"choices": CARDS[:14], "pick": 3}, "strong": CARDS[:2], "base": 0.25}
    study("loadouts", run_map, coin(deck), runs=600)
    study(
        "choices", run_map, coin({"x": x["x"], "card": {"choices": CARDS}, "base": 0.4}), runs=300
    )
    found = study("exploit", run_hunt, corridor(1), runs=200, max_findings=1)
    diff("diff of hunts", found, study("near miss", run_hunt, corridor(0.25), runs=150))
    duel = Scenario(game={"python": f"{DUEL}:Duel"}, goal={"when": "won"})
    study("policy", run_hunt, duel, runs=3000, max_findings=1)
    study("cavern", run_scan, CAVERN, steps=60_000)
    whole, walled = (
        levels.level("Castle", {"fixed": True, "wall": at}, finish="won") for at in (None, [9, 5])
    )
    diff(
        "diff of scans",
        study("castle", run_scan, whole, steps=8000),
        study("walled", run_scan, walled, steps=8000),
    )
    never = {"never": {"rich": "gold > 60"}}
    study("towns", run_scan, levels.level("Towns", **levels.WEALTH, **never), steps=20_000, seed=2)
    logger = home / "logger.py"
    logger.write_text(
        "class Game:\n    actions = ['GO']\n    reset = lambda self, seed, setup: {'x': 0}\n"
        "    step = lambda self, action, args: print('ERROR: no door at door.gd:7') or {'x': 1}\n"
    )
    study("error", run_scan, Scenario(game={"python": f"{logger}:Game"}), steps=300)
    return home


@pytest.mark.parametrize(
    ("kind", "said"),
    [
        (
            "exploit",
            [
                "1 exploit",
                "</script><b>",
                "worked in",
                "x >= 3 held, and x < -5 did not",
                "uncheese check",
            ],
        ),
        ("near miss", ["No exploit", "3 - x went from 3 down to 1.5", "Next:"]),
        ("policy", ["1 exploit", "DUCK", "winds_up"]),
        ("cavern", ["1 escape", "1 soft-lock", "leaves the bounds at x=", "Soft-lock at x=1"]),
        ("towns", ["1 loop", "Bug rich"]),
        ("error", ["1 error", "door.gd:7"]),
        ("map 0.6", ["1 sweet spot", "Where x is at least 0.", "uncheese diff"]),
        ("loadouts", ["Where deck has card number", "card number 1"]),
        ("choices", ["Where x is at least"]),
        ("band", ["10 settings", "in the band", "With x=0."]),
        ("slanted", ["The trade-off: for each 0.1 more", "less"]),
        ("plain rate", ["The rate is 6", "That is above 50%"]),
        (
            "diff of maps",
            ["1 sweet spot shrunk", "won fell from about", "setup.base was 0.6, and is now 0.35"],
        ),
        ("diff of hunts", ["1 exploit gone", "setup.stride was 1, and is now 0.25"]),
        ("diff of scans", ["reached different parts", "A route no longer works"]),
    ],
)
def test_the_first_screen_answers_on_a_phone(pages, open_report, kind, said):
    page = open_report(pages / kind, 360, 640)
    for text in [*said, "Next:"]:
        expect(page.locator("header")).to_contain_text(text)
    expect(page.locator("header")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_every_command_that_a_page_prints_runs(pages, open_report, tmp_path, monkeypatch):
    """On a copy, since `resume` changes a study. It stops at once, and not in ten minutes."""
    monkeypatch.chdir(tmp_path)
    verbs = set()
    for kind in ("exploit", "near miss", "policy", "error", "towns", "map 0.6", "band"):
        folder = shutil.copytree(pages / kind, pages.with_name(f"{pages.name} copies") / kind)
        for line in open_report(folder).locator(".command code").all_text_contents():
            _, verb, *rest = shlex.split(line)
            rest += ["--runs", "1"] * (verb == "resume")
            result = CliRunner().invoke(app, [verb, *rest], catch_exceptions=False)
            assert result.exit_code == (verb == "check" and "present" in result.output), line
            verbs.add(verb)
    assert verbs == {"replay", "check", "resume"}


def test_an_escape_opens_on_its_picture_just_before_the_marked_moment(pages, open_report):
    page = open_report(pages / "cavern", 390, 844)
    player = page.locator(".player").first
    expect(player.locator(".timeline")).to_be_visible()
    at, last = map(int, re.findall(r"\d+", player.locator(".step").inner_text()))
    assert 0 < at < last
    assert player.bounding_box()["y"] < 2 * 844


def test_a_stopped_study_says_so_and_how_to_go_on(corridor, restocked, open_report):
    page = open_report(restocked(corridor, state="interrupted").folder)
    expect(page.locator("header")).to_contain_text("Stopped early")
    expect(page.locator(".command").last).to_contain_text("uncheese resume")


def test_the_nearest_run_can_be_watched(pages, open_report):
    player = open_report(pages / "near miss").locator(".finding", has_text="The nearest run")
    expect(player.locator(".featured > :nth-child(3)")).to_have_text("1.5")


def test_many_choices_are_ranked_and_their_labels_do_not_collide(pages, open_report):
    page = open_report(pages / "choices")
    expect(page.locator(".ranking > table tr")).to_have_count(13)
    expect(page.locator(".ranking")).to_contain_text("this order may be luck")
    page.get_by_label("Across").select_option(index=0)
    for _ in range(2):
        for side, start, size in (("across", "x", "width"), ("up", "y", "height")):
            labels = (each.bounding_box() for each in page.locator(f".grid .{side}").all())
            boxes = sorted(labels, key=lambda box: box[start])
            assert boxes and all(a[start] + a[size] <= b[start] + 1 for a, b in pairwise(boxes))
        page.get_by_role("button", name="Swap").click()


def test_a_recommended_setting_is_on_the_map_and_can_be_watched(pages, open_report):
    page = open_report(pages / "band")
    expect(page.locator(".explorer .setting")).to_have_count(10)
    page.get_by_role("button", name="Watch a run with setting B").click()
    expect(page.get_by_role("dialog").locator(".step")).to_be_visible()


def test_letters_keep_apart_and_each_opens_its_own_run(pages, open_report):
    page = open_report(pages / "band", 390, 800)
    letters = page.locator(".explorer .setting")
    expect(letters).to_have_count(10)
    boxes = [each.bounding_box() for each in page.locator(".explorer .badge circle").all()]
    assert all(dist((a["x"], a["y"]), (b["x"], b["y"])) >= 20 for a, b in combinations(boxes, 2))
    for letter in letters.all():
        letter.click()
        expect(page.get_by_role("dialog")).to_contain_text(f"setting {letter.text_content()}")
        page.keyboard.press("Escape")


def test_letters_follow_the_sliders_which_agree_with_the_picture_after_back(pages, open_report):
    page = open_report(pages / "slanted")
    settings = [each.parameters["y"] for each in Study(pages / "slanted").results.recommended]
    slider, letters = page.get_by_role("slider", name="y"), page.locator(".explorer .setting")
    expect(letters).to_have_count(len(settings))
    value = round(settings[0], 2)
    slider.fill(f"{value:g}")
    near = [name for name, y in zip("ABCDEFGHIJ", settings, strict=False) if abs(y - value) <= 0.01]
    expect(letters).to_have_text(near)
    page.get_by_role("button", name="Swap").click()
    page.goto("about:blank")
    page.go_back()
    is_free = page.get_by_label("Any y").is_checked()
    expect(letters).to_have_count(len(settings if is_free else near))
    across = page.get_by_label("Across").locator("option:checked").text_content()
    expect(page.locator(".grid .name").first).to_have_text(across)


def test_a_slanted_rule_is_painted_where_it_holds(pages, open_report):
    painted = paint_of(open_report(pages / "slanted"))
    x, aim = (np.argwhere(painted > 0.5) / painted.shape * (1, 2)).T
    assert painted.mean() == pytest.approx(Study(pages / "slanted").results.share, abs=0.04)
    assert np.quantile(np.abs(x + aim / 2 - 1), 0.95) < 0.3


def test_a_loadout_page_leads_with_what_goes_together(pages, open_report):
    headings = open_report(pages / "loadouts").locator("article .card > :is(h2, .title)")
    assert headings.first.inner_text().startswith(("The strongest pairs", "1 Sweet spot"))
    expect(headings.last).to_contain_text("Choices of deck")


def test_a_patch_that_only_makes_scoring_harder_paints_nothing_new(tmp_path, open_report):
    table = load_scenario(SOCCER / "shooter-goalie.toml").as_table()
    studies = []
    for seed, reach in enumerate((2.6, 4)):
        scenario = Scenario(**table | {"setup": table["setup"] | {"keeper_reach": reach}})
        studies.append(run_map(scenario, out=tmp_path / f"{seed}", runs=1200, seed=seed, workers=1))
    write_diff_page(run_diff(*(each.folder for each in studies)), tmp_path / "report.html")
    page = open_report(tmp_path)
    expect(page.locator("header")).to_contain_text("scored fell from about")
    for x, z in product(("-3", "0", "3"), ("0", "2.5", "5")):
        page.get_by_role("slider", name="goalie_x").fill(x)
        page.get_by_role("slider", name="goalie_z").fill(z)
        red, _, blue, opacity = pixels_of(page).T
        assert (blue > red)[opacity > 0].all()
    page.get_by_label("Any goalie_x").check()
    page.get_by_label("Any goalie_z").check()
    assert paint_of(page).any()


@pytest.mark.parametrize(
    ("hold", "step_seconds", "works", "verdict"),
    [
        (3, 0.33, 28, "Yes: it mostly still works"),
        (3, 0.33, 1, "Yes, with some practice: each input must come within 0.33 s."),
        (30, 1 / 60, 1, "Hardly: each input must come within 0.017 s."),
        (1, 1 / 60, 28, "Hardly: it needs 60 inputs a second."),
        (3, None, 1, "Yes, if the game waits"),
    ],
)
def test_the_verdict_on_whether_a_person_can_do_it(hold, step_seconds, works, verdict):
    counts = {"successes": works, "trials": 30, "interval": (0, 1)}
    exploit = Finding(
        **{"kind": "exploit", "oracle": "goal", "seed": 0, "signature": Signature(), **counts},
        actions=[Move(name, hold=hold) for name in "ABABABABAB"],
        leeway=Leeway(early=Rate(**counts), late=Rate(**counts)),
    )
    assert person.verdict(exploit, step_seconds).startswith(verdict)


def test_every_page_opens_in_firefox_with_no_error(pages, shooter_goalie, need, tmp_path):
    shutil.copy(shooter_goalie.folder / "report.html", tmp_path / "pitch.html")
    (tmp_path / "broken.html").write_text("<script>noSuchFunction()</script>")
    shown = [*pages.glob("*/report.html"), tmp_path / "pitch.html", tmp_path / "broken.html"]
    frames = "".join(f'<iframe src="{each.as_uri()}" width=900></iframe>' for each in shown)
    (tmp_path / "all.html").write_text(frames)
    (profile := tmp_path / "profile").mkdir()
    lines = (f'user_pref("{name}", {value});' for name, value in FIREFOX_PREFERENCES.items())
    (profile / "user.js").write_text("\n".join(lines))
    words = [
        "--headless",
        "--no-remote",
        "--profile",
        profile,
        "--screenshot",
        tmp_path / "all.png",
    ]
    done = subprocess.run(
        [need("firefox-esr"), *words, (tmp_path / "all.html").as_uri()],
        env={"HOME": str(tmp_path), "PATH": "/usr/bin:/bin"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=180,
    )
    errors = [line for line in done.stdout.splitlines() if "error: file:" in line]
    assert len(errors) == 1 and "noSuchFunction" in errors[0], done.stdout
