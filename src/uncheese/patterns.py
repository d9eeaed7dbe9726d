"""Patterns over the names of actions, such as `OFFER_*_FOR_2_{x}`.

A `*` stands for any text, and `{x}` for any text that a rule's condition then reads as `x`.
"""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

ANY = "*"
MOST_WILDCARDS = 5  # since the time to match a name grows as a power of their number

_WILDCARD = re.compile(r"(\*+|\{[^\W\d]\w*\})")


def has_wildcards(text: str) -> bool:
    return _WILDCARD.search(text) is not None


def without_words(like: str) -> str:
    """Returns a pattern with a `*` for each `{x}`."""
    return _WILDCARD.sub(ANY, like)


def unmet(wanted: Iterable[str], names: Collection[str]) -> set[str]:
    """Returns the names and the patterns that none of some names is, or fits."""
    missing = {each for each in wanted if each not in names}
    return missing - {e for e in missing if has_wildcards(e) and fitting(e, tuple(sorted(names)))}


@lru_cache(maxsize=4096)
def compiled(like: str) -> re.Pattern[str]:
    """Returns a pattern as a regular expression. It raises ValueError for one with a mistake."""
    parts = _WILDCARD.split(like)
    wildcards = parts[1::2]
    if len(wildcards) > MOST_WILDCARDS:
        raise ValueError(f"{like!r:.60} has over {MOST_WILDCARDS} of * and {{x}}, the limit.")
    for word in sorted(each for each in wildcards if ANY not in each and wildcards.count(each) > 1):
        raise ValueError(f"{like!r:.60} has {word} twice. Give one of them another name.")
    parts[::2] = map(re.escape, parts[::2])
    parts[1::2] = (".*" if ANY in each else f"(?P<{each[1:-1]}>.+)" for each in wildcards)
    return re.compile("".join(parts))


@lru_cache(maxsize=4096)
def fitting(like: str, names: tuple[str, ...]) -> dict[str, dict[str, str]]:
    """Returns the names that fit a pattern, each with its words."""
    matches = filter(None, map(compiled(like).fullmatch, names))
    return {match[0]: match.groupdict() for match in matches}
