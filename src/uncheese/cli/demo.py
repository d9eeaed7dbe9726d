from collections.abc import Callable
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from uncheese.cli import options
from uncheese.cli.output import show_study
from uncheese.cli.report import open_in_browser
from uncheese.errors import writing_to

if TYPE_CHECKING:
    from uncheese.study.stored import Study

# In runs, so that every machine shows the same result.
HUNT_RUNS = 4000
MAP_RUNS = 9000


def demo(
    seed: options.Seed = 0,
    workers: options.Workers = None,
    out: options.Out = None,
    open_it: Annotated[bool, Option("--open/--no-open", help="Open the report.")] = True,
) -> None:
    """Hunt and map the corner kick of a sample soccer game, and open the report."""
    from rich.console import Console

    from uncheese.api import run_hunt, run_map
    from uncheese.report.files import REPORT_NAME
    from uncheese.report.html import write_report
    from uncheese.report.terminal import say
    from uncheese.study.folder import make_folder, require_empty

    if out is not None:
        require_empty(out)
    folder, console = make_folder(out, "demo"), Console()

    def study(verb: str, run: Callable[..., "Study"], **budget: int) -> "Study":
        scenario = _copy_scenario(f"corner-{verb}.toml", folder)
        start = partial(run, scenario, out=folder / verb, seed=seed, workers=workers, **budget)
        return show_study(lambda listener: start(listener=listener), as_json=False)

    say(console, "1 of 2: hunting for a corner that nearly always works.", "bold")
    hunted = study("hunt", run_hunt, runs=HUNT_RUNS, max_findings=1)
    say(console, "\n2 of 2: mapping where a corner should land.", "bold")
    mapped = study("map", run_map, runs=MAP_RUNS)
    page = folder / REPORT_NAME
    write_report([mapped, hunted], page)
    is_open = open_it and open_in_browser(page)
    say(console, f"\n{'Opened' if is_open else 'To see both, open'} {page}", "bold")


def _copy_scenario(name: str, folder: Path) -> Path:
    """Beside the studies, where the reader can change it and run it again."""
    with writing_to(folder):
        (folder / name).write_bytes((files("uncheese.soccer") / "scenarios" / name).read_bytes())
    return folder / name
