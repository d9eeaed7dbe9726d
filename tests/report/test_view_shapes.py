"""The shapes that a view returns, and the pitch's."""

import math

import pytest

from uncheese.soccer.view import Pitch
from uncheese.view import Area, Marker, wedge


def size_of(area):
    points = area.points
    edges = zip(points, points[1:] + points[:1], strict=True)
    return abs(sum(ax * by - bx * ay for (ax, ay), (bx, by) in edges)) / 2


def test_cutting_a_wedge_keeps_the_part_inside():
    half_ring = Area(wedge((0, 0), (1, 2), (-90, 90)))
    assert size_of(half_ring.within((0, 9), (9, -9))) == pytest.approx(0.75 * math.pi, rel=0.01)
    assert half_ring.within((5, 9), (0, 9)).points == []


def test_a_polar_rule_is_a_wedge_about_the_goal():
    ranges = {"shooter_x": (-30, 30), "shooter_z": (6, 40), "goalie_x": (0, 3), "goalie_z": (0, 5)}
    shooter, goalie = Pitch().rule(ranges | {"shooter_dist": (10, 20), "shooter_angle": (0, 30)})
    assert size_of(shooter) == pytest.approx(math.pi * (20**2 - 10**2) / 12, rel=0.01)
    assert all(x >= 0 for x, _ in shooter.points)
    assert size_of(goalie) == pytest.approx(15)


@pytest.mark.parametrize(("point", "colour"), [((0, 0), "red"), ((0, math.nan), "#ff0000")])
def test_a_shape_that_cannot_be_drawn_is_refused(point, colour):
    with pytest.raises(ValueError, match=r"colour|finite"):
        Marker([point], colour)
