"""One short JSON file for each finding and region, made to be kept in the game's repository."""

import json
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError
from pydantic_core import from_json, to_json

from uncheese.errors import UsageError, did_you_mean, writing_to
from uncheese.results import Finding, Region, Results
from uncheese.runs import GOAL, Inputs
from uncheese.scenario import Range, Scenario, load_scenario
from uncheese.scenario.file import explain, read_text, scenario_from
from uncheese.scenario.model import Verb
from uncheese.scenario.parameters import fill, parameters_in
from uncheese.study.migrations import FORMAT, upgrade_finding
from uncheese.study.records import StudySpec
from uncheese.study.store import STORE_NAME, Store

FINDINGS_FOLDER = "findings"
MAX_FILE_BYTES = 20_000_000
LONGEST_LINE = 80
MARKS = ("accepted", "required")

_OUR_NAMES = re.compile(r"[a-z_]+-[0-9a-f]{8}\.json")

_TOP_MARKERS = (".git", ".hg", ".svn", ".plastic", ".p4config")


@dataclass(frozen=True)
class FindingFile:
    """A finding's or a region's file, as it was read."""

    path: Path
    subject: Finding | Region
    verb: Verb
    mark: Literal["accepted", "required"] | None
    scenario_path: str  # of its folder, for a scenario that was built in Python
    scenario_table: dict[str, Any] | None

    def load_scenario(self) -> Scenario:
        """Loads its scenario as that is today."""
        for place in places_of(self.scenario_path, self.path):
            if self.scenario_table is None and place.is_file():
                return load_scenario(place).asking(self.verb)
            if self.scenario_table and place.is_dir() and holds_code(place, self.scenario_table):
                table = scenario_from(self.scenario_table, str(self.path))
                return table.located(place.resolve()).asking(self.verb)
        raise UsageError(
            f"{self.path}: its scenario {self.scenario_path!r} is in no folder above the file or "
            'above the current one. If it has moved, correct "scenario" in the file.'
        )

    def inputs(self, scenario: Scenario) -> Inputs:
        """Returns the finding's parameters and actions, with today's constants."""
        finding = self.subject
        if not isinstance(finding, Finding):
            raise UsageError(f"{self.path} is a region, which has no one list of actions.")
        for name, parameter in parameters_in(scenario.setup):
            value = finding.parameters.get(name)
            is_range = isinstance(parameter, Range)
            if not (type(value) in (int, float) if is_range else parameter.holds(value)):
                raise UsageError(
                    f"{self.path}: {value!r} is no value for the scenario's parameter {name!r}. "
                    'Give it one under "parameters".'
                )
        setup = fill(scenario.setup, finding.parameters)
        return Inputs(setup, tuple(finding.actions), finding.parameters)


def file_name(subject: Finding | Region) -> str:
    """Names a file by its contents, so that files of several studies can share a folder."""
    kind, identity = "region", {"rules"}
    if isinstance(subject, Finding):
        kind, identity = subject.kind, {"kind", "setup", "actions"}
        identity |= set() if subject.oracle == GOAL else {"seed"}
        identity |= set() if subject.oracle in (GOAL, kind) else {"oracle"}
    return f"{kind}-{zlib.crc32(to_json(subject, include=identity)):08x}.json"


def as_document(subject: Finding | Region) -> dict[str, Any]:
    """Returns a subject's fields as `--json` and its file give them."""
    always = subject.model_dump(mode="json", include={"setup", "rules"} & vars(subject).keys())
    document = subject.model_dump(mode="json", exclude_defaults=True, exclude={"recordings"})
    merged = document | always
    return {name: merged[name] for name in vars(subject) if name in merged}


def write_finding_files(study: Path, spec: StudySpec, results: Results) -> None:
    """Brings a study's findings folder up to date.

    A file that the user has marked keeps its mark, and stays even if a better one is found.
    """
    folder = study / FINDINGS_FOLDER
    subjects: list[Finding | Region] = [*results.findings, *results.regions]
    by_name = {file_name(subject): subject for subject in subjects}
    with writing_to(folder):
        folder.mkdir(exist_ok=True)
        for name, subject in by_name.items():
            draft = folder / f".{name}.part"
            text = _as_text(_file_document(subject, study, spec, _mark_of(folder / name)))
            draft.write_text(f"{text}\n", encoding="utf-8", newline="\n")
            draft.replace(folder / name)
        for path in folder.iterdir():
            if _OUR_NAMES.fullmatch(path.name) and path.name not in by_name and not _mark_of(path):
                path.unlink()


def read_finding_file(path: Path) -> FindingFile:
    document = read_json(path, "finding file")
    if not isinstance(document, dict) or type(document.get("format")) is not int:
        raise UsageError(f'{path} is not a finding file: it has no "format" number.')
    if not 1 <= (version := document.pop("format")) <= FORMAT:
        raise UsageError(
            f"{path} has finding format {version!r}, and this uncheese reads format {FORMAT}. "
            "Upgrade uncheese."
        )
    mark, verb = document.pop("mark", None) or None, document.pop("from", "hunt")
    scenario, table = document.pop("scenario", None), document.pop("scenario_table", None)
    if mark is not None and mark not in MARKS:
        raise UsageError(f"{path}: there is no mark {mark!r}. {did_you_mean(str(mark), MARKS)}")
    if not isinstance(scenario, str) or verb not in ("hunt", "map"):
        raise UsageError(f'{path}: "scenario" must be a path, and "from" "hunt" or "map".')
    try:
        subject = _read_subject(document)
    except ValidationError as error:
        raise UsageError(f"{path}: {explain(error)}") from None
    return FindingFile(path, subject, verb, mark, scenario.replace("\\", "/"), table)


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
        document = read_json(path, "finding file")
        return not isinstance(document, dict) or not document.keys() & {"format", "scenario"}
    return False


def read_json(path: Path, what: str) -> Any:
    try:
        return from_json(read_text(path, what, MAX_FILE_BYTES))
    except ValueError as error:
        raise UsageError(f"{path} is not valid JSON: {error}.") from None


def _file_document(
    subject: Finding | Region, study: Path, spec: StudySpec, mark: str | None
) -> dict[str, Any]:
    document = {
        "format": FORMAT,
        "kind": "region",
        "mark": mark,
        "from": spec.verb,
        "scenario": portable_path(spec.folder / (spec.file or ""), study.resolve()),
        **({} if spec.file else {"scenario_table": portable_table(spec)}),
        **as_document(subject),
    }
    if isinstance(subject, Finding) and not subject.recurs:  # the only trace that it ever happened
        document |= subject.model_dump(mode="json", include={"recordings"}, exclude_defaults=True)
    return document


def _as_text(value: Any, key: str = "", indent: str = "") -> str:
    """Writes JSON with an action or a rule a line, which keeps diffs small."""
    compact, inner = json.dumps(value, ensure_ascii=False), f"{indent}  "
    if isinstance(value, list) and value and key in ("actions", "rules", "rooms", "log"):
        lines = [json.dumps(item, ensure_ascii=False) for item in value]
    elif isinstance(value, dict) and len(compact) > LONGEST_LINE:
        lines = [f"{json.dumps(k)}: {_as_text(item, k, inner)}" for k, item in value.items()]
    else:
        return compact
    return f"{compact[0]}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{compact[-1]}"


def _mark_of(path: Path) -> str | None:
    with suppress(UsageError):
        return read_finding_file(path).mark if path.exists() else None
    return None


def repository_top(path: Path) -> Path | None:
    for folder in (path, *path.parents):
        if any((folder / marker).exists() for marker in _TOP_MARKERS):
            return folder
    return None


def portable_path(scenario: Path, study: Path) -> str:
    """Names a scenario from the top of its repository.

    Outside one, it starts from the folder that the scenario shares with the study.
    """
    shared = (folder for folder in (scenario, *scenario.parents) if folder in study.parents)
    top = repository_top(scenario) or next(shared, Path(scenario.anchor))
    return scenario.relative_to(top).as_posix()


def places_of(name: str, finding: Path) -> Iterator[Path]:
    """Yields where the scenario may be, the likeliest first."""
    folder, parts = finding.resolve().parent, Path(name).parts
    if (folder.parent / STORE_NAME).is_file():  # still in its study, which knows
        with closing(Store(folder.parent)) as store:
            spec = store.spec()
        if (place := spec.folder / (spec.file or "")).as_posix().endswith("/".join(parts)):
            yield place
    for start in (folder, Path.cwd()):
        if top := repository_top(start):
            yield top / name
        # With no repository, the name may begin with folders that this copy does not have. The
        # nearest folder comes first, or a copy could be mistaken for the original beside it.
        for above in (start, *start.parents):
            yield from (above.joinpath(*parts[cut:]) for cut in range(max(len(parts), 1)))


def portable_table(spec: StudySpec) -> Any:
    """Returns a scenario's table without the folder in its paths, which a clone does not share."""
    prefix = json.dumps(f"{spec.folder}{os.sep}").removesuffix('"')
    return json.loads(json.dumps(spec.scenario).replace(prefix, '"'))


def holds_code(folder: Path, table: dict[str, Any]) -> bool:
    files = re.findall(r'"([^"]+\.py):[\w.]+"', json.dumps(table, ensure_ascii=False))
    return all((folder / file).is_file() for file in files)
