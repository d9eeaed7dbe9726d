"""The oracle for a player who leaves the level."""

import math
import re
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from operator import gt, lt
from typing import NamedTuple, Self, cast

from uncheese.ends import end_ahead
from uncheese.offers import is_offer
from uncheese.oracles.base import Effort, Oracle
from uncheese.oracles.positions import LAST_STEP, rooms_in
from uncheese.runs import (
    ALIVE,
    ESCAPE,
    IN_BOUNDS,
    IN_MENU,
    WAY_OUT,
    Ending,
    Move,
    State,
    follow_up_steps,
)
from uncheese.scenario import Scenario
from uncheese.scenario.expressions import Expression, ExpressionError, expression
from uncheese.scenario.fields import fields_of, position_among
from uncheese.scenario.formulas import FormulaReader
from uncheese.signatures import Extent, Signature

OUTSIDE_SHARE = 1 / 3  # of the longest follow-up, for a player who is out of bounds and not falling
DOUBTFUL_FALL = 20  # steps, from which a run does not end before its fall does
LEAST_OUTSIDE = 3  # steps, for a player who comes back unaided; fewer may be a clamp at work
LEAP = 1.25  # times the longest stride, from which a move is the game's doing
FALL_MARGIN = 1.5  # strides, so that walking off a ledge and jumping off it are one gap
SLOWING = 0.9  # of the longest stride, under which a fall has been broken
STEPS_A_STATE, KEPT_STATES = 10, 30  # a sample of a whole fall, in which a countdown would show

_LAST_HIT = "escape.last_hit"  # in a reader's memory
_RESTARTS = re.compile("restart|reset|respawn|retry|quit|load|undo|menu|pause|suicide", re.I)

Point = Sequence[float]


class _Spot(NamedTuple):
    """Where the player was after a step."""

    point: Point
    step: int
    state: State
    pace: float = 0  # the longest stride that two steps in a row have had, so no leap counts


@dataclass(slots=True)
class _Stretch:
    """A time out of bounds, or a movement along one axis that has not slowed."""

    move: int  # after which a follow-up would see it through, counted from the reset
    start: Point
    first_stride: float
    stride: float  # the longest
    origin: _Spot  # where the player last stood, or was last inside
    gap: tuple[Point, Point]  # corners of the box through which the player got out
    steps: int = 1
    tried: set[str | None] = field(default_factory=set)
    states: deque[State] = field(default_factory=lambda: deque(maxlen=KEPT_STATES))

    @property
    def gains_speed(self) -> bool:
        return abs(self.stride) > LEAP * abs(self.first_stride)


@dataclass(slots=True)
class _Track:
    """What is kept of a run."""

    here: _Spot
    moves: int = 0
    last_stride: float = 0
    was_inside: bool = False  # a player may well begin above the level
    outside: _Stretch | None = None
    # By axis. One that has never been still or turned is missing, since that is only scrolling.
    falls: dict[int, _Stretch | None] = field(default_factory=dict)
    first_strides: dict[int, float] = field(default_factory=dict)
    footings: dict[int, _Spot] = field(default_factory=dict)  # where each was last still


class EscapeOracle(Oracle):
    """Hits when the player stays out of bounds, or falls for good.

    A pit looks the same until it kills, so the hit comes only once the game has had time for that.
    Its place is the gap, since one gap leads anywhere outside.
    """

    name = kind = ESCAPE
    ending = Ending.BROKEN
    is_local = True
    effort = Effort(recurrences=40, other_seeds=3)

    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._names = scenario, scenario.scan.position
        bounds = scenario.scan.bounds or ()
        self._lows, self._highs = list(map(min, bounds)), list(map(max, bounds))
        self._position: Expression | None = None
        self._vertical: list[int] = []
        self._axes: Sequence[str] = ()

    @classmethod
    def for_scenario(cls, scenario: Scenario) -> Sequence[Self]:
        return [cls(scenario)] if scenario.is_scan else []

    def after_step(self, reader: FormulaReader, played: Sequence[Move]) -> Signature | None:
        is_waiting = reader.memory.get(self.name) is None and reader.state.get(IN_MENU) is False
        if self.name not in reader.memory or is_waiting:  # for a player, behind a title
            reader.memory[self.name] = self._begin(reader)
        track: _Track | None = reader.memory[self.name]
        if track and reader.state.get(ALIVE) is False:  # a body may well fall off the screen
            track.outside, track.falls = None, dict.fromkeys(track.falls)
            return None
        if track is None or (here := self._read(reader.names)) is None:
            return None
        before, stride = track.here, math.dist(track.here.point, here)
        pace = max(before.pace, min(stride, track.last_stride))
        track.here, track.moves = _Spot(here, reader.step, reader.state, pace), reader.moves
        track.last_stride, action, longest = stride, played[-1].action, 0
        for axis in self._vertical:
            longest = max(longest, _follow_fall(track, axis, before, action))
        is_inside = self._is_inside(here, reader.state)
        # A game's own word is only a guess at where its level ends.
        has_come_back = self._follow_bounds(track, before, action, is_inside) and self._lows
        if not track.outside and longest < DOUBTFUL_FALL:
            return None
        stretch = track.outside if has_come_back else self._endless_stretch(track, reader)
        if stretch is None:
            return None
        words = self._in_words(stretch, track, bool(has_come_back))
        way_out = _way_out(stretch, track)
        reader.memory[_LAST_HIT] = words, reader.step - way_out.origin.step
        length = max(len(played) - (track.moves - stretch.move), 0)
        return Signature(length=length, place=self._place(way_out))

    def detail(self, reader: FormulaReader) -> str:
        return str(reader.memory[_LAST_HIT][0])

    def lasted(self, reader: FormulaReader) -> int:
        return int(reader.memory[_LAST_HIT][1])

    def follow_up(
        self, reader: FormulaReader, played: Sequence[Move], known: Sequence[Signature]
    ) -> Move | None:
        """Goes on with the last move, but tries each other action once."""
        track: _Track | None = reader.memory.get(self.name)
        if track is None or not played:
            return None
        falls = (f for f in track.falls.values() if f and f.steps >= DOUBTFUL_FALL)
        stretch = track.outside if track.outside and not self._lows else next(falls, track.outside)
        if stretch is None or self._is_known(_way_out(track.outside or stretch, track), known):
            return None
        untried = self._untried(stretch, reader)
        if untried and (stretch.steps > LEAST_OUTSIDE or played[-1].action not in reader.legal):
            return Move(untried[0])
        last = played[-1]
        return Move(last.action, last.args) if last.action in reader.legal else None

    def _place(self, stretch: _Stretch) -> dict[str, Extent]:
        """Returns the room, and the gap with a margin in which a next-door way out would lie."""
        pace = stretch.origin.pace or abs(stretch.first_stride)  # before any fall sped it up
        strides = FALL_MARGIN if stretch.gains_speed else LAST_STEP
        return self._box(stretch, *stretch.gap, strides * pace)

    def _is_known(self, stretch: _Stretch, known: Sequence[Signature]) -> bool:
        """Whether its middle lies in a known gap. One at the rim may show the gap to be wider."""
        middle = [(one + other) / 2 for one, other in zip(*stretch.gap, strict=True)]
        return bool(known) and any(
            map(Signature(place=self._box(stretch, middle, middle, 0)).shares_place, known)
        )

    def _box(self, stretch: _Stretch, one: Point, other: Point, margin: float) -> dict[str, Extent]:
        rooms = {name: (room,) for name, room in rooms_in(stretch.origin.state).items()}
        ends = zip(self._axes, map(min, one, other), map(max, one, other), strict=True)
        box = {a: (round(low - margin, 3), round(high + margin, 3)) for a, low, high in ends}
        return rooms | {axis: span for axis, span in box.items() if math.isfinite(sum(span))}

    def _begin(self, reader: FormulaReader) -> _Track | None:
        """Returns None for a game whose states have no position."""
        if self._position is None:
            first = reader.state if IN_MENU in reader.state else reader.start
            self._axes = axes = self._names or position_among(fields_of(first)).axes
            self._position = expression(f"[{', '.join(axes)}]") if axes else None
            is_named = [re.search("(?:y|z|row|height|altitude)$", axis, re.I) for axis in axes]
            self._vertical = [a for a in range(len(axes)) if (is_named[a] if any(is_named) else a)]
        if self._position is None:
            return None
        start = self._read(reader.names | reader.prev)
        is_inside = start is not None and self._is_inside(start, reader.prev)
        spot = _Spot(start or [math.nan] * len(self._axes), reader.step - 1, reader.prev)
        return _Track(spot, was_inside=is_inside)

    def _read(self, names: dict[str, object]) -> Point | None:
        """Returns the position, unless the state has none, as in a menu."""
        try:
            return list(map(float, self._position(names))) if self._position else None
        except (ExpressionError, TypeError, ValueError, OverflowError):
            return None

    def _is_inside(self, point: Point, state: State) -> bool:
        if not self._lows:
            return state.get(IN_BOUNDS) is not False
        return not (any(map(lt, point, self._lows)) or any(map(gt, point, self._highs)))

    def _follow_bounds(
        self, track: _Track, before: _Spot, action: str | None, is_inside: bool
    ) -> bool:
        """Returns whether the player has just come back in, with no help from the game."""
        outside, here, stride = track.outside, track.here.point, track.last_stride
        if is_inside:
            track.was_inside = True
            is_stay = outside and outside.steps >= LEAST_OUTSIDE
            if outside and is_stay and stride <= LEAP * outside.stride:
                return True
            track.outside = None
        elif track.was_inside:
            if outside is None:
                origin, gap = _take_off(track) or before, (here, here)
                outside = track.outside = _Stretch(
                    track.moves, here, stride, stride, origin, gap, 0
                )
            outside.stride = max(outside.stride, stride)
            _go_on(outside, track, action)
        return False

    def _endless_stretch(self, track: _Track, reader: FormulaReader) -> _Stretch | None:
        endless, outside = follow_up_steps(reader.step_seconds), track.outside
        falls = {axis: f for axis, f in track.falls.items() if f and f.steps >= DOUBTFUL_FALL}
        if outside:
            is_long = outside.steps >= endless * (1 if falls and self._lows else OUTSIDE_SHARE)
            may_get_back = not self._lows and self._untried(outside, reader)
            is_over = (
                is_long
                and not may_get_back
                and not _has_a_countdown(outside, reader.start, self._axes)
            )
            return outside if is_over else None
        for axis, fall in falls.items():
            if fall.steps < endless or self._untried(fall, reader):
                continue
            # In three dimensions z may be the way ahead, along which a runner keeps one speed.
            is_fall = axis < 2 or abs(fall.stride) > 3 * abs(fall.first_stride)
            if is_fall and not self._leads_to_an_end(fall, axis, track.here.point[axis], reader):
                return fall
            del track.falls[axis]
        return None

    def _leads_to_an_end(self, fall: _Stretch, axis: int, at: float, reader: FormulaReader) -> bool:
        """Whether a fall is towards zero or the bounds, or the state shows when it will end."""
        limits = [*self._lows[axis : axis + 1], *self._highs[axis : axis + 1]]
        if not fall.gains_speed:  # as in a lift, whose lowest floor the state may give
            series = _series(fall.states).items()
            limits += [e[0] for name, e in series if len(set(e)) == 1 and name not in self._axes]
        ahead = end_ahead([at - 2 * fall.stride, at - fall.stride, at], limits)
        return ahead is not None or _has_a_countdown(fall, reader.start, self._axes)

    def _untried(self, stretch: _Stretch, reader: FormulaReader) -> list[str]:
        """Returns the actions that might yet end it, but none that needs arguments or restarts.

        Buttons combine into more actions than a follow-up has steps, so the simplest must do.
        """
        scenario = self._scenario
        allowed = scenario.hunt.actions or reader.legal
        plain = (
            name
            for name in reader.legal
            if name in allowed and name not in reader.with_arguments and not _RESTARTS.search(name)
        )
        has_offers = IN_MENU in reader.state  # and a menu is no way back into the level
        names = [name for name in plain if not (has_offers and is_offer(name))]
        names.sort(key=lambda name: name.count("+"))
        room = follow_up_steps(reader.step_seconds) - DOUBTFUL_FALL
        return [name for name in names[:room] if name not in stretch.tried]

    def _in_words(self, stretch: _Stretch, track: _Track, has_come_back: bool) -> str:
        axes = zip(self._axes, stretch.start, strict=True)
        where = ", ".join(f"{axis.rpartition('.')[2]}={round(at, 2):g}" for axis, at in axes)
        way = track.here.state.get(WAY_OUT)
        how = f"{way} " if way and isinstance(way, str) else ""
        if stretch is track.outside:
            then = "can come back in" if has_come_back else f"is still out {stretch.steps} steps on"
            return f"the player leaves the bounds {how}at {where}, and {then}"
        return f"the player falls {how}from {where}, and is still falling {stretch.steps} steps on"


def _follow_fall(track: _Track, axis: int, before: _Spot, action: str | None) -> int:
    """Takes one step's movement along an axis, and returns for how many it has not slowed."""
    fall, here = track.falls.get(axis), track.here.point
    if not (stride := here[axis] - before.point[axis]):
        track.falls[axis], track.footings[axis] = None, track.here
    elif fall and (ratio := stride / fall.stride) > SLOWING:
        _go_on(fall, track, action)
        footing, lowest = fall.gap
        if (lowest[axis] - footing[axis]) * stride <= 0:  # it is not yet past where it stood
            fall.gap = footing, here
        if ratio > 1:
            fall.stride = stride
        if fall.steps == DOUBTFUL_FALL:
            fall.move = track.moves
        return fall.steps
    elif axis in track.falls or stride * track.first_strides.setdefault(axis, stride) < 0:
        origin = track.footings.get(axis, before)
        gap = origin.point, here
        track.falls[axis] = _Stretch(track.moves, here, stride, stride, origin, gap, tried={action})
    return 0


def _take_off(track: _Track) -> _Spot | None:
    """Returns where the player last stood, if the pace has changed since, as it does in the air."""
    falls = filter(None, track.falls.values())
    flights = (f for f in falls if f.gains_speed or f.origin.step + f.steps < track.here.step)
    return max((each.origin for each in flights), key=lambda spot: spot.step, default=None)


def _way_out(stretch: _Stretch, track: _Track) -> _Stretch:
    """Returns the stretch with the gap. A player who drops out of the bounds left further up."""
    falls = (each for each in track.falls.values() if each and each.gains_speed)
    return next((fall for fall in falls if fall.steps > max(stretch.steps, DOUBTFUL_FALL)), stretch)


def _go_on(stretch: _Stretch, track: _Track, action: str | None) -> None:
    stretch.steps += 1
    stretch.tried.add(action)
    if stretch.steps % STEPS_A_STATE == 0:
        stretch.states.append(track.here.state)


def _has_a_countdown(stretch: _Stretch, start: State, axes: Sequence[str]) -> bool:
    """Whether a field runs down that did not before, as a level's own time limit did."""
    then = _series([start, stretch.origin.state])
    earlier = {name for name, (first, last) in then.items() if abs(last) < abs(first)}
    return any(
        end_ahead(values) is not None
        for name, values in _series(stretch.states).items()
        if name not in earlier and name not in axes
    )


def _series(states: Iterable[State]) -> dict[str, list[float]]:
    """Returns the values of each number that all these states have."""
    tables = list(map(fields_of, states))
    columns = {name: [each.get(name) for each in tables] for name in (tables[0] if tables else ())}
    return {
        name: cast(list[float], values)
        for name, values in columns.items()
        if all(type(value) in (int, float) for value in values)
    }
