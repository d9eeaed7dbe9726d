"""How a finding file names its scenario, so that the name holds in any clone."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from uncheese.study.records import Brief
from uncheese.study.store import STORE_NAME, Store

_TOP_MARKERS = (".git", ".hg", ".svn", ".plastic", ".p4config")


def repository_top(path: Path) -> Path | None:
    for folder in (path, *path.parents):
        if any((folder / marker).exists() for marker in _TOP_MARKERS):
            return folder
    return None


def portable_path(scenario: Path, study: Path) -> str:
    """From the top of its repository; outside one, from the folder it shares with the study."""
    shared = (folder for folder in (scenario, *scenario.parents) if folder in study.parents)
    top = repository_top(scenario) or next(shared, Path(scenario.anchor))
    return scenario.relative_to(top).as_posix()


def places_of(name: str, finding: Path) -> Iterator[Path]:
    """Where the scenario may be, the likeliest first."""
    folder, parts = finding.resolve().parent, Path(name).parts
    if (folder.parent / STORE_NAME).is_file():  # still in its study, which knows
        with closing(Store(folder.parent)) as store:
            brief = store.brief()
        if (place := brief.folder / (brief.file or "")).as_posix().endswith("/".join(parts)):
            yield place
    for start in (folder, Path.cwd()):
        if top := repository_top(start):
            yield top / name
        # With no repository, the name may begin with folders that this copy does not have. The
        # nearest folder comes first, or a copy could be mistaken for the original beside it.
        for above in (start, *start.parents):
            yield from (above.joinpath(*parts[cut:]) for cut in range(max(len(parts), 1)))


def portable_table(brief: Brief) -> Any:
    """Code in a script is named by its full path, which a clone does not share."""
    prefix = json.dumps(f"{brief.folder}{os.sep}").removesuffix('"')
    return json.loads(json.dumps(brief.scenario).replace(prefix, '"'))


def holds_code(folder: Path, table: dict[str, Any]) -> bool:
    files = re.findall(r'"([^"]+\.py):[\w.]+"', json.dumps(table, ensure_ascii=False))
    return all((folder / file).is_file() for file in files)
