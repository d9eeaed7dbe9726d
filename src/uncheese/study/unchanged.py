"""A study goes on only with the question that it began with."""

from typing import Any

from uncheese.errors import UsageError
from uncheese.scenario import Scenario, load_scenario
from uncheese.study.records import Verb
from uncheese.study.stored import Study


def require_same_scenario(study: Study) -> None:
    brief = study.brief
    if not brief.folder.is_dir():
        raise UsageError(f"The game's folder {brief.folder} is gone, so the study cannot go on.")
    if brief.file is None:
        return
    file = brief.folder / brief.file
    then, now = _question(study.scenario, brief.verb), _question(load_scenario(file), brief.verb)
    if place := _first_difference(then, now):
        raise UsageError(
            f"{file} has changed at {place} since this study began, so new runs cannot be mixed "
            "with the old. Undo the change, or start a new study."
        )


def _question(scenario: Scenario, verb: Verb) -> dict[str, Any]:
    return scenario.asking(verb).model_dump(mode="json", exclude={"report"}, warnings=False)


def _first_difference(then: dict[str, Any], now: dict[str, Any]) -> str | None:
    for key in then | now:
        old, new = then.get(key), now.get(key)
        if old != new and isinstance(old, dict) and isinstance(new, dict):
            return f"{key}.{_first_difference(old, new)}"
        if old != new:
            return key
    return None
