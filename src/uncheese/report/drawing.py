"""Follows a scenario's [report] table: its view, its paths and its background.

A mistake there costs a picture and never a report, so it is noted in `problems` and not raised.
"""

import base64
import io
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import cycle, groupby, zip_longest
from typing import Self

from PIL import Image

from uncheese.errors import UsageError
from uncheese.runs import ROOM, SCENE, Moment, State, Values
from uncheese.scenario import Scenario, load_scenario
from uncheese.scenario.expressions import ExpressionError, expression
from uncheese.scenario.references import load_reference
from uncheese.study.study import Study
from uncheese.view import Bounds, Extent, Line, Marker, Point, Shape, Symbol, View

LARGEST_BACKGROUND = (1600, 1600)
UNTRUSTED = (
    "This study comes from another user, machine or release, so its view and background were not "
    "loaded. If you trust the code that it names, run `uncheese report` with --trust."
)
MARGIN = 0.15  # of the longer side
NARROWEST, WIDEST = 0.5, 2.5  # of a picture whose two axes may have different units
PATH_STYLES: list[tuple[str, Symbol]] = [
    ("#1d5fbf", "circle"),
    ("#c2410c", "square"),
    ("#0f766e", "diamond"),
    ("#7e22ce", "triangle"),
]


@dataclass(frozen=True)
class Framing:
    """The part of a game's world that a picture shows, and that picture's shape."""

    extent: Extent
    aspect: float  # width over height

    @classmethod
    def to_scale(cls, extent: Extent) -> "Framing":
        left, right, bottom, top = map(float, extent)
        return cls((left, right, bottom, top), abs((right - left) / (top - bottom)))

    def holds(self, point: Point) -> bool:
        (left, right), (low, high) = sorted(self.extent[:2]), sorted(self.extent[2:])
        return left <= point[0] <= right and low <= point[1] <= high


@dataclass(frozen=True)
class Background:
    """A picture of the level, and where it lies."""

    image: Image.Image
    framing: Framing


@dataclass(frozen=True)
class Film:
    """The shapes of each moment of a run."""

    scenes: list[list[Shape]]
    framings: list[Framing]  # the best one first
    level: str | None = None  # the scene whose picture lies under it

    def trails(self, *, arrow: bool = False) -> list[Shape]:
        """Returns lines where each marker with a trail has been."""
        lines: list[Shape] = []
        for way in zip_longest(*map(_with_trails, self.scenes)):
            markers = [marker for marker in way if marker]
            points = [point for point, _ in groupby(_points_of(markers))]
            if len(points) > 1:
                lines.append(Line(points, markers[-1].colour, width=2, arrow=arrow))
        return lines


class Drawing:
    """Turns states and rules into shapes, as the scenario says."""

    @classmethod
    def of(cls, study: Study) -> Self:
        return cls(study.scenario, is_trusted=study.is_trusted).with_levels_of(study)

    def __init__(self, scenario: Scenario, *, is_trusted: bool = True) -> None:
        """Loads the view and the background, unless they are those of someone else's study."""
        self._problems: dict[str, str] = {}
        self.settings = scenario.report
        self.view: View | None = None
        self._view_framings: list[Framing] = []
        self.background: Background | None = None
        self.levels: dict[str, Background] = {}  # by scene
        self._axes: list[str] = []  # of those
        # Today's table, so that a picture can be added to a study that has already run.
        if scenario.file and scenario.file.is_file():
            with self._noting("The scenario"):
                self.settings = load_scenario(scenario.file).report
        if not is_trusted:
            if self.settings.view or self.settings.background:
                self._problems["report"] = UNTRUSTED
            return
        if self.settings.view:
            with self._noting("report.view"):
                view = load_reference(str(self.settings.view), scenario.folder, "report.view")()
                extents = filter(None, [view.close_up, view.extent])
                self._view_framings, self.view = list(map(Framing.to_scale, extents)), view
        if self.settings.background:
            file = scenario.folder / self.settings.background
            with self._noting("report.background"), Image.open(file) as image:
                image.thumbnail(LARGEST_BACKGROUND)
                framing = Framing(self._named_extent(), image.width / image.height)
                self.background = Background(image.convert("RGBA"), framing)

    def with_levels_of(self, study: Study | None) -> Self:
        """Falls back on the pictures that a study's game drew of its levels."""
        if study and (coverage := study.results.coverage) and not (self.view or self.background):
            self._axes = coverage.axes
            for level in study.pictures.levels:
                with self._noting("The level's picture"):
                    image = Image.open(io.BytesIO(base64.b64decode(level.picture)), formats=["PNG"])
                    self.levels[level.scene] = Background(image, Framing.to_scale(level.extent))
        return self

    @property
    def problems(self) -> list[str]:
        return list(self._problems.values())

    def level(self) -> Framing | None:
        """Returns the part of the world that the scenario has a picture or the edges of."""
        if self.background:
            return self.background.framing
        if self.view:
            return self._view_framings[-1]
        return Framing.to_scale(self._named_extent()) if self.settings.extent else None

    def ground(self) -> list[Shape]:
        return self._shapes("ground", lambda view: view.ground())

    def rule(self, bounds: Bounds) -> list[Shape]:
        return self._shapes("rule", lambda view: view.rule(bounds))

    def places(self, points: Sequence[Values]) -> list[Point | None]:
        if self.view:
            with self._noting("report.view's place()"):
                places = map(self.view.place, points)
                return [Marker([place]).points[0] if place else None for place in places]
        return [None] * len(points)

    def view_around(self, points: list[Point]) -> Framing:
        """Returns the part of the view that holds these points, with some room about them."""
        whole = self._view_framings[-1]
        room = MARGIN * max(max(axis) - min(axis) for axis in zip(*points, strict=True))
        edges: list[float] = []
        for axis, ends in enumerate((whole.extent[:2], whole.extent[2:])):
            values = [point[axis] for point in points]
            low, high = max(min(values) - room, min(ends)), min(max(values) + room, max(ends))
            if low >= high:
                return whole
            edges += (low, high) if ends[0] < ends[1] else (high, low)
        return Framing.to_scale((edges[0], edges[1], edges[2], edges[3]))

    def film(self, moments: Sequence[Moment]) -> Film | None:
        if self.levels and not self.settings.paths:
            return self._film_over_a_level(moments)
        scenes = [self._scene(moment.state) for moment in moments]
        if not any(scenes):
            return None
        trailed = _points_of(marker for scene in scenes for marker in _with_trails(scene))
        if not self.view:
            return Film(scenes, [self._paths_framing(trailed)])
        is_near = all(map(self._view_framings[0].holds, trailed))
        return Film(scenes, self._view_framings[:: 1 if is_near else -1])

    def _film_over_a_level(self, moments: Sequence[Moment]) -> Film | None:
        scene, way = scene_of(moments[-1].state), way_of(moments, self._axes)
        if scene not in self.levels:
            return None
        whole, (colour, symbol) = self.levels[scene].framing, PATH_STYLES[0]
        scenes: list[list[Shape]] = [
            [Marker([point], colour, "player", symbol, 12, trail=True)] if point else []
            for point in way
        ]
        shown = [point for point in way if point and whole.holds(point)]
        return Film(scenes, [whole, _close_up(whole, shown)] if shown else [whole], scene)

    def _scene(self, state: State) -> list[Shape]:
        if self.view:
            return self._shapes("scene", lambda view: view.scene(state))
        markers: list[Shape] = []
        for (name, axes), (colour, symbol) in zip(self.settings.paths.items(), cycle(PATH_STYLES)):
            with self._noting(f"report.paths.{name}"):
                x, y = (float(expression(text)(state)) for text in axes)
                markers.append(Marker([(x, y)], colour, name, symbol, 12, trail=True))
        return markers

    def _shapes(self, method: str, ask: Callable[[View], list[Shape]]) -> list[Shape]:
        if self.view:
            with self._noting(f"report.view's {method}()"):
                return [shape for shape in ask(self.view) if len(shape.points)]
        return []

    def _named_extent(self) -> Extent:
        across, up = self.settings.extent.values()
        return (*across, *up)

    def _paths_framing(self, points: list[Point]) -> Framing:
        if self.background:
            return self.background.framing
        xs, ys = zip(*points, strict=True)
        extent = self._named_extent() if self.settings.extent else (*_around(xs), *_around(ys))
        return Framing(extent, min(max(Framing.to_scale(extent).aspect, NARROWEST), WIDEST))

    @contextmanager
    def _noting(self, place: str) -> Iterator[None]:
        try:
            yield
        except UsageError as error:
            self._problems.setdefault(place, str(error))
        except (ExpressionError, OSError) as error:
            self._problems.setdefault(place, f"{place}: {error}")
        except Exception as error:  # a view is the user's own code
            self._problems.setdefault(place, f"{place} raised {error!r:.300}")


def scene_of(state: State) -> str:
    return str(state.get(ROOM, state.get(SCENE, "")))


def way_of(moments: Sequence[Moment], axes: Sequence[str]) -> list[Point | None]:
    """Returns where the player is at each moment, while in the scene of the last."""
    last = scene_of(moments[-1].state)
    return [_place(m.state, axes) if scene_of(m.state) == last else None for m in moments]


def _place(state: State, axes: Sequence[str]) -> Point | None:
    with suppress(ExpressionError, TypeError, ValueError):
        x, y, *_ = (*(float(expression(axis)(state)) for axis in axes), 0.0)
        return (x, y) if math.isfinite(x + y) else None
    return None


def _close_up(whole: Framing, points: list[Point]) -> Framing:
    """Returns a part of a picture that has its shape, and holds these points with some room."""
    ends = whole.extent[:2], whole.extent[2:]
    spans = [(min(axis), max(axis)) for axis in zip(*points, strict=True)]
    shares = [(high - low) / abs(b - a) for (low, high), (a, b) in zip(spans, ends, strict=True)]
    share = min(max(shares) + MARGIN, 1)
    edges = [
        (low + high) / 2 + side * share * (b - a) / 2
        for (low, high), (a, b) in zip(spans, ends, strict=True)
        for side in (-1, 1)
    ]
    return Framing((edges[0], edges[1], edges[2], edges[3]), whole.aspect)


def _with_trails(scene: list[Shape]) -> list[Marker]:
    return [shape for shape in scene if isinstance(shape, Marker) and shape.trail]


def _points_of(shapes: Iterable[Shape]) -> list[Point]:
    return [point for shape in shapes for point in shape.points]


def _around(numbers: Sequence[float]) -> tuple[float, float]:
    low, high = min(numbers), max(numbers)
    margin = 0.1 * (high - low) or max(abs(low), 1)
    return low - margin, high + margin
