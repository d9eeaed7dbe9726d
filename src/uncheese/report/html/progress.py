"""Progress against budget, so that a reader can tell whether more would help."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from uncheese.report import summary, words
from uncheese.study.records import ProgressPoint
from uncheese.study.study import Study

LATE = 0.5  # a share of the runs: a gain after it means that the search had not settled


@dataclass(frozen=True)
class Curve:
    """A small chart of one figure over the runs."""

    title: str
    points: str  # of an SVG polyline in a square of 100
    bottom: str
    top: str
    last: str


def budgets(study: Study) -> list[tuple[float, str]]:
    """Returns, for each limit, the share spent and the same in words."""
    status, limits = study.status, study.status.limits
    counted = {"run": (status.runs, limits.runs), "step": (status.steps, limits.steps)}
    spending = [
        (spent / limit, f"{spent:,} of {words.count(limit, unit)}")
        for unit, (spent, limit) in counted.items()
        if limit
    ]
    if limits.seconds:
        text = f"{words.duration(status.seconds)} of {words.duration(limits.seconds)}"
        spending.append((status.seconds / limits.seconds, text))
    return spending


def curves(study: Study) -> list[Curve]:
    def over_progress_points(
        read: Callable[[ProgressPoint], float | None],
    ) -> list[tuple[int, float]]:
        seen = [(each.runs, read(each)) for each in study.progress_points]
        known = [(runs, value) for runs, value in seen if value is not None]
        held = [(runs, value) for (_, value), (runs, _) in pairwise(known)]
        return sorted(held + known, key=lambda point: point[0])

    number = "{:.4g}".format
    series: list[tuple[str, list[tuple[int, float]], Callable[[float], str]]] = [
        ("Findings so far", over_progress_points(lambda each: each.claims), number),
        ("Nearest to the goal so far", over_progress_points(lambda each: each.nearest), number),
    ]
    if study.spec.verb == "map":
        series[0] = "Space in regions", over_progress_points(lambda each: each.share), words.percent
    elif gains := over_progress_points(lambda each: each.gain):
        series[0] = "Best gain so far", gains, words.figure
    return [
        _curve(title, points, say, study.status.runs)
        for title, points, say in series
        if len(points) > 1 and any(value for _, value in points)
    ]


def outlook(study: Study) -> list[str]:
    """Says what the search's progress suggests. It is no promise."""
    results, lines = study.results, []
    if study.spec.verb == "map" and (study.scenario.map.band or not study.scenario.space):
        lines.append(
            "More runs give narrower intervals"
            + ", and more regions" * bool(study.scenario.space)
            + "."
        )
    elif study.spec.verb == "map":
        lines.append(
            "More runs find smaller sweet spots and sharper edges. "
            "A map spends the last of its budget on proof, so they all appear late."
        )
    elif study.status.stop_reason == "max_findings":
        lines.append("It did not look for more, so there may be others.")
    elif not study.findings:  # where the top of the page has its say too
        lines.append(summary.next_step(study) if study.status.state == "finished" else "")
    elif study.spec.verb == "scan" and results.coverage and results.coverage.is_growing:
        lines.append("It was still reaching new parts of the game, so more budget may well help.")
    else:
        lines.append(_last_finding(study))
    if (study.findings or study.regions) and (leads := summary.open_leads(study)):
        lines.append(f"More runs could confirm or rule out {words.count(leads, 'lead')}.")
    return list(filter(None, lines))


def _last_finding(study: Study) -> str:
    progress_points, runs = study.progress_points, study.status.runs
    if len(progress_points) < 3:  # too short a study to show a trend
        return ""
    news = [(each.claims, each.gain) for each in progress_points]
    when = progress_points[news.index(news[-1])].runs
    verdict = (
        "The search was still making headway, so more budget may well help."
        if when > LATE * runs
        else "The rest brought no gain, so a little more budget is unlikely to help."
    )
    return f"The last new finding came by run {when:,} of {runs:,}. {verdict}"


def _curve(
    title: str, points: list[tuple[int, float]], say: Callable[[float], str], runs: int
) -> Curve:
    values = [value for _, value in points]
    bottom, top = min(0, *values), max(0, *values)
    line = " ".join(
        f"{100 * at / max(runs, at, 1):.1f},{100 * (top - value) / (top - bottom):.1f}"
        for at, value in points
    )
    return Curve(title, line, say(bottom), say(top), say(values[-1]))
