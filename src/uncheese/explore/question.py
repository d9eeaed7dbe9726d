"""Which fields of the state a scenario's question reads."""

import ast
from collections.abc import Iterator

from uncheese.cells import GIVEN, HINT
from uncheese.scenario import Scenario
from uncheese.scenario.conditions import parsed

_ASKING = (
    *("goal.when", "goal.near", "goal.maximize", "goal.minimize"),
    *("scan.never", "scan.reach", "scan.finish", "scan.wealth"),
)
_OWNERS = ("start.", "prev.", "state.")


class Question:
    """The parts of the state that the goal, a rule or a destination names."""

    def __init__(self, scenario: Scenario) -> None:
        formulas = scenario.state_expressions().items()
        texts = (each.text for place, each in formulas if place.startswith(_ASKING))
        paths = {HINT, GIVEN, *(path for text in texts for path in _paths_in(parsed(text)))}
        self._starts = tuple(path + mark for path in paths for mark in ".[:")

    def reads(self, field: str) -> bool:
        return f"{field}.".startswith(self._starts)


def _paths_in(node: ast.AST) -> Iterator[str]:
    """Yields each whole path in an expression, such as `bag.gems[0]`."""
    if _is_a_path(node):
        path = ast.unparse(node)
        yield path.partition(".")[2] if path.startswith(_OWNERS) else path
    else:
        for child in ast.iter_child_nodes(node):
            yield from _paths_in(child)


def _is_a_path(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(owner) | ast.Subscript(owner, ast.Constant()):
            return _is_a_path(owner)
    return isinstance(node, ast.Name)
