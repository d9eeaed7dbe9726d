"""Shapes, pictures and maps as compact JSON for the page's scripts."""

import base64
import io
import math
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np

from uncheese.map.boxes import Box, ends_within
from uncheese.map.space import Space
from uncheese.report import maps, words
from uncheese.report.drawing import Background, Drawing
from uncheese.report.html.formulas import trees_of
from uncheese.report.map_figure import MapFigure
from uncheese.stats.arrays import Floats
from uncheese.study.study import Study
from uncheese.view import Shape

DIGITS_OF_A_WIDTH = 4
MOST_SLIDERS = 16


class Packer:
    """Packs shapes and pictures. What repeats is stored once, and named by its place."""

    def __init__(self) -> None:
        self._styles: dict[tuple[tuple[str, Any], ...], int] = {}
        self._frames: dict[str, int] = {}
        self.frame_bytes = 0

    @property
    def styles(self) -> list[dict[str, Any]]:
        return [dict(style) for style in self._styles]

    @property
    def frames(self) -> list[str]:
        return list(self._frames)

    def shapes(self, shapes: Iterable[Shape]) -> list[list[float]]:
        """Packs each shape as [style, x, y, x, y, ...]."""
        return [
            [self._style(shape), *(short(number) for point in shape.points for number in point)]
            for shape in shapes
        ]

    def frame(self, png: str) -> int:
        self.frame_bytes += 0 if png in self._frames else len(png)
        return self._frames.setdefault(png, len(self._frames))

    def background(self, background: Background | None) -> dict[str, Any] | None:
        if background is None:
            return None
        file = io.BytesIO()
        background.image.save(file, "WEBP", quality=85, method=0)
        url = f"data:image/webp;base64,{base64.b64encode(file.getvalue()).decode()}"
        return {"url": url, **asdict(background.framing)}

    def _style(self, shape: Shape) -> int:
        style = vars(shape) | {"kind": type(shape).__name__, "label": words.printable(shape.label)}
        del style["points"]
        style |= {name: float(style[name]) for name in ("size", "width") if name in style}
        return self._styles.setdefault(tuple(style.items()), len(self._styles))


def short(number: float) -> float:
    """Rounds a number to what a picture needs."""
    rounded = float(f"{number:.6g}")
    return int(rounded) if rounded.is_integer() and abs(rounded) < 1e15 else rounded


def map_data(figure: MapFigure, packer: Packer) -> dict[str, Any]:
    study, space = figure.study, figure.space
    formulas = trees_of(study.scenario, space)
    features = range(space.parameters, len(space.columns))
    firsts = [places.start for places in space.places.values()]
    sliders = sorted([*firsts, *features], key=lambda i: i not in (*figure.relevant, *features))
    view = figure.framing and {
        "framing": asdict(figure.framing),
        "axes": figure.view_axes,
        "scales": figure.view_scales,
        "places": []
        if figure.view_axes
        else [each and list(map(short, each)) for each in figure.places],
        "arrows": packer.shapes(figure.arrows()),
    }
    recorded = ([run.inputs.parameters for run in each.recordings] for each in study.regions)
    settings = [] if figure.is_diff else study.results.recommended
    return {
        "columns": [_column(space, index) for index in range(len(space.columns))],
        "formulas": formulas,
        "undrawn": [
            words.printable(space.columns[index].name)
            for index, tree in zip(features, formulas["features"], strict=True)
            if tree is None and index in figure.named
        ],
        "relevant": figure.relevant,
        "sliders": sorted(sliders[:MOST_SLIDERS]),
        "runs": _rows(space, figure.table),
        "marks": figure.dots.tolist(),
        "markNames": list(figure.dot_names.items()),
        "rules": [
            {"region": patch.region, "side": patch.side, "shapes": packer.shapes(patch.shapes)}
            | _conditions(space, patch.box)
            for patch in figure.patches
        ],
        "doubts": [_conditions(space, box) for box in figure.doubts],
        "recorded": [_rows(space, space.table(points)) for points in recorded],
        "settings": _rows(space, space.table([setting.parameters for setting in settings])),
        "axes": figure.best_axes(),
        "levelAxes": figure.level_axes,
        "view": view,
        "noun": maps.noun(study.scenario),
        "verdict": figure.verdict,
        "measure": "mean" if study.scenario.map.metric else "rate",
        "isDiff": figure.is_diff,
    }


def _rows(space: Space, table: Floats) -> list[list[float]]:
    scales = 10.0 ** np.array(
        [DIGITS_OF_A_WIDTH - math.ceil(math.log10(c.width)) for c in space.columns]
    )
    is_exact = [bool(column.step) for column in space.columns]
    rounded = np.where(is_exact, table, np.rint(table * scales) / scales)
    return list(rounded.tolist())


def _column(space: Space, index: int) -> dict[str, Any]:
    column = space.columns[index]
    is_first = column.derived or space.places[column.name].start == index
    choices = column.choices if is_first else None
    return {
        **{key: getattr(column, key) for key in ("low", "high", "step", "derived", "pick")},
        "name": words.printable(column.name),
        "choices": choices and [words.printable(words.value(choice)) for choice in choices],
        "given": choices if column.name in space.read_by_formulas else None,
    }


def _conditions(space: Space, box: Box) -> dict[str, Any]:
    bounds = []
    for index in box.bounded:
        column = space.columns[index]
        low, high = ends_within(column, box.low[index], box.high[index])
        if column.derived:  # whose ends are only those seen
            low, high = _finite(box.low[index], box.high[index])
        bounds.append([index, low - (column.step or 0) / 2, high + (column.step or 0) / 2])
    return {
        "bounds": bounds,
        "picks": [*([index, 1, own] for index, own in box.choices), *map(list, box.groups)],
        "sums": [[*slant.sum, *_finite(slant.low, slant.high)] for slant in box.slants],
    }


def _finite(*ends: float) -> list[float]:
    """Returns ends that JSON can hold."""
    return list(np.clip(ends, -1e300, 1e300).tolist())


def page_data(
    study: Study, drawing: Drawing, figure: MapFigure | None, packer: Packer, replays: object = ()
) -> dict[str, Any]:
    """Returns all that one study's part of a page hands to the scripts."""
    data = {
        "replays": replays,
        "map": figure and map_data(figure, packer),
        "ground": packer.shapes(drawing.ground()),
        "styles": packer.styles,
    }
    pictures = {
        "background": packer.background(drawing.background),
        "levels": list(map(packer.background, drawing.levels.values())),
        "frames": packer.frames,
    }
    return dict(study.scrubber.data(data)) | pictures
