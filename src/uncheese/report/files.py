"""The files that a study leaves for people to open."""

from uncheese.errors import writing_to
from uncheese.report.samples_csv import write_samples_csv
from uncheese.study.stored import Study


def write_study_files(study: Study) -> None:
    with writing_to(study.folder):
        if study.brief.verb == "map":
            write_samples_csv(study, study.folder / "samples.csv")
