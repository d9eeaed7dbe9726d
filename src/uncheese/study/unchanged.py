"""A study goes on only with the question and the game that it began with."""

from typing import Any

from uncheese.errors import UsageError
from uncheese.runner.pool import Runner, result_of
from uncheese.runs import GameInfo, Outcome, Purpose, Run
from uncheese.scenario import Scenario, load_scenario
from uncheese.scenario.model import Verb
from uncheese.study.records import ReferenceRun
from uncheese.study.store import Store
from uncheese.study.study import Study

REPLAYS = 6  # of a run that differs, before the game is taken to have changed


def require_same_scenario(study: Study) -> None:
    spec = study.spec
    if not spec.folder.is_dir():
        raise UsageError(f"The game's folder {spec.folder} is gone, so the study cannot go on.")
    if spec.file is None:
        return
    file = spec.folder / spec.file
    then, now = _question(study.scenario, spec.verb), _question(load_scenario(file), spec.verb)
    if place := _first_difference(then, now):
        raise UsageError(
            f"{file} has changed at {place} since this study began, so new runs cannot be mixed "
            "with the old. Undo the change, or start a new study."
        )


def require_same_game(store: Store, info: GameInfo, runner: Runner) -> list[Outcome]:
    """Refuses a game that no longer plays as recorded. Returns the runs that this took."""
    if result_of(runner.start()).actions != info.actions:
        raise UsageError("The game's actions have changed since this study. Start a new one.")
    references = store.require("probes", list[ReferenceRun])
    # Later runs were in well-used processes, so they show nothing if the game leaks or varies.
    if references and not store.results().leaks:
        references += store.get("recent_probes", list[ReferenceRun]) or []
    outcomes: list[Outcome] = []
    for reference in references:
        digests: set[int | None] = set()
        # A game that also differs from itself has not changed: it is unrepeatable.
        for _ in range(1 + REPLAYS):
            outcomes.append(
                result_of(runner.submit(Run(reference.inputs, reference.seed, Purpose.PREFLIGHT)))
            )
            digests.add(None if outcomes[-1].faulted else outcomes[-1].digest)
            if reference.digest in digests or len(digests) > 1:
                break
        else:
            raise UsageError(
                f"The game no longer plays as this study recorded (seed {reference.seed}), so new "
                "runs cannot be mixed with the old. Start a new study, and compare with "
                "`uncheese diff`."
            )
    return outcomes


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
