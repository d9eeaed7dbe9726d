"""Takes the condition of a policy's rule apart, as text, to change it a little."""

import ast
import math
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from uncheese.scenario.fields import lookup

_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""  # matched so that nothing inside it is
_NUMBER = re.compile(rf"{_STRING}|(?<= )(-?\d+\.?\d*(?:e-?\d+)?)\b")
_NAME = re.compile(rf"{_STRING}|\[\w+\]|(?<![\w.])\w+")
_GUARD = re.compile(r"len\(.*\) > \d+|.* is not None|(?:['\"].*['\"]|\w+) in .*", re.DOTALL)


@lru_cache(maxsize=4096)
def parsed(condition: str) -> ast.expr:
    return ast.parse(f"({condition}\n)", mode="eval").body


@lru_cache(maxsize=4096)
def tests_in(condition: str | None) -> tuple[str, ...]:
    """Returns the tests that a condition joins with `and`."""
    if condition is None:
        return ()
    match parsed(condition):
        case ast.BoolOp(ast.And(), tests):
            texts = (ast.unparse(test) for test in tests)
            return tuple(f"({text})" if re.search(r" (or|if) ", text) else text for text in texts)
    return (f"({condition})" if re.search(r" (or|if) ", condition) else condition,)


def joined(tests: Iterable[str]) -> str | None:
    """Returns the condition that all these tests hold."""
    return " and ".join(dict.fromkeys(tests)) or None


@lru_cache(maxsize=16_384)
def with_words(condition: str | None, *words: tuple[str, str]) -> str | None:
    """Returns a condition as it reads for one action, such as `foe.ORE > 1` for `foe[x] > 1`."""
    if not condition or not words:
        return condition
    filled = {name: repr(word) for name, word in words}
    filled |= {f"[{name}]": lookup(word) for name, word in words}
    return _NAME.sub(lambda match: filled.get(match[0], match[0]), condition)


def is_guard(test: str) -> bool:
    """Whether a test may be there to keep the next from reading what a state lacks."""
    return bool(_GUARD.fullmatch(test))


def numbers_in(condition: str) -> list[re.Match[str]]:
    """Finds the numbers that a condition compares with, which leaves out indexes and guards."""
    guards = [test for test in tests_in(condition) if is_guard(test)]
    found = (match for match in _NUMBER.finditer(condition) if match[1])
    return [match for match in found if not condition[: match.end()].endswith(tuple(guards))]


def with_number(match: re.Match[str], number: float) -> str:
    """Returns a condition with another number in the place of one that `numbers_in` found."""
    before, after = match.string[: match.start()], match.string[match.end() :]
    if before.endswith((" + ", " - ")) and number <= 0:
        sign = " - " if before.endswith(" + ") else " + "
        return before[:-3] + (f"{sign}{as_text(-number)}" if number else "") + after
    return before + as_text(number) + after


def as_text(number: float) -> str:
    return f"{number + 0:.10g}"


def rounder(number: float) -> Iterator[float]:
    """Yields numbers near this one that have fewer digits, the roundest first."""
    if number:
        yield 0
        first = -math.floor(math.log10(abs(number)))
        for digits in range(first, first + 10):
            if (rounded := round(number, digits)) == number:
                return
            yield rounded


def roundest(low: float, high: float) -> float:
    """Returns a number with few digits that is above the one and at most the other."""
    middle = (low + high) / 2
    near = [each for each in (*rounder(middle), middle, high) if low < each <= high]
    return min(near, key=lambda each: len(list(rounder(each))), default=high)
