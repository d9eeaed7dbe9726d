"""Automatic snapshots of a Python object, by pickling it whole.

A copy may be a fresh game in disguise, as that of a Box2D or MuJoCo environment is. So none is
trusted until it has played as the original, and a reset always goes back to the original.
"""

import io
import pickle
import random
import sys
from typing import Any

import cloudpickle


class Copier:
    """Copies an object along with the shared random generators that it draws from."""

    def __init__(self) -> None:
        self._untouched = _shared_states()
        self._shares_generators: bool | None = None

    def save(self, game: object) -> bytes:
        if self._shares_generators is None:  # looked at once, since most games have their own
            self._shares_generators = _shared_states() != self._untouched
        snapshot = io.BytesIO()
        _Pickler(snapshot).dump((game, self._shares_generators and _shared_states()))
        return snapshot.getvalue()

    def load(self, snapshot: bytes) -> Any:
        game, states = pickle.loads(snapshot)
        if states:
            random.setstate(states[0])
        if states and states[1]:
            sys.modules["numpy"].random.set_state(pickle.loads(states[1]))
        return game


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Leaves out pygame's pictures and clocks, which cannot be pickled. No copy is ever drawn."""

    def reducer_override(self, part: object) -> Any:
        kind = type(part)
        if kind.__name__ in ("Surface", "Clock") and kind.__module__.startswith("pygame"):
            return type(None), ()
        return super().reducer_override(part)


def _shared_states() -> tuple[Any, bytes]:
    """Returns the states of Python's generator and, if it is in use, of numpy's."""
    numpy_random = sys.modules.get("numpy.random")
    return random.getstate(), pickle.dumps(numpy_random.get_state()) if numpy_random else b""
