"""The pitch, in metres.

A spot or a velocity on the grass is the complex number x + z*1j, which is Python's fastest
two-dimensional vector. x runs across the pitch from its middle, and z along it from the goal
that the player attacks.
"""

LENGTH = 105.0
HALF_WIDTH = 34.0
GOAL_HALF_WIDTH = 3.66
GOAL_HEIGHT = 2.44
BOX_HALF_WIDTH = 20.16
BOX_DEPTH = 16.5

AWAY_GOAL = 0j
HOME_GOAL = LENGTH * 1j
CENTRE = HOME_GOAL / 2


def unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 0j


def towards(start: complex, end: complex, metres: float) -> complex:
    """The spot that many metres from `start` in the direction of `end`."""
    return start + unit(end - start) * metres


def alignment(first: complex, second: complex) -> float:
    """The cosine between two vectors: 1 when they agree, -1 when they are opposed."""
    return (unit(first) * unit(second).conjugate()).real


def share_along(start: complex, end: complex, spot: complex) -> float:
    """Where the line from `start` (0) to `end` (1) comes nearest to `spot`."""
    return min(1.0, max(0.0, ((spot - start) / (end - start)).real)) if end != start else 0.0


def on_pitch(spot: complex) -> bool:
    return abs(spot.real) <= HALF_WIDTH and 0 <= spot.imag <= LENGTH


def in_box(spot: complex, goal: complex) -> bool:
    return abs(spot.real) <= BOX_HALF_WIDTH and abs(spot.imag - goal.imag) <= BOX_DEPTH


def zone(spot: complex) -> int:
    """1 in the opponent's penalty box, 2 in their third, 3 in their half, otherwise 4."""
    if in_box(spot, AWAY_GOAL):
        return 1
    if spot.imag <= LENGTH / 3:
        return 2
    return 3 if spot.imag <= LENGTH / 2 else 4
