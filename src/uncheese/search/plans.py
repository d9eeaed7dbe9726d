"""The space of inputs that a search may vary, and how a plan in it becomes a run."""

import math
import random
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, groupby
from typing import Any

from uncheese.durations import seconds_in
from uncheese.errors import UsageError
from uncheese.folds import terms
from uncheese.runs import GameInfo, Inputs, Move, Outcome, Policy, Values, follow_up_steps, merged
from uncheese.scenario import Choices, Parameter, Range, Scenario
from uncheese.scenario.expressions import ExpressionError, expression
from uncheese.scenario.model import MOST_TURNS, Verb
from uncheese.scenario.parameters import fill, flatten, parameters_in
from uncheese.scenario.script import ActionStyle

INDEXES = 2520  # a multiple of most list lengths, so an index falls evenly on what is legal
NO_LIMIT = 1_000_000  # as a length
BLIND_LENGTH = 100
MOST_EXCLUDED = 100_000  # draws in a row
DIGITS = 4  # of a range's width: finer than a player's hand, and short enough to read


@dataclass(frozen=True)
class Plan:
    """The open part of a run: the parameters' values, the moves after the opening, and a policy."""

    values: Values
    moves: tuple[Move, ...]
    policy: Policy = ()
    has_bot: bool = False  # for the turns that the policy leaves

    def __hash__(self) -> int:
        return hash((tuple(map(repr, self.values.values())), self.moves, self.policy))

    @property
    def plays_on(self) -> bool:
        """Whether a policy or a bot goes on after its moves."""
        return bool(self.policy) or self.has_bot

    @property
    def digest(self) -> int:
        """A hash that is the same in every process."""
        return zlib.crc32(ascii(self).encode())

    @property
    def terms(self) -> int:
        return terms(self.moves, self.policy)

    def with_moves(self, *parts: tuple[Move, ...]) -> "Plan":
        return Plan(self.values, sum(parts, ()), self.policy, self.has_bot)

    def with_rules(self, *parts: Policy) -> "Plan":
        return Plan(self.values, self.moves, sum(parts, ()), self.has_bot)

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
        self.scenario, self._after = scenario, after
        self._settled = dict(after.parameters) if after else {}
        self.space = {
            name: each for name, each in scenario.hunt_space.items() if name not in self._settled
        }
        self.styles = _styles(scenario, info)
        # An opening with arguments cannot be played again without some.
        opening = scenario.opening
        is_apart = (
            opening and opening.args and opening.action not in (*scenario.actions, *info.arguments)
        )
        self._apart = opening.action if opening and is_apart else None
        self.is_narrowed = scenario.hunt.actions is not None
        offered = dict.fromkeys(scenario.hunt.actions or info.actions or ())
        self.names = [name for name in offered if name != self._apart]
        self.takes_offers = info.has_offers and not self.is_narrowed
        self.closers: frozenset[str] = frozenset()  # as far as the search has learned them
        self.step_seconds, self.step_limit = info.step_seconds, _step_limit(scenario, info)
        self.length = scenario.length if isinstance(scenario.length, int) else NO_LIMIT
        if self.step_limit:
            holds = (self.styles[name].hold if name in self.styles else 1 for name in self.names)
            shortest = min((h.min if isinstance(h, Range) else h for h in holds), default=1)
            self.length = min(math.ceil(self.step_limit / max(shortest, 1)), NO_LIMIT)
        self.follow_up = follow_up_steps(info.step_seconds) if scenario.is_scan else 0
        if not self.names and info.actions is not None:
            self.length = 0

    @property
    def blind_length(self) -> int:
        """The moves in a run that is drawn whole, with no look at where it gets to."""
        return self.length if self.length < NO_LIMIT else BLIND_LENGTH

    def blind_move(self, rng: random.Random) -> Move:
        """Draws a move that is legal wherever it is played, unless the actions are narrowed."""
        if self.is_narrowed:
            return self.move(rng.choice(self.names), rng)
        return Move(index=rng.randrange(INDEXES))

    def inputs(self, plan: Plan) -> Inputs:
        opened = self.scenario.opened(self._settled | plan.values, plan.moves)
        if plan.plays_on:
            turns = max(self.length - len(plan.moves), 0) if self.length < NO_LIMIT else MOST_TURNS
            opened = replace(opened, policy=plan.policy, turns=turns, has_bot=plan.has_bot)
        if self._after is None:
            return opened
        opening, first = self.scenario.opening, self._after.actions[:1]
        has_opened = opening and first and first[0].action == opening.action
        rest = plan.moves if has_opened else opened.actions
        setup, actions = self._after.setup | opened.setup, self._after.actions + rest
        return replace(opened, setup=setup, actions=actions)

    def styled_inputs(self, plan: Plan, rng: random.Random) -> Inputs:
        """Returns a plan's inputs, with arguments and holds for whatever its indexes land on."""
        inputs = self.inputs(plan)
        if self.closers and any(move.index is not None for move in plan.moves):
            inputs = replace(inputs, closers=self.closers)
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
        return self.styled_inputs(self.random_plan(rng, min(self.length, BLIND_LENGTH)), rng)

    def random_plan(self, rng: random.Random, length: int) -> Plan:
        moves = tuple(self.blind_move(rng) for _ in range(length))
        return Plan(self.random_values(rng), moves)

    def baseline(self, rng: random.Random) -> Plan:
        """Draws the plan of one run of normal play: the scenario's bot, or else random moves."""
        if self.scenario.bot:
            return Plan(self.random_values(rng), (), has_bot=True)
        return self.random_plan(rng, self.blind_length)

    def plan_of(self, inputs: Inputs, rng: random.Random) -> Plan:
        """Turns inputs from elsewhere into a plan, and draws the values that they leave out."""
        moves, values = inputs.actions, self.random_values(rng)
        if self._after and moves[: len(self._after.actions)] == self._after.actions:
            moves = moves[len(self._after.actions) :]
        opening = self.scenario.opening
        given = dict(inputs.parameters)
        if opening and moves and moves[0].action == opening.action:
            given, moves = flatten(opening.args, moves[0].args) | given, moves[1:]
        values |= {name: given[name] for name in self.space if name in given}
        if not self.styles:
            return Plan(values, moves, inputs.policy, inputs.has_bot)
        completed = (
            replace(move, args=self.move(move.action, rng).args | move.args)
            if move.action
            else move
            for move in moves
        )
        policy = tuple(
            replace(rule, args=self.move(rule.name, rng).args | rule.args) for rule in inputs.policy
        )
        return Plan(values, tuple(self._regrouped(completed)), policy, inputs.has_bot)

    def _regrouped(self, moves: Iterable[Move]) -> Iterator[Move]:
        """Joins the steps of an action that has a hold, as text lists them, into such holds."""
        for move, alike in groupby(moves):
            count = len(list(alike))
            longest = self.longest_hold(move.action) if move.hold == 1 else 1
            for start in range(0, count, longest):
                yield move if longest == 1 else replace(move, hold=min(longest, count - start))

    def longest_hold(self, name: str | None) -> int:
        hold = self.styles[name].hold if name in self.styles else 1
        return max(int(hold.max if isinstance(hold, Range) else hold), 1)

    def with_shortest_hold(self, move: Move) -> Move:
        hold = self.styles[move.action or ""].hold
        return replace(move, hold=max(int(hold.min), 1)) if isinstance(hold, Range) else move

    def in_steps(self, moves: Iterable[Move]) -> tuple[Move, ...]:
        """Splits the holds that the scenario does not set into single steps."""
        steps = ([m] if m.action in self.styles else [replace(m, hold=1)] * m.hold for m in moves)
        return tuple(chain.from_iterable(steps))

    def in_holds(self, moves: Iterable[Move]) -> tuple[Move, ...]:
        """Joins like neighbours into one hold, where the scenario sets none."""
        parts = groupby(moves, lambda move: move.action in self.styles)
        return tuple(
            chain.from_iterable(part if is_set else merged(part) for is_set, part in parts)
        )

    def as_played(
        self, plan: Plan, outcome: Outcome, *, has_opened: bool = False
    ) -> tuple[Plan, int]:
        """Returns the plan as a script of the moves played, and how many moves were reached.

        The last that many rows of the outcome's readings follow those moves. A run that began at a
        snapshot `has_opened`, so it played none of the moves that every plan begins with.
        """
        fixed = 0 if has_opened else len(self.inputs(plan).actions) - len(plan.moves)
        skipped_in_fixed = sum(position < fixed for position in outcome.skipped)
        played = outcome.played[fixed - skipped_in_fixed :]
        unreached = plan.moves[len(played) + len(outcome.skipped) - skipped_in_fixed :]
        named = tuple(move for move in unreached if move.index is None)
        return Plan(plan.values, played + named), len(played)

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
            return replace(plan, values=plan.values | {variable.name: value})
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
        self.step_limit, self.follow_up = None, 0

    def inputs(self, plan: Plan) -> Inputs:
        return Inputs(fill(self.scenario.setup, plan.values), plan.moves, plan.values)

    def plan_of(self, inputs: Inputs, rng: random.Random) -> Plan:
        return Plan(inputs.parameters, inputs.actions)

    def random_inputs(self, rng: random.Random) -> Inputs:
        scenario = self.scenario
        for _ in range(MOST_EXCLUDED):
            values = {name: each.at(rng.random()) for name, each in scenario.space.items()}
            if not self._is_excluded(values):
                return scenario.scripted(values)
        raise UsageError("map.exclude: it holds for every setup tried. Is it the wrong way round?")

    def _is_excluded(self, values: Values) -> bool:
        settings, names = self.scenario.map, self.scenario.names(values)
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


def _styles(scenario: Scenario, info: GameInfo) -> dict[str, ActionStyle]:
    """Returns the arguments and the hold of each action that has either."""
    hunt, styles = scenario.hunt, {}
    held = (hunt.actions or info.actions or ()) if hunt.hold != 1 else ()
    if hunt.hold != 1 and not held:
        raise UsageError("hunt.hold: the game lists no actions. Name them in hunt.actions.")
    for name in dict.fromkeys([*info.arguments, *scenario.actions, *held]):
        own = scenario.actions.get(name, ActionStyle())
        hold = own.hold if "hold" in own.model_fields_set else hunt.hold
        styles[name] = ActionStyle(args=info.arguments.get(name, {}) | own.args, hold=hold)
    return styles


def _step_limit(scenario: Scenario, info: GameInfo) -> int | None:
    if not isinstance(scenario.length, str):
        return None
    if not info.step_seconds:
        raise UsageError(
            f"hunt.length: {scenario.length!r} is game time, but the game does not say how long a "
            "step is. Give it a step_seconds, or write a number of actions."
        )
    return max(round(seconds_in(scenario.length) / info.step_seconds), 1)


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
