"""Puts a probe before each block of a script, on the block's own first line.

A probe sets one bit of a BitMap. That is one native call, which any thread may make, and it works
in a tool script too.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import groupby, pairwise

from uncheese.games.godot.project import ADDON
from uncheese.games.godot.tokens import Token, tokens_of
from uncheese.source import Function, Script

BITS = f"{ADDON}/ran.tres"

_BRANCHES = {"if", "elif", "else", "for", "while"}
_LEAVES = {"return", "break", "continue", "await"}


class _Holds(Enum):
    MEMBERS = auto()  # of a class or a property
    STATEMENTS = auto()
    PATTERNS = auto()  # of a `match`


@dataclass
class _Suite:
    """The lines under one header."""

    indent: int  # of that header
    holds: _Holds
    name: str = ""  # of its function or its class
    first: int = 0
    block: str | None = None  # that its next statement belongs to, unless that begins one


def probed(source: str, script: Script, first_bit: int) -> str:
    """Returns source with its probes, and fills in its script. Its blocks have bits in order."""
    starts = list(_Reader(source, script).starts())
    for bit, at in reversed(list(enumerate(starts, first_bit))):
        source = f'{source[:at]}preload("res://{BITS}").set_bit({bit}, 0, true); {source[at:]}'
    return source


def bits_resource(count: int) -> str:
    """Returns the text of the BitMap for this many blocks."""
    size = count // 8 + 1
    data = f'"data": PackedByteArray({", ".join("0" * size)}), "size": Vector2i({8 * size}, 1)'
    return f'[gd_resource type="BitMap" format=3]\n\n[resource]\ndata = {{{data}}}\n'


class _Reader:
    """Goes through a script by its indentation. A lambda in brackets is part of its statement."""

    def __init__(self, source: str, script: Script) -> None:
        self._source, self._script = source, script
        self._suites = [_Suite(-1, _Holds.MEMBERS)]
        self._line = self._last_line = 1
        self._counted = 0  # the characters before `_line`

    def starts(self) -> Iterator[int]:
        """Yields where in the source each block begins."""
        tokens = tokens_of(self._source.replace("\ufeff", " "))
        for is_a_break, group in groupby(tokens, lambda each: (each.text, each.depth) == ("\n", 0)):
            if not is_a_break:
                yield from self._read(list(group))
        self._close(0)

    def _read(self, tokens: list[Token]) -> Iterator[int]:
        start = tokens[0].start
        indent = len(self._source[self._source.rfind("\n", 0, start) + 1 : start].lstrip("\ufeff"))
        self._close(indent)
        first, self._last_line = self._line_of(start), self._line_of(tokens[-1].end)
        outer, words = self._suites[-1], [each for each in tokens if each.depth == 0]
        texts = [each.text for each in words]
        if outer.holds is _Holds.STATEMENTS and texts[0] not in ("elif", "else"):
            yield from self._statement(outer, tokens, first)
        if inner := self._suite_of(texts, outer, indent):
            inner.first = first
            self._suites.append(inner)
            after = texts.index("in") if texts[0] == "for" and "in" in texts else 0
            if texts[-1] != ":" and inner.holds is _Holds.STATEMENTS and ":" in texts[after:]:
                colon = tokens.index(words[texts.index(":", after)])
                rest = tokens[colon + 1 :]
                line = first + self._source.count("\n", start, rest[0].start)
                yield from self._statement(inner, rest, line)
        if _LEAVES.intersection(texts):
            for suite in self._suites:
                suite.block = None

    def _statement(self, suite: _Suite, tokens: list[Token], first: int) -> Iterator[int]:
        if not tokens[1:] and (tokens[0].text == "pass" or tokens[0].kind == "string"):
            return
        if suite.block is None:
            suite.block = self._script.new_block(first)
            yield tokens[0].start
        has_lambda = any(each.text == "func" for each in tokens)  # which may never be called
        self._script.add_lines(
            suite.block, range(first, 1 + (first if has_lambda else self._last_line))
        )

    def _suite_of(self, texts: list[str], outer: _Suite, indent: int) -> _Suite | None:
        """Returns the suite that a line opens, if it opens any."""
        if ":" not in texts:
            return None
        if outer.holds is _Holds.MEMBERS:
            named = dict(pairwise(texts))
            name = named.get("func", "").strip("(")
            if name or texts[0] in ("get", "set"):
                return _Suite(indent, _Holds.STATEMENTS, name)
            return _Suite(indent, _Holds.MEMBERS, named.get("class", ""))
        heads = [text for before, text in pairwise([";", *texts]) if before in (";", ":")]
        if "match" in heads and texts[-1] == ":":
            return _Suite(indent, _Holds.PATTERNS)
        is_a_header = outer.holds is _Holds.PATTERNS or texts[0] in _BRANCHES or texts[-1] == ":"
        return _Suite(indent, _Holds.STATEMENTS) if is_a_header else None

    def _close(self, indent: int) -> None:
        while self._suites[-1].indent >= indent:
            name = ".".join(each.name for each in self._suites if each.name)
            suite = self._suites.pop()
            if suite.name and suite.holds is _Holds.STATEMENTS:
                self._script.functions.append(Function(name, suite.first, self._last_line))

    def _line_of(self, at: int) -> int:
        """Returns the line of a character, which comes no earlier than the last one asked for."""
        self._line += self._source.count("\n", self._counted, at)
        self._counted = at
        return self._line
