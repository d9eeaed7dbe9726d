"""The space of inputs that a search may vary, and how a plan in it becomes a run."""

import math
import random
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from uncheese.errors import UsageError
from uncheese.runs import GameInfo, Inputs, Move, Outcome, Values
from uncheese.scenario import Choices, Parameter, Range, Scenario
from uncheese.scenario.expressions import ExpressionError, expression
from uncheese.scenario.model import Verb
from uncheese.scenario.parameters import fill, flatten, parameters_in
from uncheese.scenario.script import ActionStyle

INDEXES = 2520  # a multiple of most list lengths, so an index falls evenly on what is legal
MOST_EXCLUDED = 100_000  # draws in a row
DIGITS = 4  # of a range's width: finer than a player's hand, and short enough to read


@dataclass(frozen=True)
class Plan:
    """The open part of a run: the parameters' values, and the moves after the opening."""

    values: Values
    moves: tuple[Move, ...]

    def __hash__(self) -> int:
        return hash((tuple(map(repr, self.values.values())), self.moves))

    def with_moves(self, *parts: tuple[Move, ...]) -> "Plan":
        return Plan(self.values, sum(parts, ()))

    def with_move(self, position: int, move: Move) -> "Plan":
        return self.with_moves(self.moves[:position], (move,), self.moves[position + 1 :])


@dataclass(frozen=True)
class Variable:
    """One open value in a plan: a parameter, or one move's argument or hold."""

    name: str
    parameter: Parameter
    value: Any
    position: int | None = None  # of its move
    is_hold: bool = False


class ActionSpace:
    """The actions and values that a hunt may choose among."""

    def __init__(self, scenario: Scenario, info: GameInfo, after: Inputs | None = None) -> None:
        self._scenario, self._after = scenario, after
        self.length = scenario.hunt.length
        self._settled = dict(after.parameters) if after else {}
        self.space = {
            name: each for name, each in scenario.hunt_space.items() if name not in self._settled
        }
        self.styles = {name: ActionStyle(args=args) for name, args in info.arguments.items()}
        for name, style in scenario.actions.items():
            args = self.styles[name].args | style.args if name in self.styles else style.args
            self.styles[name] = ActionStyle(args=args, hold=style.hold)
        # An opening with arguments cannot be played again without some.
        opening = scenario.opening
        is_apart = opening and opening.args and opening.action not in self.styles
        self._apart = opening.action if opening and is_apart else None
        self.names = [name for name in info.actions or () if name != self._apart]
        if not self.names and info.actions is not None:
            self.length = 0

    def inputs(self, plan: Plan) -> Inputs:
        opened = self._scenario.opened(self._settled | plan.values, plan.moves)
        if self._after is None:
            return opened
        opening, first = self._scenario.opening, self._after.actions[:1]
        has_opened = opening and first and first[0].action == opening.action
        rest = plan.moves if has_opened else opened.actions
        return Inputs(
            self._after.setup | opened.setup, self._after.actions + rest, opened.parameters
        )

    def styled_inputs(self, plan: Plan, rng: random.Random) -> Inputs:
        """Returns a plan's inputs, with arguments and holds for whatever its indexes land on."""
        inputs = self.inputs(plan)
        if not (self.styles or self._apart) or all(move.index is None for move in plan.moves):
            return inputs
        styles = tuple(
            {} if move.index is None else self._random_styles(rng, inputs)
            for move in inputs.actions
        )
        return replace(inputs, styles=styles)

    def _random_styles(self, rng: random.Random, inputs: Inputs) -> dict[str, Move]:
        styles = {name: self.move(name, rng) for name in self.styles}
        if self._apart:
            styles |= {move.action: move for move in inputs.actions if move.action == self._apart}
        return styles

    def random_inputs(self, rng: random.Random) -> Inputs:
        moves = tuple(Move(index=rng.randrange(INDEXES)) for _ in range(self.length))
        return self.styled_inputs(Plan(self.random_values(rng), moves), rng)

    def plan_of(self, inputs: Inputs, rng: random.Random) -> Plan:
        """Turns inputs from elsewhere into a plan, and draws the values that they leave out."""
        moves, values = inputs.actions, self.random_values(rng)
        if self._after and moves[: len(self._after.actions)] == self._after.actions:
            moves = moves[len(self._after.actions) :]
        opening = self._scenario.opening
        given = dict(inputs.parameters)
        if opening and moves and moves[0].action == opening.action:
            given, moves = flatten(opening.args, moves[0].args) | given, moves[1:]
        values |= {name: given[name] for name in self.space if name in given}
        completed = (
            replace(move, args=self.move(move.action, rng).args | move.args)
            if move.action
            else move
            for move in moves
        )
        return Plan(values, tuple(completed))

    def as_played(self, plan: Plan, outcome: Outcome) -> tuple[Plan, int]:
        """Returns the plan by name and without skipped moves, and how many moves were reached.

        The last that many rows of the outcome's readings follow those moves.
        """
        fixed = len(self.inputs(plan).actions) - len(plan.moves)
        skipped_in_fixed = sum(position < fixed for position in outcome.skipped)
        played = outcome.played[fixed - skipped_in_fixed :]
        unreached = plan.moves[len(played) + len(outcome.skipped) - skipped_in_fixed :]
        named = tuple(move for move in unreached if move.index is None)
        return plan.with_moves(played, named), len(played)

    def random_values(self, rng: random.Random) -> Values:
        return _draw(self.space, rng)

    def move(self, name: str, rng: random.Random, at_ends: float = 0.0) -> Move:
        """Draws an action's arguments and hold.

        `at_ends` is the chance that an argument lies at an end of its range.
        """
        style = self.styles.get(name)
        if style is None:
            return Move(name)
        args = fill(style.args, _draw(dict(parameters_in(style.args)), rng, at_ends))
        hold = style.hold.at(rng.random()) if isinstance(style.hold, Range) else style.hold
        return Move(name, args, max(int(hold), 1))

    def variables(self, plan: Plan) -> list[Variable]:
        variables = [Variable(name, each, plan.values[name]) for name, each in self.space.items()]
        for position, move in enumerate(plan.moves if self.styles else ()):
            if style := self.styles.get(move.action or ""):
                values = flatten(style.args, move.args)
                for name, parameter in parameters_in(style.args):
                    variables.append(Variable(name, parameter, values[name], position))
                if isinstance(style.hold, Range):
                    variables.append(
                        Variable("hold", style.hold, move.hold, position, is_hold=True)
                    )
        # A player's own inputs may hold anything.
        return [
            d
            for d in variables
            if isinstance(d.parameter, Choices) or type(d.value) in (int, float)
        ]

    def with_value(self, plan: Plan, variable: Variable, value: Any) -> Plan:
        if variable.position is None:
            return Plan(plan.values | {variable.name: value}, plan.moves)
        move = plan.moves[variable.position]
        if variable.is_hold:
            return plan.with_move(variable.position, replace(move, hold=max(value, 1)))
        table = self.styles[move.action or ""].args
        args = fill(table, flatten(table, move.args) | {variable.name: value})
        return plan.with_move(variable.position, replace(move, args=args))


class ScriptSpace(ActionSpace):
    """A map's inputs. Its script is worked out from the parameters, so only moves can change."""

    def __init__(self, scenario: Scenario, info: GameInfo) -> None:
        super().__init__(scenario, info)
        self.space, self.styles, self.length = {}, {}, len(scenario.script_lines)

    def inputs(self, plan: Plan) -> Inputs:
        return Inputs(fill(self._scenario.setup, plan.values), plan.moves, plan.values)

    def plan_of(self, inputs: Inputs, rng: random.Random) -> Plan:
        return Plan(inputs.parameters, inputs.actions)

    def random_inputs(self, rng: random.Random) -> Inputs:
        scenario = self._scenario
        for _ in range(MOST_EXCLUDED):
            values = {name: each.at(rng.random()) for name, each in scenario.space.items()}
            if not self._is_excluded(values):
                return scenario.scripted(values)
        raise UsageError("map.exclude: it holds for every setup tried. Is it the wrong way round?")

    def _is_excluded(self, values: Values) -> bool:
        settings, names = self._scenario.map, self._scenario.names(values)
        if settings.exclude is None:
            return False
        try:
            for name, text in settings.features.items():
                names[name] = expression(text)(names)
            return bool(expression(settings.exclude)(names))
        except ExpressionError as error:
            raise UsageError(f"map.exclude: {error}") from None


def action_space_for(
    verb: Verb, scenario: Scenario, info: GameInfo, after: Inputs | None = None
) -> ActionSpace:
    return ScriptSpace(scenario, info) if verb == "map" else ActionSpace(scenario, info, after)


def tidy(span: Range, number: float, digits: int = DIGITS) -> float:
    """Returns an allowed value near a number, with no more digits than can matter."""
    if span.step is None:
        number = round(number, digits - math.ceil(math.log10(span.max - span.min)))
    return span.nearest(number)


def _draw(space: Mapping[str, Parameter], rng: random.Random, at_ends: float = 0.0) -> Values:
    values = {}
    for name, parameter in space.items():
        is_at_end = isinstance(parameter, Range) and rng.random() < at_ends
        value = parameter.at(rng.randrange(2) if is_at_end else rng.random())
        values[name] = value if isinstance(parameter, Choices) else tidy(parameter, value)
    return values
