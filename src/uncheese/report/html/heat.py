"""Heat maps of where a search went, as the parts of an SVG picture."""

import base64
import io
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from uncheese.coverage import Place
from uncheese.report import words
from uncheese.report.drawing import Background, Drawing, Framing, scene_of, way_of
from uncheese.results import Coverage, Finding
from uncheese.runs import ROOM, SCENE
from uncheese.view import Area, Line, Point

SIZE = 1000  # of a picture's width, in its own units
SHADES = ("#fde68a", "#fbbf24", "#f97316", "#dc2626", "#7f1d1d")
MOST_ROOMS = 12
LEAST_APART = 0.8  # of all rooms' places
NARROWEST, WIDEST = 0.75, 8.0
PIXELS = 200  # a level wider than this is likely to be measured in them, with y going down


@dataclass
class Picture:
    """One room. Its places are paths by colour."""

    room: str
    framing: Framing
    labels: tuple[str, ...]  # the axis across with its two ends, and then that up
    paths: dict[str, str] = field(default_factory=dict)
    background: str | None = None
    ground: list[tuple[str, str, bool]] = field(default_factory=list)  # points, colour, is filled
    routes: list[str] = field(default_factory=list)  # the points of each
    marks: list[tuple[Point, str]] = field(default_factory=list)

    @property
    def height(self) -> int:
        return round(SIZE / self.framing.aspect)

    def at(self, point: Point) -> Point:
        left, right, bottom, top = self.framing.extent
        x, y = (point[0] - left) / (right - left), (point[1] - top) / (bottom - top)
        return round(SIZE * x, 1), round(self.height * y, 1)


def shaded(visits: Mapping[Place, int]) -> dict[Place, str]:
    """Colours places by the logarithm of their visits."""
    least = min(visits.values(), default=1)
    scale = len(SHADES) / math.log((max(visits.values(), default=1) + 1) / least)
    return {place: SHADES[int(scale * math.log(n / least))] for place, n in visits.items()}


def pictures(
    coverage: Coverage,
    widths: Sequence[float],
    colours: Mapping[Place, str],
    drawing: Drawing,
    findings: Sequence[Finding] = (),
    *,
    is_y_down: bool = False,
) -> list[Picture]:
    rooms: dict[str, dict[Place, str]] = defaultdict(dict)
    # Rooms that hardly overlap share their coordinates, and so can share a picture.
    is_one_level = len({place[1:] for place in colours}) > LEAST_APART * len(colours)
    is_one_level = is_one_level and not any(drawing.levels)
    for (room, x, y), colour in colours.items():
        name = "" if is_one_level else room
        rooms[name][name, x, y] = colour
    drawn = [
        _picture(coverage, (*widths, 1)[:2], own, drawing, is_y_down)
        for own in [*rooms.values()][:MOST_ROOMS]
    ]
    for number, finding in enumerate(findings, 1):
        _add_finding(drawn, finding, str(number), coverage.axes)
    return drawn


def _picture(
    coverage: Coverage,
    widths: Sequence[float],
    colours: Mapping[Place, str],
    drawing: Drawing,
    is_y_down: bool,
) -> Picture:
    (room, *_), xs, ys = zip(*colours, strict=True)
    # A whole number is the middle of its tile.
    dx, dy = (0.5 * (width == 1) for width in widths)
    left, right = min(xs) * widths[0] - dx, (max(xs) + 1) * widths[0] - dx
    low, high = min(ys) * widths[1] - dy, (max(ys) + 1) * widths[1] - dy
    background = drawing.background or drawing.levels.get(_scene_in(room))
    level = background.framing if background else drawing.level()
    level = level if coverage.is_named and len(coverage.axes) == 2 else None
    if not (level and level.holds(((left + right) / 2, (low + high) / 2))):
        level = None
    goes_down = is_y_down or (low >= -1 and (tuple(widths) == (1, 1) or right - left > PIXELS))
    aspect = (
        min(max((right - left) / (high - low), NARROWEST), WIDEST) if coverage.is_named else 1.6
    )
    framing = level or Framing((left, right, *((high, low) if goes_down else (low, high))), aspect)
    ends = [words.value(float(f"{end:.5g}")) for end in framing.extent]
    labels = (
        coverage.axes[0],
        *ends[:2],
        *((coverage.axes[1], *ends[2:]) if coverage.axes[1:] else ()),
    )
    picture = Picture(room, framing, labels)
    parts = defaultdict(list)
    for (_, x, y), colour in colours.items():
        x0, y0 = picture.at((x * widths[0] - dx, y * widths[1] - dy))
        x1, y1 = picture.at(((x + 1) * widths[0] - dx, (y + 1) * widths[1] - dy))
        parts[colour].append(f"M{x0:g} {y0:g}H{x1:g}V{y1:g}H{x0:g}z")
    picture.paths = {colour: "".join(own) for colour, own in parts.items()}
    if level:
        _add_level(picture, drawing, background)
    return picture


def _add_level(picture: Picture, drawing: Drawing, background: Background | None) -> None:
    if background:
        file = io.BytesIO()
        image = background.image.copy()
        image.thumbnail((SIZE, SIZE))
        image.save(file, "WEBP")
        picture.background = base64.b64encode(file.getvalue()).decode()
    for shape in drawing.ground():
        if isinstance(shape, Area | Line):
            picture.ground.append(
                (_as_points(map(picture.at, shape.points)), shape.colour, isinstance(shape, Area))
            )


def _as_points(points: Iterable[Point]) -> str:
    return " ".join(f"{x:g},{y:g}" for x, y in points)


def _scene_in(room: str) -> str:
    return room.removeprefix(f"{ROOM} ").removeprefix(f"{SCENE} ")


def _add_finding(drawn: list[Picture], finding: Finding, label: str, axes: Sequence[str]) -> None:
    """Draws the way that a finding's own actions take. Its recording may go on for longer."""
    steps = sum(move.hold for move in finding.actions)
    moments = [m for each in finding.recordings[:1] for m in each.moments if m.step <= steps]
    for picture in drawn if moments else ():
        if len(drawn) == 1 or _scene_in(picture.room) == scene_of(moments[-1].state):
            way = [point for point in way_of(moments, axes) if point]
            if shown := list(filter(picture.framing.holds, way)):
                picture.routes.append(_as_points(map(picture.at, way)))
                picture.marks.append((picture.at(shown[-1]), label))
