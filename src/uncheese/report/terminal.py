"""What the terminal shows: live progress, a study's summary and a replay."""

from itertools import groupby
from textwrap import shorten
from typing import Self

from rich.cells import cell_len, set_cell_size
from rich.console import Console, Group
from rich.live import Live
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
from rich.text import Text

from uncheese.report import goals, maps, person, scans, story, summary, words
from uncheese.report.code import CodeReport
from uncheese.report.words import ENDINGS
from uncheese.results import Finding, Region, Results
from uncheese.runs import GOAL, Hit, Moment, Values
from uncheese.scenario.fields import fields_of
from uncheese.study.records import Status
from uncheese.study.replay import Replay
from uncheese.study.study import Study

FIRST_LOG_SECONDS, LOG_EVERY_SECONDS = 5, 30  # where there is no terminal to redraw

MOST_LIVE_FINDINGS = 8
MOST_FURTHER_RULES = 4  # of a region, beyond its first
MOST_TABLES, TOP_ROWS, BOTTOM_ROWS = 4, 10, 3
MOST_PARTS = 12  # of one line
MOST_ITEMS_OF_A_LIST = 4
LONGEST_VALUE = 60


def say(console: Console, text: str, style: str = "", indent: int = 0) -> None:
    """Prints text that is never read as markup. Lines stay whole for copying."""
    margin = " " * indent
    console.print(
        Text(margin + words.printable(text).replace("\n", f"\n{margin}"), style), soft_wrap=True
    )


class LiveProgress:
    """A progress bar and the findings so far, or lines now and then where there is no terminal."""

    def __init__(self, console: Console) -> None:
        self._console = console
        columns = (
            BarColumn(20),
            TaskProgressColumn(),
            TextColumn("{task.description}", markup=False),
        )
        self._bar = Progress(*columns, console=console)
        self._task = self._bar.add_task("Starting the game", total=1)
        self._live = Live(self._bar, console=console, transient=True)
        self._findings: list[Finding] = []
        self._next_log: float = FIRST_LOG_SECONDS

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._live.start(refresh=True)
        return self

    def __exit__(self, *error: object) -> None:
        if self._console.is_terminal:
            self._live.stop()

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
        if results.coverage and results.coverage.axes:
            text += f", {words.count(results.coverage.places, 'place')}"
        text += f", {len([*results.findings, *results.regions, *results.recommended])} found"
        if results.leads and results.leads[0].evidence == "rate" and not results.findings:
            text += f", best lead {results.leads[0].successes}/{results.leads[0].trials}"
        self._bar.update(self._task, completed=share, description=text)
        if self._console.is_terminal and results.findings is not self._findings:
            self._findings = results.findings
            lines = (
                Text(line, no_wrap=True, overflow="ellipsis") for line in _as_they_stand(results)
            )
            self._live.update(Group(self._bar, *lines))
        if not self._console.is_terminal and status.seconds >= self._next_log:
            self._next_log = status.seconds + LOG_EVERY_SECONDS
            say(self._console, "\n".join([f"{share:.0%}: {text}", *_as_they_stand(results)]))


def _as_they_stand(results: Results) -> list[str]:
    """Gives each finding one line."""
    lines = []
    for finding in results.findings[:MOST_LIVE_FINDINGS]:
        said = f" ({finding.fault.message:.{LONGEST_VALUE}})" if finding.fault else ""
        line = f"  {words.heading(finding)}{said}: {shorten(words.what(finding), 200)}"
        lines.append(words.printable(line).replace("\n", " "))
    more = len(results.findings) - len(lines)
    return lines + [f"  and {more} more"] * bool(more)


def print_summary(console: Console, study: Study) -> None:
    results = study.results
    say(console, summary.question(study), "dim")
    say(console, summary.headline(study), "bold")
    at_start = [each for each in results.findings if each.signature.is_logged_at_start]
    at_start = at_start if at_start[1:] else []
    others = [each for each in results.findings if each not in at_start]
    for number, finding in enumerate(others, 1):
        _print_finding(console, f"{number}. {words.heading(finding)}", finding, study)
        if finding.advantage and number > 1:
            say(console, summary.SIMPLER, indent=3)
        for line in filter(None, _of_an_exploit(finding, study)):
            say(console, line, indent=3)
        say(console, words.command("replay", study.file_of(finding)), "dim", 3)
    _print_start_errors(console, at_start, len(others) + 1, study)
    settings = [maps.setting_row(each, study.scenario) for each in results.recommended]
    _print_table(console, "Recommended settings, each measured on fresh runs", settings, study)
    for number, region in enumerate(results.regions, 1):
        _print_region(console, f"{number}. {maps.noun(study.scenario).capitalize()}", region)
    _print_tables(console, study)
    for lead in results.leads:
        kind = "" if lead.oracle == GOAL else f", {words.title(lead)}"
        _print_finding(console, f"Lead{kind}, not confirmed", lead, study)
    for region in results.region_leads[: 1 if results.recommended else 3]:
        _print_region(console, "Lead, not confirmed", region)
    _print_routes(console, study)
    console.print()
    has_answer = maps.found(study) or any(each.oracle == GOAL for each in results.findings)
    tried = [] if has_answer else summary.what_was_tried(study)
    went = scans.where_it_went(study)
    went += code.sentences() if (code := CodeReport.of(study)) else []
    for line in [*tried, *went, *summary.map_insights(study), *summary.caveats(study)]:
        say(console, line)
    if not has_answer and not results.findings and study.status.state == "finished":
        say(console, f"Next: {summary.next_step(study)}")
    say(console, f"The study is in {study.folder}. Open report.html there to see it.")
    say(console, summary.how_to_go_on(study))


def _print_start_errors(console: Console, errors: list[Finding], first: int, study: Study) -> None:
    if errors:
        console.print()
        say(console, "Logged as the game starts, with no action:", "bold")
    for number, error in enumerate(errors, first):
        assert error.fault
        where = f" (at {error.signature.code})" if error.signature.code else ""
        say(console, f"{number}. {error.fault.message}{where}", indent=3)
        say(console, words.command("replay", study.file_of(error)), "dim", 6)


def _of_an_exploit(finding: Finding, study: Study) -> list[str]:
    if finding.oracle != GOAL:
        return []
    lines = [goals.parts_that_held(run, study.scenario) for run in finding.recordings[:1]]
    if finding.leeway:
        lines.append(f"Can a person do it? {person.verdict(finding, study.info.step_seconds)}")
    return lines


def _print_routes(console: Console, study: Study) -> None:
    for name, is_reached in study.results.reached.items():
        console.print()
        say(console, f"Reached {name}:" if is_reached else f"Not reached: {name}", "bold")
        for route in (each for each in study.routes if each.name == name):
            say(console, story.in_a_line(route, study), indent=3)
            say(console, words.command("replay", study.file_of(route)), "dim", 3)


def _print_finding(console: Console, title: str, finding: Finding, study: Study) -> None:
    console.print()
    say(console, f"{title}: {story.in_a_line(finding, study)}", "bold")
    for line in words.details(finding):
        say(console, line, indent=3)
    log = finding.fault.log if finding.fault else ()
    for line in log[1:5] if finding.signature.is_logged else log[-5:]:
        say(console, f"| {line}", "dim", 3)


def _print_region(console: Console, title: str, region: Region) -> None:
    console.print()
    if not region.rules:
        say(console, f"{title}: {words.values(region.parameters)}", "bold")
        say(console, words.rate(region), indent=3)
        return
    say(console, f"{title}: {words.percent(region.share)} of the space", "bold")
    say(console, maps.first_sentence(region), indent=3)
    rest = [line for _, line in maps.further_rules(region)]
    say(console, maps.whole_rate(region), indent=3)
    if len(rest) > MOST_FURTHER_RULES:
        rest[MOST_FURTHER_RULES - 1 :] = [f"and {len(rest) - MOST_FURTHER_RULES + 1} more rules"]
    for line in rest:
        say(console, line, "dim", 3)


def _print_tables(console: Console, study: Study) -> None:
    results, scenario = study.results, study.scenario
    rows = [maps.pair_row(pair, scenario) for pair in results.pairs]
    _print_table(console, "The strongest pairs", rows, study)
    for name, table in maps.longest_first(results.rankings)[:MOST_TABLES]:
        rows = [maps.choice_row(each, scenario) for each in table]
        if len(rows) > TOP_ROWS + BOTTOM_ROWS + 1:
            gap = maps.Row(f"({len(rows) - TOP_ROWS - BOTTOM_ROWS:,} more)", "", "", "")
            rows[TOP_ROWS:-BOTTOM_ROWS] = [gap]
        _print_table(console, f"Choices of {name}, the strongest first", rows, study)
        for line in maps.remarks(table):
            say(console, line, indent=3)


def _print_table(console: Console, title: str, rows: list[maps.Row], study: Study) -> None:
    if not rows:
        return
    console.print()
    say(console, title, "bold")
    heading = maps.Row("", "mean" if study.scenario.map.metric else "rate", "95% interval", "runs")
    rows = [row._replace(label=words.printable(row.label).replace("\n", " ")) for row in rows]
    widths = [max(map(cell_len, cells)) for cells in zip(heading, *rows, strict=True)]
    for row in (heading, *rows):
        label = set_cell_size(row.label, widths[0])
        figures = (cell.rjust(width) for cell, width in zip(row[1:4], widths[1:], strict=False))
        say(console, "  ".join([label, *figures, row.note]).rstrip(), "dim" * (row is heading), 3)


def print_replay(console: Console, replay: Replay) -> None:
    live, outcome = replay.live, replay.outcome
    start = words.values(live.inputs.setup | live.inputs.parameters)
    say(console, f"Seed {live.seed}{f', with {start}' if start else ''}", "bold")
    for number, rule in enumerate(words.policy(live.inputs) if live.inputs.policy else (), 1):
        say(console, f"Rule {number}: {rule}")
    before: Values = {}
    for moment in live.moments:
        fields = fields_of(moment.state)
        say(
            console,
            f"{moment.step:>5}  {what_led_to(moment):<12}  {_news(before, fields)}".rstrip(),
        )
        before = fields
    if outcome.skipped:
        skipped = [live.inputs.actions[place] for place in outcome.skipped]
        say(console, f"Skipped as not legal: {words.actions(skipped)}.")
    say(
        console,
        f"{words.count(outcome.steps, 'step')}. {words.ending(outcome.ending, replay.scenario)}",
        "bold",
    )
    for hit in outcome.hits:
        if hit.oracle != outcome.ending:  # which has been said
            say(console, f"At step {hit.step}: {hit.oracle}. {_what_was_seen(hit)}".rstrip())
    if outcome.metric is not None:
        name = f"`{replay.scenario.goal.number}`" if replay.scenario.goal.number else "The metric"
        say(console, f"{name} was {words.value(outcome.metric)}.")
    if outcome.fault:
        say(console, "\n| ".join([outcome.fault.message, *outcome.fault.log]), indent=3)
    say(console, _comparison(replay))
    if isinstance(subject := replay.subject, Finding) and replay.has_missed:
        check = "`uncheese check` can prove a fix"
        say(console, f"The {words.title(subject)} did not happen this time. {check}.", "bold")


def _what_was_seen(hit: Hit) -> str:
    if hit.fault:
        return " at ".join(filter(None, [hit.fault.message, hit.signature.code]))
    return hit.detail or hit.signature.cause


def what_led_to(moment: Moment) -> str:
    rule = "" if moment.rule is None else f" (rule {moment.rule + 1})"
    return words.move(moment.move) + rule if moment.move else "reset"


def _news(before: Values, fields: Values) -> str:
    """Lists the fields that changed. A list in which much changed is only named."""
    changed = [name for name in fields if name not in before or fields[name] != before[name]]
    parts = []
    for owner, group in groupby(changed, key=lambda name: name.partition("[")[0]):
        names = list(group)
        if len(names) > MOST_ITEMS_OF_A_LIST:
            parts.append(f"{owner} ({len(names)} items)")
        else:
            parts += [f"{name}={words.value(fields[name]):.{LONGEST_VALUE}}" for name in names]
    more = f" and {len(parts) - MOST_PARTS} more" if len(parts) > MOST_PARTS else ""
    return ", ".join(parts[:MOST_PARTS]).replace("\n", " ") + more


def _comparison(replay: Replay) -> str:
    subject, departure = replay.subject, replay.departure
    if replay.recorded is None:
        if (
            isinstance(subject, Finding)
            and subject.seed == replay.live.seed
            and not subject.baseline
        ):
            then = (
                "met the goal" if subject.oracle == GOAL else f"showed the {words.title(subject)}"
            )
            return f"When it was found, this seed {then}. No recording is at hand to compare with."
        return "There is no recording of this seed to compare with."
    if departure is None:
        return "It played the same as the recorded run."
    is_exact = departure.agreed_at in (None, departure.step - 1, departure.step)
    when = "at" if is_exact else f"after step {departure.agreed_at}, and by"
    opening = f"It departed from the recorded run {when} step {departure.step}"
    if departure.field is None:
        return f"{opening}, by ending differently. Then: {ENDINGS[departure.recorded]}"
    then, now = words.value(departure.recorded), words.value(departure.now)
    return f"{opening}: {departure.field} was {then}, and is now {now}."
