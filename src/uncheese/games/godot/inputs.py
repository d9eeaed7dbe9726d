"""Sorts a game's inputs into those that are held in play, and those pressed now and then."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations, starmap
from typing import NamedTuple

MOST_BUTTONS = 24
MOST_COMBINATIONS = 96

MENU_KEYS = ("ui_accept", "ui_cancel", "ui_left", "ui_right", "ui_up", "ui_down")
LOOKS = ("LOOK_LEFT", "LOOK_RIGHT", "LOOK_UP", "LOOK_DOWN")

_NO_PLAYERS = re.compile("debug|cheat|console|^dev_|KEY_(?:NONE|UNKNOWN|MASK|SPECIAL|CODE)", re.I)
_NOT_PLAY = re.compile(
    "pause|quit|exit|leave|escape|cancel|menu|screen|window|mute|volume|music|sound|inventory|map$"
    "|reset|restart|retry|capture|zoom|save|^load|KEY_F?[0-9]|BUTTON_(?:START|BACK|GUIDE)",
    re.I,
)
_OPPOSITES = (
    ("left", "right"), ("up", "down"), ("forward", "back"), ("forward", "backward"),
    ("forwards", "backwards"), ("north", "south"), ("west", "east"), ("accelerate", "brake"),
    ("accelerate", "reverse"), ("key_a", "key_d"), ("key_w", "key_s"),
)  # fmt: skip
_DIRECT = re.compile(
    "KEY_[A-Z0-9]+|JOY_BUTTON_(?:[ABXY]|BACK|START|DPAD_[A-Z]+|(?:LEFT|RIGHT)_(?:STICK|SHOULDER))"
)
_AXES = {
    "JOY_AXIS_LEFT_X": ("LEFT_STICK_LEFT", "LEFT_STICK_RIGHT"),
    "JOY_AXIS_LEFT_Y": ("LEFT_STICK_UP", "LEFT_STICK_DOWN"),
    "JOY_AXIS_RIGHT_X": ("RIGHT_STICK_LEFT", "RIGHT_STICK_RIGHT"),
    "JOY_AXIS_RIGHT_Y": ("RIGHT_STICK_UP", "RIGHT_STICK_DOWN"),
    "JOY_AXIS_TRIGGER_LEFT": ("LEFT_TRIGGER",),
    "JOY_AXIS_TRIGGER_RIGHT": ("RIGHT_TRIGGER",),
}
_CAPTURES = "MOUSE_MODE_CAPTURED"


class Inputs(NamedTuple):
    """The values of `buttons` and `taps` under [game]."""

    buttons: list[list[str]]
    taps: list[str]


def sorted_inputs(bindings: Mapping[str, Sequence[str]], mentioned: Collection[str]) -> Inputs:
    """Sorts the input map's actions, each with its keys, and what the scripts' words name."""
    names = [n for n in _inputs(bindings, mentioned) if "+" not in n and not _NO_PLAYERS.search(n)]
    held = [name for name in names if not _NOT_PLAY.search(name)][:MOST_BUTTONS]
    if _CAPTURES not in mentioned and not _steer(held, bindings):  # a game for the pointer alone
        names = [name for name in names if not _is_a_click(name, bindings)]
        held = [name for name in held if name in names]
    by_key: dict[str, str] = {}  # one key presses all that is bound to it
    for name in (*(name for name in names if name not in held), *MENU_KEYS):
        by_key.setdefault(next(iter(bindings.get(name, ())), name), name)
    taps = list(by_key.values())
    return Inputs(grouped(held, looks=_CAPTURES in mentioned), taps)


def _is_a_click(name: str, bindings: Mapping[str, Sequence[str]]) -> bool:
    keys = bindings.get(name, ())
    return bool(keys) and all(key.startswith("MOUSE_") for key in keys)


def _steer(inputs: Sequence[str], bindings: Mapping[str, Sequence[str]]) -> bool:
    keys = [name for name in inputs if not _is_a_click(name, bindings)]
    return any(starmap(are_opposites, combinations(keys, 2)))


def _inputs(bindings: Mapping[str, Sequence[str]], mentioned: Collection[str]) -> Iterator[str]:
    """Yields the project's own actions, and then what its scripts read besides those."""
    own = [name for name in bindings if not name.startswith("ui_")]
    keys = {key for name in own for key in bindings[name][:1]}
    built_in = [name for name in bindings if name not in own and name in mentioned]
    actions = own + [name for name in built_in if keys.isdisjoint(bindings[name][:1])]
    named = {key for name in actions if name in mentioned for key in bindings[name]}
    # The rest are mostly a second player's copies, whose keys would work against the first's.
    yield from (name for name in actions if name in mentioned or named.isdisjoint(bindings[name]))
    direct = sorted(filter(_DIRECT.fullmatch, mentioned))
    direct += [name for axis in _AXES if axis in mentioned for name in _AXES[axis]]
    if _CAPTURES in mentioned:  # or else the pointer's own actions press them
        direct += [n for n in ("MOUSE_BUTTON_LEFT", "MOUSE_BUTTON_RIGHT") if n in mentioned]
    bound = {key for name in actions for key in bindings[name][:1]}
    yield from (name for name in direct if name not in bound)


def grouped(inputs: Sequence[str], *, looks: bool = False) -> list[list[str]]:
    """Returns groups of which one input each can be pressed at once. Opposites share one."""
    groups: list[list[str]] = []
    single = list(inputs)
    for pair in combinations(inputs, 2):
        if are_opposites(*pair) and all(name in single for name in pair):
            groups.append(list(pair))
            single = [name for name in single if name not in pair]
    groups += [[name] for name in single] + [list(LOOKS)] * looks
    # What moves the player needs most to be combined, so the rest is first to share a group.
    while groups[3:] and math.prod(len(group) + 1 for group in groups) > MOST_COMBINATIONS:
        groups[-2:] = [groups[-2] + groups[-1]]
    return groups


def are_opposites(one: str, other: str) -> bool:
    names = one.lower(), other.lower()
    return any(
        a in first and b.join(first.rsplit(a, 1)) == second
        for a, b in _OPPOSITES
        for first, second in (names, names[::-1])
    )
