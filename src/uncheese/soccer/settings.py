"""The setup of a run: how it starts, and how well the computer plays."""

from dataclasses import dataclass, field, fields
from typing import Any

from uncheese import InvalidSetup
from uncheese.soccer.pitch import HALF_WIDTH, LENGTH


def _number(default: float, low: float, high: float) -> float:
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True, slots=True)
class Settings:
    """The setup of a run.

    Each field is a key of the setup, in metres and seconds. Both teams play by them.
    """

    start: str = "corner"
    wind: float = _number(1.0, 0, 10)

    keeper_reaction: float = _number(0.45, 0, 2)
    keeper_reach: float = _number(2.6, 0, 4)
    keeper_speed: float = _number(6.0, 0, 12)
    keeper_range: float = _number(7.0, 0, 16)

    defender_reaction: float = _number(0.4, 0, 2)
    defender_patience: float = _number(1.0, 0, 60)
    marking_distance: float = _number(3.0, 0, 10)
    tackle_skill: float = _number(0.6, 0, 1)

    # Only the "shooter-goalie" start uses these.
    shooter_x: float = _number(0.0, -HALF_WIDTH, HALF_WIDTH)
    shooter_z: float = _number(11.0, 1, LENGTH)
    goalie_x: float = _number(0.0, -HALF_WIDTH, HALF_WIDTH)
    goalie_z: float = _number(1.0, 0, LENGTH)


_RANGES = {setting.name: setting.metadata.get("range") for setting in fields(Settings)}


def read_settings(setup: dict[str, Any]) -> Settings:
    for name, value in setup.items():
        if name not in _RANGES:
            raise InvalidSetup(f"soccer has no setting {name!r}; it has {', '.join(_RANGES)}")
        if limits := _RANGES[name]:
            low, high = limits
            if not isinstance(value, int | float) or not low <= value <= high:
                raise InvalidSetup(f"{name} must be a number from {low} to {high}, not {value!r}")
    return Settings(**setup)
