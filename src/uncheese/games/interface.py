"""What every kind of game is adapted to."""

from collections.abc import Mapping, Sequence
from enum import Enum
from functools import lru_cache
from typing import Any, NamedTuple, Protocol
from uuid import UUID

import orjson

from uncheese.runs import GameInfo, State, Values


class StepResult(NamedTuple):
    """What the game shows after a reset or a step. Later steps never change it."""

    state: State
    legal: Sequence[str]
    done: bool


class Game(Protocol):
    """A game that can be reset and stepped.

    After any exception but InvalidSetup, it is closed and a new one is opened.
    """

    info: GameInfo

    def reset(self, seed: int, setup: Values) -> StepResult:
        """Starts a run that owes nothing to earlier runs, with all its chance from the seed."""

    def step(self, action: str, args: Values) -> StepResult:
        """Plays one action. Only asked for a legal action, and never once the game is done."""

    def save(self) -> Any:
        """Returns a snapshot that can be pickled. Only asked if `info.snapshots` says so.

        It may raise NotNow.
        """

    def load(self, snapshot: Any) -> None:
        """Goes back to a snapshot, from any process. The last reset had that run's seed."""

    def render(self) -> Any:
        """Returns the screen as rows of RGB pixels, or None."""

    def close(self) -> None: ...


class GameFault(Exception):
    """The game died, reported an error or broke its contract."""

    def __init__(self, message: str, exit_status: int | None = None) -> None:
        super().__init__(message)
        self.exit_status = exit_status


class GameQuit(GameFault):
    """The game ended its own process, as from its menu. In a step, that is no fault."""


class NotNow(Exception):
    """The game cannot be saved at this moment."""


def read_step_seconds(seconds: Any) -> float | None:
    if seconds is not None and not (isinstance(seconds, int | float) and 0 <= seconds < 1e9):
        raise GameFault(f'"step_seconds" must be a positive number, not {seconds!r:.80}.')
    return seconds or None


MOST_LISTED = 64 * 64  # items; a larger array may be an image

MANY = 8  # items, from which a list or a table is copied more quickly through JSON

_SCALARS = frozenset({bool, int, float, type(None)})
_TABLES, _LISTS = (dict, Mapping), (list, tuple)  # a test for dict is far the quicker
_NUMERIC_TYPES = "?bBhHiIlLqQefd"  # of numpy, whose lists need no second look
_ONLY_JSON = (
    orjson.OPT_PASSTHROUGH_SUBCLASS
    | orjson.OPT_PASSTHROUGH_DATACLASS
    | orjson.OPT_PASSTHROUGH_DATETIME
)


def plain(value: Any) -> Any:
    """Returns a copy made of JSON's types, since games reuse their buffers.

    An image becomes an `Image`, and that in turn only its thumbnail.
    """
    if type(value) in _SCALARS:
        return value
    if isinstance(value, str):
        return _text(value)
    if isinstance(value, _TABLES):
        if len(value) >= MANY and (copy := _through_json(value)):
            return copy
        return {_key(k): v if type(v) in _SCALARS else plain(v) for k, v in value.items()}
    if isinstance(value, _LISTS):
        if _SCALARS.issuperset(map(type, value)):
            return list(value)
        return (len(value) >= MANY and _through_json(value)) or list(map(plain, value))
    if hasattr(value, "tolist"):  # numpy's arrays and numbers
        if type(value).__name__ == "ndarray" and value.size > MOST_LISTED:
            from uncheese.games.images import Image, is_image  # which need numpy

            if is_image(value):
                return Image(value)
        is_numeric = getattr(getattr(value, "dtype", None), "char", "O") in _NUMERIC_TYPES
        return value.tolist() if is_numeric else plain(value.tolist())
    for kind in (int, float):
        if isinstance(value, kind):
            return kind(value)
    if isinstance(value, Enum | UUID):
        return plain(value.value) if isinstance(value, Enum) else str(value)
    raise GameFault(
        f"the state holds a {type(value).__name__}. "
        "Use numbers, strings, booleans, None, lists and dicts."
    )


def _through_json(value: Any) -> Any:
    """Returns a copy, or None if JSON cannot hold the value exactly."""
    try:
        text = orjson.dumps(value, option=_ONLY_JSON)
    except TypeError:
        return None
    copy = orjson.loads(text)
    return copy if b"null" not in text or copy == value else None  # a NaN is written as null


@lru_cache(maxsize=16_384, typed=True)
def _key(key: object) -> str:
    return _text(str(key))


def _text(text: str) -> str:
    """Replaces the lone surrogates that a badly encoded file name leaves, as JSON has none."""
    return str.__str__(text) if text.isascii() else text.encode(errors="replace").decode()
