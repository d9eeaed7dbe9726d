"""Follows a C or C++ program that was built with `-fsanitize-coverage=trace-pc`.

The compiler puts a call into each block, and the bridge sends how far the calls that were made lie
from the function that they call. GNU binutils say which lines those are.
"""

import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from uncheese.errors import GameUnusable
from uncheese.games.tracers.wire import ReplyTracer, names_in, script_at
from uncheese.programs import which
from uncheese.source import Code, Function

PROBE = "__sanitizer_cov_trace_pc"

_PROBE_ITSELF = re.compile(rf"^([0-9a-f]+) <_?{PROBE}>:", re.M)
# A call returns to the next instruction, and the probe knows only that address.
_CALL = re.compile(rf"^ *([0-9a-f]+):\s+(?:call|bl)\w*\s.*<_?{PROBE}>\n *([0-9a-f]+):", re.M)
_LINE = re.compile(r"(.+):([1-9]\d*)(?: \(.*\))?")
_NOT_THE_GAME = re.compile(r"^/usr/(?:include|lib)|/include/c\+\+/|/uncheese\.h$")


class _Probe(NamedTuple):
    offset: int
    function: str
    path: str
    line: int


def native_tracer(program: Path, folder: Path) -> ReplyTracer:
    code, blocks = _read(program, folder.resolve(), program.stat().st_mtime_ns)

    def blocks_in(ran: Any) -> Iterator[str]:
        return filter(None, map(blocks.get, names_in(ran)))

    return ReplyTracer(code, blocks_in)


@lru_cache(maxsize=1)  # since a game is started again after each crash
def _read(program: Path, folder: Path, stamp: int) -> tuple[Code, dict[str, str]]:
    """Returns a program's code, and the block of each probe by its offset."""
    blocks: dict[str, str] = {}
    lines: defaultdict[str, defaultdict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for probe in _probes_in(program):
        file = Path(os.path.relpath(folder / probe.path, folder)).as_posix()
        blocks[str(probe.offset)] = f"{file}:{probe.line}"
        lines[file][probe.function].append(probe.line)
    if not blocks:
        raise GameUnusable(
            f"{program} was built with UNCHEESE_COVERAGE, but shows no lines of code. Add "
            "-gdwarf-4 -fsanitize-coverage=trace-pc to its flags, and do not strip it."
        )
    scripts = []
    for file, own in sorted(lines.items()):
        functions = [Function(name, min(each), max(each)) for name, each in own.items()]
        scripts.append(script_at(folder, file, functions, chain(*own.values())))
    return Code(scripts), blocks


def _probes_in(program: Path) -> Iterator[_Probe]:
    assembly = _output_of("objdump", "--disassemble", "--no-show-raw-insn", str(program))
    # Under DWARF 5, addr2line of binutils 2.40 names the wrong file for some functions.
    units = _output_of("objdump", "--dwarf=info", "--dwarf-depth=1", str(program))
    if not (itself := _PROBE_ITSELF.search(assembly)) or not re.search(r"Version: +4", units):
        return
    calls = _CALL.findall(assembly)
    asked = "".join(f"0x{call}\n" for call, _ in calls)
    answers = _output_of("addr2line", "-fCe", str(program), asked=asked).splitlines()
    for (_, after), function, place in zip(calls, answers[::2], answers[1::2], strict=True):
        found = _LINE.fullmatch(place.replace("\\", "/"))
        if found and not _NOT_THE_GAME.search(found[1]):
            offset = int(after, 16) - int(itself[1], 16)
            yield _Probe(offset, function, found[1], int(found[2]))


def _output_of(tool: str, *arguments: str, asked: str = "") -> str:
    if not (path := which(tool)):
        raise GameUnusable(
            f"The game was built with UNCHEESE_COVERAGE, which needs `{tool}` on the PATH. "
            "Install GNU binutils, or set coverage = false under [game]."
        )
    done = subprocess.run([path, *arguments], input=asked.encode(), capture_output=True)
    return done.stdout.decode(errors="replace").replace("\r\n", "\n")
