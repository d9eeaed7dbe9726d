"""Finds commas that Python would read in another way than their writer meant.

`hp < 0,5` and `gold >= 1,000` are lists of two things, and a list that is not empty is true.
"""

import ast
from collections.abc import Iterator
from itertools import pairwise

REMEDY = "Write decimals with a point and thousands with nothing, as in 0.5 and 1000."


def comma_mistake(text: str, *, may_be_a_list: bool = False) -> str | None:
    """Returns a sentence on the first such comma in a valid expression, if it has one."""
    source = f"({text}\n)"
    root = ast.parse(source, mode="eval").body
    for node in ast.walk(root):
        if number := _number_with_a_comma(node, source, is_root=node is root):
            return f"the comma in {number} parts two values. {REMEDY}"
    tested = [*([] if may_be_a_list else [root]), *_conditions_in(root)]
    if any(isinstance(node, ast.Tuple) for node in tested):
        return f"a comma makes a list, which is always true. Join with `and` or `or`. {REMEDY}"
    return None


def _number_with_a_comma(node: ast.AST, source: str, *, is_root: bool) -> str | None:
    items = getattr(node, "elts", None) or (node.args if isinstance(node, ast.Call) else [])
    gaps = [_is_tight(left, right) for left, right in pairwise(items)]
    for is_tight, (left, right) in zip(gaps, pairwise(items), strict=True):
        before, after = (ast.get_source_segment(source, each) or "" for each in (left, right))
        is_sure = is_root and isinstance(node, ast.Tuple)
        is_sure = is_sure or isinstance(left, ast.Compare | ast.BoolOp) or after.startswith("00")
        is_odd = isinstance(node, ast.Call) and not all(gaps)  # as in max(gold, 1,500)
        ends_in_a_number = any(
            isinstance(each, ast.Constant) and each.end_col_offset == left.end_col_offset
            for each in ast.walk(left)
        )
        has_digits = ends_in_a_number and before[-1].isdigit() and after[0].isdigit()
        if is_tight and has_digits and (is_sure or is_odd):
            return repr(f"{before},{after}")
    return None


def _is_tight(left: ast.expr, right: ast.expr) -> bool:
    """Whether only a comma stands between them."""
    return (left.end_lineno, left.end_col_offset) == (right.lineno, right.col_offset - 1)


def _conditions_in(root: ast.expr) -> Iterator[ast.expr]:
    for node in ast.walk(root):
        match node:
            case ast.BoolOp(values=conditions) | ast.comprehension(ifs=conditions):
                yield from conditions
            case ast.UnaryOp(ast.Not(), condition) | ast.IfExp(test=condition):
                yield condition
