"""Reads a scenario's formulas from the states of one run."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from uncheese.errors import UsageError
from uncheese.runs import GameInfo, State, Values
from uncheese.scenario.absences import joined
from uncheese.scenario.expressions import ExpressionError, MissingName, expression
from uncheese.scenario.model import Scenario
from uncheese.scenario.references import is_reference, load_reference


class Unreadable(Exception):
    """One of the scenario's formulas failed on a state."""


class FormulaReader:
    """Follows a run step by step, and evaluates formulas on its latest state."""

    step: int
    moves: int  # since the reset, with the one in play
    legal: Sequence[str]
    state: State
    prev: State
    start: State
    names: Values  # all that an expression sees
    first_tested_step: float  # of the goal
    memory: dict[str, Any]  # what oracles and formulas keep of the run, which a snapshot holds too

    def __init__(self, scenario: Scenario, info: GameInfo) -> None:
        self._scenario, self.step_seconds = scenario, info.step_seconds
        with_args = [name for name, style in scenario.actions.items() if style.args]
        with_args += [line.action for line in scenario.opening_lines if line.args]
        self.with_arguments = frozenset([*info.arguments, *with_args])  # of the actions
        self.axes = scenario.scan.position or []  # expressions, if the scenario names a position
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
        self.places = frozenset(scenario.state_formulas())
        self._has_screens = info.has_offers
        self.absences: dict[str, str] = {}  # of this run
        self._number = scenario.goal.number_place
        self.has_hint = scenario.goal.has_hint

    def begin(self, parameters: Values, state: State) -> None:
        """Takes the state after a reset."""
        self._fixed = self._scenario.names(parameters)
        self._states: list[State] = []
        self.start = self.state = state
        self.memory, self.moves, self.absences = {}, 0, {}
        self.advance(state, 0)
        try:
            self.first_tested_step = self._from_step(self._fixed)
        except ExpressionError as error:
            raise Unreadable(f"goal.from_step: {error}") from None

    def advance(self, state: State, step: int) -> None:
        """Takes the state after a step."""
        self.prev, self.state, self.step = self.state, state, step
        self.names = visible_names(self._fixed, state, self.prev, self.start, step)
        if self._functions:  # only a function needs them all
            self._states.append(state)
        if self._number and self._has_screens and self.read(self._number) is not None:
            self.memory[self._number] = self.read_number(self._number)

    def metric(self) -> float | None:
        """Returns the number by which a run that ends here is judged, if there is one.

        In a game with screens, a goal's number is that of the last state that had its fields.
        """
        if self._number and self._has_screens:
            return self.memory.get(self._number)
        place = "map.metric" if "map.metric" in self.places else self._number
        return self.read_number(place) if place else None

    def hint(self) -> float:
        """Returns how far this state is from what is sought, so that lower is better."""
        if self._number:
            return -self._scenario.goal.sign * self.read_number(self._number)
        return self.read_number("goal.near")

    def read(self, place: str) -> Any:
        """Returns a formula's value, or in a game with screens, None if this one lacks a field."""
        if not self._has_screens:
            return self._read(place)
        try:
            value = self._read(place)
        except Unreadable as problem:
            if not isinstance(problem.__context__, MissingName):
                raise
            self.absences = joined(self.absences, {place: str(problem.__context__)})
            return None
        self.absences[place] = ""
        return value

    def _read(self, place: str) -> Any:
        try:
            if place in self._functions:
                return self._functions[place](self._states)
            return self._expressions[place](self.names)
        except ExpressionError as error:
            raise Unreadable(f"{place}: {error}") from None
        except Exception as error:
            raise Unreadable(f"{place} raised {type(error).__name__}: {error}") from None

    def read_number(self, place: str) -> float:
        value = self._read(place)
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
