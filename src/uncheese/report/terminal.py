"""The live progress display and the closing summary."""

from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
from rich.text import Text

from uncheese.report import summary, words
from uncheese.results import Finding, Region, Results
from uncheese.study.records import Status
from uncheese.study.stored import Study

LOG_EVERY_SECONDS = 30  # where there is no terminal to redraw


def say(console: Console, text: str, style: str = "", indent: int = 0) -> None:
    """All text goes through here, so none is read as markup. Lines stay whole for copying."""
    margin = " " * indent
    console.print(
        Text(margin + words.printable(text).replace("\n", f"\n{margin}"), style), soft_wrap=True
    )


class LiveProgress:
    def __init__(self, console: Console) -> None:
        self._console = console
        columns = (
            BarColumn(20),
            TaskProgressColumn(),
            TextColumn("{task.description}", markup=False),
        )
        self._bar = Progress(
            *columns, console=console, transient=True, disable=not console.is_terminal
        )
        self._task = self._bar.add_task("Starting the game", total=1)
        self._logged_at = 0.0

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *error: object) -> None:
        if self._console.is_terminal:
            self._bar.stop()

    def notice(self, text: str) -> None:
        say(self._console, text, "yellow")

    def progress(self, status: Status, results: Results) -> None:
        limits = status.limits
        spent = (
            (status.runs, limits.runs),
            (status.steps, limits.steps),
            (status.seconds, limits.seconds),
        )
        share = max(used / limit for used, limit in spent if limit)
        text = f"{status.runs:,} runs, {status.steps:,} steps, {words.duration(status.seconds)}"
        text += f", {len(results.findings) + len(results.regions)} found"
        if results.leads and not results.findings:
            text += f", best lead {results.leads[0].successes}/{results.leads[0].trials}"
        self._bar.update(self._task, completed=share, description=text)
        if not self._console.is_terminal and status.seconds >= self._logged_at + LOG_EVERY_SECONDS:
            self._logged_at = status.seconds
            say(self._console, f"{share:.0%}: {text}")


def print_summary(console: Console, study: Study) -> None:
    results = study.results
    say(console, summary.question(study), "dim")
    say(console, summary.headline(study), "bold")
    for number, finding in enumerate(results.findings, 1):
        _print_finding(console, f"{number}. {finding.kind.capitalize()}", finding)
        say(console, words.command("replay", study.file_of(finding)), "dim", 3)
    for number, region in enumerate(results.regions, 1):
        _print_region(console, f"{number}. Sweet spot", region)
    for lead in results.leads:
        _print_finding(console, "Lead, not confirmed", lead)
    for region in results.region_leads[:3]:
        _print_region(console, "Lead, not confirmed", region)
    console.print()
    has_answer = results.regions or any(not finding.fault for finding in results.findings)
    tried = [] if has_answer else summary.what_was_tried(study)
    for line in [*tried, *summary.map_insights(study), *summary.caveats(study)]:
        say(console, line)
    say(console, f"The study is in {study.folder}. Open report.html there to see it.")
    say(console, summary.how_to_go_on(study))


def _print_finding(console: Console, title: str, finding: Finding) -> None:
    console.print()
    say(console, f"{title}: {words.actions(finding.actions)}", "bold")
    for line in words.details(finding):
        say(console, line, indent=3)
    for line in finding.fault.log[-5:] if finding.fault else ():
        say(console, f"| {line}", "dim", 3)


def _print_region(console: Console, title: str, region: Region) -> None:
    console.print()
    say(console, f"{title}: {words.percent(region.share)} of the space", "bold")
    say(console, words.rate(region), indent=3)
    for line in words.rules(region):
        say(console, line, indent=3)
