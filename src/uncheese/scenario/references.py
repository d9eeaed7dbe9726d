"""Names for the user's Python code, so that it can reach a worker, a resumed study or a check."""

import importlib.util
import re
import sys
from functools import cache, reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from uncheese.errors import UsageError, did_you_mean

_REFERENCE = re.compile(r"(.+\.py|[\w.]+):[^\W\d][\w.]*")


def is_reference(text: str) -> bool:
    return _REFERENCE.fullmatch(text) is not None


def reference_to(code: Any) -> str:
    """Names code as `module:name`, or `file.py:name` for a script.

    A string is taken to be a name already.
    """
    if isinstance(code, str):
        return code
    name = getattr(code, "__qualname__", "<object>")
    module = sys.modules.get(getattr(code, "__module__", ""))
    file = getattr(module, "__file__", None)
    if "<" in name or module is None or file is None:
        raise ValueError(
            f"worker processes cannot reach {code!r}. Define it at the top level of a .py file."
        )
    is_in_package = module.__package__ and module.__name__ != "__main__"
    return f"{module.__name__ if is_in_package else Path(file).resolve()}:{name}"


def load_reference(reference: str, folder: Path, place: str) -> Any:
    """Imports the code that a reference names.

    Files and modules are looked for in the scenario's folder first.
    """
    source, _, name = reference.rpartition(":")
    if source.endswith(".py"):
        file = (folder / source.replace("\\", "/")).resolve()
        if not file.is_file():
            nearby = did_you_mean(file.name, (path.name for path in file.parent.glob("*.py")))
            raise UsageError(f"{place}: there is no file {file}. {nearby}")
        module = _import_file(file)
    else:
        module = _import_module(source, folder, place)
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        known = (key for key in vars(module) if not key.startswith("_"))
        raise UsageError(
            f"{place}: {source} has no {name!r}. {did_you_mean(name, known)}"
        ) from None


def _import_module(name: str, folder: Path, place: str) -> ModuleType:
    _search_first(folder)
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        raise UsageError(
            f"{place}: there is no module {name!r}. Install it, or name a file as file.py:Name."
        ) from None


@cache
def _import_file(file: Path) -> ModuleType:
    _search_first(file.parent)
    loaded = sys.modules.get(file.stem)
    if loaded is not None and getattr(loaded, "__file__", None) == str(file):
        return loaded
    name = file.stem if loaded is None else f"{file.stem}_of_scenario"
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None and spec.loader is not None  # any .py file has both
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module


def _search_first(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
