"""Writes a rule's condition as a player would say it, and reads that back."""

import re

_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_FIELD = r"(?<![^ (])(?<![-+*/] )(?P<field>[\w.\[\]]+)"
_END = r"(?=$| and )"
_NAME = r"(?P<name>[\w+]+)"
_CHANGES = {">": "has risen", "<": "has fallen", "!=": "has changed", "==": "is unchanged"}
_COMPARISONS = {
    "!=": "is not", "<=": "is at most", ">=": "is at least", "<": "is below", ">": "is above",
    "==": "is",
}  # fmt: skip

# Each has a pattern and what replaces it, first for writing and then for reading.
_PHRASES = [
    (
        (rf"\blast {sign} '{_NAME}'", rf"the last action was {word}\g<name>"),
        (rf"the last action was {word}{_NAME}{_END}", rf"last {sign} '\g<name>'"),
    )
    for sign, word in (("!=", "not "), ("==", ""))
]
_PHRASES += [
    (
        (rf"{_FIELD} {sign} prev\.(?P=field){_END}", rf"\g<field> {words}"),
        (rf"{_FIELD} {words}{_END}", rf"\g<field> {sign} prev.\g<field>"),
    )
    for sign, words in _CHANGES.items()
]
_PHRASES += [
    ((f" {sign} ", f" {words} "), (f" {words} (?!(?:not )?None\\b)", f" {sign} "))
    for sign, words in _COMPARISONS.items()
]


def in_words(condition: str) -> str:
    """Returns `gold is 0 and x has risen` for `gold == 0 and x > prev.x`."""
    text = condition = " ".join(condition.splitlines())
    for (pattern, phrase), _ in _PHRASES:
        text = _outside_strings(pattern, phrase, text)
    return text if from_words(text) == condition else condition


def from_words(text: str) -> str:
    """Returns the expression that a text stands for. An expression stands for itself."""
    for _, (pattern, expression) in _PHRASES:
        text = _outside_strings(pattern, expression, text)
    return text


def _outside_strings(pattern: str, replacement: str, text: str) -> str:
    def replace(match: re.Match[str]) -> str:
        return match["string"] or match.expand(replacement)

    return re.sub(f"{pattern}|(?P<string>{_STRING})", replace, text)
