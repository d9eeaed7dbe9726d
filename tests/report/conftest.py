"""A few small real studies and one browser, shared by all of the report's tests."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import sync_playwright
from typer.testing import CliRunner

import uncheese.soccer
from uncheese import Study, load_scenario, run_hunt, run_map
from uncheese.cli.app import app
from uncheese.report.files import write_study_files
from uncheese.study.store import Store

SOCCER = Path(uncheese.soccer.__file__).parent / "scenarios"
QUIET = "gpu", "quic", "background-networking", "component-update", "sync"


@pytest.fixture(scope="session")
def arena(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report") / "arena"
    shutil.copytree(Path(__file__).parent / "arena", folder)
    level = Image.new("RGB", (500, 300), "#e9e2d0")
    ImageDraw.Draw(level).rectangle((340, 0, 360, 200), fill="#7a6a55")
    level.save(folder / "level.png")
    return folder


@pytest.fixture(scope="session")
def corridor(arena):
    """A hunt with an exploit that sometimes fails, and a crash."""
    return run_hunt(arena / "corridor.toml", out=arena / "corridor", runs=400, seed=0, workers=1)


@pytest.fixture(scope="session")
def ten_parameters(arena):
    return run_map(arena / "range.toml", out=arena / "range", runs=1200, workers=1)


@pytest.fixture(scope="session")
def shooter_goalie(arena):
    return run_map(SOCCER / "shooter-goalie.toml", out=arena / "shooter", runs=500, workers=1)


@pytest.fixture(scope="session")
def corner(arena):
    """With a threshold so low that a few runs prove a region."""
    scenario = load_scenario(SOCCER / "corner-map.toml")
    easy = scenario.model_copy(update={"map": scenario.map.model_copy(update={"threshold": 0.1})})
    return run_map(easy, out=arena / "corner", runs=600, workers=1)


@pytest.fixture(scope="session")
def command():
    """Returns what a command printed. A user's mistake is raised."""

    def run(*words):
        result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    return run


@pytest.fixture(scope="module")
def browser(need):
    program, flags = need("chromium"), [f"--disable-{name}" for name in QUIET]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def open_report(browser):
    """Every page that a test opens must log nothing and ask for nothing."""
    pages, complaints = [], []

    def open_(folder, width=1280, height=800, name="report.html", **options):
        url = (folder / name).resolve().as_uri()
        page = browser.new_page(viewport={"width": width, "height": height}, **options)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("request", lambda sent: sent.url == url or complaints.append(sent.url))
        page.goto(url)
        pages.append(page)
        return page

    yield open_
    for page in pages:
        page.close()
    assert complaints == []


@pytest.fixture
def restocked(tmp_path):
    """A copy of a study with other results or more runs, and its files written again."""

    def copy(study, *, state="finished", samples=(), **results):
        folder = shutil.copytree(study.folder, tmp_path / "copy")
        status = study.status.model_copy(update={"state": state, "runs": len(samples) or 1000})
        with closing(Store(folder, writable=True)) as store, store.transaction():
            store.put_results(study.results.model_copy(update=results))
            store.put(status=status)
            store.add_samples(samples)
        write_study_files(Study(folder))
        return Study(folder)

    return copy
