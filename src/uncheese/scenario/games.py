"""The [game] table: each way to reach a game, told apart by the key that names it."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, JsonValue, field_validator

from uncheese.errors import did_you_mean
from uncheese.scenario.formulas import Code
from uncheese.scenario.section import Section


class GameSection(Section):
    timeout: float = Field(default=10, gt=0, description="Seconds to wait for one reply.")
    start_timeout: float = Field(default=60, gt=0, description="Seconds to wait for the first.")


class CommandGame(GameSection):
    command: list[str] = Field(min_length=1, description="A program that speaks the wire protocol.")
    transport: Literal["stdio", "tcp"] = "stdio"

    @field_validator("command", mode="before")
    @classmethod
    def _refuse_a_shell_line(cls, command: Any) -> Any:
        if isinstance(command, str):
            raise ValueError('no shell splits it, so write a list, such as ["./game", "--fast"].')
        return command


class PythonGame(GameSection):
    python: Code = Field(description="A class, as file.py:Class or module:Class.")


class GymnasiumGame(GameSection):
    gymnasium: str = Field(description="An environment's id, such as Taxi-v4.")
    options: dict[str, JsonValue] = Field(default={}, description="Passed to gymnasium.make.")


class AtariGame(GameSection):
    atari: str = Field(description="A game's name, such as ice_hockey.")
    frames: int = Field(default=4, ge=1, description="Frames in one step.")
    sticky: float = Field(default=0.25, ge=0, lt=1, description="Chance a frame to lag an input.")
    start_delay: int = Field(default=0, ge=0, description="The most idle frames after a reset.")


class FootballGame(GameSection):
    football: Literal["shooter", "corner"] = Field(description="A Google Research Football start.")


_KINDS: dict[str, type[GameSection]] = {
    "command": CommandGame,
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


GameSpec = Annotated[
    CommandGame | PythonGame | GymnasiumGame | AtariGame | FootballGame, BeforeValidator(_pick_kind)
]
