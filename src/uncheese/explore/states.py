"""Works out expressions on logged states, many at once, which costs no step of the game."""

import ast
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from uncheese.cells import text_number
from uncheese.explore.fields import Mask, Rows
from uncheese.scenario.conditions import is_guard, parsed, tests_in

_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.USub: operator.neg,
    ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge,
    ast.Eq: operator.eq, ast.NotEq: lambda one, other: abs(one - other) > 0,  # never for a NaN
    ast.Not: lambda value: value == 0, ast.And: np.logical_and, ast.Or: np.logical_or,
}  # fmt: skip


class Unknown(Exception):
    """An expression uses something that the logged numbers do not hold."""


@dataclass
class States:
    """Some states as rows of numbers. A field that a state lacks is NaN."""

    columns: Mapping[str, int]  # by the expression that reads each, as `ast.unparse` writes it
    now: Rows
    before: Rows
    start: Rows
    step: Rows
    last: Rows  # the number for the name of the action that led there
    _masks: dict[str, Mask] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.now)

    def holds(self, condition: str | None) -> Mask:
        """Says in which states a condition holds. What cannot be told holds in every other."""
        mask = np.ones(len(self), bool)
        for test in tests_in(condition):
            if test not in self._masks:
                try:
                    self._masks[test] = np.abs(self._value(parsed(test))) > 0
                except Unknown:
                    self._masks[test] = (np.arange(len(self)) % 2 == 0) | is_guard(test)
            mask &= self._masks[test]
        return mask

    def gaps(self, condition: str) -> Rows | None:
        """Returns how far each state is from meeting a condition, if that compares numbers.

        This is the branch distance of search-based testing (Korel, 1990).
        """
        return self._gaps(parsed(condition))

    def _gaps(self, node: ast.expr) -> Rows | None:
        match node:
            case ast.BoolOp(joint, parts):
                known = [gaps for gaps in map(self._gaps, parts) if gaps is not None]
                join = np.add if isinstance(joint, ast.And) else np.minimum
                return reduce(join, known) if known else None
            case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() as sign], [right]):
                try:
                    gaps = self._value(left) - self._value(right) + np.zeros(len(self), np.float64)
                except Unknown:
                    return None
                return np.fmax(gaps if isinstance(sign, ast.Lt | ast.LtE) else -gaps, 0)  # type: ignore[no-any-return]
        return None

    def _value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(str(text)):
                return text_number(text)
            case ast.Constant(int(number) | float(number)):
                return np.float64(min(number, 1e308))
            case ast.UnaryOp(sign, operand):
                return self._applied(sign, operand)
            case ast.BinOp(left, sign, right):
                return self._applied(sign, left, right)
            case ast.Compare(left, [sign], [right]):
                return self._applied(sign, left, right)
            case ast.BoolOp(sign, parts):
                return reduce(_OPERATORS[type(sign)], map(self._value, parts))
            case ast.Call(ast.Name("abs"), [operand]):
                return abs(self._value(operand))
        return self._field(_text_of(node))

    def _applied(self, sign: ast.AST, *operands: ast.expr) -> Any:
        if type(sign) not in _OPERATORS:
            raise Unknown
        with np.errstate(all="ignore"):
            return _OPERATORS[type(sign)](*(1 * self._value(each) for each in operands))

    def _field(self, path: str) -> Rows:
        owner, _, rest = path.partition(".")
        rows = {"prev": self.before, "start": self.start}.get(owner)
        column = self.columns.get(path if rows is None else rest)
        column = self.columns.get(rest) if column is None and owner == "state" else column
        if path in ("step", "last"):
            return self.step if path == "step" else self.last
        if column is None or column >= self.now.shape[1]:
            raise Unknown
        return (self.now if rows is None else rows)[..., column]


@lru_cache(maxsize=4096)
def _text_of(node: ast.expr) -> str:
    return ast.unparse(node)
