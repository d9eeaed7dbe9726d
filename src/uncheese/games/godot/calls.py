"""Finds the calls of methods in a script, and what each is called on.

gdtoolkit's parser reads each call by itself. It refuses some statements that Godot accepts, and one
of those would otherwise hide all the calls in its file.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise, takewhile
from typing import TYPE_CHECKING

from uncheese.games.godot.tokens import CLOSING, OPENING, Token

if TYPE_CHECKING:
    from lark import Lark

_KEYWORDS = {
    *("and", "as", "await", "elif", "else", "if", "in", "is", "match", "not", "or", "return"),
    *("when", "while"),
}
_LEADS_TO_A_NAME = (".", "$", "%", "/")  # the last two are also operators, which the parser tells
_ENDS_A_STATEMENT = ("\n", ";")
_EMPTIED = {"(": "(0)", "[": "[0]", "{": "{}"}


@dataclass(frozen=True)
class Call:
    """One call, by the places of its parts among a script's tokens."""

    tokens: Sequence[Token]
    first: int
    at: int  # the method's name
    last: int

    @property
    def name(self) -> str:
        return self.tokens[self.at].text

    @property
    def receiver(self) -> Sequence[Token]:
        """What stands before the dot. It is empty for a call such as `randomize()`."""
        return self.tokens[self.first : self.at][:-1]

    @property
    def arguments(self) -> Sequence[Token]:
        return self.tokens[self.at + 2 : self.last]

    @property
    def gives_a_type(self) -> bool:
        """Whether it is in a declaration with `:=`, which does not compile without its type."""
        depth = self.tokens[self.first].depth
        for token in reversed(self.tokens[: self.first]):
            depth = min(depth, token.depth)
            if token.depth == depth and token.text in (":=", "func", *_ENDS_A_STATEMENT):
                return token.text == ":="
        return False

    def is_on_one_of(self, classes: Collection[str]) -> bool:
        """Whether the script itself declares the receiver to be of one of these classes."""
        words = [token.text for token in self.receiver]
        if words[-3:] == ["get_tree", "(", ")"]:
            return "SceneTree" in classes
        if words in ([], ["self"]):
            pairs = {(one.text, other.text) for one, other in pairwise(self.tokens)}
            is_derived = any(("extends", name) in pairs for name in classes)
            return is_derived and ("func", self.name) not in pairs
        is_variable = words[:-1] in ([], ["self", "."])
        declarations = list(_declarations(words[-1], self.tokens)) if is_variable else []
        return bool(declarations) and all(each.intersection(classes) for each in declarations)


def calls_in(tokens: Sequence[Token], names: Collection[str]) -> Iterator[Call]:
    """Yields the calls of the methods with these names, in their order."""
    for at, token in enumerate(tokens[:-1]):
        before = tokens[at - 1].text if at else ""
        if token.text in names and tokens[at + 1].text == "(" and before not in ("func", "signal"):
            first = _start_of_receiver(tokens, at) if before == "." else at
            closing = (i for i in range(at + 2, len(tokens)) if tokens[i].depth <= token.depth)
            if first is not None and (last := next(closing, None)):
                yield Call(tokens, first, at, last)


def _start_of_receiver(tokens: Sequence[Token], at: int) -> int | None:
    """Parses the longest stretch that ends in a method's name, and looks it up in the tree."""
    from lark import UnexpectedInput

    places = list(_operand_up_to(tokens, at))[::-1]
    while places:
        words = [_simplified(tokens[place]) for place in places]
        try:
            tree = _parser().parse(" ".join(words))
        except UnexpectedInput:
            del places[0]  # such as an annotation
            continue
        starts = accumulate((len(word) + 1 for word in words), initial=0)
        whole = max(tree.find_data("getattr"), key=lambda node: node.meta.end_pos)
        return dict(zip(starts, places, strict=False))[whole.meta.start_pos]
    return None


def _operand_up_to(tokens: Sequence[Token], at: int) -> Iterator[int]:
    """Yields, going back, the places of what may belong to a receiver. Brackets count as one."""
    for place in range(at, -1, -1):
        token = tokens[place]
        if token.depth > tokens[at].depth or token.text in CLOSING:
            continue
        is_keyword = token.text in _KEYWORDS and tokens[place - 1].text not in _LEADS_TO_A_NAME
        is_operator = token.kind == "sign" and token.text not in (*_LEADS_TO_A_NAME, *OPENING)
        if token.depth < tokens[at].depth or is_keyword or is_operator:
            return
        yield place


def _simplified(token: Token) -> str:
    return '"a"' if token.kind == "string" else _EMPTIED.get(token.text, token.text)


@cache
def _parser() -> "Lark":
    """Builds a parser of expressions. gdtoolkit's own would write a cache to the user's home."""
    from lark import Lark

    return Lark.open_from_package(
        "gdtoolkit",
        "parser/gdscript.lark",
        start="expr",
        parser="lalr",
        regex=True,
        propagate_positions=True,
    )


def _declarations(name: str, tokens: Sequence[Token]) -> Iterator[set[str]]:
    """Yields the words of each declaration of a variable or a parameter."""
    for at in range(1, len(tokens) - 1):
        before, after = tokens[at - 1].text, tokens[at + 1].text
        is_parameter = before in ("(", ",") and after in (":", ":=")
        if tokens[at].text == name and (before in ("var", "for") or is_parameter):
            yield _rest_of_statement(tokens, at)


def _rest_of_statement(tokens: Sequence[Token], at: int) -> set[str]:
    """Returns the words that follow, but for those in brackets and the names of nodes."""
    depth, ends = tokens[at].depth, (",", *_ENDS_A_STATEMENT)
    places = takewhile(
        lambda i: (
            tokens[i].depth > depth or (tokens[i].depth == depth and tokens[i].text not in ends)
        ),
        range(at + 1, len(tokens)),
    )
    return {
        tokens[place].text
        for place in places
        if tokens[place].depth == depth and tokens[place - 1].text not in _LEADS_TO_A_NAME
    }
