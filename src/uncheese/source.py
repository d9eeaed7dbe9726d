"""A game's own code, as far as coverage goes: its scripts, their functions and their blocks.

A block is some statements that run together, such as one branch of an `if`. Its name is its file
and its first line, as in `player.gd:31`.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple


@dataclass(frozen=True)
class Function:
    """A function's name, and its first and last lines."""

    name: str
    first: int
    last: int


@dataclass
class Script:
    """One file of code. Its path starts at the scenario's folder, or at a Godot project's."""

    file: str
    text: str = ""
    functions: list[Function] = field(default_factory=list)
    blocks: dict[str, list[int]] = field(default_factory=dict)  # the lines of each, by its name

    def __post_init__(self) -> None:
        self.file = self.file.encode(errors="replace").decode()  # a name may be in no encoding

    def new_block(self, line: int) -> str:
        """Adds a block, and returns its name. Each further one on a line has one more `+`."""
        name = f"{self.file}:{line}"
        while name in self.blocks:
            name += "+"
        self.blocks[name] = [line]
        return name

    def add_lines(self, block: str, lines: Iterable[int]) -> None:
        own = self.blocks[block]
        own += [line for line in lines if line > own[-1]]

    @property
    def lines(self) -> list[str]:
        return self.text.split("\n")  # since `splitlines` knows more breaks than compilers do

    def function_at(self, line: int) -> Function | None:
        """Returns the innermost function that holds a line."""
        around = (each for each in self.functions if each.first <= line <= each.last)
        return min(around, key=lambda each: each.last - each.first, default=None)

    def blocks_by_line(self) -> dict[int, list[str]]:
        blocks: dict[int, list[str]] = {}
        for name, lines in self.blocks.items():
            for line in lines:
                blocks.setdefault(line, []).append(name)
        return blocks


class Place(NamedTuple):
    """A function in its file."""

    file: str
    function: Function

    @property
    def name(self) -> str:
        """What it is called in any build, wherever its lines have moved."""
        return f"{self.function.name} in {self.file}"


@dataclass(frozen=True)
class Code:
    """All the scripts of a game."""

    scripts: list[Script]
    scenes: dict[str, list[str]] = field(default_factory=dict)  # the scripts in each, by its file

    @cached_property
    def places(self) -> dict[str, Place]:
        """The function of each block that is in one."""
        return {
            name: Place(script.file, function)
            for script in self.scripts
            for name, lines in script.blocks.items()
            if (function := script.function_at(lines[0]))
        }

    @cached_property
    def functions(self) -> list[Place]:
        """Those that have any statement."""
        return list(dict.fromkeys(self.places.values()))

    @cached_property
    def own_scripts(self) -> dict[str, list[str]]:
        """Those scripts of each scene that the fewest others hold, and that so tell it apart."""
        holders = Counter(file for files in self.scenes.values() for file in files)
        fewest = {scene: min(map(holders.__getitem__, own)) for scene, own in self.scenes.items()}
        return {s: [f for f in own if holders[f] == fewest[s]] for s, own in self.scenes.items()}

    def functions_with(self, blocks: Iterable[str]) -> set[Place]:
        return {self.places[name] for name in blocks if name in self.places}

    def functions_on(self, lines: dict[str, list[tuple[int, int]]]) -> list[Place]:
        """Returns the functions that meet some ranges of lines, which are given by file."""
        return [
            each
            for each in self.functions
            if any(
                first <= each.function.last and each.function.first <= last
                for first, last in lines.get(each.file, ())
            )
        ]

    def unrun_by_file(self, ran: Collection[str]) -> dict[str, int]:
        """Counts each script's blocks that are not among some."""
        return {s.file: sum(name not in ran for name in s.blocks) for s in self.scripts}


def file_of(block: str) -> str:
    return block.rpartition(":")[0]
