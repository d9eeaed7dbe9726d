"""Writes the files that a study leaves for people to open."""

import csv
from pathlib import Path
from typing import Any

from uncheese.errors import writing_to
from uncheese.replacing import replace_text
from uncheese.report import words
from uncheese.report.code import CodeReport
from uncheese.report.html import write_report
from uncheese.runs import JUDGED
from uncheese.study.study import Study

REPORT_NAME = "report.html"
LCOV_NAME = "coverage.lcov"
SAMPLES_NAME = "samples.csv"
MOST_ROWS_AFTER_A_STOP = 50_000  # whoever pressed Ctrl-C is waiting


def write_study_files(study: Study) -> None:
    write_report([study], study.folder / REPORT_NAME)
    if code := CodeReport.of(study):
        replace_text(study.folder / LCOV_NAME, "".join(f"{line}\n" for line in code.lcov()))
    if study.spec.verb != "map":
        return
    table = study.folder / SAMPLES_NAME
    with writing_to(table):
        if study.status.state == "interrupted" and study.status.runs > MOST_ROWS_AFTER_A_STOP:
            table.unlink(missing_ok=True)  # an earlier one would pass for the whole study
        else:
            write_samples_csv(study, table)


def write_samples_csv(study: Study, file: Path) -> None:
    names = list(study.scenario.space)
    # The byte-order mark is how Excel knows that it is UTF-8.
    with file.open("w", encoding="utf-8-sig", newline="") as stream:
        table = csv.writer(stream)
        table.writerow([*map(_as_cell, names), "success", "metric", "ending", "steps", "seed"])
        for sample in study.samples():
            success = int(sample.success) if sample.ending in JUDGED else None
            point = (
                v if type(v) is float else _as_cell(v) for v in map(sample.parameters.get, names)
            )
            table.writerow(
                [*point, success, sample.metric, sample.ending, sample.steps, sample.seed]
            )


def _as_cell(value: Any) -> Any:
    """Makes a value safe for a spreadsheet.

    A spreadsheet would run text that starts like a formula, unless a quote comes first.
    """
    if type(value) in (int, float):
        return value
    text = words.value(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
