"""How a finding file names its scenario, so that any clone finds that one and no other."""

import json
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from uncheese.scenario import Scenario
from uncheese.scenario.model import Verb
from uncheese.study.store import STORE_NAME, Store

FINDINGS_FOLDER, ROUTES_FOLDER = "findings", "routes"

_TOP_MARKERS = (".git", ".hg", ".svn", ".plastic", ".p4config")


class Location(NamedTuple):
    """Where a scenario may be."""

    path: Path
    is_sure: bool  # or else it could be another scenario that has the same file name


def repository_top(path: Path) -> Path | None:
    for folder in (path, *path.parents):
        if any((folder / marker).exists() for marker in _TOP_MARKERS):
            return folder
    return None


def portable_path(scenario: Path, study: Path) -> str:
    """Names a scenario from the top of its repository.

    Outside one, it starts from the folder that the scenario shares with the study. Where that is
    as high as /home, the name would be an absolute path, so only its end is kept.
    """
    shared = [folder for folder in (scenario, *scenario.parents) if folder in study.parents]
    is_near = shared and len(shared[0].parts) > 2
    top = repository_top(scenario) or (shared[0] if is_near else scenario.parent.parent)
    return scenario.relative_to(top).as_posix()


def scenario_hash(scenario: Scenario, verb: Verb) -> str:
    """Returns a hash of the game and the goal, which tells two scenarios of one name apart."""
    game = scenario.game.model_dump(mode="json", exclude_defaults=True)
    goal = None if verb == "scan" else scenario.goal.when or scenario.goal.number
    return f"{zlib.crc32(json.dumps([game, goal], sort_keys=True).encode()):08x}"


def locations_of(name: str, finding: Path) -> Iterator[Location]:
    """Yields where a finding file's scenario may be, the likeliest first."""
    folder, parts = finding.resolve().parent, Path(name).parts
    if (folder.parent / STORE_NAME).is_file():  # still in its study, which knows
        with closing(Store(folder.parent)) as store:
            spec = store.spec()
        if (path := spec.folder / (spec.file or "")).as_posix().endswith("/".join(parts)):
            yield Location(path, is_sure=True)
    top = repository_top(folder)
    if top:
        yield Location(top / name, is_sure=True)
    kept_in = next(
        (each for each in (folder, *folder.parents) if each.name == FINDINGS_FOLDER), None
    )
    beside = (folder, (kept_in or folder).parent)
    for start in (folder, Path.cwd()):
        for above in (start, *start.parents):
            yield Location(above / name, is_sure=not top and (len(parts) > 1 or above in beside))
            # With no repository, a copy of the game may lack the folders that the name begins with.
            for cut in () if top else range(1, len(parts)):
                yield Location(above.joinpath(*parts[cut:]), is_sure=False)


def portable_table(table: dict[str, Any], folder: Path) -> Any:
    """Returns a scenario's table without the folder in its paths, which a clone does not share."""
    prefix = json.dumps(f"{folder}{os.sep}").removesuffix('"')
    text = json.dumps(table).replace(prefix, '"')
    if folder == folder.parent:  # any text that starts with a slash would pass for a path
        return json.loads(text)

    def from_folder(path: re.Match[str]) -> str:
        relative = Path(os.path.relpath(json.loads(f'"{path[0]}"'), folder))
        return json.dumps(relative.as_posix()).strip('"')

    # Code and programs elsewhere must still be found, so their paths are made relative too.
    slash = f"(?:/|{_in_json(os.sep)})"
    here = slash.join(_in_json(part.rstrip(os.sep)) for part in folder.parts[:2])
    return json.loads(re.sub(rf'(?<="){here}{slash}[^":]+', from_folder, text))


def _in_json(text: str) -> str:
    """Returns the pattern that finds a text inside a JSON string."""
    return re.escape(json.dumps(text)[1:-1])


def holds_code(folder: Path, table: dict[str, Any]) -> bool:
    files = re.findall(r'"([^"]+\.py):[\w.]+"', json.dumps(table, ensure_ascii=False))
    if project := table.get("game", {}).get("godot"):
        files.append(f"{project}/project.godot")
    return all((folder / file).is_file() for file in files)
