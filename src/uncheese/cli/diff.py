from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from uncheese.cli import options
from uncheese.cli.output import print_json


def diff(
    before: Annotated[Path, Argument(metavar="STUDY", help="A study of the old build.")],
    after: Annotated[Path, Argument(metavar="STUDY", help="A study of the new build.")],
    out: Annotated[
        Path | None, Option(metavar="FILE", help="The page. Default: diff.html in the new study.")
    ] = None,
    play: Annotated[bool, Option(help="Try each study's findings on the other's build.")] = True,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """What changed between two builds? Shows what is new, gone, grown or shrunk."""
    from rich.console import Console

    from uncheese.check.diff import run_diff
    from uncheese.report import diffs
    from uncheese.report.terminal import say

    result = run_diff(before, after, play=play, workers=workers)
    page = out or after / "diff.html"
    diffs.write_diff_page(result, page)
    if as_json:
        print_json(diffs.diff_document(result) | {"page": str(page)})
    else:
        diffs.print_diff(Console(), result)
        say(Console(), f"\nThe page is {page}")
