"""Ball flight under gravity, drag and wind, and the kicks that reach a given spot."""

import math
from collections import deque
from typing import NamedTuple

from uncheese.soccer.pitch import on_pitch, unit

TICK = 0.1  # seconds
GRAVITY = 9.81
DRAG = 0.25  # per second; being linear in speed, it lets a kick be aimed in closed form
GRASS_FRICTION = 2.5  # m/s lost each second by a rolling ball
BOUNCE = 0.5  # the share of its falling speed that a ball keeps
SKID = 0.7  # and of its forward speed
HARDEST_KICK = 33.0  # m/s


class BallPosition(NamedTuple):
    spot: complex
    height: float = 0.0


def _glide(seconds: float) -> float:
    """The metres covered in that time for each m/s of starting speed."""
    return (1 - math.exp(-DRAG * seconds)) / DRAG


def _drop(seconds: float) -> float:
    """The metres that gravity takes off the ball's height in that time."""
    return GRAVITY * (seconds - _glide(seconds)) / DRAG


def flight(
    start: BallPosition, velocity: complex, climb: float, wind: complex
) -> deque[BallPosition]:
    """Where the ball will be at each tick, until it stops or leaves the pitch."""
    spot, height = start
    glide, drop, decay = _glide(TICK), _drop(TICK), math.exp(-DRAG * TICK)
    path: deque[BallPosition] = deque()
    while on_pitch(spot) and (height or climb or abs(velocity) > GRASS_FRICTION * TICK):
        if height or climb:
            spot += wind * TICK + (velocity - wind) * glide
            velocity = wind + (velocity - wind) * decay
            height += climb * glide - drop
            climb = climb * decay - GRAVITY * glide
            if height <= 0:
                height = 0.0
                climb = -climb * BOUNCE if climb < -3 else 0.0
                velocity *= SKID if climb else 1
        else:
            spot += velocity * glide
            velocity = velocity * decay - unit(velocity) * GRASS_FRICTION * TICK
        path.append(BallPosition(spot, height))
    return path


def lob_speed(distance: float, elevation: float) -> float:
    """The speed that lands a ball `distance` away in still air, if anyone can kick so hard."""
    rise = distance * math.tan(elevation)
    early, late = 0.0, 10.0
    for _ in range(16):
        seconds = (early + late) / 2
        if _drop(seconds) < rise:
            early = seconds
        else:
            late = seconds
    return min(HARDEST_KICK, math.hypot(distance, rise) / _glide(late))


def climb_to(rise: float, distance: float, speed: float) -> float:
    """The upward speed with which a ball driven at `speed` has gained `rise` at `distance`."""
    glide = min(max(distance / speed, TICK), _glide(3))
    seconds = -math.log(1 - DRAG * glide) / DRAG
    return (rise + _drop(seconds)) / glide
