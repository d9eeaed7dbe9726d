"""Each kind of page says on its first screen what was found, where, and what to do next."""

import shutil
import subprocess
from itertools import pairwise
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.scans import levels
from uncheese import Scenario, load_scenario, run_diff, run_hunt, run_map, run_scan
from uncheese.report import person
from uncheese.report.diffs import write_diff_page
from uncheese.results import Finding, Leeway, Rate
from uncheese.runs import Move
from uncheese.signatures import Signature

pytestmark = pytest.mark.slow

DUEL = Path(__file__).parents[1] / "map" / "duel.py"
CAVERN = Path(levels.__file__).parents[2] / "src/uncheese/cavern/cavern-scan.toml"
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
        ("plain rate", ["The rate is 6", "That is above 50%"]),
        (
            "diff of maps",
            ["1 sweet spot shrunk", "fewer runs of 100", "setup.base was 0.6, and is now 0.35"],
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


def test_a_diff_paints_what_went_and_what_is_left(pages, open_report):
    page = open_report(pages / "diff of maps")
    colours = page.locator(".paint").evaluate(
        """async (paint) => {
          const image = Object.assign(new Image(), { src: paint.getAttribute("href") });
          await image.decode();
          const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
          context.drawImage(image, 0, 0);
          const row = context.getImageData(0, 9, image.width, 1).data;
          const starts = [0.02, 0.4, 0.95].map((at) => 4 * Math.floor(at * image.width));
          return starts.map((start) => [...row.slice(start, start + 4)]);
        }"""
    )
    bare, gone, left = colours
    assert bare[3] == 0 and gone[2] > gone[0] and left[0] > left[2]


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
