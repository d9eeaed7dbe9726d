"""Counts the visits to each place, in bins that widen as the level turns out larger."""

import math
from collections import defaultdict
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from uncheese.explore.fields import Rows
from uncheese.results import Heat

Place = tuple[float, int, int]  # a room, and a bin along each axis

FINEST = -10  # as a power of two
MOST_BINS = 64  # along an axis, which a page can still show; whole tiles get twice as many
MOST_ROOMS = 32  # each of which takes a picture


class HeatMap:
    """The widths are powers of two, so the result is the same however the visits are batched."""

    def __init__(self, axes: tuple[str, ...]) -> None:
        self.axes = axes
        self._places: dict[Place, tuple[int, int]] = {}  # the visits, and the step of the first
        self._rooms: dict[float, None] = {}
        self._powers = np.full(2, FINEST)
        self._low, self._high = np.full(2, np.inf), np.full(2, -np.inf)
        self._is_whole = np.ones(2, bool)

    def __len__(self) -> int:
        return len(self._places)

    def add(self, points: Rows, rooms: Rows, steps: NDArray[np.intp]) -> None:
        """Takes visits in the order in which they came."""
        self._rooms |= dict.fromkeys(rooms.tolist())
        is_kept = np.isfinite(points).all(axis=1)
        if len(self._rooms) > MOST_ROOMS:
            self._rooms = dict.fromkeys(list(self._rooms)[:MOST_ROOMS])
            is_kept &= np.isin(rooms, list(self._rooms))
        if not is_kept.any():
            return
        both = np.pad(points[is_kept].astype(float), ((0, 0), (0, 2 - len(self.axes))))
        self._make_room_for(both)
        bins = np.floor(both / 2.0**self._powers).astype(np.int64).T.tolist()
        places = self._places
        for place, step in zip(
            zip(rooms[is_kept].tolist(), *bins, strict=True), steps[is_kept].tolist(), strict=True
        ):
            visits, first = places.get(place, (0, step))
            places[place] = visits + 1, first

    def first_steps(self) -> list[int]:
        return [first for _, first in self._places.values()]

    def as_rooms(self, name_of: Callable[[float], str]) -> tuple[list[float], list[Heat]]:
        """Returns the width of a place along each axis, and the rooms."""
        powers = np.where(self._is_whole, self._powers.clip(0), self._powers)
        rooms = defaultdict(list)
        for (room, *bins), (visits, _) in sorted(self._widened(powers).items()):
            rooms[room].append((bins[0], bins[1], visits))
        heats = [
            Heat(room=name_of(room), places=rooms[room]) for room in self._rooms if room in rooms
        ]
        return (2.0**powers).tolist()[: len(self.axes)], heats

    def _make_room_for(self, points: NDArray[np.float64]) -> None:
        self._low = np.minimum(self._low, points.min(axis=0))
        self._high = np.maximum(self._high, points.max(axis=0))
        self._is_whole &= (points == np.rint(points)).all(axis=0)
        bins = MOST_BINS * (1 + self._is_whole)
        widths = np.maximum((self._high - self._low) / bins, math.ldexp(1, FINEST))
        powers = np.ceil(np.log2(widths)).astype(int)
        if (powers > self._powers).any():
            self._places, self._powers = self._widened(powers), powers

    def _widened(self, powers: NDArray[np.int_]) -> dict[Place, tuple[int, int]]:
        across, up = (powers - self._powers).tolist()
        places: dict[Place, tuple[int, int]] = {}
        for (room, x, y), (visits, first) in self._places.items():
            place = room, x >> across, y >> up
            more, earlier = places.get(place, (0, first))
            places[place] = visits + more, min(first, earlier)
        return places
