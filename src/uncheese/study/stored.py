"""A study as it stands on disk, whether it has ended or is still running."""

from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from os import PathLike
from pathlib import Path

from uncheese.results import Finding, Region, Results
from uncheese.runs import GameInfo
from uncheese.scenario import Scenario
from uncheese.study.finding_files import FINDINGS_FOLDER, file_name
from uncheese.study.folder import is_in_use
from uncheese.study.records import Status
from uncheese.study.store import Sample, Store


class Study:
    """Reads a study's folder. It starts no game and runs none of the user's code."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder)
        with closing(Store(self.folder)) as store:
            self.brief = store.brief()
            self.status = store.require("status", Status)
            self.results = store.require("results", Results)
            self.info = store.get("info", GameInfo) or GameInfo()
            self.milestones = store.milestones()
        if self.status.state == "running" and not is_in_use(self.folder):
            self.status.state = "interrupted"

    @cached_property
    def scenario(self) -> Scenario:
        """As it was when the study began."""
        return self.brief.load_scenario()

    @property
    def findings(self) -> list[Finding]:
        return self.results.findings

    @property
    def regions(self) -> list[Region]:
        return self.results.regions

    def file_of(self, subject: Finding | Region) -> Path:
        return self.folder / FINDINGS_FOLDER / file_name(subject)

    def samples(self, most: int | None = None) -> Iterator[Sample]:
        """The search's runs in order. With `most`, about that many from all over the study."""
        with closing(Store(self.folder)) as store:
            yield from store.samples(most)
