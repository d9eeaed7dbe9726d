"""Weighted sums of parameters, with which a rule can have a slanted edge."""

import ast
import keyword
from typing import NamedTuple, Self

import numpy as np

from uncheese.map.space import Column, Space
from uncheese.stats.arrays import Floats

Terms = list[tuple[str, float]]  # each a parameter's name and its weight


class Sum(NamedTuple):
    """Some columns of a space, each times its weight."""

    columns: tuple[int, ...]
    weights: tuple[float, ...]

    @classmethod
    def read(cls, space: Space, text: str) -> Self | None:
        """Returns the sum that a text writes, or None if it is no sum of this space's numbers."""
        terms = terms_of(text)
        known = {space.columns[index].name: index for index in summable(space)}
        if not terms[1:] or any(name not in known for name, _ in terms):
            return None
        return cls(tuple(known[name] for name, _ in terms), tuple(weight for _, weight in terms))

    def at(self, table: Floats) -> Floats:
        return np.asarray(table[:, self.columns] @ self.weights)

    def as_column(self, space: Space) -> Column:
        """Returns it as a column, with its text for a name and the range that it can take."""
        ends = np.array([space.lows, space.highs])[:, self.columns] * self.weights
        low, high = (float(f"{each.sum():.12g}") for each in np.sort(ends, axis=0))
        parts = (
            f"{'-' if weight < 0 else '+'} {f'{abs(weight):.12g} * ' * (abs(weight) != 1)}"
            + space.columns[index].name
            for index, weight in zip(*self, strict=True)
        )
        return Column(" ".join(parts).removeprefix("+ "), low, high, derived=True)


class Slant(NamedTuple):
    """The condition that a sum lies between two ends, of which one may be infinite."""

    sum: Sum
    low: float
    high: float


def summable(space: Space) -> list[int]:
    """Returns the columns that a sum may have: numbers whose names an expression can hold."""
    return [
        index
        for index, column in enumerate(space.columns[: space.parameters])
        if not column.choices
        and all(part.isidentifier() for part in column.name.split("."))
        and not any(map(keyword.iskeyword, column.name.split(".")))
    ]


def terms_of(text: str) -> Terms:
    """Reads a sum such as `hp + 0.7 * damage`. Any other text has no terms."""
    try:
        return _terms(ast.parse(text, mode="eval").body, 1.0)
    except (SyntaxError, ValueError):
        return []


def _terms(node: ast.expr, factor: float) -> Terms:
    match node:
        case ast.Name() | ast.Attribute():
            return [(ast.unparse(node), factor)]
        case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
            is_taken_off = isinstance(sign, ast.Sub)
            return _terms(left, factor) + _terms(right, -factor if is_taken_off else factor)
        case ast.BinOp(ast.Constant(int(weight) | float(weight)), ast.Mult(), rest) if weight:
            return _terms(rest, factor * weight)
        case ast.BinOp(ast.UnaryOp(ast.USub(), weight_node), ast.Mult() as times, rest):
            return _terms(ast.BinOp(weight_node, times, rest), -factor)
        case ast.UnaryOp(ast.USub(), rest):
            return _terms(rest, -factor)
    raise ValueError("It is not a sum.")
