"""Gives names and arguments to the actions of a Gymnasium space."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete, MultiBinary, MultiDiscrete, Space

from uncheese.errors import UsageError, did_you_mean
from uncheese.games.interface import GameFault
from uncheese.runs import Values
from uncheese.scenario.sections import MOST_COMBINATIONS

BOX_ACTION = "ACT"
NOTHING_PRESSED = "none"


def actions_of(space: Space[Any], names: Sequence[str] = ()) -> "Listed | Boxed":
    """Returns a space's actions. `names` are the user's, for those of a discrete one."""
    if names and not (isinstance(space, Discrete) and len(names) == space.n):
        raise UsageError(f"game.actions: its {len(names)} names do not fit the actions, {space}.")
    if isinstance(space, Discrete):
        values = range(int(space.start), int(space.start + space.n))
        named = dict(zip(names or map(str, values), values, strict=True))
        return Listed(named, np.arange(len(values))[:, None])
    if isinstance(space, MultiBinary):
        return _combined(np.full(space.shape, 2), np.zeros(space.shape, np.int8))
    if isinstance(space, MultiDiscrete):
        return _combined(space.nvec, space.start)
    if isinstance(space, Box):
        return Boxed(space)
    raise UsageError(
        f"game.gymnasium: it has {type(space).__name__} actions. Only Discrete, MultiDiscrete, "
        "MultiBinary and Box work as they are: wrap it in a Python class."
    )


class Listed:
    """Actions that each have a name. `needs` has, for each, its places in a mask."""

    def __init__(self, values: dict[str, Any], needs: Any) -> None:
        self._values, self._needs = values, needs
        self.names = tuple(values)
        self.arguments: dict[str, Values] = {}

    def value(self, name: str, args: Values) -> Any:
        value = self._values[name]
        return value.copy() if isinstance(value, np.ndarray) else value

    def legal(self, mask: Any) -> tuple[str, ...]:
        flags, wanted = np.hstack(mask).astype(bool), self._needs.max() + 1
        if len(flags) != wanted:
            raise GameFault(f"the action mask has {len(flags)} flags, and needs {wanted}.")
        return tuple(self.names[index] for index in np.flatnonzero(flags[self._needs].all(1)))


class Boxed:
    """One action, with an argument for each dimension of a box."""

    names = (BOX_ACTION,)

    def __init__(self, space: Box) -> None:
        self._space = space
        self.arguments = {BOX_ACTION: _ranges(space)}

    def value(self, name: str, args: Values) -> Any:
        space, known = self._space, self.arguments[BOX_ACTION]
        for other in args.keys() - known.keys():
            raise GameFault(f"ACT has no argument {other!r}. {did_you_mean(other, known)}")
        numbers = np.reshape([args.get(each, 0) for each in known], space.shape)
        return np.clip(numbers, space.low, space.high).astype(space.dtype)

    def legal(self, mask: Any) -> tuple[str, ...]:
        return self.names


def _combined(sizes: Any, starts: Any) -> Listed | Boxed:
    """Names each combination by what is pressed, as in `a0+a2_1`. Too many of them are a box."""
    counts = sizes.ravel().tolist()
    if math.prod(counts) > MOST_COMBINATIONS:
        return Boxed(Box(starts, starts + sizes - 1, dtype=starts.dtype))

    def name(row: Any) -> str:
        pressed = (
            f"a{axis}" if counts[axis] == 2 else f"a{axis}_{starts.flat[axis] + row[axis]}"
            for axis in np.flatnonzero(row)
        )
        return "+".join(pressed) or NOTHING_PRESSED

    rows = np.array(list(product(*map(range, counts))), starts.dtype)
    values = {name(row): starts + row.reshape(sizes.shape) for row in rows}
    return Listed(values, rows + np.cumsum([0, *counts[:-1]]))


def _ranges(space: Box) -> Values:
    """Returns a range for each dimension of a box.

    An end that the box leaves open is put near the other; [actions.ACT] can say better.
    """
    whole = {"step": 1} if np.issubdtype(space.dtype, np.integer) else {}
    arguments = {}
    ends = zip(space.low.ravel().tolist(), space.high.ravel().tolist(), strict=True)
    for index, (low, high) in enumerate(ends):
        low = low if np.isfinite(low) else min(-1.0, high - 2)
        high = high if np.isfinite(high) else max(1.0, low + 2)
        arguments[f"a{index}"] = {"min": low, "max": high, **whole} if low < high else low
    return arguments
