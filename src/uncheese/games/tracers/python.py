"""Follows a Python game's code, by compiling a probe into each block as its module is imported.

A trace function, as coverage.py uses, would make a step several times as slow. No file changes.
"""

import ast
import builtins
import os
import sys
import sysconfig
import warnings
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache, cached_property
from importlib.machinery import SourceFileLoader
from importlib.util import decode_source
from pathlib import Path
from types import CodeType

from uncheese.source import Code, Function, Script

# Among the builtins, so that no snapshot takes it along with a function's globals.
PROBES = "__uncheese_ran__"
LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
TEST_FOLDERS = {"test", "tests"}

_OURS = Path(__file__).resolve().parents[2]
_STANDARD = Path(sysconfig.get_path("stdlib")).resolve()
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_LEAVES = (ast.Return, ast.Break, ast.Continue, ast.Raise, ast.Yield, ast.YieldFrom, ast.Await)


class PythonTracer:
    """Traces the modules that are imported from now on, but for libraries.

    It changes how this process imports, so it is for a worker. The modules of `package` are the
    game's wherever they lie.
    """

    def __init__(self, folder: Path, package: str = "") -> None:
        self._folder, self._package = folder.resolve(), package
        self._scripts: dict[Path, Script] = {}
        self._unread: list[Path] = []  # that a script may import later
        self._ran: dict[str, bool] = {}
        setattr(builtins, PROBES, self._ran)
        plain = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            path = Path(loader.path).resolve()
            if self._is_own(path, name) and (tree := self._read(path)):
                return compile(tree, loader.path, "exec", dont_inherit=True)
            return plain(loader, name)

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]

    @cached_property
    def code(self) -> Code:
        """The scripts that have been imported, the rest of their packages, and what they import."""
        while self._unread:
            if (path := self._unread.pop()) not in self._scripts and path.is_file():
                with warnings.catch_warnings(action="ignore"):
                    self._read(path)
        scripts = (each for each in self._scripts.values() if each.blocks)
        return Code(sorted(scripts, key=lambda each: each.file))

    def take(self) -> Collection[str]:
        ran = frozenset(self._ran)
        self._ran.clear()
        return ran

    def _is_own(self, path: Path, module: str) -> bool:
        is_library = not LIBRARY_FOLDERS.isdisjoint(path.parts) or path.is_relative_to(_STANDARD)
        apart = (each for each in path.parents if not self._folder.is_relative_to(each))
        is_library = is_library or any(map(_holds_installs, apart))
        is_named = f"{module}.".startswith(f"{self._package}.")
        return is_named or not (is_library or path.is_relative_to(_OURS))

    def _read(self, path: Path) -> ast.Module | None:
        """Notes a script, and returns it with its probes. Python itself refuses a broken one."""
        self._scripts[path] = script = Script(self._name_of(path))
        try:
            script.text = decode_source(path.read_bytes())
            tree = ast.parse(script.text, path)
        except (OSError, SyntaxError, ValueError):
            return None
        imported = set(_imported_by(tree))
        for name in imported:
            self._unread += [path.parent / f"{name}.py", path.parent / name / "__init__.py"]
        if path.name == "__init__.py":
            self._unread += _modules_in(path.parent)
        if "numba" in imported:  # which compiles a function's bytecode, and knows no probe
            return None
        _probe_functions(tree, script)
        return tree

    def _name_of(self, path: Path) -> str:
        """Names a script by the way to it, or if it lies far off, as it is imported."""
        with suppress(ValueError):  # on another drive
            shared = Path(os.path.commonpath([path, self._folder]))
            is_near = shared == self._folder or not Path.home().is_relative_to(shared)
            if is_near and LIBRARY_FOLDERS.isdisjoint(path.parts):
                return Path(os.path.relpath(path, self._folder)).as_posix()
        roots = [root for each in sys.path if path.is_relative_to(root := Path(each).resolve())]
        return path.relative_to(max(roots, default=path.parent)).as_posix()


@cache
def _holds_installs(folder: Path) -> bool:
    """Whether pip has put libraries into a folder, as `--target` does."""
    return any(folder.glob("*.dist-info"))


def _modules_in(package: Path) -> Iterator[Path]:
    """Yields all that could be imported from a package, which a `.venv` or a `build-2` is not."""
    for entry in package.iterdir():
        if entry.is_dir() and entry.name.isidentifier() and entry.name not in TEST_FOLDERS:
            yield from () if entry.is_symlink() else _modules_in(entry)
        elif entry.suffix == ".py":
            yield entry


def _imported_by(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (each.name.partition(".")[0] for each in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0]


def _probe_functions(node: ast.AST, script: Script, owner: str = "") -> None:
    """Probes the functions under a node that is not itself in one."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, _FUNCTIONS):
            name = owner + child.name
            script.functions.append(Function(name, child.lineno, child.end_lineno or child.lineno))
            child.body = _probed(child.body, script)
        elif not isinstance(child, ast.expr):
            inner = f"{owner}{child.name}." if isinstance(child, ast.ClassDef) else owner
            _probe_functions(child, script, inner)


def _probed(suite: list[ast.stmt], script: Script) -> list[ast.stmt]:
    """Returns statements with a probe before the first, and after each that may leave."""
    probed, block = list[ast.stmt](), None
    for statement in suite:
        if not _does_nothing(statement):
            if block is None:
                block = script.new_block(statement.lineno)
                probed.append(_probe(block, statement))
            script.add_lines(block, _own_lines(statement))
            block = None if any(isinstance(e, _LEAVES) for e in ast.walk(statement)) else block
            _probe_suites(statement, script)
        probed.append(statement)
    return probed


def _probe_suites(node: ast.AST, script: Script) -> None:
    for name, parts in ast.iter_fields(node):
        if not isinstance(parts, list) or not parts or isinstance(node, ast.ClassDef):
            continue
        if _is_an_elif(node, name):  # which would double the cost of a long chain
            _probe_suites(parts[0], script)
        elif isinstance(parts[0], ast.stmt):
            setattr(node, name, _probed(parts, script))
        elif isinstance(parts[0], ast.ExceptHandler | ast.match_case):
            for part in parts:
                _probe_suites(part, script)


def _is_an_elif(node: ast.AST, field: str) -> bool:
    is_an_else = isinstance(node, ast.If) and field == "orelse"
    return is_an_else and node.orelse[0].col_offset == node.col_offset  # type: ignore[attr-defined]


def _own_lines(statement: ast.stmt) -> range:
    """Returns a statement's lines, or only the first of one that holds others."""
    holds_others = hasattr(statement, "body") or isinstance(statement, ast.Match)
    last = statement.lineno if holds_others else statement.end_lineno or statement.lineno
    return range(statement.lineno, last + 1)


def _does_nothing(statement: ast.stmt) -> bool:
    is_a_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_a_docstring or isinstance(statement, ast.Pass | ast.Global | ast.Nonlocal)


def _probe(block: str, before: ast.stmt) -> ast.stmt:
    slot = ast.Subscript(ast.Name(PROBES, ast.Load()), ast.Constant(block), ast.Store())
    probe = ast.copy_location(ast.Assign([slot], ast.Constant(True)), before)
    return ast.fix_missing_locations(probe)
