"""Follows the code of a program that says in its replies what has run."""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from uncheese.games.interface import GameFault
from uncheese.source import Code, Function, Script

LARGEST_SCRIPT = 2_000_000  # bytes; a larger one is generated, and is not shown


class ReplyTracer:
    """Collects the `ran` of each reply. `blocks_in` reads one."""

    def __init__(self, code: Code, blocks_in: Callable[[Any], Iterable[str]]) -> None:
        self.code, self._blocks_in = code, blocks_in
        self._ran: set[str] = set()

    def note(self, ran: Any) -> None:
        self._ran.update(self._blocks_in(ran))

    def take(self) -> Collection[str]:
        ran, self._ran = self._ran, set()
        return ran


class _Listed(BaseModel):
    """One script, as a `hello` lists it."""

    file: str
    functions: list[Function] = []
    lines: list[int] = []


def listed_tracer(listed: Any, folder: Path) -> ReplyTracer:
    """Returns the tracer of a game that lists its code, and names what ran as `file:line`."""
    try:
        entries = TypeAdapter(list[_Listed]).validate_python(listed)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, ("code", *problem["loc"])))
        raise GameFault(f'the hello\'s "{place}" is wrong: {problem["msg"]}.') from None
    scripts = [script_at(folder, each.file, each.functions, each.lines) for each in entries]
    return ReplyTracer(Code(scripts), names_in)


def script_at(folder: Path, file: str, functions: list[Function], lines: Iterable[int]) -> Script:
    """Returns a script with a block for each line, and with its text if that is at hand."""
    script, path = Script(file, functions=functions), folder / file
    if path.is_file() and path.stat().st_size <= LARGEST_SCRIPT:
        script.text = path.read_text(encoding="utf-8-sig", errors="replace")
    for line in sorted(set(lines)):
        script.new_block(line)
    return script


def names_in(ran: Any) -> list[str]:
    if not isinstance(ran, list) or set(map(type, ran)) - {str}:
        raise GameFault(f'a reply\'s "ran" must be a list of strings, not {ran!r:.80}.')
    return ran
