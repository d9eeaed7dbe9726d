"""How a game draws itself in reports: a view turns states and rules into plain shapes.

Shapes are data in the view's own units, so one view serves the page, exported maps and GIFs.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self, get_args

from uncheese.runs import State, Values

Point = tuple[float, float]
Extent = tuple[float, float, float, float]  # the left, right, bottom and top edges
Bounds = dict[str, tuple[float, float]]
Symbol = Literal["circle", "square", "diamond", "triangle"]

INK = "#1f2933"
SWEET = "#f5b700"
DEGREES_AN_EDGE = 3  # of an arc


@dataclass(frozen=True)
class Shape:
    """Points with a colour and a label."""

    points: Sequence[Point]
    colour: str = INK
    label: str = ""  # its name in the legend

    def __post_init__(self) -> None:
        if not re.fullmatch(r"#[0-9a-fA-F]{6}", self.colour):
            raise ValueError(f"a colour is written as #rrggbb, not {self.colour!r}")
        if not isinstance(self.label, str):
            raise ValueError(f"a label is text, not {self.label!r}")
        if not all(math.isfinite(x) and math.isfinite(y) for x, y in self.points):
            raise ValueError(f"a shape needs finite points, not {self.points!r:.80}")


@dataclass(frozen=True)
class Marker(Shape):
    """A thing that stands at its last point. Earlier points are the way it came in this step."""

    symbol: Symbol = "circle"
    size: float = 10  # pixels across
    trail: bool = False  # a replay keeps its path, and a map shows that path as an arrow

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.symbol not in get_args(Symbol):
            raise ValueError(f"a symbol is one of {get_args(Symbol)}, not {self.symbol!r}")


@dataclass(frozen=True)
class Line(Shape):
    """A line through its points."""

    width: float = 1.5  # pixels
    arrow: bool = False


@dataclass(frozen=True)
class Area(Shape):
    """A filled polygon."""

    colour: str = SWEET

    def within(self, xs: Point, ys: Point) -> Self:
        """Returns the part that lies between two x values and two y values."""
        points = list(self.points)
        for axis, (low, high) in enumerate((sorted(xs), sorted(ys))):
            points = _cut(_cut(points, axis, low, 1), axis, high, -1)
        return replace(self, points=points)


class View:
    """How a game is drawn.

    Subclass it, set `extent`, and override what your game has. It takes no arguments.
    """

    title = "Level"
    extent: Extent = (0, 1, 0, 1)
    close_up: Extent | None = None  # for replays whose trails stay inside it

    def ground(self) -> list[Shape]:
        """Returns what never moves."""
        return []

    def scene(self, state: State) -> list[Shape]:
        """Returns one moment of a replay.

        A marker glides to the one at its place in the next list.
        """
        return []

    def rule(self, bounds: Bounds) -> list[Shape]:
        """Draws a map's rule, given the range of each numeric parameter and bounded feature."""
        return []

    def place(self, parameters: Values) -> Point | None:
        """Returns where to plot one of a map's runs."""
        return None


def rectangle(xs: Point, ys: Point) -> list[Point]:
    return [(xs[0], ys[0]), (xs[1], ys[0]), (xs[1], ys[1]), (xs[0], ys[1])]


def arc(centre: Point, radius: float, degrees: Point = (0, 360)) -> list[Point]:
    """Returns points along a circle.

    Angles turn from the y axis towards the x axis, as `degrees(atan2(x, y))` does.
    """
    start, end = degrees
    edges = max(math.ceil(abs(end - start) / DEGREES_AN_EDGE), 1)
    angles = (math.radians(start + (end - start) * index / edges) for index in range(edges + 1))
    return [(centre[0] + radius * math.sin(a), centre[1] + radius * math.cos(a)) for a in angles]


def wedge(centre: Point, radii: Point, degrees: Point) -> list[Point]:
    return arc(centre, radii[1], degrees) + arc(centre, radii[0], degrees)[::-1]


def _cut(points: list[Point], axis: int, edge: float, side: int) -> list[Point]:
    """Keeps what lies on one side of a straight edge (Sutherland and Hodgman)."""
    kept = []
    for a, b in zip(points, points[1:] + points[:1], strict=True):
        depth_a, depth_b = side * (a[axis] - edge), side * (b[axis] - edge)
        if depth_a >= 0:
            kept.append(a)
        if depth_a * depth_b < 0:
            along = depth_a / (depth_a - depth_b)
            kept.append((a[0] + along * (b[0] - a[0]), a[1] + along * (b[1] - a[1])))
    return kept
