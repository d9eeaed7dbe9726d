"""The commands that show results: `report` and `replay`."""

import os
import webbrowser
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from uncheese.cli import options
from uncheese.errors import UsageError, writing_to

if TYPE_CHECKING:
    from uncheese.study.study import Study


IMAGE_SUFFIXES = (".png", ".svg")


def report(
    study: options.StudyPath,
    open_it: Annotated[bool, Option("--open", help="Open it in a browser.")] = False,
    export: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Also save a map as .png or .svg, or its runs as .csv."),
    ] = None,
    axes: Annotated[
        str | None, Option(metavar="X,Y", help="The two parameters or features of that picture.")
    ] = None,
    trust: options.Trust = False,
) -> None:
    """Write STUDY/report.html again, also for a study that is running or was stopped.

    It starts no game, and follows the scenario's [report] table as it is today.
    """
    from rich.console import Console

    from uncheese.report.files import REPORT_NAME
    from uncheese.report.html import write_report
    from uncheese.report.terminal import say
    from uncheese.study.study import Study

    stored, console = Study(study, trust=trust), Console()
    names = None if axes is None else [name.strip() for name in axes.split(",")]
    if names and (len(set(names)) != 2 or len(names) != 2 or not export):
        raise UsageError(
            "--axes takes two names, and goes with --export: --axes x,y --export map.png"
        )
    page = study / REPORT_NAME
    for problem in write_report([stored], page):
        say(Console(stderr=True), problem, "yellow")
    say(console, f"Wrote {page}")
    for file in export or ():
        _export(stored, file, names)
        say(console, f"Wrote {file}")
    if open_it and not open_in_browser(page):
        say(console, "No browser could be opened here.")


def open_in_browser(page: Path) -> bool:
    """Opens a page if there is a desktop, and says whether it did.

    Without a desktop, Python would start a text browser that takes over the terminal.
    """
    from uncheese.games.godot.launch import has_display

    has_desktop = has_display() or "BROWSER" in os.environ
    try:
        return has_desktop and webbrowser.open(page.resolve().as_uri())
    except (webbrowser.Error, OSError):
        return False


def _export(study: "Study", file: Path, axes: list[str] | None) -> None:
    if study.spec.verb != "map":
        raise UsageError(
            f"--export is for maps, and {study.folder} is a hunt. For a picture of a finding, "
            "run: uncheese replay FINDING --gif FILE"
        )
    if file.suffix.lower() in IMAGE_SUFFIXES:
        from uncheese.report.images import write_map_image

        write_map_image(study, file, axes)
    elif file.suffix.lower() == ".csv":
        from uncheese.report.files import write_samples_csv

        with writing_to(file):
            write_samples_csv(study, file)
    else:
        raise UsageError(f"--export: {file} must end in .png, .svg or .csv.")


def replay(
    finding: Annotated[Path, Argument(metavar="FINDING", help="A finding's or a region's file.")],
    seed: Annotated[
        int | None, Option(metavar="N", help="Default: the seed of the recorded run.")
    ] = None,
    watch: Annotated[
        bool, Option("--watch", help="Play at human speed. A Godot 4 game opens its window.")
    ] = False,
    gif: Annotated[Path | None, Option(metavar="FILE", help="Save the run as a GIF.")] = None,
    attach: options.Attach = False,
) -> None:
    """Play a finding again on the live game, step by step.

    If it departs from the recorded run, the first step and field that differ are named.
    """
    from rich.console import Console

    from uncheese.report.terminal import print_replay, say
    from uncheese.study.replay import replay as play_again

    console, tell = Console(), partial(say, Console(stderr=True), style="yellow")
    played = play_again(
        finding, seed=seed, watch=watch, film=bool(gif), invite=tell if attach else None
    )
    print_replay(console, played)
    if gif:
        from uncheese.report.drawing import Drawing
        from uncheese.report.gif import write_gif

        drawing = Drawing(played.scenario).with_levels_of(played.study)
        write_gif(played.live, drawing, played.step_seconds, gif)
        for problem in drawing.problems:
            tell(problem)
        say(console, f"Wrote {gif}")
