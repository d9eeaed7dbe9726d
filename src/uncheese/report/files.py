"""The files that a study leaves for people to open."""

from uncheese.errors import writing_to
from uncheese.report.html import write_report
from uncheese.report.samples_csv import write_samples_csv
from uncheese.study.stored import Study

REPORT_NAME = "report.html"
SAMPLES_NAME = "samples.csv"
MOST_ROWS_AFTER_A_STOP = 50_000  # whoever pressed Ctrl-C is waiting


def write_study_files(study: Study) -> None:
    write_report([study], study.folder / REPORT_NAME)
    if study.brief.verb != "map":
        return
    table = study.folder / SAMPLES_NAME
    with writing_to(table):
        if study.status.state == "interrupted" and study.status.runs > MOST_ROWS_AFTER_A_STOP:
            table.unlink(missing_ok=True)  # an earlier one would pass for the whole study
        else:
            write_samples_csv(study, table)
