"""A scenario: the same thing whether it was read from TOML or built in Python."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, PrivateAttr, model_validator

from uncheese.errors import UsageError, did_you_mean
from uncheese.runs import Inputs, Mistakes, Move, Values
from uncheese.scenario.base import Section
from uncheese.scenario.commas import comma_mistake
from uncheese.scenario.expressions import Expression, ExpressionError, expression
from uncheese.scenario.fields import Position, position_among
from uncheese.scenario.functions import CONSTANTS
from uncheese.scenario.parameters import Parameter, Table, fill, nest, parameters_in
from uncheese.scenario.references import is_reference
from uncheese.scenario.scan import Scan, is_field
from uncheese.scenario.script import ActionStyle, ScriptLine
from uncheese.scenario.sections import GameSpec, Goal, GodotGame, Hunt, Map, Report

Verb = Literal["hunt", "map", "scan"]
Window = Literal["watch", "film"]  # at real speed for a person, or only to take pictures

EXPLOIT_LENGTH = 20  # actions: cheese is short
MOST_TURNS = 1000  # of a policy or a bot, where there is no length

_UNREAD_TABLES = {"hunt": ["map"], "map": ["hunt"], "scan": ["goal", "map"]}
_SCAN_KEYS_OF_ALL = ("errors", "ignore", "position")


class Scenario(Section):
    """The question that a study asks: the game, what may vary, and the goal."""

    game: GameSpec
    setup: Table = Field(default={}, description="Sent to the game at each reset.")
    parameters: Table = Field(default={}, description="For the script and expressions only.")
    opening: ScriptLine | None = Field(default=None, description="Starts every run.")
    actions: dict[str, ActionStyle] = Field(default={}, description="What a hunt may vary.")
    goal: Goal = Goal()
    scan: Scan = Scan()
    hunt: Hunt = Hunt()
    map: Map = Map()
    report: Report = Report()

    _folder: Path = PrivateAttr(default_factory=Path.cwd)
    _file: Path | None = PrivateAttr(default=None)
    _window: Window | None = PrivateAttr(default=None)

    @property
    def folder(self) -> Path:
        """Where the game starts, and what the scenario's paths are relative to."""
        return self._folder

    @property
    def file(self) -> Path | None:
        return self._file

    @property
    def window(self) -> Window | None:
        """What a Godot 4 game opens a window for."""
        return self._window

    @property
    def is_scan(self) -> bool:
        """Whether it has no goal, so that all the oracles of a scan watch its runs."""
        return self.goal.when is None and self.goal.number is None

    @property
    def bot(self) -> str | None:
        """The reference to the user's own player."""
        return str(player) if (player := self.map.player or self.hunt.player) else None

    @property
    def code_folder(self) -> Path:
        """Where the paths of the game's scripts start."""
        return self.folder / self.game.godot if isinstance(self.game, GodotGame) else self.folder

    def located(self, folder: Path, file: Path | None = None) -> Self:
        moved = self.model_copy()
        moved._folder, moved._file = folder, file
        return moved

    def shown(self, window: Window | None) -> Self:
        shown = self.model_copy()
        shown._window = window
        return shown

    def as_table(self) -> dict[str, Any]:
        """Returns what a file that says the same would hold."""
        return self.model_dump(mode="json", exclude_unset=True, exclude_none=True, warnings=False)

    def position_in(self, names: Iterable[str]) -> Position:
        """Returns the fields of the position: the scan's, or by their names, or the report's."""
        scan, named = self.scan, position_among(names)
        given = [scan.field_of(each) for each in scan.measures if each.startswith("scan.position")]
        drawn = (path for path in self.report.paths.values() if all(map(is_field, path)))
        return named._replace(axes=tuple(given) or named.axes or next(drawn, ()))

    def asking(self, verb: Verb) -> Self:
        """Returns it without what only other verbs ask, whose formulas would be read in vain."""
        table = {key: v for key, v in self.as_table().items() if key not in _UNREAD_TABLES[verb]}
        if verb != "scan" and self.is_scan:
            raise UsageError(
                f'goal: a {verb} needs one. Add [goal] with when = "...", or run `uncheese scan`.'
            )
        if verb == "map" and self.goal.number:
            raise UsageError(
                f"{self.goal.number_place}: only a hunt takes it. For a map, give `when` under "
                "[goal], and the number as `metric` under [map]."
            )
        if verb == "map" and self.map.has_player:
            table["map"]["length"] = self.turns
        if verb == "map" and "python" in table["game"]:  # whose probes would only cost it time
            table["game"]["coverage"] = False
        if verb != "scan" and "scan" in table:
            table["scan"] = {k: v for k, v in table["scan"].items() if k in _SCAN_KEYS_OF_ALL}
        return self.model_validate(table).located(self.folder, self.file)

    def narrowed(self, space: dict[str, Parameter]) -> Self:
        """Returns it with these parameters in place of its own of the same names."""
        space = self.space | space
        fields = {name: getattr(self, name) for name in self.model_fields_set}
        fields |= {"setup": fill(self.setup, space), "parameters": fill(self.parameters, space)}
        lines = [line.narrowed(space) for line in self.script_lines]
        fields["opening"] = lines.pop(0) if self.opening else None
        fields["map"] = self.map.model_copy(update={"script": lines})
        return type(self)(**fields).located(self.folder, self.file)

    @cached_property
    def opening_lines(self) -> list[ScriptLine]:
        return [self.opening] if self.opening else []

    @cached_property
    def script_lines(self) -> list[ScriptLine]:
        """All that a map plays, the opening included."""
        script = [line for line in self.map.script if isinstance(line, ScriptLine)]
        return self.opening_lines + script

    @cached_property
    def space(self) -> dict[str, Parameter]:
        """What a map varies, by name."""
        return dict(self._parameters(self.script_lines))

    @cached_property
    def hunt_space(self) -> dict[str, Parameter]:
        """What a hunt varies besides its actions. It plays no script."""
        read = [found for place, found in self.state_expressions().items() if place != "map.metric"]
        read += [expression(str(self.goal.from_step)), *self._line_expressions(self.opening_lines)]
        unused = self.parameters.keys() - {name for found in read for name in found.names}
        return {
            name: parameter
            for name, parameter in self._parameters(self.opening_lines)
            if name.split(".")[0] not in unused
        }

    @cached_property
    def constants(self) -> Values:
        """The [parameters] entries that do not vary."""
        varied = {name.split(".")[0] for name, _ in parameters_in(self.parameters)}
        return {name: value for name, value in self.parameters.items() if name not in varied}

    @property
    def length(self) -> int | str | None:
        """The most actions in a hunt's run, or its most game time, or None for no limit."""
        is_default = self.hunt.length is None and self.goal.kind == "exploit" and not self.is_scan
        return EXPLOIT_LENGTH if is_default else self.hunt.length

    @property
    def turns(self) -> int:
        """The most turns of a map's player."""
        length = self.map.length or self.hunt.length
        return length if length and isinstance(length, int) else MOST_TURNS

    def names(self, values: Values) -> Values:
        """Returns what an expression over the parameters sees."""
        return CONSTANTS | self.constants | nest(values)

    def scripted(self, values: Values) -> Inputs:
        """Returns a map's inputs at one point of `space`."""
        inputs, settings = self._inputs(values, self.script_lines, ()), self.map
        if settings.has_player:
            policy, has_bot = tuple(settings.policy), bool(settings.player)
            inputs = replace(inputs, policy=policy, has_bot=has_bot, turns=self.turns)
        if settings.mistakes:
            opening = self._inputs(values, self.opening_lines, ()).actions
            inputs = replace(inputs, mistakes=Mistakes(self._mistakes_at(values), len(opening)))
        return inputs

    def opened(self, values: Values, moves: tuple[Move, ...]) -> Inputs:
        """Returns a hunt's inputs: the opening at one point of `hunt_space`, then the moves."""
        return self._inputs(values, self.opening_lines, moves)

    def state_formulas(self) -> dict[str, str]:
        """Returns all that is read from the game's state, by its place in the file."""
        goal = self.goal
        places: dict[str, object] = {"goal.when": goal.when, "goal.unless": goal.unless}
        places |= {"goal.near": goal.near, "hunt.cells": self.hunt.cells}
        places |= {"goal.maximize": goal.maximize, "goal.minimize": goal.minimize}
        places |= {"map.metric": self.map.metric, **self.scan.formulas()}
        return {place: str(text) for place, text in places.items() if text is not None}

    def state_expressions(self) -> dict[str, Expression]:
        formulas = self.state_formulas().items()
        return {place: expression(text) for place, text in formulas if not is_reference(text)}

    def policy_conditions(self) -> dict[str, str]:
        """Returns the conditions of a map's policy, by their place in the file."""
        rules = enumerate(self.map.policy)
        return {f"map.policy[{place}]": rule.condition for place, rule in rules if rule.condition}

    def without_stray_commas(self, source: object) -> Self:
        """Returns itself, or refuses an expression such as `hp < 0,5`.

        It is no part of validation, since a stored study with such a mistake must still open.
        """
        texts = {place: each.text for place, each in self.state_expressions().items()}
        texts |= {
            "goal.from_step": str(self.goal.from_step),
            "map.exclude": self.map.exclude or "0",
            "map.mistakes": str(self.map.mistakes),
            **self.policy_conditions(),
        }
        texts |= {f"map.features.{name}": text for name, text in self.map.features.items()}
        in_lines = (("map.script", each.text) for each in self._line_expressions(self.script_lines))
        for place, text in (*texts.items(), *in_lines):
            if mistake := comma_mistake(text, may_be_a_list=place in ("hunt.cells", "map.script")):
                raise UsageError(f"{source}: {place}: {mistake}")
        return self

    def _inputs(self, values: Values, lines: list[ScriptLine], moves: tuple[Move, ...]) -> Inputs:
        try:
            scripted = [line.move(self.constants | values) for line in lines]
        except ExpressionError as error:
            raise UsageError(f"map.script: {error} The parameters were {values}.") from None
        played = tuple(move for move in scripted if move.hold)
        return Inputs(fill(self.setup, values), played + moves, values)

    def _mistakes_at(self, values: Values) -> float:
        try:
            share = expression(f"float({self.map.mistakes}\n)")(self.names(values))
        except ExpressionError as error:
            raise UsageError(f"map.mistakes: {error} The parameters were {values}.") from None
        if not 0 <= share <= 1:
            raise UsageError(f"map.mistakes must lie between 0 and 1, and is {share} at {values}.")
        return float(share)

    def _parameters(self, lines: list[ScriptLine]) -> Iterator[tuple[str, Parameter]]:
        yield from parameters_in(self.setup)
        yield from parameters_in(self.parameters)
        for line in lines:
            yield from line.parameters()

    def _line_expressions(self, lines: list[ScriptLine]) -> Iterator[Expression]:
        names = [*self.constants, *nest(dict(self.space))]
        for line in lines:
            yield from line.expressions(names).values()
            if isinstance(line.hold, str):
                yield expression(line.hold)

    @model_validator(mode="after")
    def _check_names_are_distinct(self) -> Self:
        names = [name for name, _ in self._parameters(self.script_lines)] + list(self.map.features)
        tables = {name[:at] for name in names for at, letter in enumerate(name) if letter == "."}
        for name, times in Counter(names).items():
            if times > 1 or name in tables:
                raise ValueError(
                    f"two parameters or features are called {name!r}. Give one a name of its own "
                    "under [parameters], and use that name in its place."
                )
        return self

    @model_validator(mode="after")
    def _check_parameter_names(self) -> Self:
        def require(place: str, found: Expression) -> None:
            if problem := found.missing_from([known]):
                raise ValueError(f"{place} reads only parameters, and {problem}")

        known = self.names(dict.fromkeys(self.space))
        require("goal.from_step", expression(str(self.goal.from_step)))
        require("map.mistakes", expression(str(self.map.mistakes)))
        for found in self._line_expressions(self.script_lines):
            require(f"the script's {found.text!r}", found)
        for name, text in self.map.features.items():
            require(f"map.features.{name}", expression(text))
            known[name] = None  # later features, and `exclude`, may build on it
        if self.map.exclude:
            require("map.exclude", expression(self.map.exclude))
        by_name = {
            "map.precision": (self.map.precision, [*self.space, *self.map.features]),
            "hunt.paper.mutation_ranges": (self.hunt.paper.mutation_ranges, list(self.space)),
        }
        for place, (table, names) in by_name.items():
            for name in sorted(table.keys() - set(names)):
                raise ValueError(f"{place}: no parameter {name!r}. {did_you_mean(name, names)}")
        return self
