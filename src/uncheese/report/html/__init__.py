"""The report: one page that opens offline, with its styles, scripts and data inside it."""

from collections.abc import Sequence
from pathlib import Path

from uncheese.report.html.chapter import Chapter
from uncheese.report.html.page import write_page
from uncheese.study.stored import Study

SCRIPTS = ("dom", "shapes", "values", "player", "map_layers", "explorer", "map", "main")


def write_report(studies: Sequence[Study], file: Path) -> list[str]:
    """Returns what is wrong with the scenarios' [report] tables, which the page also says."""
    chapters = [Chapter(study) for study in studies]
    write_page(file, "report.html", SCRIPTS, chapters=chapters)
    return [problem for chapter in chapters for problem in chapter.drawing.problems]
