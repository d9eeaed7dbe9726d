"""A diff in the terminal, as JSON and as a page."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from rich.console import Console

from uncheese.check.coverage_diff import Reach
from uncheese.check.diff import Diff
from uncheese.check.verdict import Change, ChangedPart, Trend
from uncheese.coverage import shared_widths, visits_in
from uncheese.oracles.rules import ROUTE
from uncheese.report import maps, scans, words
from uncheese.report.drawing import Drawing
from uncheese.report.html import heat
from uncheese.report.html.packing import Packer, page_data
from uncheese.report.html.page import write_page
from uncheese.report.map_figure import MapFigure
from uncheese.report.terminal import say
from uncheese.results import Finding, Region, Rule
from uncheese.runs import Values
from uncheese.scenario import Scenario
from uncheese.scenario.fields import fields_of
from uncheese.study.finding_files import as_document

UNTRUSTED = (
    "A study that comes from another user, machine or release names a game that was not started. "
    "If you trust it, add --trust to play the findings on it."
)
MOST_CHOICES, MOST_SETTINGS = 12, 4
IN_BOTH, GAINED, LOST = "#d9dee4", "#1d5fbf", "#c2410c"
MEANINGS = {
    Trend.SAME: "Any difference could be noise.",
    Trend.UNSURE: "Only one study has it, and the other may just have missed it.",
}


class _Row(NamedTuple):
    change: Change
    title: str
    before: list[str]
    after: list[str]
    evidence: list[str]


def headline(diff: Diff) -> str:
    counts = Counter((_noun(each), each.trend) for each in diff.changes if each.is_change)
    listed = ", ".join(
        f"{words.count(n, noun, words.PLURALS.get(noun, ''))} {trend}"
        for (noun, trend), n in counts.items()
    )
    unsure = sum(change.trend is Trend.UNSURE for change in diff.changes)
    answer = f"Changed: {listed}." if counts else "No change is shown beyond noise."
    if moved := [each for each in diff.rates if each.is_change]:
        choices = sum(each.pick is not None for each in moved)
        parts = ["the overall result"] * (moved[0].pick is None)
        parts += [f"the result of {words.count(choices, 'choice')}"] * bool(choices)
        rest = words.listed(parts)
        answer = f"{answer} Also: {rest}." if counts else f"Changed: {rest}."
    if diff.gained or diff.lost:
        answer = answer if counts else "No finding has changed."
        answer += " The two scans reached different parts of the game."
    return f"{answer} {unsure} could not be compared." if unsure else answer


def caveats(diff: Diff) -> list[str]:
    is_unsure = any(change.trend is Trend.UNSURE for change in diff.changes)
    return [UNTRUSTED] * (is_unsure and not (diff.before.is_trusted and diff.after.is_trusted))


def title(change: Change) -> str:
    subject = [*change.after, *change.before][0]
    return (
        f"{words.title(subject)} {words.what(subject)}"
        if isinstance(subject, Finding)
        else _noun(change)
    )


def _noun(change: Change) -> str:
    subject = [*change.after, *change.before][0]
    if isinstance(subject, Region):
        return "region" if subject.is_in_band else "sweet spot"
    return words.title(subject.model_copy(update={"name": None}))


def side(subjects: Sequence[Finding | Region]) -> list[str]:
    """Describes what one build shows of a change."""
    lines = []
    for subject in subjects:
        if isinstance(subject, Region):
            # Its rate is left out: a spot that has lost its weak edges has a higher one.
            lines.append(
                f"{words.percent(subject.share)} of the space. {maps.first_sentence(subject)}"
            )
        elif subject.evidence != "once":
            lines.append(words.rate(subject))
        else:
            how_often = "" if subject.search else f"; {words.rate(subject)}"
            lines.append(f"{'happens' if subject.recurs else 'did not recur'}{how_often}")
    return lines or ["not found"]


def evidence(change: Change, scenario: Scenario) -> list[str]:
    lines = [MEANINGS[change.trend]] if change.trend in MEANINGS else []
    lines += [_part(part, change, scenario) for part in change.parts]
    is_region = any(isinstance(each, Region) for each in change.before + change.after)
    if is_region and change.is_change and change.trend is not Trend.SHIFTED:
        then, now = (words.percent(_share(own)) for own in (change.before, change.after))
        lines.append(f"Its size went from {then} of the space to {now}.")
    if (shift := change.shift) and all(part.where != Rule() for part in change.parts):
        sign, metric, goal = 1 if shift.mean > 0 else -1, scenario.map.metric, scenario.goal.when
        by, low, high = (
            f"{each * sign * (1 if metric else 100):.3g}"
            for each in (shift.mean, *shift.interval[::sign])
        )
        effect = f"`{goal}` is now met in {by} {'more' if sign > 0 else 'fewer'} runs of 100"
        if metric:
            effect = f"`{metric}` is now {'higher' if sign > 0 else 'lower'} by {by}"
        pairs = f"in {shift.pairs:,} pairs of runs"
        lines.append(
            f"At the same points in all of it, {effect} (between {low} and {high}, {pairs})."
        )
    return lines


def _part(part: ChangedPart, change: Change, scenario: Scenario) -> str:
    """Says where a region has changed, with the rate there in each build."""
    metric, noun = scenario.map.metric, _noun(change)
    where = f"In the {noun}, where {words.sentence(part.where)}"
    where = f"Over the whole {noun}" if part.where == Rule() else where
    what = f"the mean of `{metric}`" if metric else f"`{scenario.goal.when}`"
    verb = "rose" if part.after > part.before else "fell"
    then, now = (maps.figure(each, scenario) for each in (part.before, part.after))
    return f"{where}, {what} {verb} from about {then} to {now}{'' if metric else ' of runs'}."


def _share(subjects: Sequence[Finding | Region]) -> float:
    return min(sum(each.share for each in subjects if isinstance(each, Region)), 1)


def settings(diff: Diff) -> str:
    """Names what differs between the two scenarios."""
    then, now = (fields_of(study.scenario.as_table()) for study in (diff.before, diff.after))
    names = [n for n in then | now if then.get(n) != now.get(n) and not n.startswith("report.")]
    if not names:
        return "The two scenarios are the same, so any change lies in the game itself."

    def written(table: Values, name: str) -> str:
        return words.value(table[name]) if name in table else "not set"

    parts = [
        f"`{name}` was {written(then, name)}, and is now {written(now, name)}" for name in names
    ]
    more = f"; and {len(parts) - MOST_SETTINGS} more" * (len(parts) > MOST_SETTINGS)
    return f"What differs: {'; '.join(parts[:MOST_SETTINGS])}{more}."


def next_step(diff: Diff) -> str:
    trends = {change.trend for change in diff.changes}
    if diff.after.scenario.map.band and diff.has_changed:
        return "Take new settings from the later study's report."
    gone = (each.before[0] for each in diff.changes if each.trend is Trend.GONE)
    if any(isinstance(each, Finding) and each.kind == ROUTE for each in gone):
        return "A route no longer works. See in the later study's report whether another does."
    if trends & {Trend.NEW, Trend.GROWN}:
        return "Open the later study's report to watch what is new."
    if trends & {Trend.SHRUNK, Trend.SHIFTED, Trend.SAME}:
        return "Something is still there. Open the later study's report to watch it."
    if Trend.GONE in trends:
        return "Run `uncheese check` on the earlier findings, to see that they have not just moved."
    return (
        "Nothing needs doing."
        if not trends
        else "Give both studies more budget, and compare again."
    )


def rates(diff: Diff) -> list[str]:
    """Says what became of the overall rate, and of each choice that has changed."""
    lines, scenario = [], diff.after.scenario
    for change in diff.rates[: 1 + MOST_CHOICES]:
        what = f"With {change.pick[0]} {words.choice(change.pick[1])}" if change.pick else "Overall"
        then, now = (maps.figure(each.estimate, scenario) for each in (change.before, change.after))
        noise = "" if change.is_change else ", which could be noise"
        lines.append(f"{what}: {then} before, and {now} after{noise}.")
    more = len(diff.rates) - len(lines)
    return lines + [f"{words.count(more, 'more choice')} changed."] * bool(more)


def reach(diff: Diff) -> list[tuple[str, list[str]]]:
    """Describes what became reachable and what no longer is, each under its heading."""
    sides = {"Now reached": (diff.gained, "earlier"), "No longer reached": (diff.lost, "later")}
    return [(heading, _reach(own, other)) for heading, (own, other) in sides.items() if own]


def _reach(own: Reach, other: str) -> list[str]:
    lines = []
    for area in own.areas:
        spans = [f"{axis} {scans.span(ends)}" for axis, ends in area.extent.items()]
        where = ", ".join(filter(None, [area.room, *spans]))
        lines.append(f"{words.count(area.places, 'place')}: {where}")
    fields = list(own.values.items())
    for name, values in fields[: scans.MOST_NAMES]:
        lines.append(f"{name} being {words.listed(list(map(words.value, values)), 'or')}")
    if more := fields[scans.MOST_NAMES :]:
        lines.append(f"other values of {scans.some([name for name, _ in more])}")
    lines += [f"any effect of {scans.some(own.actions)}"] * bool(own.actions)
    lines += [f"the code of {scans.some(own.functions)}"] * bool(own.functions)
    if not own.is_sure:
        lines.append(
            f"The {other} scan was still finding new places, so it may just have missed these."
        )
    return lines


def _reach_pictures(diff: Diff) -> list[heat.Picture]:
    then, now = diff.before.results.coverage, diff.after.results.coverage
    if not (then and now and (diff.gained.places or diff.lost.places)):
        return []
    widths = shared_widths(then, now) or []
    colours = dict.fromkeys(visits_in(then, widths) + visits_in(now, widths), IN_BOTH)
    colours |= dict.fromkeys(diff.gained.places, GAINED) | dict.fromkeys(diff.lost.places, LOST)
    drawing = Drawing.of(diff.after)
    return heat.pictures(now, widths, colours, drawing)


def print_diff(console: Console, diff: Diff) -> None:
    say(console, f"From {diff.before.folder} to {diff.after.folder}", "dim")
    say(console, headline(diff), "bold")
    for line in caveats(diff):
        say(console, line, "yellow")
    for line in [settings(diff), *rates(diff)]:
        say(console, line)
    for change in diff.changes:
        console.print()
        say(console, f"{change.trend.upper()}  {title(change)}", "bold" if change.is_change else "")
        for label, subjects in (("before: ", change.before), ("after:  ", change.after)):
            say(console, label + f"\n{' ' * len(label)}".join(side(subjects)), indent=3)
        for line in evidence(change, diff.after.scenario):
            say(console, line, indent=3)
    for heading, lines in reach(diff):
        console.print()
        say(console, heading, "bold")
        say(console, "\n".join(lines), indent=3)


def diff_document(diff: Diff) -> dict[str, Any]:
    changes = [
        {
            "status": change.trend,
            "before": [as_document(subject) for subject in change.before],
            "after": [as_document(subject) for subject in change.after],
            "shift": change.shift and vars(change.shift),
            "parts": [
                vars(part) | {"where": part.where.model_dump(mode="json", exclude_defaults=True)}
                for part in change.parts
            ],
        }
        for change in diff.changes
    ]
    document = {"changed": diff.has_changed, "changes": changes, "notes": caveats(diff)}
    if diff.after.spec.verb == "map":
        document["rates"] = [
            {
                "pick": change.pick,
                "changed": change.is_change,
                "before": change.before.model_dump(mode="json", exclude_none=True),
                "after": change.after.model_dump(mode="json", exclude_none=True),
                "shift": vars(change.shift),
            }
            for change in diff.rates
        ]
    if diff.after.spec.verb == "scan":
        for name, own in (("now_reached", diff.gained), ("no_longer_reached", diff.lost)):
            document[name] = {key: each for key, each in asdict(own).items() if key != "places"}
    return document


def write_diff_page(diff: Diff, file: Path) -> None:
    scenario, drawing = diff.after.scenario, Drawing.of(diff.after)
    rows = [
        _Row(
            change,
            title(change),
            side(change.before),
            side(change.after),
            evidence(change, scenario),
        )
        for change in diff.changes
    ]
    has_regions = diff.before.regions or diff.after.regions
    figure = MapFigure(diff.after, drawing, diff.changes) if has_regions else None
    figure = figure if figure and figure.best_axes() else None
    effect = [line for row in rows[:1] if row.change.is_change for line in row.evidence[:2]]
    folders = [study.folder.resolve() for study in (diff.before, diff.after)]
    depth = 2 if folders[0].name == folders[1].name else 1
    names = ["/".join(folder.parts[-depth:]) for folder in folders]
    write_page(
        file,
        "diff.html",
        [diff.before, diff.after],
        diff=diff,
        names=names,
        headline=headline(diff),
        lede=filter(None, [" ".join(effect or rates(diff)[:1]), settings(diff)]),
        next_step=next_step(diff),
        caveats=caveats(diff),
        rows=rows,
        rates=rates(diff),
        figure=figure,
        drawing=drawing,
        data=page_data(diff.after, drawing, figure, Packer()),
        reach=reach(diff),
        pictures=_reach_pictures(diff),
    )
