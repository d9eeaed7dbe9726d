"""The commands for after a patch: `check` and `diff`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from uncheese.cli import options
from uncheese.cli.options import RunnerFlags, with_flags
from uncheese.cli.output import print_json
from uncheese.errors import writing_to


@with_flags
def check(
    paths: Annotated[
        list[Path],
        Argument(metavar="PATH...", help="Finding files, folders of them, or a capped scenario."),
    ],
    flags: RunnerFlags,
    runs: Annotated[
        int | None,
        Option(metavar="N", min=100, help="For the search near each finding. Default: 1,500."),
    ] = None,
    time: Annotated[str | None, Option(metavar="10m", help="A limit on the whole check.")] = None,
    seed: options.Seed = 0,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Write JUnit XML.")] = None,
    markdown: Annotated[
        Path | None, Option(metavar="FILE", help="Write a summary for a pull request.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Are these findings still there? Says present, moved, fixed, inconclusive or error."""
    from rich.console import Console

    from uncheese.check.command import run_check
    from uncheese.check.verdict import exit_status
    from uncheese.report import ci as report
    from uncheese.report.terminal import say

    console = Console(stderr=as_json)
    checks = run_check(
        *paths,
        runs=runs,
        seed=seed,
        time=time,
        each=lambda one: report.print_check(console, one),
        **flags.keywords(),
    )
    say(console, report.headline(checks), "bold")
    if as_json:
        print_json(report.checks_document(checks))
    for file, as_text in ((junit, report.as_junit), (markdown, report.as_markdown)):
        if file:
            with writing_to(file):
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(as_text(checks), encoding="utf-8")
    raise Exit(exit_status(checks))


def diff(
    before: Annotated[Path, Argument(metavar="STUDY", help="A study of the old build.")],
    after: Annotated[Path, Argument(metavar="STUDY", help="A study of the new build.")],
    out: Annotated[
        Path | None, Option(metavar="FILE", help="The page. Default: diff.html in the new study.")
    ] = None,
    play: Annotated[bool, Option(help="Try each study's findings on the other's build.")] = True,
    trust: options.Trust = False,
    workers: options.Workers = None,
    as_json: options.AsJson = False,
) -> None:
    """What changed between two builds? Shows what is new, gone, grown or shrunk."""
    from rich.console import Console

    from uncheese.check.diff import run_diff
    from uncheese.report import diffs
    from uncheese.report.terminal import say

    result = run_diff(before, after, play=play, trust=trust, workers=workers)
    page = out or after / "diff.html"
    diffs.write_diff_page(result, page)
    if as_json:
        print_json(diffs.diff_document(result) | {"page": str(page)})
    else:
        diffs.print_diff(Console(), result)
        say(Console(), f"\nThe page is {page}")
