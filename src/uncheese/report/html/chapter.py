"""One study's part of a report: what its templates show, and the data that its scripts read."""

from typing import Any

from uncheese.report import summary, words
from uncheese.report.atlas import MOST_SAMPLES, Atlas
from uncheese.report.drawing import Drawing
from uncheese.report.html import progress
from uncheese.report.html.map_data import map_data
from uncheese.report.html.packing import Packer
from uncheese.report.html.replays import Replays
from uncheese.results import Finding, Region
from uncheese.study.stored import Study


class Chapter:
    def __init__(self, study: Study) -> None:
        self.study, self.verb = study, study.brief.verb
        self.name = study.brief.file or "a scenario built in Python"
        self.drawing = Drawing(study.scenario)
        self.claims = [finding for finding in study.findings if not finding.fault]
        self.faults = [finding for finding in study.findings if finding.fault]
        samples = list(study.samples(MOST_SAMPLES))
        self.atlas = Atlas(study, self.drawing, samples) if self.verb == "map" else None
        self.curves = progress.curves(study, samples)
        self.budgets = progress.budgets(study)
        self.outlook = progress.outlook(study, self.threshold)

        packer = Packer()
        self.replays = Replays(study, self.drawing, packer)
        subjects: list[Finding | Region] = [*study.regions, *self.claims, *self.faults]
        for subject in [*subjects, *study.results.leads]:
            self.replays.add(subject)
        self.data: dict[str, Any] = {
            "replays": self.replays.packed,
            "map": self.atlas and map_data(study, self.atlas, packer),
            "ground": packer.shapes(self.drawing.ground()),
            "background": packer.background(self.drawing.background),
            "styles": packer.styles,
            "frames": packer.frames,
        }

    @property
    def threshold(self) -> float:
        scenario = self.study.scenario
        return scenario.map.threshold if self.verb == "map" else scenario.hunt.reliability

    @property
    def lede(self) -> list[str]:
        """How sure the first thing found is, or else what was tried."""
        if regions := self.study.regions:
            where = "In the largest" if len(regions) > 1 else "There"
            metric = self.study.scenario.map.metric
            what = f"`{metric}` had" if metric else "the goal was met in"
            return [f"{where}, {what} {words.rate(regions[0])}."]
        if not self.claims:
            return summary.what_was_tried(self.study)
        best, is_alone = self.claims[0], len(self.claims) == 1
        if best.kind == "bug":
            return [f"{'The bug' if is_alone else 'The first'} happened {self.facts(best)[0]}."]
        worked = "" if best.same_on_every_seed else "worked in "
        return [f"{'The exploit' if is_alone else 'The best'} {worked}{words.rate(best)}."]

    @staticmethod
    def facts(finding: Finding) -> list[str]:
        """Its details, less those that the page gives a place of their own."""
        apart: dict[str, Any] = {"leeway": None, "fault": None, "parameters": {}}
        return words.details(finding.model_copy(update=apart))
