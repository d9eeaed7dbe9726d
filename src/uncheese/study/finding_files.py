"""One short JSON file for each finding and region, made to be kept in the game's repository."""

import json
import re
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import ValidationError
from pydantic_core import to_json

from uncheese.errors import FileInUse, UsageError, did_you_mean, writing_to
from uncheese.oracles.rules import ROUTE
from uncheese.paths import PathScrubber
from uncheese.replacing import replace_text
from uncheese.results import Finding, Region, Results
from uncheese.runs import GOAL, Inputs, PolicyRule
from uncheese.scenario import Choices, Range, Scenario, load_scenario
from uncheese.scenario.commas import comma_mistake
from uncheese.scenario.expressions import ExpressionError, expression
from uncheese.scenario.file import explain, scenario_from
from uncheese.scenario.model import Verb
from uncheese.scenario.parameters import fill, parameters_in
from uncheese.scenario.text_files import read_json
from uncheese.study.migrations import FORMAT, upgrade_finding
from uncheese.study.records import StudySpec
from uncheese.study.scenario_paths import (
    FINDINGS_FOLDER,
    ROUTES_FOLDER,
    holds_code,
    locations_of,
    portable_path,
    portable_table,
    scenario_hash,
)

MAX_FILE_BYTES = 20_000_000
LONGEST_LINE = 80
MARKS = ("accepted", "required")

# The rest is played again, so it must stay as it is.
_SCRUBBED = frozenset(
    {"setup", "parameters", "player", "leeway", "fault", "signature", "beside", "recordings"}
)
_OUR_NAMES = re.compile(r"[a-z_]+-[0-9a-f]{8}\.json")


@dataclass(frozen=True)
class FindingFile:
    """A finding's or a region's file, as it was read."""

    path: Path
    subject: Finding | Region
    verb: Verb
    mark: Literal["accepted", "required"] | None
    scenario_path: str  # of its folder, for a scenario that was built in Python
    scenario_table: dict[str, Any] | None
    scenario_hash: str | None

    def load_scenario(self) -> Scenario:
        """Loads its scenario as that is today, and never another in its place."""
        for path, is_sure in locations_of(self.scenario_path, self.path):
            if self.scenario_table and path.is_dir() and holds_code(path, self.scenario_table):
                scenario = scenario_from(self.scenario_table, str(self.path))
                scenario = scenario.without_stray_commas(self.path).located(path.resolve())
                return scenario.asking(self.verb)
            if self.scenario_table is None and path.is_file():
                scenario = load_scenario(path)
                if is_sure or self._could_come_from(scenario):
                    return scenario.asking(self.verb)
                break
        raise UsageError(
            f"{self.path}: its scenario {self.scenario_path!r} is in no folder above the file or "
            'above the current one. If it has moved, correct "scenario" in the file.'
        )

    def belongs_to(self, scenario: Scenario) -> bool:
        """Whether this is the very scenario that it names."""
        try:
            own = self.load_scenario()
        except UsageError:
            return False
        if own.file or scenario.file:
            return own.file == scenario.file
        asked = ("game", "setup") if own.is_scan or scenario.is_scan else ("game", "goal", "setup")
        tables = [own.as_table(), scenario.as_table()]
        first, second = (portable_table(table, scenario.folder) for table in tables)
        return own.folder == scenario.folder and all(first.get(k) == second.get(k) for k in asked)

    def _could_come_from(self, scenario: Scenario) -> bool:
        """Whether a scenario has the game, the goal and the setup that this was found with."""
        if self.scenario_hash not in (None, scenario_hash(scenario, self.verb)):
            return False
        try:
            if isinstance(self.subject, Region):
                return True
            today = self.inputs(scenario).setup
            return self.subject.setup in (today, PathScrubber([scenario.folder]).data(today))
        except UsageError:
            return False

    def inputs(self, scenario: Scenario) -> Inputs:
        """Returns the finding's parameters, actions and policy, with today's constants."""
        finding = self.subject
        if not isinstance(finding, Finding):
            raise UsageError(f"{self.path} is a region, which has no one list of actions.")
        values = dict(finding.parameters)
        for name, parameter in parameters_in(scenario.setup):
            value = values.get(name)
            if isinstance(parameter, Choices) and not parameter.holds(value):
                value = values[name] = _choice_written_as(value, parameter, scenario)
            is_range = isinstance(parameter, Range)
            if not (type(value) in (int, float) if is_range else parameter.holds(value)):
                raise UsageError(
                    f"{self.path}: {value!r} is no value for the scenario's parameter {name!r}. "
                    'Give it one under "parameters".'
                )
        inputs = replace(finding.inputs, setup=fill(scenario.setup, values), parameters=values)
        if finding.player and not scenario.bot:
            raise UsageError(
                f"{self.path}: it changes a bot, and its scenario now names none. Put `player` "
                "back under [hunt]."
            )
        return replace(inputs, turns=self._turns(finding, scenario)) if inputs.plays_on else inputs

    def _turns(self, finding: Finding, scenario: Scenario) -> int:
        """Returns a policy's turns: as many as it had, or more if today's length allows."""
        length, turns = scenario.length, finding.turns
        if isinstance(length, int):
            turns = max(turns, length + len(scenario.opening_lines) - len(finding.actions))
        if not turns:
            raise UsageError(f'{self.path}: its policy has no turn to play. Give it "turns": 100.')
        return turns


def require_conditions(policy: Iterable[PolicyRule], source: Path) -> None:
    """Refuses a policy with a condition that is no expression."""
    for number, rule in enumerate(policy, 1):
        if rule.condition is None:
            continue
        try:
            mistake = comma_mistake(expression(rule.condition).text, may_be_a_list=False)
        except ExpressionError as error:
            mistake = str(error)
        if mistake:
            raise UsageError(f"{source}: the policy's rule {number}: {mistake}")


def _choice_written_as(value: Any, parameter: Choices, scenario: Scenario) -> Any:
    """Returns the one choice that is an absolute path and was written without its folders."""
    scrubber = PathScrubber([scenario.folder])
    alike = [choice for choice in parameter.choices if scrubber.data(choice) == value]
    return alike[0] if len(alike) == 1 else value


def file_name(subject: Finding | Region) -> str:
    """Names a file by its contents, so that files of several studies can share a folder."""
    kind, identity = "region", {"rules"}
    if isinstance(subject, Region) and not subject.rules:
        kind, identity = "setting", {"parameters"}
    if isinstance(subject, Finding):
        kind, identity = subject.kind, {"kind", "setup", "actions"}
        identity |= {"policy"} if subject.policy else set()
        identity |= {"player"} if subject.player else set()
        identity |= {"loop"} if subject.loop else set()
        identity |= {"signature"} if subject.signature.is_logged else set()  # a run may log several
        identity |= set() if subject.oracle == GOAL else {"seed"}
        identity |= set() if subject.oracle in (GOAL, kind) else {"oracle"}
    return f"{kind}-{zlib.crc32(to_json(subject, include=identity)):08x}.json"


def as_document(subject: Finding | Region) -> dict[str, Any]:
    """Returns a subject's fields as `--json` and its file give them."""
    always = subject.model_dump(mode="json", include={"setup", "rules"} & vars(subject).keys())
    document = subject.model_dump(mode="json", exclude_defaults=True, exclude={"recordings"})
    merged = document | always
    first = ("parameters", "rules", "share") if isinstance(subject, Region) else ()
    return {name: merged[name] for name in (*first, *vars(subject)) if name in merged}


def write_finding_files(study: Path, spec: StudySpec, results: Results) -> None:
    """Brings a study's folders of findings and of routes up to date.

    A file that the user has marked keeps its mark, and stays even if a better one is found.
    """
    heading, scrubber = _heading(study, spec), PathScrubber([study.resolve(), spec.folder])
    subjects: list[Finding | Region] = [*results.findings, *results.regions, *results.recommended]
    _write_folder(study / FINDINGS_FOLDER, subjects, heading, scrubber)
    if results.reached:
        _write_folder(study / ROUTES_FOLDER, results.routes, heading, scrubber)


def _write_folder(
    folder: Path,
    subjects: Sequence[Finding | Region],
    heading: dict[str, Any],
    scrubber: PathScrubber,
) -> None:
    by_name = {file_name(subject): subject for subject in subjects}
    with writing_to(folder):
        folder.mkdir(exist_ok=True)
    refusals = []
    for name, subject in by_name.items():
        mark = _mark_of(folder / name) or _own_mark(subject)
        first = {"format": FORMAT, "kind": "region", "mark": mark}
        try:
            replace_text(folder / name, _as_text(first | heading | _body(subject, scrubber)) + "\n")
        except FileInUse as error:  # which must not hold up the others
            refusals.append(error)
    with writing_to(folder):
        for path in folder.iterdir():
            is_outdated = _OUR_NAMES.fullmatch(path.name) and path.name not in by_name
            if is_outdated and not _is_marked_by_the_user(path):
                path.unlink()
    if refusals:
        raise refusals[0]


def read_finding_file(path: Path) -> FindingFile:
    document = read_json(path, "finding file", MAX_FILE_BYTES)
    if not isinstance(document, dict) or type(document.get("format")) is not int:
        raise UsageError(f'{path} is not a finding file: it has no "format" number.')
    if not 1 <= (version := document.pop("format")) <= FORMAT:
        raise UsageError(
            f"{path} has finding format {version!r}, and this uncheese reads format {FORMAT}. "
            "Upgrade uncheese."
        )
    mark, verb = document.pop("mark", None) or None, document.pop("from", "hunt")
    scenario, table = document.pop("scenario", None), document.pop("scenario_table", None)
    its_hash = document.pop("scenario_hash", None)
    if mark is not None and mark not in MARKS:
        raise UsageError(f"{path}: there is no mark {mark!r}. {did_you_mean(str(mark), MARKS)}")
    if not isinstance(scenario, str) or verb not in get_args(Verb):
        raise UsageError(f'{path}: "scenario" must be a path, and "from" "hunt", "map" or "scan".')
    try:
        subject = _read_subject(document)
    except ValidationError as error:
        raise UsageError(f"{path}: {explain(error)}") from None
    require_conditions(subject.policy if isinstance(subject, Finding) else (), path)
    return FindingFile(path, subject, verb, mark, scenario.replace("\\", "/"), table, its_hash)


def _read_subject(document: dict[str, Any]) -> Finding | Region:
    if document.get("kind") == "region":
        return Region.model_validate({key: document[key] for key in document.keys() - {"kind"}})
    is_whole = "oracle" in document and "signature" in document
    return Finding.model_validate(document) if is_whole else upgrade_finding(document)


def finding_paths(path: Path) -> list[Path]:
    """Returns the path itself, or the finding files at any depth of a folder."""
    if not path.is_dir():
        return [path]
    files = (file for file in path.rglob("*") if file.suffix.lower() == ".json" and file.is_file())
    return sorted(file for file in files if not file.name.startswith(".") and not _is_other(file))


def _is_other(path: Path) -> bool:
    """Whether a file is JSON and plainly no finding.

    A broken file is not, so that it cannot pass unseen.
    """
    with suppress(UsageError):
        document = read_json(path, "finding file", MAX_FILE_BYTES)
        return not isinstance(document, dict) or not document.keys() & {"format", "scenario"}
    return False


def _heading(study: Path, spec: StudySpec) -> dict[str, Any]:
    """Returns the fields that say where a study's findings come from."""
    heading: dict[str, Any] = {
        "from": spec.verb,
        "scenario": portable_path(spec.folder / (spec.file or ""), study.resolve()),
    }
    if spec.file:
        return heading | {"scenario_hash": scenario_hash(spec.load_scenario(), spec.verb)}
    return heading | {"scenario_table": portable_table(spec.scenario, spec.folder)}


def _body(subject: Finding | Region, scrubber: PathScrubber) -> dict[str, Any]:
    document = as_document(subject)
    if isinstance(subject, Finding) and not subject.recurs:  # the only trace that it ever happened
        document |= subject.model_dump(mode="json", include={"recordings"}, exclude_defaults=True)
    return document | {name: scrubber.data(document[name]) for name in _SCRUBBED & document.keys()}


def _as_text(value: Any, key: str = "", indent: str = "") -> str:
    """Writes JSON with an action or a rule a line, which keeps diffs small."""
    compact, inner = json.dumps(value, ensure_ascii=False), f"{indent}  "
    if (
        isinstance(value, list)
        and value
        and key in ("actions", "policy", "loop", "rules", "rooms", "log")
    ):
        lines = [json.dumps(item, ensure_ascii=False) for item in value]
    elif isinstance(value, dict) and len(compact) > LONGEST_LINE and key != "site":
        lines = [f"{json.dumps(k)}: {_as_text(item, k, inner)}" for k, item in value.items()]
    else:
        return compact
    return f"{compact[0]}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{compact[-1]}"


def _own_mark(subject: Finding | Region) -> str | None:
    """Marks what is wanted, so that its file is ready to be kept."""
    is_wanted = subject.is_in_band if isinstance(subject, Region) else subject.kind == ROUTE
    return "required" if is_wanted else None


def _is_marked_by_the_user(path: Path) -> bool:
    with suppress(UsageError):
        file = read_finding_file(path)
        return file.mark != _own_mark(file.subject)
    return False


def _mark_of(path: Path) -> str | None:
    with suppress(UsageError):
        return read_finding_file(path).mark if path.exists() else None
    return None
