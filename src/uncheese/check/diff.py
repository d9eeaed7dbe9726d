"""Two builds side by side."""

from dataclasses import dataclass
from functools import partial
from os import PathLike

from uncheese.check.change import Change, Trend
from uncheese.check.finding_diff import diff_findings
from uncheese.check.region_diff import diff_regions
from uncheese.errors import UsageError
from uncheese.runner.pool import Pool, usable_cores
from uncheese.study.stored import Study


@dataclass(frozen=True)
class Diff:
    before: Study
    after: Study
    changes: list[Change]  # real changes first


def run_diff(
    before: str | PathLike[str],
    after: str | PathLike[str],
    *,
    play: bool = True,
    workers: int | None = None,
) -> Diff:
    """With `play`, each study's findings are tried on the other's build, if it is still there."""
    old, new = Study(before), Study(after)
    _require_same_question(old, new)
    open_runner = partial(Pool, workers=workers or usable_cores()) if play else None
    changes = diff_findings(old, new, open_runner)
    if new.brief.verb == "map":
        changes += diff_regions(old, new)
    return Diff(old, new, sorted(changes, key=lambda change: list(Trend).index(change.trend)))


def _require_same_question(old: Study, new: Study) -> None:
    def question(study: Study) -> dict[str, object]:
        scenario, settings = study.scenario, study.scenario.map
        asked = {"command": study.brief.verb, "goal": (scenario.goal.when, scenario.goal.kind)}
        if study.brief.verb == "hunt":
            return {**asked, "reliability": scenario.hunt.reliability}
        measure = (settings.metric, settings.threshold, settings.direction)
        return {
            **asked,
            "parameters": scenario.space,
            "features": settings.features,
            "threshold": measure,
        }

    for name, value in question(old).items():
        if question(new).get(name) != value:
            raise UsageError(
                f"{old.folder} and {new.folder} differ in their {name}. "
                "To compare two builds, ask both the same question."
            )
