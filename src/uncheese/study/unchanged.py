"""A study goes on only with the question and the game that it began with."""

from typing import Any

from uncheese.errors import UsageError
from uncheese.hunt.exploits import LEAK_NOTE
from uncheese.results import Results
from uncheese.runner.pool import Runner, result_of
from uncheese.runs import GameInfo, Outcome, Run
from uncheese.scenario import Scenario, load_scenario
from uncheese.study.records import Probe, Verb
from uncheese.study.store import Store
from uncheese.study.stored import Study

REPLAYS = 6  # of a run that differs, before the game is taken to have changed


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


def require_same_game(store: Store, info: GameInfo, runner: Runner) -> list[Outcome]:
    """Refuses a game that no longer plays as recorded. Returns the runs that this took."""
    if result_of(runner.start()).actions != info.actions:
        raise UsageError("The game's actions have changed since this study. Start a new one.")
    probes = store.require("probes", list[Probe])
    # Later runs were in well-used processes, so they show nothing if the game leaks or varies.
    if probes and LEAK_NOTE not in store.require("results", Results).notes:
        probes += store.get("recent_probes", list[Probe]) or []
    outcomes: list[Outcome] = []
    for probe in probes:
        digests: set[int | None] = set()
        # A game that also differs from itself has not changed: it is unrepeatable.
        for _ in range(1 + REPLAYS):
            outcomes.append(result_of(runner.submit(Run(probe.inputs, probe.seed, aside=True))))
            digests.add(None if outcomes[-1].faulted else outcomes[-1].digest)
            if probe.digest in digests or len(digests) > 1:
                break
        else:
            raise UsageError(
                f"The game no longer plays as this study recorded (seed {probe.seed}), so new runs "
                "cannot be mixed with the old. Start a new study, and compare with `uncheese diff`."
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
