"""Python's expression syntax over a table of names, with no way out of it.

A dot becomes a key lookup and a name a lookup in the table, so no attribute or builtin is ever
reached, and a field may have any name.
"""

import ast
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from uncheese.errors import did_you_mean
from uncheese.scenario.commas import REMEDY
from uncheese.scenario.functions import CONSTANTS, FUNCTIONS, GUARDED_OPERATORS

MAX_EXPRESSION_LENGTH = 10_000

_ALLOWED = (
    *(ast.Expression, ast.Constant, ast.Name, ast.Load, ast.Store, ast.List, ast.Tuple),
    *(ast.Subscript, ast.Slice, ast.BoolOp, ast.boolop, ast.Compare, ast.cmpop, ast.IfExp),
    *(ast.UnaryOp, ast.Not, ast.UAdd, ast.USub, ast.Call),
    *(ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow),
    *(ast.BitAnd, ast.BitOr, ast.BitXor, ast.LShift, ast.RShift),
    *(ast.GeneratorExp, ast.ListComp, ast.comprehension),
)
_GLOBALS = {
    "__builtins__": {},
    **{f"call_{name}": function for name, function in FUNCTIONS.items()},
    **{operator.__name__: function for operator, function in GUARDED_OPERATORS.items()},
}


class ExpressionError(ValueError):
    pass


class MissingName(ExpressionError):
    """An expression reads a field that the state lacks."""


class _NotAllowed(Exception):
    """An expression has syntax or a function that uncheese does not run."""


class Expression:
    """A compiled expression, which is called with a table of names."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_EXPRESSION_LENGTH:
            raise ExpressionError(
                f"an expression may have {MAX_EXPRESSION_LENGTH:,} characters, and this has "
                f"{len(text):,}. Name a Python function instead."
            )
        self.text = text
        try:
            # The brackets let it span lines, as in a TOML multi-line string.
            tree = _DotsToKeys().visit(ast.parse(f"({text}\n)", mode="eval"))
            _require_allowed(tree)
            body = _NamesToLookups().visit(tree.body)
            self._function = _as_function(body)
        except SyntaxError as error:
            raise ExpressionError(
                f"{text!r} is not an expression: {_explain(error, text)}"
            ) from None
        except _NotAllowed as error:
            raise ExpressionError(f"{text!r} is not allowed: {error}.") from None
        except (RecursionError, MemoryError):
            raise ExpressionError("the expression is nested too deeply. Simplify it.") from None
        if not text.strip():
            raise ExpressionError("the expression is empty. Write one, or remove the key.")
        self.paths = frozenset(_paths(body))
        self.names = frozenset(path[0] for path in self.paths)
        self._guarded_keys = set(_keys_tested(body))

    def __reduce__(self) -> tuple[Any, ...]:
        return expression, (self.text,)

    def __call__(self, names: Mapping[str, Any]) -> Any:
        try:
            return self._function(names)
        except KeyError as error:
            problem = self.missing_from([names]) or f"there is no {error}."
            raise MissingName(f"{self.text!r} failed: {problem}") from None
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            raise ExpressionError(f"{self.text!r} failed: {error}.") from None

    def missing_from(
        self, tables: Iterable[Mapping[str, Any]], but_under: Collection[str] = ()
    ) -> str | None:
        """Returns a sentence on the first name that none of the tables has, if any."""
        roots = list(tables)
        for path in sorted(path for path in self.paths if set(path[:2]).isdisjoint(but_under)):
            found: list[Any] = roots
            for depth, key in enumerate(path):
                parents = [table for table in found if isinstance(table, Mapping)]
                found = [table[key] for table in parents if key in table]
                if parents and not found and key not in self._guarded_keys:
                    known = {str(name) for each in parents for name, _ in each.items()}
                    known -= CONSTANTS.keys()
                    name = ".".join(path[: depth + 1])
                    return f"there is no {name!r}. {did_you_mean(key, known)}"
        return None


@cache
def expression(text: str) -> Expression:
    return Expression(text)


def _require_allowed(tree: ast.AST) -> None:
    for node in ast.walk(tree):
        if not isinstance(node, _ALLOWED):
            raise _NotAllowed(f"it has Python's {type(node).__name__!r} syntax")


def _as_function(body: ast.expr) -> Callable[[Mapping[str, Any]], Any]:
    tree = ast.parse("lambda names: ...", mode="eval")
    tree.body.body = body  # type: ignore[attr-defined]
    code = compile(ast.fix_missing_locations(tree), "<expression>", "eval")
    function: Callable[[Mapping[str, Any]], Any] = eval(code, _GLOBALS)
    return function


def _explain(error: SyntaxError, text: str) -> str:
    if "&&" in text or "||" in text or "!" in text.replace("!=", ""):
        return "write `and`, `or` and `not`, as in Python."
    if re.search(r"\d,0\d", text):
        return REMEDY[0].lower() + REMEDY[1:]
    return error.msg if error.msg.endswith("?") else f"{error.msg}."


class _DotsToKeys(ast.NodeTransformer):
    """Turns `a.b` into `a["b"]`, and refuses unknown functions."""

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        return ast.Subscript(self.visit(node.value), ast.Constant(node.attr), node.ctx)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = ast.unparse(node.func)
        if name not in FUNCTIONS:
            raise _NotAllowed(
                f"there is no function {name!r}. {did_you_mean(name, FUNCTIONS)}".rstrip(".")
            )
        return self.generic_visit(node)


class _NamesToLookups(ast.NodeTransformer):
    """Keeps the state's names, loop variables and functions apart: a field may be called `max`."""

    def __init__(self) -> None:
        self._loop_variables: set[str] = set()

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id in self._loop_variables:
            return ast.Name(f"loop_{node.id}", node.ctx)
        return ast.Subscript(ast.Name("names", ast.Load()), ast.Constant(node.id), ast.Load())

    def visit_Call(self, node: ast.Call) -> ast.AST:
        return self._call(f"call_{ast.unparse(node.func)}", node.args)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        if type(node.op) in GUARDED_OPERATORS:
            return self._call(type(node.op).__name__, [node.left, node.right])
        return self.generic_visit(node)

    def visit_ListComp(self, node: ast.ListComp | ast.GeneratorExp) -> ast.AST:
        outer = self._loop_variables
        for loop in node.generators:
            loop.iter = self.visit(loop.iter)
            targets = list(ast.walk(loop.target))
            if any(isinstance(target, ast.Subscript) for target in targets):
                raise _NotAllowed("a loop variable must be a plain name")
            self._loop_variables = self._loop_variables | {
                target.id for target in targets if isinstance(target, ast.Name)
            }
            loop.target = self.visit(loop.target)
            loop.ifs = [self.visit(test) for test in loop.ifs]
        node.elt = self.visit(node.elt)
        self._loop_variables = outer
        return node

    visit_GeneratorExp = visit_ListComp

    def _call(self, name: str, args: list[ast.expr]) -> ast.AST:
        return ast.Call(ast.Name(name, ast.Load()), [self.visit(arg) for arg in args], [])


def _path_of(node: ast.AST) -> tuple[str, ...] | None:
    match node:
        case ast.Name("names"):
            return ()
        case ast.Subscript(parent, ast.Constant(str(key))):
            path = _path_of(parent)
            return None if path is None else (*path, key)
    return None


def _paths(body: ast.expr) -> Iterator[tuple[str, ...]]:
    return filter(None, map(_path_of, ast.walk(body)))


def _keys_tested(body: ast.expr) -> Iterator[str]:
    """Yields keys that may be absent, as in `"key" in bag and bag.key > 1`."""
    for node in ast.walk(body):
        match node:
            case ast.Compare(ast.Constant(str(key)), [ast.In() | ast.NotIn()]):
                yield key
