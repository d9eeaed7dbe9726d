"""Reads what a user hands to a hunt: inputs to start from, and accepted findings."""

import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

from uncheese.errors import UsageError
from uncheese.results import Finding, Moves, Record, Way
from uncheese.runs import SEED_COUNT, Inputs, Move, PolicyRule, Values
from uncheese.scenario import Scenario
from uncheese.scenario.file import explain
from uncheese.scenario.parameters import flatten
from uncheese.scenario.text_files import read_json, read_text
from uncheese.study.finding_files import (
    MAX_FILE_BYTES,
    finding_paths,
    read_finding_file,
    require_conditions,
)
from uncheese.study.move_text import inputs_in
from uncheese.study.scenario_paths import FINDINGS_FOLDER, repository_top
from uncheese.study.study import Study

_ACCEPTED = re.compile(r'"mark"\s*:\s*"accepted"')
_JSON = re.compile(r'\s*(\{|\[\s*[\]{"])')


class _PlayerReport(Record):
    """A player's inputs, as JSON."""

    setup: Values = {}
    parameters: Values = {}
    actions: Moves = []
    policy: list[PolicyRule] = []
    player: str | bool = False  # the scenario's bot plays on, as it does in any case after rules
    seed: int | None = Field(default=None, ge=0, lt=SEED_COUNT)  # on which they were played


def is_finding_file(path: Path) -> bool:
    document = _json_in(path)
    return isinstance(document, dict) and "format" in document


def is_text(path: Path) -> bool:
    """Whether a file is not JSON, so that what it says depends on the names of the actions."""
    return _json_in(path) is None


def read_inputs(path: Path, scenario: Scenario, names: Collection[str] = ()) -> Inputs:
    """Reads a finding file, a JSON list of actions or of rules, or either as text.

    In text, the game's `names` win over any other reading.
    """
    if is_finding_file(path):
        return read_finding_file(path).inputs(scenario)
    inputs = _read_report(path, names)
    if inputs.player and not scenario.bot:
        raise UsageError(f"{path} leaves turns to a bot. Name that as `player` under [hunt].")
    if not (inputs.actions or inputs.policy or inputs.player):
        raise UsageError(f"{path} lists no actions. Write one a line.")
    parameters = flatten(scenario.setup, inputs.setup) | inputs.parameters
    require_conditions(inputs.policy, path)
    actions, policy = tuple(inputs.actions), tuple(inputs.policy)
    has_bot = bool(scenario.bot and (policy or inputs.player))
    return Inputs(inputs.setup, actions, parameters, policy=policy, has_bot=has_bot)


def seed_in(path: Path) -> int | None:
    """Returns the seed on which a player's inputs were recorded, if the file says."""
    return None if is_text(path) or is_finding_file(path) else _read_report(path).seed


def _read_report(path: Path, names: Collection[str] = ()) -> _PlayerReport:
    document = _read_text(path, names) if is_text(path) else _json_in(path)
    if isinstance(document, list):
        is_policy = any(
            isinstance(each, dict) and each.keys() & {"if", "like"} for each in document
        )
        document = {"policy" if is_policy else "actions": document}
    if isinstance(document.get("actions"), list):
        document["actions"] = [
            {"action": move} if isinstance(move, str) else move for move in document["actions"]
        ]
    try:
        return _PlayerReport.model_validate(document)
    except ValidationError as error:
        raise UsageError(f"{path}: {explain(error)}") from None


def ways_in(study: Study) -> list[Way]:
    """Returns an earlier study's ways into its game's code, and its routes and findings."""
    scripts = (
        each
        for each in (*study.routes, *study.findings)
        if each.actions and not each.inputs.plays_on
    )
    opening = len(study.scenario.opening_lines)
    ways = study.results.ways + [
        Way(seed=each.seed, parameters=each.parameters, actions=tuple(each.actions[opening:]))
        for each in scripts
        if each.kind not in ("crash", "hang")
    ]
    if not ways:
        raise UsageError(
            f"--from: the study in {study.folder} has no routes to start from. A scan or a hunt "
            "keeps them if its game reports which code runs."
        )
    return ways


def as_inputs(actions: list[str | Move]) -> Inputs:
    return Inputs(actions=tuple(Move(each) if isinstance(each, str) else each for each in actions))


def accepted_findings(scenario: Scenario) -> list[Finding]:
    """Returns this scenario's findings that are marked as accepted."""
    accepted = []
    for path in _kept_files(scenario):
        if _ACCEPTED.search(read_text(path, "finding file", MAX_FILE_BYTES)):
            file = read_finding_file(path)
            if isinstance(file.subject, Finding) and file.belongs_to(scenario):
                accepted.append(file.subject)
    return accepted


def _kept_files(scenario: Scenario) -> list[Path]:
    """Returns the finding files that are kept for a scenario.

    By default, under findings/ beside the scenario, or above it in its repository.
    """
    if scenario.hunt.known is None:
        top = repository_top(scenario.folder) or scenario.folder
        folders = (scenario.folder, *scenario.folder.parents)
        places = [folder / FINDINGS_FOLDER for folder in folders if folder.is_relative_to(top)]
        return [path for place in places if place.is_dir() for path in finding_paths(place)]
    places = [scenario.folder / name for name in scenario.hunt.known]
    for place in places:
        if not place.exists():
            raise UsageError(f"hunt.known: there is no {place}. Correct the path.")
    return [path for place in places for path in finding_paths(place)]


def _json_in(path: Path) -> Any:
    """Returns the JSON list or object that a file holds, or None."""
    if _JSON.match(read_text(path, "list of actions", MAX_FILE_BYTES)):
        with suppress(UsageError):
            return read_json(path, "list of actions", MAX_FILE_BYTES)
    return None


def _read_text(path: Path, names: Collection[str]) -> Any:
    text = read_text(path, "list of actions", MAX_FILE_BYTES)
    if _JSON.match(text) and not text.lstrip().startswith(tuple(names)):
        return read_json(path, "list of actions", MAX_FILE_BYTES)  # which says where it is broken
    try:
        inputs = inputs_in(text, names)
    except ValueError as error:
        raise UsageError(f"{path}: {error}.") from None
    return {
        "actions": list(inputs.actions),
        "policy": list(inputs.policy),
        "player": inputs.has_bot,
        "parameters": inputs.parameters,
    }
