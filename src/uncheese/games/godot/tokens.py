"""Splits GDScript into tokens. It accepts any text, so no mistake in a script hides the rest."""

import re
from collections.abc import Iterator
from typing import NamedTuple

OPENING, CLOSING = ("(", "[", "{"), (")", "]", "}")

_TOKEN = re.compile(
    r"""(?P<blank>[^\S\n]+ | \#[^\n]* | \\[^\S\n]*\n)
      | (?P<string>r?(?P<quote>"{3}|'{3}|["'])(?:\\.|[^\\])*?(?P=quote))
      | (?P<word>\w+)
      | (?P<sign>:[ \t]*= | .)""",
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    kind: str  # "word", "string" or "sign"
    text: str  # of a string, with its quotes
    start: int
    end: int
    depth: int  # how many brackets are around it

    @property
    def value(self) -> str:
        """Its text, and for a string what stands between the quotes."""
        return self.text.removeprefix("r").strip("\"'") if self.kind == "string" else self.text


def tokens_of(source: str) -> list[Token]:
    """Returns all but comments and spaces. A line break is a sign where it ends a statement."""
    return list(_tokens(source))


def _tokens(source: str) -> Iterator[Token]:
    holds_statements = [True]  # the file, and each open bracket: one does once it has a lambda
    for found in _TOKEN.finditer(source):
        kind, text = str(found.lastgroup), found[0]
        if kind == "blank" or (text == "\n" and not holds_statements[-1]):
            continue
        if text in CLOSING and holds_statements[1:]:
            holds_statements.pop()
        text = ":=" if text.startswith(":") and text.endswith("=") else text
        yield Token(kind, text, found.start(), found.end(), len(holds_statements) - 1)
        if text in OPENING:
            holds_statements.append(False)
        elif text == "func":
            holds_statements[-1] = True
