"""What an expression may call, and the operators that need a guard."""

import ast
import math
from collections.abc import Callable, Iterable
from typing import Any


def _count(items: Iterable[Any], *wanted: Any) -> int:
    """Counts the items that equal the second argument, or without one, those that are true."""
    return list(items).count(*wanted) if wanted else sum(map(bool, items))


def _multiply(left: float, right: float) -> float:
    return +left * +right  # `+` refuses text and lists, which `*` would grow without limit


def _remainder(left: float, right: float) -> float:
    return +left % right


def _shift_left(number: int, bits: int) -> int:
    if bits > 64:
        raise OverflowError("a shift of more than 64 bits")
    return number << bits


def _round(number: float, digits: int | None = None) -> float:
    # Python works out 10 ** -digits in full, and no float has more digits than these.
    return round(number, None if digits is None else max(digits, -400))


def _power(base: float, exponent: float) -> float:
    power = math.pow(base, exponent)  # overflows at once, where 9 ** 9 ** 9 would take hours
    is_whole = isinstance(base, int) and isinstance(exponent, int) and exponent >= 0
    return base**exponent if is_whole else power


_FROM_MATH = (
    *("acos", "asin", "atan", "atan2", "ceil", "copysign", "cos", "degrees", "dist", "exp"),
    *("floor", "hypot", "isfinite", "isinf", "isnan", "log", "log10", "log2", "radians", "sin"),
    *("sqrt", "tan", "tanh", "trunc"),
)
_BUILT_IN = (abs, all, any, bool, float, int, len, max, min, sum)

FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in _FROM_MATH},
    **{function.__name__: function for function in _BUILT_IN},
    "count": _count,
    "pow": _power,
    "round": _round,
}
GUARDED_OPERATORS: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Mult: _multiply,
    ast.Mod: _remainder,
    ast.LShift: _shift_left,
    ast.Pow: _power,
}
CONSTANTS = {"true": True, "false": False, "pi": math.pi, "inf": math.inf}
