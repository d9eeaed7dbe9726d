"""The tables of a scenario: [game], [goal], [hunt], [map] and [report]."""

import math
import os
from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    JsonValue,
    PlainValidator,
    field_validator,
    model_validator,
)

from uncheese.durations import seconds_in
from uncheese.errors import did_you_mean
from uncheese.runs import PolicyRule
from uncheese.scenario.base import Code, ExpressionText, Formula, Section
from uncheese.scenario.expressions import expression
from uncheese.scenario.references import is_reference, reference_to
from uncheese.scenario.script import Hold, LineOrName

LONGEST = 10_000  # actions, as a length
MOST_COMBINATIONS = 256

_FENCE = "Keep a Godot 4 game from your home folder, links, programs and servers."


class GameSection(Section):
    """What every kind of game has under [game]."""

    timeout: float = Field(default=10, gt=0, description="Seconds to wait for one reply.")
    start_timeout: float = Field(default=60, gt=0, description="Seconds to wait for the first.")
    snapshots: bool = Field(default=True, description="Save steps by saving and loading the game.")
    coverage: bool = Field(default=True, description="Follow which of the game's code has run.")


class OwnGame(GameSection):
    """A game with the user's own adapter, which decides what the name of an action means."""

    buttons: list[list[str]] = Field(
        default=[], description="Groups of actions. One of each can be pressed together, as a+b."
    )

    @field_validator("buttons", mode="before")
    @classmethod
    def _read_groups(cls, buttons: Any) -> Any:
        if not isinstance(buttons, list):
            return buttons
        groups = [each if isinstance(each, list) else [each] for each in buttons]
        if math.prod(len(group) + 1 for group in groups) > MOST_COMBINATIONS:
            raise ValueError(
                f"they combine in over {MOST_COMBINATIONS} ways, the limit. Put those that are "
                'never pressed together in one group, as in [["left", "right"], "jump"].'
            )
        return groups


class CommandGame(OwnGame):
    """A program that speaks the wire protocol."""

    command: list[str] = Field(min_length=1, description="A program that speaks the wire protocol.")
    transport: Literal["stdio", "tcp"] = "stdio"
    fence: bool = Field(default=True, description=_FENCE)

    @field_validator("command", mode="before")
    @classmethod
    def _refuse_a_shell_line(cls, command: Any) -> Any:
        if isinstance(command, str):
            raise ValueError('no shell splits it, so write a list, such as ["./game", "--fast"].')
        return command


class GodotGame(OwnGame):
    """A Godot 4 project, which needs no adapter. What is left out here is worked out."""

    godot: str = Field(description="The folder that holds project.godot.")
    scene: str | None = Field(default=None, description="To start in, in place of the main scene.")
    start: list[str] | None = Field(default=None, description="Buttons or inputs that start it.")
    player: str | None = Field(default=None, description="The path of its node in the scene.")
    taps: list[str] = Field(default=[], description="Inputs to press now and then, such as pause.")
    step: float | None = Field(default=None, gt=0, le=10, description="Seconds, by default 0.1.")
    fence: bool = Field(default=True, description=_FENCE)

    @field_validator("start", "taps", mode="before")
    @classmethod
    def _read_one_as_a_list(cls, names: Any) -> Any:
        return [names] if isinstance(names, str) else names


class PythonGame(OwnGame):
    """A Python class."""

    python: Code = Field(description="A class, as file.py:Class or module:Class.")


class GymnasiumGame(GameSection):
    """A Gymnasium environment."""

    gymnasium: str = Field(description="An environment's id, such as Taxi-v4.")
    options: dict[str, JsonValue] = Field(default={}, description="Passed to gymnasium.make.")
    actions: list[str] = Field(default=[], description="Names for discrete actions, in order.")
    fields: list[str] = Field(default=[], description="Names for the observation's numbers.")

    @field_validator("actions", "fields")
    @classmethod
    def _check_are_distinct(cls, names: list[str]) -> list[str]:
        for name in filter(lambda name: names.count(name) > 1, names):
            raise ValueError(f"{name!r} is there twice. Give each a name of its own.")
        return names


class AtariGame(GameSection):
    """An Atari 2600 game."""

    atari: str = Field(description="A game's name, such as ice_hockey.")
    frames: int = Field(default=4, ge=1, description="Frames in one step.")
    sticky: float = Field(default=0.25, ge=0, lt=1, description="Chance a frame to lag an input.")
    start_delay: int = Field(default=0, ge=0, description="The most idle frames after a reset.")


class FootballGame(GameSection):
    """A start in Google Research Football."""

    football: Literal["shooter", "corner"] = Field(description="A Google Research Football start.")


_KINDS: dict[str, type[GameSection]] = {
    "command": CommandGame,
    "godot": GodotGame,
    "python": PythonGame,
    "gymnasium": GymnasiumGame,
    "atari": AtariGame,
    "football": FootballGame,
}


def _pick_kind(table: Any) -> Any:
    if isinstance(table, GameSection):
        return table
    if not isinstance(table, dict):
        raise ValueError("write it as a table: [game].")
    kinds = [key for key in table if key in _KINDS]
    if len(kinds) == 1:
        return _KINDS[kinds[0]].model_validate(table)
    known = {key for kind in _KINDS.values() for key in kind.model_fields}
    for key in sorted(table.keys() - known):
        raise ValueError(f"unknown key {key!r}. {did_you_mean(key, known)}")
    raise ValueError(f"give exactly one of: {', '.join(_KINDS)}.")


BridgedGame = CommandGame | GodotGame  # which run in a process of their own, and can be attached
GameSpec = Annotated[
    CommandGame | GodotGame | PythonGame | GymnasiumGame | AtariGame | FootballGame,
    BeforeValidator(_pick_kind),
]


class Goal(Section):
    """The state that a study looks for, or the number that a hunt drives up or down."""

    when: Formula | None = Field(
        default=None, description="Tested after every step. The run ends as a success."
    )
    maximize: Formula | None = Field(
        default=None, description="In place of `when`: a number at a run's end, to be high."
    )
    minimize: Formula | None = Field(default=None, description="The same, to be low.")
    unless: Formula | None = Field(
        default=None, description="The run ends. With `when`, it has then failed."
    )
    near: Formula | None = Field(default=None, description="A hint: lower is nearer.")
    from_step: int | ExpressionText = Field(default=0, description="`when` waits for this step.")
    kind: Literal["exploit", "bug"] = "exploit"

    @property
    def number(self) -> str | None:
        """The formula to maximize or minimize."""
        return str(number) if (number := self.maximize or self.minimize) else None

    @property
    def number_place(self) -> str | None:
        return self.number and ("goal.maximize" if self.maximize else "goal.minimize")

    @property
    def sign(self) -> int:
        """What to multiply the number by, so that higher is better."""
        return -1 if self.minimize else 1

    @property
    def has_hint(self) -> bool:
        return bool(self.near or self.number)

    @model_validator(mode="after")
    def _check_is_whole(self) -> Self:
        asked = [key for key in ("when", "maximize", "minimize") if getattr(self, key) is not None]
        if not asked and self.model_fields_set:
            raise ValueError(
                '`when` is missing. Add it, as in when = "gold >= 100", or maximize = "gold".'
            )
        if asked[1:]:
            raise ValueError(f"give `{asked[0]}` or `{asked[1]}`, not both.")
        of_when = {"near": self.near, "from_step": self.from_step, "kind": self.kind == "bug"}
        for key in filter(of_when.get, of_when if self.number else ()):
            raise ValueError(f"`{key}` goes with `when`, and not with `{asked[0]}`. Remove it.")
        return self


class PaperHunt(Section):
    """The evolution paper's settings, under its own symbols. Section 5 gives the defaults."""

    sequences: int = Field(default=10, ge=2, description="Population of action sequences.")
    combinations: int = Field(default=20, ge=2, description="Population of argument values.")
    k: int = Field(default=1, ge=1, description="Runs of each pairing.")
    l: int | None = Field(default=None, ge=1, description="Values a sequence is run with.")  # noqa: E741
    o: int | None = Field(default=None, ge=1, description="Sequences a value is run with.")
    w_seqfit: float = Field(default=1, ge=0)
    w_next: float = Field(default=20, ge=0)
    targeted: float = Field(default=0.5, ge=0, le=1, description="Share of targeted operators.")
    crossover: float = Field(default=0.5, ge=0, le=1, description="Share of crossovers.")
    offspring: float = Field(default=0.5, gt=0, le=1, description="Share that is replaced.")
    unplayed: float = Field(default=0, description="The hint for each action after a run's end.")
    lose_goal: float | None = Field(default=None, description="A hint's rise that is targeted.")
    ignore_previous: bool = Field(default=True, description="Compare the hint, not its rise.")
    co_targ: int = Field(default=1, ge=1)
    m_targ: int = Field(default=1, ge=1)
    mutation_ranges: dict[str, float] = Field(default={}, description="By parameter.")


class Hunt(Section):
    """How a hunt searches, and what it must show."""

    length: int | str | None = Field(
        default=None,
        description='The most actions in a run, or game time such as "90s". Left out, it is 20 '
        "actions for an exploit, and a bug has no limit.",
    )
    actions: list[str] | None = Field(default=None, min_length=1, description="All that it plays.")
    hold: Hold = Field(default=1, description="For each action that has none under [actions].")
    player: Code | None = Field(default=None, description="Your own bot, as file.py:function.")
    reliability: float = Field(default=0.8, gt=0, lt=1, description="The rate an exploit exceeds.")
    cells: ExpressionText | None = Field(default=None, description="What makes states differ.")
    evidence: Literal["sequential", "80-of-100"] = "sequential"
    known: list[str] | None = Field(default=None, description="Where accepted findings are kept.")
    paper: PaperHunt = PaperHunt()

    @field_validator("length", mode="before")
    @classmethod
    def _check_length(cls, length: Any) -> Any:
        if isinstance(length, str) and not length.strip().isdecimal():
            if not seconds_in(length):
                raise ValueError("a length in game time must be above zero.")
            return length
        if length is None:
            return None
        length = float(length) if isinstance(length, str) else length
        if type(length) not in (int, float) or not 0 <= length <= LONGEST or length % 1:
            raise ValueError(
                f'it is a whole number of actions up to {LONGEST:,}, or game time such as "90s", '
                f"not {length!r:.40}."
            )
        return int(length)


SamplerName = Literal[
    "uniform",
    "uncertainty",
    "bagging",
    "boosting",
    "bootstrap-lv",
    "bootstrap-lv-excess",
    "boundary",
]
LearnerName = Literal["c45", "slipper"]


class PaperMap(Section):
    """The SAGA-ML paper's settings."""

    sampler: SamplerName = Field(default="boundary", description="Chooses where to play next.")
    learner: LearnerName = Field(default="c45", description="Turns runs into rules.")
    initial: int | None = Field(
        default=None, ge=1, description="Uniform runs first: 1000, or fewer on a small budget."
    )
    batch: int | None = Field(
        default=None, ge=1, description="Runs an iteration: 300, scaled to a small or long study."
    )
    margin: float = Field(
        default=0.03, gt=0, le=0.5, description="Each side of a boundary, as a share of the range."
    )
    committee: int = Field(default=10, ge=2, le=100, description="Models that vote on a point.")
    pool: int = Field(default=20, ge=1, le=1000, description="Points weighed for each one played.")


def _read_player(source: Any) -> str:
    text = os.fspath(source) if isinstance(source, os.PathLike) else reference_to(source)
    if not is_reference(text) and not text.lower().endswith(".json"):
        raise ValueError(
            f"{text!r} names no player. Write a finding's file, or a function as file.py:name."
        )
    return text


Player = Annotated[
    str | os.PathLike[str] | Callable[..., Any],
    PlainValidator(_read_player, json_schema_input_type=str),
]


class Map(Section):
    """What a map plays, and what it looks for."""

    script: list[LineOrName] = Field(default=[], description="Played after the opening.")
    policy: list[PolicyRule] = Field(default=[], description="Rules that play on after the script.")
    player: Player | None = Field(
        default=None, description="A finding's file, or a function for the turns that rules leave."
    )
    length: int | None = Field(
        default=None, ge=1, le=LONGEST, description="The most turns of the policy or the player."
    )
    mistakes: float | ExpressionText = Field(
        default=0.0, description="The share of moves for which another is played, at random."
    )
    threshold: float | tuple[float, float] = Field(
        default=0.4, description="The rate, or mean, that is too easy. Two are a target band."
    )
    metric: Formula | None = Field(default=None, description="A number at the run's end.")
    range: tuple[float, float] | None = Field(
        default=None, description="The lowest and highest value of the metric that a mean counts."
    )
    direction: Literal["above", "below"] = "above"
    features: dict[str, ExpressionText] = Field(default={}, description="Derived numbers.")
    exclude: ExpressionText | None = Field(default=None, description="Impossible setups.")
    precision: dict[str, Annotated[float, Field(gt=0)]] = Field(
        default={}, description="The smallest difference that a player can aim for."
    )
    max_share: float | None = Field(
        default=None, ge=0, le=1, description="For `check`: how much may be too easy."
    )
    paper: PaperMap = PaperMap()

    @property
    def band(self) -> tuple[float, float] | None:
        """The ends of the target band, if the map has one."""
        return self.threshold if isinstance(self.threshold, tuple) else None

    @property
    def thresholds(self) -> tuple[float, ...]:
        return self.threshold if isinstance(self.threshold, tuple) else (self.threshold,)

    @property
    def has_player(self) -> bool:
        return bool(self.policy or self.player)

    @field_validator("threshold", mode="before")
    @classmethod
    def _check_shape(cls, threshold: Any) -> Any:
        if isinstance(threshold, list | tuple) and (
            len(threshold) != 2 or not all(isinstance(end, int | float) for end in threshold)
        ):
            raise ValueError("a target band is two numbers, as in [0.4, 0.6].")
        return threshold

    @field_validator("policy")
    @classmethod
    def _check_conditions(cls, policy: list[PolicyRule]) -> list[PolicyRule]:
        for rule in policy:
            expression(rule.condition or "true")
        return policy

    @model_validator(mode="after")
    def _check_threshold(self) -> Self:
        low, high = self.thresholds[0], self.thresholds[-1]
        if self.metric is None and not (0 < low < 1 and 0 < high < 1):
            raise ValueError("threshold is a rate, so it lies between 0 and 1: write 40% as 0.4.")
        if self.metric is not None and "threshold" not in self.model_fields_set:
            raise ValueError("a metric needs a threshold in its own units. Add one.")
        if self.band and low >= high:
            raise ValueError("a target band is [low, high], with the lower number first.")
        if self.band and (self.direction == "below" or self.max_share is not None):
            raise ValueError("a target band takes no direction and no max_share. Remove that key.")
        if self.range and self.metric is None:
            raise ValueError("range is for the values of a metric. Add one, or remove the range.")
        if self.range and not (self.range[0] < low and high < self.range[1]):
            raise ValueError("range is [low, high], with the threshold between the two.")
        return self

    @model_validator(mode="after")
    def _check_player(self) -> Self:
        if not isinstance(self.mistakes, str) and not 0 <= self.mistakes <= 1:
            raise ValueError("mistakes is a share, so it lies between 0 and 1: write 10% as 0.1.")
        return self


class Report(Section):
    """How the report draws this game."""

    view: Code | None = Field(default=None, description="A View, as file.py:Class or module:Class.")
    paths: dict[str, tuple[ExpressionText, ExpressionText]] = Field(
        default={}, description="For each thing to follow in a replay, its x and y in the state."
    )
    background: str | None = Field(default=None, description="A picture of the level.")
    extent: dict[str, tuple[float, float]] = Field(
        default={}, description="Two names: one's [left, right], then the other's [bottom, top]."
    )

    @model_validator(mode="after")
    def _check_drawing(self) -> Self:
        if self.view and self.paths:
            raise ValueError("a view draws its own paths. Give `view` or `paths`, not both.")
        is_whole = len(self.extent) == 2 and all(a != b for a, b in self.extent.values())
        if (self.extent or self.background) and not is_whole:
            raise ValueError(
                "extent needs two names, each with its values at the picture's edges, as in "
                "extent = { x = [0, 640], y = [360, 0] } for left, right, bottom and top."
            )
        return self
