"""The oracle for the scenario's goal."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Self

from uncheese.oracles.base import Oracle
from uncheese.oracles.positions import signature_here
from uncheese.runs import GOAL, Ending, Move, Values
from uncheese.scenario import Scenario
from uncheese.scenario.expressions import expression
from uncheese.scenario.formulas import FormulaReader
from uncheese.signatures import Signature

_ITEM = re.compile(
    r"\b((?:(?:start|prev|state)\.)?[^\W\d]\w*+)(?<!start)(?<!prev)(?<!state)(?:\.\w+|\[[^]]*\])+"
)


class GoalOracle(Oracle):
    """Hits when `goal.when` holds. An exploit must top the reliability, and a bug needs one run."""

    name = GOAL
    ending = Ending.GOAL

    def __init__(self, scenario: Scenario) -> None:
        self.kind = scenario.goal.kind
        self.threshold = scenario.hunt.reliability if self.kind == "exploit" else None
        when = scenario.state_expressions().get("goal.when")
        self._with_branches = when.text if when and re.search(r"\bor\b", when.text) else None

    @classmethod
    def for_scenario(cls, scenario: Scenario) -> Sequence[Self]:
        return [cls(scenario)] if scenario.goal.when else []

    def after_step(self, reader: FormulaReader, played: Sequence[Move]) -> Signature | None:
        if reader.step < reader.first_tested_step or not reader.read("goal.when"):
            return None
        signature = signature_here(reader, played)
        if self._with_branches is None:
            return signature
        # In `scored or penalty`, a goal and a penalty are two findings.
        branch = _branch_that_holds(self._with_branches, reader.names)
        return replace(signature, place=signature.place | {"when": (branch,)})


def _branch_that_holds(text: str, names: Values) -> str:
    """Returns a true expression with only the first true side of each `or`."""
    operator, operands = _split(text)
    if operator is ast.Or:
        return _branch_that_holds(next(each for each in operands if expression(each)(names)), names)
    if operator is ast.And:
        return " and ".join(_branch_that_holds(each, names) for each in operands)
    # `bag.coal > 99` and `bag.wood > 99` are one rule for two items.
    return _ITEM.sub(r"\1.*", text) if "<" in text or ">" in text else text


@cache
def _split(text: str) -> tuple[type[ast.boolop] | None, list[str]]:
    node = ast.parse(f"({text}\n)", mode="eval").body
    if isinstance(node, ast.BoolOp):
        return type(node.op), [ast.unparse(each) for each in node.values]
    return None, []
