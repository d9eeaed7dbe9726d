"""Probes the scripts in the copy of a project, and reads which of the probes a game has passed."""

import base64
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import compress
from pathlib import Path

from uncheese.games.godot.probing import BITS, bits_resource, probed
from uncheese.games.godot.project import ADAPTER, text_of
from uncheese.games.tracers.wire import ReplyTracer
from uncheese.source import Code, Script

_NOT_THE_GAME = re.compile(rf"(?:^|/)(?:addons|tests?|script_templates|\.[^/]*)/|^{ADAPTER}$")
_NAMED = re.compile(r'^\[ext_resource\b.*?\bpath="res://([^"]+)"', re.M)
_AS_BYTES = bytes.maketrans(b"01", b"\0\1")


def probe_scripts(own: Mapping[str, Path], copy: Path, rewrite: Callable[[str], str]) -> Code:
    """Writes all of a project's scripts anew, since their bits are numbered through."""
    files = {name: path for name, path in sorted(own.items()) if not _NOT_THE_GAME.search(name)}
    scripts, bits = [], 0
    for name, path in files.items():
        if path.suffix == ".gd" and path.is_file():
            scripts.append(script := Script(name, text_of(path)))
            source = rewrite(path.read_bytes().decode(errors="surrogateescape"))
            (copy / name).write_bytes(probed(source, script, bits).encode(errors="surrogateescape"))
            bits += len(script.blocks)
    (copy / BITS).write_text(bits_resource(bits))
    scripts = [each for each in scripts if each.blocks]
    return Code(scripts, _scenes(files, {each.file for each in scripts}))


def bits_tracer(code: Code) -> ReplyTracer:
    """Returns a tracer for the add-on, which sends its BitMap in base64."""
    blocks = [name for script in code.scripts for name in script.blocks]

    def blocks_in(ran: str) -> Iterator[str]:
        bits = int.from_bytes(base64.b64decode(ran), "little")
        return compress(blocks, f"{bits:b}".encode()[::-1].translate(_AS_BYTES))

    return ReplyTracer(code, blocks_in)


def _scenes(files: Mapping[str, Path], scripts: set[str]) -> dict[str, list[str]]:
    """Returns the scripts in each scene, with those of the scenes and resources that it names."""
    named = {
        name: _NAMED.findall(text_of(path))
        for name, path in files.items()
        if path.suffix in (".tscn", ".tres") and path.is_file()
    }
    scenes = {}
    for scene in (name for name in named if name.endswith(".tscn")):
        inside = dict.fromkeys(waiting := [scene])
        while waiting:
            new = [name for name in named.get(waiting.pop(), ()) if name not in inside]
            inside |= dict.fromkeys(new)
            waiting += new
        scenes[scene] = [name for name in inside if name in scripts]
    return {scene: own for scene, own in scenes.items() if own}
