"""Keeps an imported copy of a project in the user's cache, so that nothing is written to theirs."""

import hashlib
import json
import os
import shutil
import stat
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path
from pydantic import TypeAdapter

from uncheese.errors import writing_to
from uncheese.games.godot.blender import find_blender
from uncheese.games.godot.importing import borrow_imports, forget_import, needs_import, run_import
from uncheese.games.godot.project import (
    ADAPTER,
    ADAPTER_SCENE,
    ADDON,
    PROJECT_FILE,
    addon_files,
    find_program,
    require_dotnet,
    setting,
    text_of,
)
from uncheese.games.godot.rewriting import Rewriter, own_methods
from uncheese.games.godot.settings import overrides, project_settings
from uncheese.games.godot.slots import FILES, Listing, listing_of, remove
from uncheese.games.godot.sources import entries_beside, entries_under, paths_out_of, top_of
from uncheese.games.godot.tracing import probe_scripts
from uncheese.paths import BRIDGES
from uncheese.scenario.fields import listed
from uncheese.source import Code

READ = (".gd", ".cs", ".tscn", ".tres", ".godot", ".cfg", ".gdextension")  # for what they name
SIDECARS = (".import", ".uid")
NO_BLENDER = (
    "The project has .blend files, and no Blender was found in the editor's settings or on the "
    "PATH. They load only as far as your editor has imported them."
)

_CODE = TypeAdapter(Code)

Sources = dict[str, Path]  # by their paths in the copy
Stamps = dict[str, list[int]]  # by the same: a file's size and times, and nothing for a folder


@dataclass
class _Record:
    """What a copy was made from."""

    project: str
    own: Stamps = field(default_factory=dict)
    beside: Stamps = field(default_factory=dict)
    paths_out: list[str] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)  # its own, that have the engine's names
    blender: str | None = None
    makers: list[list[int]] = field(default_factory=list)  # the stamps of Godot and of this code


class Mirror:
    """The copy of one project, from which each game process gets its own.

    With `is_automatic`, the bridge is its last autoload, and its scripts are rewritten. With
    `is_traced`, they have probes.
    """

    def __init__(
        self, project: Path, *, is_automatic: bool, is_fenced: bool, is_traced: bool = True
    ) -> None:
        self._project, self._is_automatic, self._is_fenced = project, is_automatic, is_fenced
        self._top, self._is_traced = top_of(project), is_traced
        kind = f"{project} {is_automatic} {is_fenced}" + " untraced" * (not is_traced)
        key = hashlib.sha256(os.fsencode(kind)).hexdigest()[:16]
        self.home = user_cache_path("uncheese", appauthor=False) / "godot" / key
        self.folder = self.home / self._name_of(project)
        # For what has been worked out about the project. It is emptied when that changes.
        self.notes = self.home / "notes"
        self._record, self._listing = self.home / "copied.json", self.home / "listing.json"
        self._code = self.home / "code.json"

    def update(self, tell: Callable[[str], None]) -> None:
        """Copies what has changed, and has Godot import it."""
        program = find_program()
        with writing_to(self.home), self._locked():
            old = _Record(str(self._project))
            with suppress(FileNotFoundError, ValueError, TypeError):
                old = _Record(**json.loads(self._record.read_bytes()))
            sources, new = self._look(program, old)
            if new == old:
                return
            require_dotnet(self._project, sources.values(), program)
            self._record.unlink(missing_ok=True)  # so that a copy that is cut short is begun again
            if self._bring_up_to_date(sources, old, new):
                self._import(program, sources, new.blender, tell)
            self.notes.mkdir(exist_ok=True)
            self._listing.write_text(json.dumps(listing_of(self.home)))
            self._record.write_text(json.dumps(asdict(new)))

    def listing(self) -> Listing:
        """Returns what the copy holds, once no update is under way."""
        with self._locked():
            listing: Listing = json.loads(self._listing.read_bytes())
        return listing

    def code(self) -> Code | None:
        """Returns the code that the copy has probes in."""
        with self._locked():
            return _CODE.validate_json(self._code.read_bytes()) if self._is_traced else None

    def _locked(self) -> FileLock:
        self.home.mkdir(parents=True, exist_ok=True)
        return FileLock(self.home / "lock")

    def _name_of(self, path: Path) -> str:
        return (FILES / path.relative_to(self._top)).as_posix()

    def _look(self, program: str, old: _Record) -> tuple[Sources, _Record]:
        """Finds all that the copy is to hold. It reads the files only if any has changed."""
        own, new = self._own_sources(), _Record(old.project)
        new.own, new.paths_out, new.methods = _stamps(own), old.paths_out, old.methods
        if new.own != old.own:
            new.paths_out, new.methods = _read(own.values())
        beside = {
            self._name_of(path): path for path in entries_beside(self._project, new.paths_out)
        }
        new.beside = _stamps(beside)
        new.blender = find_blender(program) if self._needs_blender(own) else None
        new.makers = list(map(_stamp, [Path(program), *sorted(Path(__file__).parent.glob("*.py"))]))
        return own | beside, new

    def _own_sources(self) -> Sources:
        project = self._project
        cache = self.home.parents[1]  # which a CI job may keep inside the project
        paths = (*entries_under(project, but=cache), *entries_under(project / ".godot/mono"))
        scene = (
            {ADAPTER_SCENE: BRIDGES / "godot/adapter4.tscn"} if project / ADAPTER in paths else {}
        )
        before, after = (
            {self._name_of(project / name): path for name, path in files.items()}
            for files in (scene, addon_files())
        )
        return before | {self._name_of(path): path for path in paths} | after

    def _needs_blender(self, sources: Sources) -> bool:
        is_enabled = setting(self._project, "import/blender/enabled") != "false"
        return is_enabled and any(name.endswith(".blend") for name in sources)

    def _bring_up_to_date(self, sources: Sources, old: _Record, new: _Record) -> bool:
        """Copies what differs, and returns whether that needs an import."""
        before, now = old.own | old.beside, new.own | new.beside
        is_anew = (old.methods, old.blender, old.makers) != (new.methods, new.blender, new.makers)
        changed = {name for name in before | now if is_anew or before.get(name) != now.get(name)}
        if is_anew:
            _remove_orphans(self.home.parent)
            shutil.rmtree(self.home / FILES, ignore_errors=True)
        else:
            changed |= self._take_out(changed, sources)
        rewriter = Rewriter(new.methods, is_fenced=self._is_fenced)
        for name in changed & sources.keys():
            is_rewritten = self._is_automatic and f"/{ADDON}/" not in name
            _copy(sources[name], self.home / name, rewriter if is_rewritten else None)
        self._write_settings(has_blender=bool(new.blender))
        inside = f"{self._name_of(self._project)}/"
        if self._is_traced:
            own = {n.removeprefix(inside): p for n, p in sources.items() if n.startswith(inside)}
            code = probe_scripts(own, self.folder, rewriter.script if self._is_automatic else str)
            self._code.write_bytes(_CODE.dump_json(code))
        files = [name.removeprefix(inside) for name in changed if before.get(name) or now.get(name)]
        borrow_imports({name.removesuffix(".import") for name in files}, self._project, self.folder)
        return is_anew or needs_import(files, self.folder)

    def _import(
        self, program: str, sources: Sources, blender: str | None, tell: Callable[[str], None]
    ) -> None:
        tell("Importing a copy of the Godot project. Your own folder is left as it is.")
        if self._needs_blender(sources) and not blender:
            tell(NO_BLENDER)
        shutil.rmtree(self.notes, ignore_errors=True)
        if failed := run_import(program, self.folder, blender, is_fenced=self._is_fenced):
            tell(f"Godot could not import {listed(failed)}. See whether your editor can.")

    def _take_out(self, changed: set[str], sources: Sources) -> set[str]:
        """Deletes files and what Godot made of them. Returns all that must be copied again."""
        assets = {name.removesuffix(".import") for name in changed}
        sidecars = {name + ending for name in assets - sources.keys() for ending in SIDECARS}
        for name in assets:
            forget_import(self.home / name, self.folder)
        for name in changed | sidecars:
            remove(self.home / name)
        return sidecars | {name for name in sources if not (self.home / name).exists()}

    def _write_settings(self, *, has_blender: bool) -> None:
        own = self._project / "override.cfg"
        texts = {
            PROJECT_FILE: project_settings(
                text_of(self._project / PROJECT_FILE), has_blender=has_blender
            ),
            own.name: overrides(
                text_of(own) if own.is_file() else "", is_automatic=self._is_automatic
            ),
        }
        for name, text in texts.items():
            (self.folder / name).write_bytes(text.encode())


def _read(paths: Iterable[Path]) -> tuple[list[str], list[str]]:
    """Returns the paths that lead out of a project, and its methods with the engine's names."""
    paths_out, methods = set(), set()
    for path in paths:
        if path.suffix in READ and path.is_file() and not path.is_relative_to(BRIDGES):
            text = text_of(path)
            paths_out |= paths_out_of(text)
            methods |= own_methods(text)
    return sorted(paths_out), sorted(methods)


def _stamps(sources: Sources) -> Stamps:
    return {name: _stamp(path) for name, path in sources.items()}


def _stamp(path: Path) -> list[int]:
    status = path.stat()
    is_folder = stat.S_ISDIR(status.st_mode)
    return [] if is_folder else [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _copy(source: Path, target: Path, rewriter: Rewriter | None) -> None:
    if source.is_dir():
        target.mkdir(parents=True, exist_ok=True)
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    if rewriter and target.suffix in (".gd", ".tscn", ".tres"):
        rewrite = rewriter.script if target.suffix == ".gd" else rewriter.resource
        text = rewrite(source.read_bytes().decode(errors="surrogateescape"))
        target.write_bytes(text.encode(errors="surrogateescape"))
    else:
        shutil.copyfile(source, target)
        target.chmod(source.stat().st_mode | stat.S_IWUSR)


def _remove_orphans(cache: Path) -> None:
    """Deletes the copies of projects that are gone."""
    for record in cache.glob("*/copied.json"):
        with suppress(OSError, ValueError):
            if not Path(json.loads(record.read_bytes())["project"]).exists():
                shutil.rmtree(record.parent)
