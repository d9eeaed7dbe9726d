"""The report: one page that opens offline, with its styles, scripts and data inside it."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any

from uncheese.coverage import visits_in
from uncheese.report import goals, maps, story, summary, words
from uncheese.report.code import CodeReport
from uncheese.report.drawing import Drawing, way_of
from uncheese.report.html import heat, progress
from uncheese.report.html.packing import Packer, page_data
from uncheese.report.html.page import write_page
from uncheese.report.html.replays import Replays, Subject
from uncheese.report.map_figure import MapFigure
from uncheese.results import Finding
from uncheese.runs import GOAL, Move
from uncheese.scenario.sections import GodotGame
from uncheese.study.study import Study

MOST_IN_A_LEDE = 3  # findings
LONGEST_IN_A_LEDE = 120  # characters
_LEVEL = re.compile(r"\A(?:SCRIPT )?ERROR: ")  # which the heading has said


def write_report(studies: Sequence[Study], file: Path) -> list[str]:
    """Writes one page for these studies.

    Returns what is wrong with the scenarios' [report] tables, which the page also says.
    """
    chapters = [Chapter(study, file.parent) for study in studies]
    write_page(file, "report.html", studies, chapters=chapters)
    return [problem for chapter in chapters for problem in chapter.drawing.problems]


class Chapter:
    """One study's part of a report: what its templates show, and the data for its scripts."""

    def __init__(self, study: Study, home: Path) -> None:
        """`home` is the folder that the page will lie in."""
        self.study, self.verb, self._home = study, study.spec.verb, home.resolve()
        is_project = isinstance(study.scenario.game, GodotGame)
        unnamed = study.spec.folder.name if is_project else "a scenario built in Python"
        self.name = study.spec.file or unnamed
        self.drawing, results = Drawing.of(study), study.results
        self.claims = [finding for finding in study.findings if finding.oracle == GOAL]
        self.others = [finding for finding in study.findings if finding.oracle != GOAL]
        self.map_figure = MapFigure(study, self.drawing) if self.verb == "map" else None
        self.has_picture = bool(self.map_figure and self.map_figure.best_axes())
        self.nearest = None if self.claims or study.status.tally.successes else results.nearest
        self.coverage = coverage = results.coverage
        self.code, self.heat = CodeReport.of(study), []
        if coverage and coverage.axes:
            colours = heat.shaded(visits_in(coverage, coverage.widths))
            marked = study.findings if self.verb == "scan" or self.drawing.levels else ()
            self.heat = heat.pictures(
                coverage,
                coverage.widths,
                colours,
                self.drawing,
                marked,
                is_y_down=story.is_y_down(study),
            )
        self.curves = progress.curves(study)
        self.budgets = progress.budgets(study)
        self.outlook = progress.outlook(study)

        packer = Packer()
        self.replays = Replays(study, self.drawing, packer)
        subjects: list[Subject] = [*self.claims, *study.regions, *self.others, *results.leads]
        for subject in [*subjects, *study.routes, *results.recommended, self.nearest]:
            if subject:
                self.replays.add(subject)
        figure = self.map_figure if self.has_picture else None
        self.data = page_data(study, self.drawing, figure, packer, self.replays.packed)

    def path(self, path: Path) -> str:
        """Names the study or one of its files from the page's folder, or else from the study's."""
        folder = self.study.folder.resolve()
        start = self._home if folder.is_relative_to(self._home) else folder
        return (folder / path.relative_to(self.study.folder)).relative_to(start).as_posix()

    @property
    def thresholds(self) -> tuple[float, ...]:
        scenario = self.study.scenario
        return scenario.map.thresholds if self.verb == "map" else (scenario.hunt.reliability,)

    @property
    def heading_of_others(self) -> str:
        if self.verb == "scan":
            return "Findings"
        is_faults = all(each.kind in ("crash", "hang") for each in self.others)
        return "Crashes and hangs" if is_faults else "Other findings"

    @property
    def lede(self) -> list[str]:
        """What the first thing found is, and how sure, or else what was tried."""
        study = self.study
        if self.verb == "map" and not study.scenario.space:
            return maps.overall(study)
        if lines := maps.lede(study):
            return lines
        if self.verb == "scan" and self.others:
            return [self._in_brief(*each) for each in enumerate(self.others[:MOST_IN_A_LEDE], 1)]
        if not self.claims:
            return summary.what_was_tried(study) + (self.code.headlines() if self.code else [])
        best, inputs = self.claims[0], _cut(story.in_a_line(self.claims[0], study))
        if best.advantage:
            return [f"`{inputs}` gets {words.rate(best)}."]
        if best.evidence == "once":
            return [f"`{inputs}` did it {self.facts(best)[0]}. {self.parts_that_held(best)}"]
        return [f"`{inputs}` worked in {words.rate(best)}. {self.parts_that_held(best)}"]

    def parts_that_held(self, finding: Finding) -> str:
        runs = finding.recordings[:1] if finding.oracle == GOAL else []
        return "".join(goals.parts_that_held(run, self.study.scenario) for run in runs)

    @staticmethod
    def facts(finding: Finding) -> list[str]:
        """Returns a finding's details, less those that the page gives a place of their own."""
        apart: dict[str, Any] = {"leeway": None, "fault": None, "parameters": {}}
        apart |= {"signature": replace(finding.signature, causes=())} if finding.fault else {}
        return words.details(finding.model_copy(update=apart))

    @staticmethod
    def terms(moves: Sequence[Move]) -> list[tuple[str, int]]:
        """Returns each written part of some moves, with the step at which it ends."""
        parts = words.terms(moves)
        ends = accumulate(steps for _, steps in parts)
        return [(text, end) for (text, _), end in zip(parts, ends, strict=True)]

    def _in_brief(self, number: int, finding: Finding) -> str:
        """Says what a scan's finding is, and where in the level or in the code."""
        said = _LEVEL.sub("", finding.fault.message) if finding.fault else finding.detail
        places = [finding.signature.code] if finding.signature.code else []
        places += ["the start"] * finding.signature.is_logged_at_start
        steps = sum(move.hold for move in finding.actions)
        moments = [m for run in finding.recordings[:1] for m in run.moments if m.step <= steps]
        if moments and self.coverage and self.coverage.is_named and not said:
            axes = self.coverage.axes
            if point := way_of(moments, axes)[-1]:
                places.append(words.values(dict(zip(axes, map(words.rough, point), strict=False))))
        where = ",".join(f" at {each}" for each in places)
        return f"{number}. {words.heading(finding)}{where}" + (f": {_cut(said)}" if said else ".")


def _cut(text: str) -> str:
    lines = textwrap.wrap(text.replace("`", "'"), LONGEST_IN_A_LEDE)
    return "".join(lines[:1]) + "…" * (len(lines) > 1)
