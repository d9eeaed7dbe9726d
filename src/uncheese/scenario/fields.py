"""A nested state as a flat table, by the names that an expression uses."""

import json
import keyword
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from uncheese.runs import IN_MENU, State, Values

MAX_LISTED = 24
_OUR_NAMES = frozenset({"prev", "start", "step", "last"})

PLAYER = "(?:player|hero|agent|avatar|character|self)"
VECTOR = "(?:global_)?(?:pos|position|location|coords|cell|tile)"
AREA = f"(?:{PLAYER}_|current_)?(?:room|scene|map|area|zone|stage)(?:_id|_name)?"

_COORDINATE = re.compile(r"(?P<owner>|p|.*[._]|.*(?=\[))(?P<axis>[xyz]|row|col|column|\[\d+\])")
_PLAYERS = re.compile(f"p|{PLAYER}?[._]?(?:{VECTOR})?")
_PLAYED_THINGS = ("ball", "puck", "ship", "car", "body")
_NO_PLACE = re.compile(r"\[|vel|speed|dir|size|scale|accel|target|goal|exit|cam|(?:^|[._])[vda]$")
_ROOM = re.compile(f"(?:{PLAYER}\\.)?{AREA}(?::text)?")


def fields_of(state: State) -> Values:
    """Returns each value in a state under the name that an expression would use."""
    return {
        path: leaf for key, value in state.items() for path, leaf in _leaves(path_of([key]), value)
    }


def path_of(keys: Sequence[str | int]) -> str:
    """Returns the expression for the value that these keys lead to in a state."""
    path = "state" + "".join(f"[{key}]" if isinstance(key, int) else lookup(key) for key in keys)
    # A field that cannot stand as a name is reached through `state`.
    return path if keys and keys[0] in _OUR_NAMES else path.removeprefix("state.")


def field_names(state: State) -> list[str]:
    """Returns the names in a state. A list is named by its first item only."""
    return list(dict.fromkeys(re.sub(r"\[\d+\]", "[0]", name) for name in fields_of(state)))


def listed(names: Iterable[str]) -> str:
    every = list(names)
    more = f" and {len(every) - MAX_LISTED} more" if len(every) > MAX_LISTED else ""
    return ", ".join(every[:MAX_LISTED]) + more


def _leaves(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict) and value:
        for key, item in value.items():
            yield from _leaves(path + lookup(key), item)
    elif isinstance(value, list) and value:
        for index, item in enumerate(value):
            yield from _leaves(f"{path}[{index}]", item)
    else:
        yield path, value


def lookup(key: str) -> str:
    return f".{key}" if _is_name(key) else f"[{json.dumps(key)}]"


def _is_name(key: str) -> bool:
    return key.isidentifier() and not keyword.iskeyword(key)


class Position(NamedTuple):
    """The fields that say where the player is."""

    axes: tuple[str, ...] = ()
    room: str | None = None


def position_among(names: Iterable[str]) -> Position:
    """Picks the player's coordinates by their names, or else those of the first thing with any.

    In a game with menus, only the player's count, since other things may lie on a screen.
    """
    owners: dict[str, dict[str, str]] = {}
    room, has_menus = None, False
    for name in names:
        has_menus = has_menus or name == IN_MENU
        plain = re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()
        if found := _COORDINATE.fullmatch(plain):
            owners.setdefault(found["owner"].rstrip("._"), {})[found["axis"]] = name
        room = room or (name if _ROOM.fullmatch(plain) else None)
    players = [owner for owner in owners if _PLAYERS.fullmatch(owner) and len(owners[owner]) <= 3]
    others = [o for o in owners if o in _PLAYED_THINGS and 2 <= len(owners[o]) <= 3]
    others += [o for o in owners if owners[o].keys() >= {"x", "y"} and not _NO_PLACE.search(o)]
    players.sort(key=lambda owner: (not re.match(PLAYER, owner), len(owners[owner]) < 2))
    axes = next((owners[owner] for owner in (*players, *others * (not has_menus))), {})
    order = sorted(axes) if axes.keys() <= set("xyz") else list(axes)
    return Position(tuple(axes[axis] for axis in order), room)
