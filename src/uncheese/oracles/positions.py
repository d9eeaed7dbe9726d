"""Finds the player's position in a state, for the signature of a hit in play."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from uncheese.runs import Move, State
from uncheese.scenario.expressions import ExpressionError, expression
from uncheese.scenario.fields import AREA, PLAYER, VECTOR
from uncheese.scenario.formulas import FormulaReader
from uncheese.signatures import NEAR, Extent, Signature

LAST_STEP = 0.75  # of its length, to either side

_AXIS = "(?:p?[xyz]|row|col|column|[012])"
_OWNER = re.compile(f"{PLAYER}|(?:{PLAYER}_)?{VECTOR}")
_COORDINATE = re.compile(f"(?:{PLAYER}_)?(?:{VECTOR}|(?:{VECTOR}_)?{_AXIS})")
_AREA = re.compile(AREA)

_Position = dict[str, float | str]


def signature_here(reader: FormulaReader, played: Sequence[Move]) -> Signature:
    """Returns the signature of a hit at this step: the actions used, and where the player is."""
    return Signature(actions=actions_in(played), length=len(played), place=_place(reader))


def actions_in(moves: Sequence[Move]) -> tuple[str, ...]:
    """Returns the names of these moves, each once, in the order of their last use."""
    return tuple(dict.fromkeys(move.action for move in reversed(moves) if move.action))[::-1]


def rooms_in(state: State) -> dict[str, str]:
    """Returns the fields that name the player's room or scene, as text."""
    return {name: room for name, room in _positions(state) if isinstance(room, str)}


def _place(reader: FormulaReader) -> dict[str, Extent]:
    """Returns the room, and a square around the player that grows with the way there."""
    here, start, before = (
        _named_position(reader, state) if reader.axes else dict(_positions(state))
        for state in (reader.state, reader.start, reader.prev)
    )
    reach = max(NEAR * _distance(here, start), LAST_STEP * _distance(here, before))
    return {
        name: (value,) if isinstance(value, str) else _around(value, reach)
        for name, value in here.items()
    }


def _around(value: float, reach: float) -> tuple[float, float]:
    reach = max(reach, 0.5) if isinstance(value, int) else reach  # so that next-door tiles meet
    return round(value - reach, 3), round(value + reach, 3)


def _named_position(reader: FormulaReader, state: State) -> _Position:
    """Returns the room, and those of the coordinates that a state has."""
    position: _Position = {**rooms_in(state)}
    for axis in reader.axes:
        with suppress(ExpressionError):  # as in a menu
            value = expression(axis)(reader.names | state | {"state": state})
            if _is_usable_number(value):
                position[axis] = value
    return position


def _is_usable_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e15


def _distance(here: _Position, other: _Position) -> float:
    pairs = ((here.get(name), value) for name, value in other.items())
    gaps = (abs(a - b) for a, b in pairs if isinstance(a, int | float) and not isinstance(b, str))
    return max(gaps, default=0.0)


def _positions(table: dict[Any, Any], prefix: str = "") -> Iterator[tuple[str, float | str]]:
    """Yields coordinates as numbers, and rooms as text."""
    for key, value in table.items():
        is_owner, is_coordinate, is_area = _roles(key)
        if is_owner and isinstance(value, dict):
            yield from _positions(value, f"{prefix}{key}.")
        elif is_owner and isinstance(value, list) and len(value) <= 3:
            yield from _positions(dict(enumerate(value)), f"{prefix}{key}.")
        elif (is_area and type(value) is int) or (
            (is_area or is_coordinate) and type(value) is str
        ):
            yield f"{prefix}{key}", str(value)
        elif is_coordinate and _is_usable_number(value):
            yield f"{prefix}{key}", value


@lru_cache(maxsize=4096)
def _roles(key: object) -> tuple[bool, ...]:
    name = re.sub("(?<=[a-z])(?=[A-Z])", "_", str(key)).lower()
    return tuple(bool(pattern.fullmatch(name)) for pattern in (_OWNER, _COORDINATE, _AREA))
