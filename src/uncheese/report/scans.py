"""What a scan looked for, and where a search went, in sentences."""

import math
from itertools import product

from uncheese.report import words
from uncheese.results import Coverage, FieldRange, LevelPicture
from uncheese.study.study import Study

QUESTION = "What is wrong with this game?"
MOST_NAMES = 8


def what_was_watched(study: Study) -> list[str]:
    """Says what a scan watched for, and what it would need to be told to watch for more."""
    scan, effort, coverage = study.scenario.scan, study.results.scan_effort, study.results.coverage
    watched = ["crashes", "hangs", "logged errors", "numbers that turn NaN or infinite"]
    watched += ["leaving the bounds"] * bool(scan.bounds)
    watched += ["endless falls"] * bool(scan.position or (coverage and coverage.is_named))
    watched += ["a stuck player"] * (not scan.finish)
    watched += [words.count(len(scan.never), "`never` rule")] * bool(scan.never)
    lines = [f"It watched every run for {words.listed(watched)}."]
    if scan.finish and not study.results.reached.get("finish"):
        lines.append("It never reached `finish`, so it could not look for soft-locks.")
    elif scan.finish and effort:
        states = words.count(effort.examined_states, "doubtful state")
        lines.append(
            f"It looked for a way to finish from {states}, in {effort.way_out_steps:,} steps."
        )
    if scan.wealth and effort:
        lines.append(
            f"It repeated {words.count(effort.loops_tried, 'loop')} that might gain wealth."
        )
    keys = {"finish": "soft-locks", "wealth": "loops", "bounds": "more escapes"}
    if lacking := [f"`{key}` for {kind}" for key, kind in keys.items() if not getattr(scan, key)]:
        lines.append(f"To look further, add under [scan]: {words.listed(lacking)}.")
    return lines


def where_it_went(study: Study) -> list[str]:
    coverage = study.results.coverage
    if coverage is None or not coverage.growth:
        return []
    lines, count = [], coverage.growth[-1][1]
    things = "places" if coverage.is_named else "values of the state's fields"
    if coverage.axes:
        ranges = coverage.ranges
        spans = [
            f"{axis} {span(ranges[axis])}" if ranges.get(axis) else axis for axis in coverage.axes
        ]
        rooms = f" in {len(coverage.rooms)} rooms" if coverage.rooms[1:] else ""
        lines.append(
            f"It saw {words.count(coverage.places, 'place')}{rooms}, over {words.listed(spans)}."
        )
    for level in study.pictures.levels:
        if parts := _never_reached(level, coverage):
            lines.append(
                f"It never reached the {words.listed(parts)} of {level.scene or 'the level'}."
            )
    if coverage.is_growing:
        lines.append(f"New {things} were still turning up, so there is more to see.")
    elif count:
        settled = next(step for step, seen in coverage.growth[1:] if seen >= 0.98 * count)
        lines.append(f"Hardly any new {things} turned up after step {settled:,}.")
    if coverage.idle_actions:
        lines.append(f"Played often, but never changed the state: {some(coverage.idle_actions)}.")
    if coverage.unplayed_actions:
        lines.append(f"Never played, or never legal: {some(coverage.unplayed_actions)}.")
    return lines


def _never_reached(level: LevelPicture, coverage: Coverage) -> list[str]:
    """Names the ninths of a level's picture that hold no visited place."""
    left, right, bottom, top = level.extent
    across, up = coverage.widths
    rooms = (room for room in coverage.rooms if room.room.partition(" ")[2] == level.scene)
    visited = {
        (
            3 * ((y + 0.5) * up - top) // (bottom - top),
            3 * ((x + 0.5) * across - left) // (right - left),
        )
        for room in rooms
        for x, y, _ in room.places
    }
    return [words.ninth(*each) for each in product(range(3), repeat=2) if each not in visited]


def values_of(field: FieldRange) -> str:
    if field.values:
        return ", ".join(words.value(each) if each != "" else '""' for each in field.values)
    return span(field.range) if field.range else "many different strings"


def span(ends: tuple[float, float] | None) -> str:
    digits = 3 - math.floor(math.log10(max(map(abs, ends or (0,))) or 1))
    rounded = (end if end % 1 == 0 else round(end, digits) for end in ends or ())
    return " to ".join(
        dict.fromkeys(f"{end + 0:,.0f}" if end % 1 == 0 else words.value(end) for end in rounded)
    )


def some(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMES} more" if names[MOST_NAMES:] else ""
    return ", ".join(names[:MOST_NAMES]) + more
