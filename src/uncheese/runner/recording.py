"""What is kept of a run's states: their numbers for a search, and a recording for a replay."""

import base64
import io
import math
import zlib
from array import array
from dataclasses import replace
from functools import lru_cache
from typing import Any

from uncheese.games.interface import Game
from uncheese.runs import Ending, Moment, Move, Readings, Recording, Run, State

MAX_NUMBERS = 512  # of one state; a picture is sampled

_NUMBERS = frozenset({bool, int, float})
_FLOAT32_MAX = 3e38

MAX_MOMENTS = 2000
MAX_FRAMES = 120
MAX_FRAME_SIZE = (320, 320)


def numbers_in(state: dict[str, Any]) -> dict[str, float]:
    numbers: dict[str, float] = {}
    for name, value in state.items():
        _collect(name, value, numbers)
    return numbers


def as_readings(rows: list[dict[str, float]]) -> Readings:
    names: dict[str, float] = {}
    for row in rows:
        names |= row
    kept = tuple(names)[:MAX_NUMBERS]
    flat = [row.get(name, math.nan) for row in rows for name in kept]
    try:
        return Readings(kept, array("f", flat))
    except OverflowError:  # an integer beyond any float
        return Readings(kept, array("f", (min(max(n, -_FLOAT32_MAX), _FLOAT32_MAX) for n in flat)))


def _collect(name: str, value: Any, numbers: dict[str, float]) -> None:
    if type(value) in _NUMBERS:
        numbers[name] = value
    elif isinstance(value, str):
        numbers[name] = zlib.crc32(value.encode(errors="replace")) % 2**24  # exact in a float32
    elif len(numbers) >= MAX_NUMBERS:
        return
    elif isinstance(value, dict):
        for key, item in value.items():
            _collect(f"{name}.{key}", item, numbers)
    elif isinstance(value, list | tuple):
        stride = 1 + len(value) // MAX_NUMBERS
        items = zip(_item_names(name, len(value), stride), value[::stride], strict=True)
        if _NUMBERS.issuperset(map(type, value)):
            numbers.update(items)
        else:
            for item_name, item in items:
                _collect(item_name, item, numbers)


@lru_cache(maxsize=4096)
def _item_names(name: str, length: int, stride: int) -> tuple[str, ...]:
    return tuple(f"{name}[{index}]" for index in range(0, length, stride))


class Recorder:
    """Keeps a run's states and pictures for a replay, within a bounded size."""

    def __init__(self, game: Game, run: Run) -> None:
        self._game, self._run = game, run
        self._moments: list[Moment] = []
        self._last: Moment | None = None
        self._moment_stride = self._frame_stride = 1

    def see(self, step: int, move: Move | None, state: State) -> None:
        self._last = Moment(step, move, state)
        if step % self._moment_stride:
            return
        frame = None if step % self._frame_stride else self._picture()
        self._moments.append(Moment(step, move, state, frame))
        # The run's length is not known, so strides double as it grows.
        if step >= MAX_FRAMES * self._frame_stride:
            self._frame_stride *= 2
            self._moments = [
                replace(each, frame=None) if each.step % self._frame_stride else each
                for each in self._moments
            ]
        if len(self._moments) > MAX_MOMENTS:
            self._moment_stride *= 2
            self._moments = self._moments[::2]

    def finish(self, ending: Ending) -> Recording:
        moments = self._moments
        if self._last:
            frame = None if ending is Ending.CRASH else self._picture()
            moments = [each for each in moments if each.step < self._last.step]
            moments.append(replace(self._last, frame=frame))
        return Recording(self._run.inputs, self._run.seed, ending, tuple(moments))

    def _picture(self) -> str | None:
        try:
            pixels = self._game.render() if self._run.record else None
            return None if pixels is None else _as_png(pixels)
        except Exception as error:  # recording a run must not change how it ends
            print(f"uncheese: render() gave no picture: {error!r}")
            return None


def _as_png(pixels: Any) -> str:
    import numpy as np  # slow to import, and most games draw nothing
    from PIL import Image

    image = Image.fromarray(np.asarray(pixels, dtype=np.uint8)).convert("RGB")
    image.thumbnail(MAX_FRAME_SIZE)
    file = io.BytesIO()
    image.quantize(64, Image.Quantize.FASTOCTREE).save(file, "PNG")
    return base64.b64encode(file.getvalue()).decode()
