"""Reads the scenario's goal, hint and metric from the states of one run."""

import math
from collections.abc import Callable
from typing import Any

from uncheese.errors import UsageError
from uncheese.runs import Ending, State, Values
from uncheese.scenario import Scenario
from uncheese.scenario.expressions import ExpressionError, expression
from uncheese.scenario.references import is_reference, load_reference


class Unreadable(Exception):
    """One of the scenario's formulas failed on a state."""


class FormulaReader:
    """Evaluates the scenario's formulas on the latest state."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._expressions = scenario.state_expressions()
        self._functions: dict[str, Callable[[list[State]], Any]] = {
            place: load_reference(text, scenario.folder, place)
            for place, text in scenario.state_formulas().items()
            if is_reference(text)
        }
        for place, function in self._functions.items():
            if not callable(function):
                raise UsageError(f"{place}: {function!r:.60} is not a function. Name one.")
        self._from_step = expression(f"float({scenario.goal.from_step}\n)")
        self.seeks_bug = scenario.goal.kind == "bug"
        self.places = frozenset(scenario.state_formulas())

    def begin(self, parameters: Values, state: State) -> None:
        self._fixed = self._scenario.names(parameters)
        self._start = state
        self._states = [state]
        self.names = visible_names(self._fixed, state, state, state, 0)
        try:
            self._first_tested_step: float = self._from_step(self._fixed)
        except ExpressionError as error:
            raise Unreadable(f"goal.from_step: {error}") from None

    def see(self, state: State, step: int) -> Ending | None:
        """Whether this step ends the run. A run that meets the goal has met it, come what may."""
        self.names = visible_names(self._fixed, state, self._states[-1], self._start, step)
        if not self._functions:
            self._states.clear()  # only a function needs them all
        self._states.append(state)
        if step >= self._first_tested_step and self.read("goal.when"):
            return Ending.GOAL
        if "goal.unless" in self.places and self.read("goal.unless"):
            return Ending.FAILED
        return None

    def read(self, place: str) -> Any:
        try:
            if place in self._functions:
                return self._functions[place](self._states)
            return self._expressions[place](self.names)
        except ExpressionError as error:
            raise Unreadable(f"{place}: {error}") from None
        except Exception as error:
            raise Unreadable(f"{place} raised {type(error).__name__}: {error}") from None

    def read_number(self, place: str) -> float:
        value = self.read(place)
        try:
            if math.isfinite(value):
                return float(value)
        except (TypeError, OverflowError):
            pass
        raise Unreadable(f"{place} must give a finite number, and gave {value!r:.60}.")


def visible_names(fixed: Values, state: State, prev: State, start: State, step: int) -> Values:
    """Returns what an expression sees.

    `state.step` reaches a field that one of our own names hides.
    """
    return {"state": state, **fixed, **state, "prev": prev, "start": start, "step": step}
