import math

import pytest

from uncheese.soccer.ball import HARDEST_KICK, BallPosition, climb_to, flight, lob_speed
from uncheese.soccer.pitch import on_pitch

START = BallPosition(10j)


def lob(distance, degrees, wind=0j):
    elevation = math.radians(degrees)
    speed = lob_speed(distance, elevation)
    return flight(START, 1j * speed * math.cos(elevation), speed * math.sin(elevation), wind)


def landing(path):
    return next(point.spot for point in path if point.height == 0)


@pytest.mark.parametrize(("distance", "degrees"), [(15, 20), (30, 30), (45, 35), (30, 60)])
def test_a_lob_lands_within_a_tick_of_its_target(distance, degrees):
    assert 0 <= abs(landing(lob(distance, degrees)) - START.spot) - distance < 1.6


def test_a_lob_that_needs_too_hard_a_kick_falls_short():
    assert lob_speed(60, math.radians(10)) == HARDEST_KICK
    assert abs(landing(lob(60, 10)) - START.spot) < 40


def test_wind_carries_a_ball_in_the_air_but_not_on_the_grass():
    assert landing(lob(30, 40, wind=3)).real > 1
    assert flight(START, 15j, 0, wind=3)[-1].spot.real == 0


def test_a_ball_bounces_and_comes_to_rest():
    path = list(lob(20, 45))
    after_landing = path[[point.height for point in path].index(0) :]
    assert 0 < max(point.height for point in after_landing) < max(point.height for point in path)
    assert path[-1].height == 0
    assert on_pitch(path[-1].spot)


def test_a_driven_ball_arrives_at_the_height_asked():
    path = flight(START, 25j, climb_to(2, distance=20, speed=25), wind=0j)
    arrival = min(path, key=lambda point: abs(point.spot - 30j))
    assert arrival.height == pytest.approx(2, abs=0.2)
