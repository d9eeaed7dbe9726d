"""A map's samples as a table for a spreadsheet."""

import csv
from pathlib import Path
from typing import Any

from uncheese.report import words
from uncheese.runs import JUDGED, Ending
from uncheese.study.stored import Study


def write_samples_csv(study: Study, file: Path) -> None:
    names = list(study.scenario.space)
    # The byte-order mark is how Excel knows that it is UTF-8.
    with file.open("w", encoding="utf-8-sig", newline="") as stream:
        table = csv.writer(stream)
        table.writerow([*map(_as_cell, names), "success", "metric", "ending", "steps", "seed"])
        for sample in study.samples():
            success = int(sample.ending is Ending.GOAL) if sample.ending in JUDGED else None
            point = (_as_cell(sample.parameters.get(name)) for name in names)
            table.writerow(
                [*point, success, sample.metric, sample.ending, sample.steps, sample.seed]
            )


def _as_cell(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula, unless a quote comes first."""
    if type(value) in (int, float):
        return value
    text = words.value(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
